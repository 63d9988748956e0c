"""The inputs of five of `einkorn-bench`'s application kernels. Each problem's last array is its output."""

from collections.abc import Callable
from typing import Any

import numpy as np

Numbers = np.ndarray[Any, Any]

X = (0, 1, -1, 0, 0, 0, 0, 1, -1, 1, -1, 1, -1, 1, -1, 0, 0, 0, 0)
Y = (0, 0, 0, 1, -1, 0, 0, 1, -1, -1, 1, 0, 0, 0, 0, 1, -1, 1, -1)
Z = (0, 0, 0, 0, 0, 1, -1, 0, 0, 0, 0, 1, -1, -1, 1, 1, -1, -1, 1)

TABLE_POINTS = 1 << 20


def units(count: int, first: int = 0) -> Numbers:
    """The lowbias32 hash of each index, as a float from 0 up to 1."""
    x = np.arange(first, first + count, dtype=np.uint32)
    x = (x ^ (x >> 16)) * np.uint32(0x7FEB352D)
    x = (x ^ (x >> 15)) * np.uint32(0x846CA68B)
    return (x ^ (x >> 16)) / 2**32


def box27(side: int) -> list[Numbers]:
    return [units(side**3).reshape(side, side, side), np.zeros((side, side, side))]


def lattice(side: int) -> list[Numbers]:
    return [(0.05 + 0.01 * units(19 * side**3).astype(np.float32)).reshape(19, -1), np.zeros((19, side**3), np.float32)]


def rates(cells: int) -> list[Numbers]:
    return [300 + 2000 * units(cells), np.zeros(cells)]


def lookup(cells: int) -> list[Numbers]:
    grid = (np.arange(TABLE_POINTS) + 0.5 * units(TABLE_POINTS)) / TABLE_POINTS
    return [grid, units(5 * TABLE_POINTS).reshape(-1, 5), np.zeros(cells // 4)]


def escape(cells: int) -> list[Numbers]:
    return [np.zeros(cells // 4, np.float32)]


# Each with its size when small, and when large.
PROBLEMS: dict[str, tuple[Callable[[int], list[Numbers]], int, int]] = {
    "box27": (box27, 256, 400),
    "lattice": (lattice, 120, 200),
    "rates": (rates, 1 << 23, 1 << 26),
    "lookup": (lookup, 1 << 23, 1 << 26),
    "escape": (escape, 1 << 23, 1 << 26),
}
