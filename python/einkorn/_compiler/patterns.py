"""The closures of a `for`, a reduction or a scan, at the top of a kernel or nested in a team."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from .._reducers import Reducer
from . import accumulators, functions, host, lists, prelude
from .context import Context
from .numbers import PART, constant, number
from .shapes import put_together, taken_apart, types_of, unify
from .tree import UNIT, Diverged, Tree
from .values import NONE, Accumulator, Builtin, Function, Host, Number, Tuple, Value


@dataclass
class Total:
    """One of a pattern's results."""

    reducer: Reducer
    accumulator: Accumulator
    identity: Value
    # The reducer's type in the tree, and the type and the value of each number in it.
    kind: Tree
    numbers: list[tuple[str, Any]]

    @property
    def type(self) -> Tree:
        types = types_of(self.accumulator.like)
        return ("tuple", *types) if self.accumulator.is_users else types[0]

    def packed(self, cx: Context, value: Value) -> Tree:
        trees = taken_apart(cx, value, self.accumulator.like)
        return ("tuple", *trees) if self.accumulator.is_users else trees[0]

    def unpacked(self, cx: Context, packed: Tree) -> Value:
        count = len(types_of(self.accumulator.like))
        trees: Iterator[Tree] = (("field", packed, at) if self.accumulator.is_users else packed for at in range(count))
        return put_together(cx, self.accumulator.like, trees, cx.new_owner())


@dataclass
class Pattern:
    closures: list[Tree]
    totals: list[Total]

    @property
    def reducer(self) -> Tree:
        return ("tuple", *[total.kind for total in self.totals]) if self.totals else None

    @property
    def type(self) -> Tree:
        return ("tuple", *[total.type for total in self.totals]) if self.totals else None


def closure(cx: Context, parameters: list[int], type_: Tree, body: Callable[[], Tree]) -> Tree:
    """What it assigns ends with it."""
    result = UNIT
    inner = cx.setting(
        variables=dict(cx.variables),
        jumps={},
        region=object(),
        level=cx.level + 1,
        position=cx.position,
        guard=cx.guard,
    )
    with cx.into([]) as block, inner, suppress(Diverged):
        result = body()
    return parameters, block, result, type_


def _users_total(cx: Context, reducer: Host, key: Any) -> Total:
    with cx.setting(is_in_reducer=True, is_per_member=False):
        identity = host.unpacked(cx, host.attribute(cx, reducer, "identity"))
        commutes = host.attribute(cx, reducer, "commutative")
        if any(not isinstance(part, Number) for part in _flat(identity)):
            raise cx.error(TypeError, "a reducer's identity must be a number, or a tuple of them")
        like = unify(identity, cx.learnt.get(key, identity))
        total = Total(reducer.value, Accumulator(key, None, None, like, cx.level + 1, True), identity, None, [])
        sides = [cx.fresh(), cx.fresh()]

        def join() -> Tree:
            joined = cx.call(host.attribute(cx, reducer, "join"), *[total.unpacked(cx, side) for side in sides])
            return total.packed(cx, accumulators.fitted(cx, total.accumulator, joined))

        with cx.setting(path=(*cx.path, key)):
            total.kind = ("custom", total.type, closure(cx, sides, None, join))
    total.kind = ("commutative", total.kind) if getattr(commutes, "constant", False) else total.kind
    for type_, part in zip(types_of(like), lists.leaves(identity), strict=True):
        is_complex = type_ in PART
        total.numbers += (
            [(PART[type_], part.constant.real), (PART[type_], part.constant.imag)]
            if is_complex
            else [(type_, part.constant)]
        )
    return total


def _flat(value: Value) -> Iterator[Value]:
    for part in value.items if isinstance(value, Tuple) else ():
        yield from _flat(part)
    if not isinstance(value, Tuple):
        yield value


