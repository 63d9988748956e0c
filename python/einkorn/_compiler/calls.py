"""Attributes, and calls of whatever can be called."""

import inspect
from collections.abc import Hashable
from dataclasses import replace
from functools import partial, reduce

import numpy as np

from .._types import ScratchView
from . import annotations, arrays, functions, host, library, maths, records, sequences, teams
from .arithmetic import binary, make_complex, negate
from .context import Context
from .numbers import constant, is_complex, number, parts
from .values import Accumulator, Array, Builtin, Generator, Host, Number, Record, Value


def _of_array(cx: Context, array: Array, name: str) -> Value | None:
    match name:
        case "shape":
            return arrays.shape(cx, array)
        case "ndim":
            return constant(len(array.kept))
        case "size":
            return reduce(lambda a, b: binary(cx, "Mul", a, number(cx, b)), arrays.shape(cx, array).items, constant(1))
        case "dtype":
            return Host(np.dtype(array.views[0].dtype))
        case "extent":
            return Builtin(name, lambda cx, axis: sequences.item(cx, arrays.shape(cx, array), axis))
        case "rank":
            return Builtin(name, lambda cx: constant(len(array.kept)))
    return None


def _of_number(cx: Context, given: Number, name: str) -> Value | None:
    if name not in ("real", "imag", "conjugate"):
        return None
    real, imag = parts(cx, given)
    conjugate = Builtin(name, lambda cx: make_complex(cx, real, negate(cx, imag)) if is_complex(given) else given)
    return {"real": real, "imag": imag}.get(name, conjugate)


def _of_record(cx: Context, record: Record, name: str) -> Value | None:
    if name in record.fields or not hasattr(record.class_.value, name):
        return records.read(cx, record, name)
    found, stored = host.attribute(cx, record.class_, name), inspect.getattr_static(record.class_.value, name)
    if isinstance(stored, property) and isinstance(found, Host):
        return cx.call(host.attribute(cx, found, "fget"), record)
    function = functions.function_of(cx, found) if inspect.isfunction(stored) else None
    return replace(function, receiver=record) if function else found


def attribute(cx: Context, whole: Value, name: str) -> Value:
    found: Value | None = None
    if isinstance(whole, Host):
        # PyKokkos takes C's functions from any module.
        is_of_c = whole.source is None and host.is_library(whole.value) and name not in vars(whole.value)
        return maths.BY_NAME[name] if is_of_c and name in maths.BY_NAME else host.attribute(cx, whole, name)
    if isinstance(whole, Array):
        found = _of_array(cx, whole, name)
    elif isinstance(whole, Number | Accumulator):
        found = _of_number(cx, number(cx, whole), name)
    elif isinstance(whole, Record):
        found = _of_record(cx, whole, name)
    elif isinstance(whole, teams.Team):
        found = teams.attribute(whole, name)
    elif isinstance(whole, Generator) and name in ("stream", "step", "uniform", "normal", "integer"):
        found = Builtin(name, partial(library.draw, name, whole))
    if found is None:
        raise cx.error(
            AttributeError, f"in a kernel, {whole.describe()} has no `{name}`; work that out on the host, or in a loop"
        )
    return found


def _construct(cx: Context, class_: Host, args: tuple[Value, ...], options: dict[str, Value]) -> Record | None:
    record, made = records.new(cx, class_), class_.value
    is_generated = hasattr(made, "__dataclass_fields__") and made.__init__.__code__.co_filename == "<string>"
    if not is_generated and not hasattr(made, "_fields"):
        start = functions.function_of(cx, host.attribute(cx, class_, "__init__"))
        if start is None:
            return None
        functions.inline(cx, start, (record, *args), options)
        return record
    try:
        bound = inspect.signature(made).bind(*args, **options)
    except TypeError as problem:
        raise cx.error(TypeError, f"`{made.__name__}` is called wrongly: {problem}") from None
    bound.apply_defaults()
    for name, value in bound.arguments.items():
        records.write(cx, record, name, value if isinstance(value, Value) else host.captured(cx, value, None))
    if finish := records.method(cx, record, "__post_init__"):
        cx.call(finish, record)
    return record


def _builtin(cx: Context, callee: Value) -> Builtin | None:
    if not isinstance(callee, Host):
        return callee if isinstance(callee, Builtin) else None
    value = callee.value
    found = library.BY_OBJECT.get(value) if isinstance(value, Hashable) else None
    if found is None and getattr(value, "__module__", None) in ("einkorn._launches", "einkorn._spaces"):
        found = library.LAUNCHES.get(value.__name__)
    if found is None and isinstance(value, type) and issubclass(value, ScratchView):
        found = Builtin(value.__name__, partial(teams.scratch, value))
    if found is None and isinstance(value, type) and (type_ := annotations.number_type(cx, callee)):
        found = Builtin(value.__name__, partial(library.conversion, type_))
    if found and callee.source:
        cx.captures.require_same(callee.source)
    return found


def _remedy(function: object) -> str:
    owner = type(function.__self__) if hasattr(function, "__self__") else function
    if "random" in str(getattr(owner, "__module__", "")):
        return "draw from `einkorn.Random(seed).stream(i)`"
    if any(function is maker for maker in (np.zeros, np.ones, np.empty, np.full, np.array)):
        return "use a list, such as `[0.0] * 3`"
    if function is super:
        return "name the class, as in `Base.method(self, ..)`"
    return "call it on the host and pass its result, or write it out"


def call(cx: Context, callee: Value, args: tuple[Value, ...], options: dict[str, Value]) -> Value:
    if builtin := _builtin(cx, callee):
        try:
            inspect.signature(builtin.signature or builtin.function).bind(cx, *args, **options)
            if builtin.signature and options:
                raise TypeError("it takes its arguments by position")
        except TypeError as problem:
            raise cx.error(TypeError, f"`{builtin.name}` is called in a way that kernels lack: {problem}") from None
        return builtin.function(cx, *args, **options)
    if function := functions.function_of(cx, callee):
        return functions.inline(cx, function, args, options)
    if (
        isinstance(callee, Host)
        and isinstance(callee.value, type)
        and (record := _construct(cx, callee, args, options))
    ):
        return record
    if isinstance(callee, Record) or (isinstance(callee, Host) and inspect.isfunction(type(callee.value).__call__)):
        return call(cx, attribute(cx, callee, "__call__"), args, options)
    raise cx.error(TypeError, f"a kernel cannot call {callee.describe()}; {_remedy(getattr(callee, 'value', None))}")
