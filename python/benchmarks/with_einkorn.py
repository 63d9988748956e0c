"""The five kernels in Einkorn."""

import math
from typing import Any

import numpy as np

import einkorn as ek
from problems import Numbers, X, Y, Z

wait = ek.fence


def array(numbers: Numbers) -> Any:
    """As in Rust, only the cubes take the space's own layout."""
    view: Any = ek.View(numbers.shape, numbers.dtype, layout=ek.LayoutDefault if numbers.ndim == 3 else ek.LayoutRight)
    view[...] = numbers
    return view


def smooth(i: int, j: int, k: int, u: Any, v: Any) -> None:
    s = 0.0
    for a in range(3):
        for b in range(3):
            for c in range(3):
                s += u[i + a - 1, j + b - 1, k + c - 1]
    v[i, j, k] = s / 27


def box27(side: int, u: Any, v: Any) -> None:
    ek.parallel_for(ek.MDRangePolicy([1, 1, 1], [side - 1] * 3), smooth, u=u, v=v)


def collide(i: int, m: int, f: Any, g: Any) -> None:
    a, b, c = i // (m * m), i // m % m, i % m
    p = [0.0] * 19
    rho = ux = uy = uz = 0.0
    for q in range(19):
        p[q] = f[q, (((a - X[q] + m) % m) * m + (b - Y[q] + m) % m) * m + (c - Z[q] + m) % m]
        rho += p[q]
        ux += X[q] * p[q]
        uy += Y[q] * p[q]
        uz += Z[q] * p[q]
    ux, uy, uz = ux / rho, uy / rho, uz / rho
    uu = ux * ux + uy * uy + uz * uz
    for q in range(19):
        w = 1 / 3 if q == 0 else 1 / 18 if q < 7 else 1 / 36
        eu = X[q] * ux + Y[q] * uy + Z[q] * uz
        g[q, i] = p[q] + 1.2 * (w * rho * (1 + 3 * eu + 4.5 * eu * eu - 1.5 * uu) - p[q])


def lattice(side: int, f: Any, g: Any) -> None:
    ek.parallel_for(side**3, collide, m=side, f=f, g=g)


def react(i: int, t: Any, rate: Any) -> None:
    s, log_t = 0.0, math.log(t[i])
    for r in range(1, 5):
        s += math.exp(0.3 * r * log_t - 900 * r / t[i])
    rate[i] = s * math.cos(0.001 * t[i])


def rates(cells: int, t: Any, rate: Any) -> None:
    ek.parallel_for(cells, react, t=t, rate=rate)


def unit(index: int) -> float:
    x = np.uint32(index)
    x = (x ^ (x >> 16)) * 0x7FEB352D
    x = (x ^ (x >> 15)) * 0x846CA68B
    return float(x ^ (x >> 16)) / 2**32


def interpolate(i: int, grid: Any, table: Any, rate: Any) -> None:
    e, s, low, high = unit(i), 0.0, 0, len(grid) - 1
    while high - low > 1:
        middle = (low + high) // 2
        if grid[middle] > e:
            high = middle
        else:
            low = middle
    part = (e - grid[low]) / (grid[high] - grid[low])
    for c in range(5):
        s += table[low, c] + part * (table[high, c] - table[low, c])
    rate[i] = s


def lookup(cells: int, grid: Any, table: Any, rate: Any) -> None:
    ek.parallel_for(cells // 4, interpolate, grid=grid, table=table, rate=rate)


def orbit(i: int, rows: int, rounds: Any) -> None:
    a, b = -2 + 2.5 * np.float32(i % 2048) / 2048, 1.2 * np.float32(i // 2048) / rows
    x = y = np.float32(0)
    k = 0
    while k < 200 and x * x + y * y < 4:
        x, y = x * x - y * y + a, 2 * x * y + b
        k += 1
    rounds[i] = k


def escape(cells: int, rounds: Any) -> None:
    ek.parallel_for(cells // 4, orbit, rows=cells // 8192, rounds=rounds)
