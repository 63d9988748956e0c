"""From a workunit and one launch's arguments to a plan, which serves every launch whose arguments are like those."""

import ast
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import partial
from typing import Any

from .. import _native
from .._printf import unwritten
from . import accumulators, arrays, assignments, calls, expressions, host, patterns, statements, teams
from .captures import Captures, fixed
from .context import MEMBERS_DIFFER, Context, Restart
from .numbers import PART, constant, number
from .tree import UNIT, Tree
from .values import NONE, Array, Host, Lazy, Number, Tuple, Value

# Each attempt widens a type, and there are few types.
MAX_ATTEMPTS = 200


class Attempt(Context):
    def _locate(self, node: ast.expr | ast.stmt) -> None:
        if (file := self.frame.function.file) is not None:
            self.position = (file, node.lineno)

    def evaluate(self, node: ast.expr) -> Value:
        if isinstance(node, assignments.Given):
            return node.value
        outer = self.position
        self._locate(node)
        value = expressions.evaluate(self, node)
        self.position = outer
        return value

    def run(self, nodes: Sequence[ast.stmt]) -> None:
        for node in nodes:
            self._locate(node)
            statements.run(self, node)

    def assign(self, target: ast.expr, value: Value) -> None:
        assignments.assign(self, target, value)

    def call(self, callee: Value, *args: Value, **options: Value) -> Value:
        return calls.call(self, callee, args, options)


def _over_teams(cx: Context, size: Value, build: Callable[..., patterns.Pattern]) -> patterns.Pattern:
    if size is NONE:
        return build(lambda local: [teams.Team(local, constant(1), constant(0))])
    members = number(cx, size)
    if MEMBERS_DIFFER not in cx.learnt:
        with cx.setting(is_per_member=True):
            return build(lambda local: [teams.Team(local, members, None)])
    local, inner = cx.fresh(), patterns.Pattern([], [])

    def each_member() -> Tree:
        nonlocal inner
        inner = build(lambda rank: [teams.Team(local, members, Number("int", rank, True))])
        totals = teams.run_nested(cx, teams.Team(local, members, None), [(constant(0), members)], inner)
        values = [
            value.items[0] if total.reducer.locates and isinstance(value, Tuple) else value
            for total, value in zip(inner.totals, totals, strict=True)
        ]
        return (
            ("tuple", *[total.packed(cx, value) for total, value in zip(inner.totals, values, strict=True)])
            if totals
            else UNIT
        )

    outer = patterns.closure(cx, [local], None, each_member)
    return patterns.Pattern([(*outer[:3], inner.type)], inner.totals)


def _attempt(cx: Context, kind: str, rank: int) -> patterns.Pattern:
    workunit, arguments, reducer, of_policy, target, workload = cx.captures.roots
    code = getattr(workunit.value, "__code__", None)
    cx.position = (code.co_filename, code.co_firstlineno) if code else cx.position
    callee = host.fetch(cx, workunit.named("the workunit"))
    is_method = hasattr(workunit.value, "__self__")
    functor = host.fetch(cx, (workunit.attribute("__self__") if is_method else workload).named("self"))
    cx.functor = functor if isinstance(functor, Host) and functor is not NONE else None
    cx.captures.require(arguments, length=len(arguments.value))
    options: dict[str, Value] = {}
    for name in arguments.value:
        cx.captures.require(arguments.item(name, name), is_found=True)
        options[name] = Lazy(partial(host.fetch, cx, arguments.item(name)))
    results = host.fetch(cx, target.named("the view for the results"))

    def store(index: list[Value], value: Value) -> None:
        if not isinstance(results, Array):
            raise cx.error(
                TypeError, f"after a workunit can come only a view for its results, and not {results.describe()}"
            )
        arrays.store(cx, arrays.subscript(cx, results, Tuple(tuple(index))), value)

    given = host.fetch(cx, reducer.named("reducer"))
    # For teams it is their size, and for a range that runs in order its ends.
    detail = host.fetch(cx, of_policy)

    def build(indices: Callable[[int], list[Value]]) -> patterns.Pattern:
        return patterns.build(
            cx,
            kind,
            callee,
            indices,
            max(rank, 1),
            given,
            options,
            None if results is NONE else store,
            detail if rank else NONE,
        )

    if rank == 0:
        return _over_teams(cx, detail, build)
    return build(lambda local: [Number("int", cx.let(("field", local, axis)), True) for axis in range(rank)])


def _outline(like: Value) -> Any:
    return tuple(map(_outline, like.items)) if isinstance(like, Tuple) else getattr(like, "type", None)


def _built(outline: Any, numbers: Iterator[Any]) -> Any:
    if isinstance(outline, tuple):
        return tuple([_built(part, numbers) for part in outline])
    return complex(next(numbers), next(numbers)) if outline in PART else next(numbers)


def _finisher(totals: list[patterns.Total], rank: int) -> Callable[[list[Any] | None], Any]:
    """What makes a launch's result from its numbers."""
    outlines = [(_outline(total.accumulator.like), total.reducer.locates) for total in totals]
    empty = [
        total.reducer.identity
        if total.accumulator.is_users
        else None
        if locates
        else accumulators.identity(total.reducer, outline)
        for total, (outline, locates) in zip(totals, outlines, strict=True)
    ]

    def one(outline: Any, locates: bool, numbers: Iterator[Any]) -> Any:
        if not locates:
            return _built(outline, numbers)
        is_found, value, index = next(numbers), next(numbers), [next(numbers) for _ in range(max(rank, 1))]
        return (value, index[0] if rank <= 1 else tuple(index)) if is_found else None

    def finish(numbers: list[Any] | None) -> Any:
        rest = iter(numbers or ())
        results = empty if numbers is None else [one(outline, locates, rest) for outline, locates in outlines]
        return results[0] if len(results) == 1 else tuple(results)

    return finish


def _format_prints(prints: list[Callable[[list[int]], str]], records: list[tuple[int, list[int]]]) -> None:
    unwritten.append("".join(prints[number](words) for number, words in records))


def compile_plan(kind: str, rank: int, label: str, roots: tuple[Any, ...]) -> _native.Plan:
    """A `rank` of 0 means teams."""
    captures = Captures(roots)
    learnt: dict[Hashable, Any] = {}
    for _ in range(MAX_ATTEMPTS):
        cx = Attempt(captures, learnt)
        try:
            pattern = _attempt(cx, kind, rank)
        except Restart:
            continue
        if not cx.has_learnt:
            cx.learn_losses()
        if not cx.has_learnt:
            break
    else:
        raise cx.error(TypeError, "the types of this kernel's variables do not settle; annotate them")
    try:
        kernel = _native.Kernel(pattern.closures, rank, *captures.for_kernel(), pattern.reducer)
    except NotImplementedError as refusal:
        raise NotImplementedError(f"kernel `{label}`: {refusal}") from None
    identities = [(fixed(value), type_) for total in pattern.totals for type_, value in total.numbers]
    write_prints = partial(_format_prints, cx.prints) if cx.prints else None
    finish = _finisher(pattern.totals, rank) if pattern.totals else None
    sources, conditions, numbers, views = captures.for_plan(identities)
    return _native.Plan(kernel, sources, conditions, numbers, views, write_prints, finish)
