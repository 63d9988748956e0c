"""The accumulators of reductions and scans.

Each iteration's starts as the reducer's identity, and ends as that iteration's contribution. That equals the sequential
result only if the kernel combines it as the reducer does, so anything else is refused.
"""

import math
from typing import Any

from .._reducers import Reducer
from .context import Context, Restart
from .numbers import BOUNDS, PART, common, convert, declared_as, is_integer, misuse, number, tree
from .shapes import Mismatch, signature, unify
from .values import Accumulator, Number, Running, Value


def identity(reducer: Reducer, type_: str) -> Any:
    least, greatest = (False, True) if type_ == "bool" else BOUNDS.get(type_, (-math.inf, math.inf))
    value = {"Mul": 1, "Min": greatest, "Max": least, "And": -1 if least else greatest}.get(reducer.operation, 0)
    return {"b": bool, "f": float, "c": complex}.get(type_[0], int)(value)


def first_type(reducer: Reducer, declared: str | None) -> Number:
    """A signed sum has 64 bits however it is annotated, so that it does not wrap."""
    if reducer.is_logical:
        return Number("bool")
    return Number(declared if declared and (declared[0] in "fc" or declared in ("uint32", "uint64")) else "int")


def start(cx: Context, accumulator: Accumulator, reducer: Reducer, type_: str) -> Number:
    """It is no constant, as folding would lose its mark."""
    literal = tree(cx, Number(type_, constant=identity(reducer, type_)))
    return Number(type_, literal, running=Running(accumulator.key, reducer))


def _widen(cx: Context, accumulator: Accumulator, wider: Value) -> None:
    if signature(wider) != signature(accumulator.like):
        cx.learn(accumulator.key, wider)
        raise Restart


def fitted(cx: Context, accumulator: Accumulator, value: Value) -> Value:
    """A value of a user's reducer."""
    try:
        _widen(cx, accumulator, unify(accumulator.like, value))
    except Mismatch as kinds:
        raise cx.error(
            TypeError, f"a reducer's identity is {kinds.args[0]}, so it cannot join {kinds.args[1]}"
        ) from None
    return value


def assign(cx: Context, accumulator: Accumulator, value: Value) -> None:
    like, reducer = accumulator.like, accumulator.reducer
    if accumulator.level < cx.level:
        raise cx.error(
            TypeError, "nested iterations run at once, so they need an accumulator of their own `parallel_reduce`"
        )
    if cx.guard and cx.guard.key != accumulator.key:
        cx.check_unguarded()
    if accumulator.level == 1 and not (reducer and reducer.chooses):
        cx.note_effect()
    if accumulator.is_users:
        cx.variables[accumulator.key] = fitted(cx, accumulator, value)
        return
    given, own = number(cx, value, "an accumulator"), number(cx, like)
    mark = Running(accumulator.key, reducer) if reducer and not accumulator.is_whole else None
    if mark and given.running != mark and not (given.running is None and mark.reducer.chooses):
        raise misuse(cx, mark)
    if reducer and not accumulator.declared and own.type != "bool":
        wider = common(own, given).type
        if not is_integer(given) and not reducer.chooses:
            wider = "complex128" if wider in PART else "float64"
        _widen(cx, accumulator, Number(wider))
    stored = convert(cx, given, own.type) if own.type in ("int", "bool") else declared_as(cx, given, own.type)
    cx.variables[accumulator.key] = stored.marked(False, mark)