def _total(cx: Context, given: Value, function: Function, position: int) -> Total:
    if not isinstance(given, Host) or not isinstance(given.value, Reducer):
        raise cx.error(TypeError, f"{given.describe()} is no reducer; use `Sum`, `Max` or the like, or a `Reducer`")
    reducer, key = given.value, cx.key(position)
    if reducer.join is not None:
        return _users_total(cx, given, key)
    declared = functions.accumulator_type(cx, function, position)
    like = cx.learnt.get(key) or accumulators.first_type(reducer, declared)
    if like.type in PART and reducer.chooses:
        raise cx.error(TypeError, f"complex numbers have no order, so `{reducer}` cannot take them")
    accumulator = Accumulator(key, declared, reducer, like, cx.level + 1, False)
    kind: Tree = ("located" if reducer.locates else "fold", reducer.operation)
    kind = ("skip_nan", kind) if reducer.skips_nan else kind
    return Total(reducer, accumulator, accumulators.start(cx, accumulator, reducer, like.type), kind, [])


def build(
    cx: Context,
    kind: str,
    callee: Value,
    indices: Callable[[int], list[Value]],
    rank: int,
    reducer: Value,
    options: dict[str, Value] | None = None,
    take_result: Callable[[list[Value], Value], None] | None = None,
    ordered: Value = NONE,
) -> Pattern:
    """`indices` gives the callee's first `rank` arguments, from the local that has the pattern's index.

    With an `ordered` begin and end, the pattern's one iteration is a loop over those, which needs only a scan's last pass.
    """
    function = functions.function_of(cx, callee)
    if function is None:
        raise cx.error(TypeError, f"`parallel_{kind}` needs a workunit, and has {callee.describe()}; pass a function")
    reducer = host.unpacked(cx, reducer)
    reducers = [] if kind == "for" else reducer.items if isinstance(reducer, Tuple) else [reducer]
    pattern = Pattern([], [_total(cx, one, function, rank + at) for at, one in enumerate(reducers)])
    if kind != "for" and (not reducers or (kind == "scan" and any(total.reducer.locates for total in pattern.totals))):
        raise cx.error(TypeError, "a reduction needs a reducer, and a scan one that gives only a value, as `Min` does")

    def iterate(given: list[Value], own: list[Accumulator], is_last: bool) -> Value:
        last_pass = [constant(is_last)] if kind == "scan" else []
        result = functions.inline(cx, function, (*given, *own, *last_pass), options or {}, is_pattern=True)
        if take_result is not None:
            take_result(given, result)
        elif own and result is not NONE:
            results = result.items if isinstance(result, Tuple) and len(own) > 1 else [result]
            if len(results) != len(own):
                raise cx.error(TypeError, f"`{function.name}` must return nothing, or a value for each reducer")
            for accumulator, value in zip(own, results, strict=True):
                accumulators.assign(cx, accumulator, value)
        return NONE

    def run(index: int, before: int | None) -> Tree:
        own = []
        for at, total in enumerate(pattern.totals):
            if before is not None:
                accumulator, first = replace(total.accumulator, reducer=None), total.unpacked(cx, ("field", before, at))
            elif ordered is not NONE:
                accumulator, first = (
                    replace(total.accumulator, is_whole=True),
                    number(cx, total.identity).marked(False, None),
                )
            else:
                accumulator, first = total.accumulator, total.identity
            own.append(accumulator)
            cx.variables[accumulator.key] = first
        with cx.setting(shared=cx.shared | {one.key for one in own}):
            if ordered is NONE:
                iterate(indices(index), own, before is not None)
            else:
                cx.call_prelude(prelude.in_order, ordered, Builtin("workunit", lambda _, at: iterate([at], own, True)))
        if before is not None:
            return UNIT
        return ("tuple", *[total.packed(cx, cx.read(total.accumulator.key, "")) for total in pattern.totals])

    index, before, contribution = cx.fresh(), cx.fresh(), cx.fresh()
    has_two_passes = kind == "scan" and ordered is NONE
    with cx.setting(unstored=set() if has_two_passes else cx.unstored):
        pattern.closures.append(closure(cx, [index], pattern.type, lambda: run(index, None)))
    if has_two_passes:
        with cx.setting(path=(*cx.path, "last pass")):
            pattern.closures.append(closure(cx, [index, before, contribution], None, lambda: run(index, before)))
    return pattern
