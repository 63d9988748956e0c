"""Python's built-in functions and Einkorn's own, as kernels have them."""

from collections.abc import Callable
from functools import partial, reduce
from typing import Any

from .. import _kernel_names as names
from . import arrays, host, lists, maths, prelude, printing, sequences, teams
from .arithmetic import absolute, binary, extreme, logical_not, make_complex
from .context import Context
from .numbers import constant, convert, declared_as, integer, number, plain, tree
from .values import NONE, Array, Builtin, Generator, Host, List, Number, Range, Sequence, Tuple, Value


def truth(cx: Context, value: Value) -> Number:
    if isinstance(value, Host) and (value.source is None or host.is_sequence(value)):
        return constant(bool(host.length(cx, value).constant if value.source else value.value))
    if isinstance(value, Tuple):
        return constant(bool(value.items))
    return convert(cx, number(cx, value, "a condition"), "bool")


def conversion(type_: str, cx: Context, value: Value, imag: Value | None = None) -> Number:
    """A call of one of NumPy's types or of Einkorn's."""
    return declared_as(cx, number(cx, value, "a conversion") if imag is None else make_complex(cx, value, imag), type_)


def _python_number(type_: str, cx: Context, value: Value | None = None) -> Number:
    if isinstance(value, Host) and isinstance(value.value, str):
        return constant((int if type_ == "int" else float)(value.value))
    given = number(cx, value or constant(0), "a conversion")
    converted = convert(cx, given, "uint64" if (type_, given.type) == ("int", "uint64") else type_)
    return converted.marked(True, converted.running)


def _extreme(op: str, cx: Context, first: Value, *others: Value) -> Value:
    def of_two(cx: Context, a: Value, b: Value) -> Number:
        return extreme(cx, op, number(cx, a, f"`{op.lower()}`"), number(cx, b, f"`{op.lower()}`"))

    if not others:
        return cx.call_prelude(prelude.extreme, first, Builtin(op.lower(), of_two))
    return reduce(partial(of_two, cx), others, first)


def _range(cx: Context, first: Value, stop: Value | None = None, step: Value | None = None) -> Range:
    ends = (constant(0), first) if stop is None else (first, stop)
    return Range(*[integer(cx, one, "`range`").marked(True, None) for one in (*ends, step or constant(1))])


def _enumerate(cx: Context, items: Value, start: Value | None = None) -> Sequence:
    inner, first = sequences.positioned(cx, items), integer(cx, start or constant(0), "`enumerate`")
    return Sequence(inner.length, lambda at: Tuple((binary(cx, "Add", at, first), inner.item(at))), inner.unrolls)


def _zip(cx: Context, first: Value, *others: Value) -> Sequence:
    each = [sequences.positioned(cx, one) for one in (first, *others)]
    return Sequence(
        lambda: reduce(partial(extreme, cx, "Min"), [one.length() for one in each]),
        lambda at: Tuple(tuple(one.item(at) for one in each)),
        any(one.unrolls for one in each),
    )


def _reversed(cx: Context, items: Value) -> Value:
    if isinstance(items, Range) and items.step.constant == 1:
        last, before = (binary(cx, "Sub", end, constant(1)) for end in (items.stop, items.start))
        return Range(last, before, constant(-1))
    inner = sequences.sequence(cx, items)
    length = inner.length()
    last = binary(cx, "Sub", length, constant(1))
    return Sequence(lambda: length, lambda at: inner.item(binary(cx, "Sub", last, at)), inner.unrolls, inner.skips)


def _length(cx: Context, items: Value) -> Number:
    return (
        host.length(cx, items)
        if isinstance(items, Host) and host.is_sequence(items)
        else sequences.positioned(cx, items).length()
    )


def make_list(cx: Context, items: Value) -> Value:
    return lists.make_list(cx, Tuple(sequences.all_items(cx, items), frozenset([cx.key()])))


