"""The five kernels in Numba, which widens a `float32` unless each constant has that type."""

import math

import numpy as np
from numba import njit, prange

from problems import Numbers, X, Y, Z

array = np.copy
single = np.float32
parallel = njit(parallel=True, error_model="numpy")


def wait() -> None:
    """Its kernels are done when they return."""


@parallel
def box27(side: int, u: Numbers, v: Numbers) -> None:
    for i in prange(1, side - 1):
        for j in range(1, side - 1):
            for k in range(1, side - 1):
                s = 0.0
                for a in range(3):
                    for b in range(3):
                        for c in range(3):
                            s += u[i + a - 1, j + b - 1, k + c - 1]
                v[i, j, k] = s / 27


@parallel
def lattice(m: int, f: Numbers, g: Numbers) -> None:
    for row in prange(m * m):
        # One allocation serves a whole row.
        a, b, p = np.int64(row) // m, np.int64(row) % m, np.empty(19, np.float32)
        for c in range(m):
            rho = ux = uy = uz = single(0)
            for q in range(19):
                p[q] = f[q, (((a - X[q] + m) % m) * m + (b - Y[q] + m) % m) * m + (c - Z[q] + m) % m]
                rho += p[q]
                ux += single(X[q]) * p[q]
                uy += single(Y[q]) * p[q]
                uz += single(Z[q]) * p[q]
            ux, uy, uz = ux / rho, uy / rho, uz / rho
            uu = ux * ux + uy * uy + uz * uz
            for q in range(19):
                w = single(1 / 3 if q == 0 else 1 / 18 if q < 7 else 1 / 36)
                eu = single(X[q]) * ux + single(Y[q]) * uy + single(Z[q]) * uz
                rest = single(1) + single(3) * eu + single(4.5) * eu * eu - single(1.5) * uu
                g[q, (a * m + b) * m + c] = p[q] + single(1.2) * (w * rho * rest - p[q])


@parallel
def rates(cells: int, t: Numbers, rate: Numbers) -> None:
    for i in prange(cells):
        s, log_t = 0.0, math.log(t[i])
        for r in range(1, 5):
            s += math.exp(0.3 * r * log_t - 900 * r / t[i])
        rate[i] = s * math.cos(0.001 * t[i])


@parallel
def lookup(cells: int, grid: Numbers, table: Numbers, rate: Numbers) -> None:
    for i in prange(cells // 4):
        x = np.uint32((np.int64(i) ^ (np.int64(i) >> 16)) * 0x7FEB352D)
        x = np.uint32((x ^ (x >> 15)) * 0x846CA68B)
        e, s, low, high = (x ^ (x >> 16)) / 2**32, 0.0, 0, len(grid) - 1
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


@parallel
def escape(cells: int, rounds: Numbers) -> None:
    for i in prange(cells // 4):
        a = single(-2) + single(2.5) * single(i % 2048) / single(2048)
        b = single(1.2) * single(i // 2048) / single(cells // 8192)
        x = y = single(0)
        k = 0
        while k < 200 and x * x + y * y < 4:
            x, y = x * x - y * y + a, single(2) * x * y + b
            k += 1
        rounds[i] = k
