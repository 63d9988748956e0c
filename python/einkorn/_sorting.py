"""Sorting, by keys and into bins."""

import math
from collections.abc import Sequence
from typing import Any

from . import _native
from ._kernel_names import atomic_fetch_add
from ._launches import parallel_for, parallel_scan
from ._spaces import ExecutionSpace, opened
from ._types import Layout
from ._views import View, array, description


def _copy(i: int, to: Any, source: Any) -> None:
    to[i] = source[i]


def _count_up(i: int, order: Any) -> None:
    order[i] = i


def _move_rows(i: int, to: Any, source: Any, order: Any) -> None:
    row = i if order is None else order[i]
    if to.ndim == 1:
        to[i] = source[row]
    elif to.ndim == 2:
        for j in range(to.shape[1]):
            to[i, j] = source[row, j]
    else:
        for j in range(to.shape[1]):
            for k in range(to.shape[2]):
                to[i, j, k] = source[row, j, k]


def _permute(values: Any, order: View[Any]) -> None:
    """Row `i` becomes what row `order[i]` was."""
    (dtype, shape), count = description(values), len(order)
    if not 1 <= len(shape) <= 3 or shape[0] < count:
        raise ValueError(f"{count} keys need as many rows of values, with 1 to 3 dimensions, and not the shape {shape}")
    moved: View[Any] = View([count, *shape[1:]], dtype)
    parallel_for("sort values", count, _move_rows, to=moved, source=values, order=order)
    parallel_for("sort values", count, _move_rows, to=values, source=moved, order=None)


def _sort(keys: Any, order: View[Any] | None) -> None:
    dtype, shape = description(keys)
    if len(shape) != 1:
        raise ValueError(f"keys must have one dimension, and not the shape {shape}")
    if order is not None:
        parallel_for("sort order", len(order), _count_up, order=order)
    if dtype not in ("bool", "int8", "uint8", "int16", "uint16"):
        return _native.sort(opened(ExecutionSpace.Default), keys, order)
    wide: View[Any] = View(shape, "int32")
    parallel_for("sort keys", shape[0], _copy, to=wide, source=keys)
    _native.sort(opened(ExecutionSpace.Default), wide, order)
    parallel_for("sort keys", shape[0], _copy, to=keys, source=wide)


def sort(keys: Any) -> None:
    """Sorts a vector in place, on the default space."""
    _sort(keys, None)


def sort_by_key(keys: Any, values: Any) -> None:
    """Sorts a vector in place, and moves each row of `values` with its key. Equal keys keep their order."""
    shape, other = description(keys)[1], description(values)[1]
    if shape[:1] != other[:1] or not 1 <= len(other) <= 3 or math.prod(shape) >= 2**31:
        raise ValueError(
            f"under 2**31 keys can move as many rows of up to 3 dimensions, but the shapes are {shape} and {other}"
        )
    _native.check_apart(opened(ExecutionSpace.Default), keys, values)
    order: View[Any] = View(shape[:1], "int32")
    _sort(keys, order)
    _permute(values, order)


class BinOp:
    """Divides each dimension of a key's range into equal bins."""

    def __init__(self, counts: Sequence[int], lows: Sequence[float], scales: Sequence[float]) -> None:
        self._counts, self._lows, self._scales = tuple(map(int, counts)), tuple(map(float, lows)), tuple(scales)

    def max_bins(self) -> int:
        return math.prod(self._counts)


def _scale(count: int, low: float, high: float) -> float:
    if count < 1 or not low < high:
        raise ValueError(f"there cannot be {count} bins from {low} to {high}; the last must be above the first")
    return count / (float(high) - float(low))


class BinOp1D(BinOp):
    """As in Kokkos, one more bin holds `max_value`, and integers get one bin each if there are enough."""

    def __init__(self, keys: Any, max_bins: int, min_value: float, max_value: float) -> None:
        has_own = "int" in description(keys)[0] and 0 <= max_value - min_value <= max_bins
        super().__init__([max_bins + 1], [min_value], [1.0 if has_own else _scale(max_bins, min_value, max_value)])


class BinOp3D(BinOp):
    """For keys that are rows of three coordinates. The last one's bins are neighbours."""

    def __init__(
        self, keys: Any, max_bins: Sequence[int], min_value: Sequence[float], max_value: Sequence[float]
    ) -> None:
        super().__init__(
            max_bins, min_value, [_scale(*one) for one in zip(max_bins, min_value, max_value, strict=True)]
        )


def _find_bin(i: int, keys: Any, bins: Any, order: Any, tally: Any, counts: Any, lows: Any, scales: Any) -> None:
    row, found = order[i], 0
    for axis, count in enumerate(counts):
        place = int(scales[axis] * ((keys[row] if keys.ndim == 1 else keys[row, axis]) - lows[axis]))
        if not 0 <= place < count:
            raise ValueError(f"key {row} is outside the bins; widen their range")
        found = found * count + place
    bins[i] = found
    atomic_fetch_add(tally, [found], 1)


def _add_up(i: int, total: Any, is_last: bool, tally: Any, offsets: Any) -> None:
    if is_last:
        offsets[i] = total
    total += tally[i]


def _take_coordinate(i: int, to: Any, keys: Any, order: Any, axis: int) -> None:
    to[i] = keys[order[i]] if keys.ndim == 1 else keys[order[i], axis]


class BinSort:
    """Orders keys by their bins. Within a bin they keep their order, or with `sort_within_bins` they ascend."""

    def __init__(self, keys: Any, bin_op: BinOp, sort_within_bins: bool = False) -> None:
        self._keys, self._bin_op, self._sorts_within = array(keys), bin_op, sort_within_bins
        self._made: tuple[View[Any], View[Any], View[Any]] | None = None

    def create_permute_vector(self) -> None:
        keys, op, space = self._keys, self._bin_op, opened(ExecutionSpace.Default)
        count, rank = len(keys), len(op._counts)
        if keys.ndim != (1 if rank == 1 else 2):
            raise ValueError(f"keys of the shape {keys.shape} do not suit bins with {rank} dimensions")
        lengths = (count, count, op.max_bins(), op.max_bins())
        bins, order, tally, offsets = (View[int]([length], "int32", layout=Layout.LayoutRight) for length in lengths)
        parallel_for("bin order", count, _count_up, order=order)
        for axis in reversed(range(rank if self._sorts_within else 0)):
            column: View[Any] = View([count], "float64" if keys.dtype.__name__[0] == "f" else "int64")
            parallel_for("bin keys", count, _take_coordinate, to=column, keys=keys, order=order, axis=axis)
            _native.sort(space, column, order)
        ranges = {"counts": op._counts, "lows": op._lows, "scales": op._scales}
        parallel_for("bins", count, _find_bin, keys=keys, bins=bins, order=order, tally=tally, **ranges)
        parallel_scan("bin offsets", len(tally), _add_up, tally=tally, offsets=offsets)
        _native.sort(space, bins, order)
        self._made = order, tally, offsets

    def _part(self, position: int) -> View[Any]:
        if self._made is None:
            raise RuntimeError("the keys have no order yet; call `create_permute_vector` first")
        return self._made[position]

    def get_permute_vector(self) -> View[Any]:
        return self._part(0)

    def get_bin_count(self) -> View[Any]:
        return self._part(1)

    def get_bin_offsets(self) -> View[Any]:
        return self._part(2)

    def sort(self, values: Any) -> None:
        """Puts as many rows as there are keys into the keys' order."""
        _permute(values, self._part(0))
