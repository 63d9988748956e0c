"""The host's objects, as a kernel sees them."""

import cmath
import math
from collections.abc import Hashable
from enum import Enum
from types import BuiltinFunctionType, ModuleType
from typing import Any

import numpy as np

from .. import _native
from .._reducers import Reducer
from .captures import Source, fixed
from .context import Context
from .numbers import BOUNDS, arithmetic_type, constant, type_of
from .values import NONE, Array, Generator, Host, Number, Tuple, Value

# Each item of a captured sequence is fetched at every launch.
MAX_CAPTURED_ITEMS = 256


def is_library(value: Any) -> bool:
    """Whether it is a module whose names are taken never to change."""
    return (
        value is math
        or value is cmath
        or value is np
        or (isinstance(value, ModuleType) and value.__name__ == "einkorn")
    )


def _number(cx: Context, value: Any, source: Source | None) -> Number:
    is_weak = not isinstance(value, np.generic)
    type_ = type_of(value) if is_weak else arithmetic_type(value.dtype.name.replace("float16", "float32"))
    if source is None or cx.is_in_reducer:
        if source is not None:
            cx.captures.require(source, constant=value)
        return Number(type_, None, is_weak, value if is_weak else value.item())
    if type_ in BOUNDS and not BOUNDS[type_][0] <= value <= BOUNDS[type_][1]:
        raise cx.error(OverflowError, f"a kernel's integers have 64 bits, so `{source.name}` must be a float")
    cx.captures.require_type(source)
    return Number(type_, None, is_weak, None, source)


def _array(cx: Context, source: Source) -> Array | None:
    try:
        described = _native.describe(source.value)
    except (BufferError, RuntimeError, TypeError) as problem:
        raise cx.error(TypeError, f"a kernel cannot use `{source.name}`: {problem}") from None
    if described is None:
        return None
    if cx.is_in_reducer:
        raise cx.error(
            TypeError, f"a reducer's join cannot use the array `{source.name}`; put its numbers in the value"
        )
    dtype, shape, is_atomic, identity = described
    view = cx.captures.view(identity or source, source.name, dtype, len(shape))
    view.arrays[source] = is_atomic
    view.is_atomic |= is_atomic
    return Array((view,), (NONE,) * len(shape))


def captured(cx: Context, value: Any, source: Source | None) -> Value:
    if isinstance(value, int | float | complex | np.bool_ | np.number) and not isinstance(value, np.timedelta64):
        return _number(cx, value, source)
    if source is None:
        return NONE if value is None else Host(value)
    if isinstance(value, _native.Random):
        return Generator(cx.captures.numbers((source,), "random"), is_hosts=True)
    if array := _array(cx, source):
        return array
    if value is None or isinstance(value, str | np.dtype):
        cx.captures.require(source, constant=value)
        return NONE if value is None else Host(value)
    is_builtin_reducer = isinstance(value, Reducer) and value.join is None
    if is_builtin_reducer or isinstance(value, ModuleType | type | Enum | BuiltinFunctionType | np.ufunc):
        cx.captures.require_same(source)
        return Host(value, None if is_library(value) or is_builtin_reducer else source)
    cx.captures.require_type(source)
    return Host(value, source)


def fetch(cx: Context, source: Source, is_fixed: bool = False) -> Value:
    try:
        value = source.value
    except (AttributeError, LookupError, TypeError) as problem:
        raise cx.error(type(problem), f"a kernel cannot get `{source.name}`: {problem}") from None
    return captured(cx, value, None if is_fixed else source)


def source_for(host: Host) -> Source:
    return host.source or fixed(host.value).named(getattr(host.value, "__name__", "it"))


def attribute(cx: Context, host: Host, name: str) -> Value:
    return fetch(cx, source_for(host).attribute(name), host.source is None)


def item(cx: Context, host: Host, key: Hashable) -> Value:
    return fetch(cx, source_for(host).item(key), host.source is None)


def length(cx: Context, host: Host) -> Number:
    if host.source is not None:
        cx.captures.require(host.source, length=len(host.value))
    return constant(len(host.value))


def is_sequence(value: Value) -> bool:
    return isinstance(value, Host) and isinstance(value.value, list | tuple | range)


def unpacked(cx: Context, value: Value) -> Value:
    """A list or a tuple of the host's as a tuple, and so those inside it. Anything else stays."""
    if not isinstance(value, Host) or not is_sequence(value):
        return value
    if len(value.value) > MAX_CAPTURED_ITEMS:
        message = f"`{source_for(value).name}` has over {MAX_CAPTURED_ITEMS} items; make it a NumPy array or a view"
        raise cx.error(TypeError, message)
    items = [item(cx, value, position) for position in range(length(cx, value).constant)]
    # A named tuple keeps its names.
    return Tuple(tuple(one if hasattr(getattr(one, "value", None), "_fields") else unpacked(cx, one) for one in items))