def _atomic(op: str, cx: Context, view: Value, indices: Value, *operands: Value) -> Number:
    if not isinstance(view, Array):
        raise cx.error(
            TypeError, f"an atomic operation takes an array and a list of indices, and has {view.describe()}"
        )
    index = Tuple(sequences.all_items(cx, indices)) if isinstance(indices, Tuple | List | Host) else indices
    return arrays.atomic(cx, arrays.subscript(cx, view, index), op, *operands)


def draw(name: str, generator: Generator, cx: Context, *args: Value) -> Value:
    makes_another, count = name in ("stream", "step"), {"uniform": 0, "normal": 0, "integer": 2}.get(name, 1)
    if len(args) != count:
        raise cx.error(TypeError, f"`{name}` takes {count} integers, and is given {len(args)}")
    if generator.is_hosts and not makes_another:
        raise cx.error(TypeError, "every iteration would draw the same numbers; give each its own with `stream(i)`")
    both = cx.let(
        ("random", name, generator.local, *[tree(cx, plain(cx, integer(cx, arg, f"`{name}`"))) for arg in args])
    )
    if makes_another:
        return Generator(cx.variable(("field", both, 0)))
    cx.do(("assign", generator.local, None, ("field", both, 1)))
    return Number("int" if name == "integer" else "float64", cx.let(("field", both, 0)), True)


_FUNCTIONS: dict[Any, Callable[..., Value]] = {
    all: lambda cx, items: logical_not(cx, truth(cx, cx.call_prelude(prelude.finds, items, constant(False)))),
    any: lambda cx, items: cx.call_prelude(prelude.finds, items, constant(True)),
    bool: lambda cx, value: truth(cx, value),
    complex: lambda cx, real, imag=None: (
        binary(cx, "Add", number(cx, real), constant(0j)) if imag is None else make_complex(cx, real, imag)
    ),
    enumerate: _enumerate,
    float: partial(_python_number, "float64"),
    int: partial(_python_number, "int"),
    len: _length,
    list: make_list,
    max: partial(_extreme, "Max"),
    min: partial(_extreme, "Min"),
    print: printing.print_,
    range: _range,
    reversed: _reversed,
    sum: lambda cx, items, start=None: cx.call_prelude(prelude.total, items, start or constant(0)),
    tuple: lambda cx, items: Tuple(sequences.all_items(cx, items)),
    zip: _zip,
    names.printf: printing.printf,
    names.single: teams.single,
    names.TeamThreadRange: partial(teams.one_range, True),
    names.TeamVectorRange: partial(teams.one_range, True),
    names.ThreadVectorRange: partial(teams.one_range, False),
    names.TeamThreadMDRange: teams.box,
    names.PerTeam: partial(teams.per, True),
    names.PerThread: partial(teams.per, False),
    names.atomic_increment: lambda cx, view, indices: _atomic("Add", cx, view, indices, constant(1)),
    names.atomic_compare_exchange: lambda cx, view, indices, expected, new: _atomic(
        "CompareExchange", cx, view, indices, expected, new
    ),
    **{
        function: partial(lambda op, cx, view, indices, value: _atomic(op, cx, view, indices, value), op)
        for function, op in names.ATOMICS.items()
    },
}

BY_OBJECT: dict[Any, Builtin] = {
    **maths.BY_OBJECT,
    **{known: Builtin(known.__name__, function) for known, function in _FUNCTIONS.items()},
    abs: maths.on_numbers("abs", lambda cx, x: absolute(cx, x)),
    divmod: maths.on_numbers("divmod", lambda cx, a, b: Tuple((binary(cx, "FloorDiv", a, b), binary(cx, "Mod", a, b)))),
    pow: maths.on_numbers("pow", lambda cx, a, b: binary(cx, "Pow", a, b)),
    round: maths.on_numbers("round", maths.round_to),
}

# The launches import the compiler, so it knows them by name.
LAUNCHES = {
    **{
        f"parallel_{kind}": Builtin(f"parallel_{kind}", partial(teams.parallel, kind))
        for kind in ("for", "reduce", "scan")
    },
    "fence": Builtin("fence", lambda cx: NONE),
}
