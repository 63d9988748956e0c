"""The five kernels in Taichi on the host, with its default of fast maths."""

# Taichi fails on a kernel whose result is annotated as `None`.
# mypy: allow-incomplete-defs, allow-untyped-defs

from typing import Any

import numpy as np
import taichi as ti

from problems import X, Y, Z

ti.init(arch=ti.cpu, default_fp=ti.f64, offline_cache=False)

Array: Any = ti.types.ndarray()
array, wait, single = np.copy, ti.sync, ti.f32


@ti.kernel
def box27(side: int, u: Array, v: Array):
    for i, j in ti.ndrange((1, side - 1), (1, side - 1)):
        for k in range(1, side - 1):
            s = 0.0
            for a, b, c in ti.static(ti.ndrange(3, 3, 3)):
                s += u[i + a - 1, j + b - 1, k + c - 1]
            v[i, j, k] = s / 27


@ti.kernel
def lattice(m: int, f: Array, g: Array):
    for i in range(m * m * m):
        a, b, c = i // (m * m), i // m % m, i % m
        p = ti.Vector.zero(single, 19)
        rho, ux, uy, uz = single(0.0), single(0.0), single(0.0), single(0.0)
        for q in ti.static(range(19)):
            p[q] = f[q, (((a - X[q] + m) % m) * m + (b - Y[q] + m) % m) * m + (c - Z[q] + m) % m]
            rho += p[q]
            ux += X[q] * p[q]
            uy += Y[q] * p[q]
            uz += Z[q] * p[q]
        ux, uy, uz = ux / rho, uy / rho, uz / rho
        uu = ux * ux + uy * uy + uz * uz
        for q in ti.static(range(19)):
            w = single(1 / 3 if q == 0 else 1 / 18 if q < 7 else 1 / 36)
            eu = X[q] * ux + Y[q] * uy + Z[q] * uz
            g[q, i] = p[q] + single(1.2) * (w * rho * (1 + 3 * eu + single(4.5) * eu * eu - single(1.5) * uu) - p[q])


@ti.kernel
def rates(cells: int, t: Array, rate: Array):
    for i in range(cells):
        s, log_t = 0.0, ti.log(t[i])
        for r in ti.static(range(1, 5)):
            s += ti.exp(0.3 * r * log_t - 900 * r / t[i])
        rate[i] = s * ti.cos(0.001 * t[i])


@ti.kernel
def lookup(cells: int, grid: Array, table: Array, rate: Array):
    for i in range(cells // 4):
        x = ti.u32(i)
        x = (x ^ (x >> 16)) * ti.u32(0x7FEB352D)
        x = (x ^ (x >> 15)) * ti.u32(0x846CA68B)
        e, s, low, high = (x ^ (x >> 16)) / 4294967296.0, 0.0, 0, grid.shape[0] - 1
        while high - low > 1:
            middle = (low + high) // 2
            if grid[middle] > e:
                high = middle
            else:
                low = middle
        part = (e - grid[low]) / (grid[high] - grid[low])
        for c in ti.static(range(5)):
            s += table[low, c] + part * (table[high, c] - table[low, c])
        rate[i] = s


@ti.kernel
def escape(cells: int, rounds: Array):
    for i in range(cells // 4):
        a, b = -2 + single(2.5) * single(i % 2048) / 2048, single(1.2) * single(i // 2048) / single(cells // 8192)
        x, y, k = single(0.0), single(0.0), 0
        while k < 200 and x * x + y * y < 4:
            x, y = x * x - y * y + a, 2 * x * y + b
            k += 1
        rounds[i] = single(k)
