"""Teams.

Einkorn runs a team's body once, where Kokkos runs it on each member. The two agree if the team has one member, which is
what `AUTO` gives, or if all members would do the same until one is picked. Otherwise the whole body becomes one nested
range over the members, and what would need a barrier between them is refused.
"""

from collections.abc import Callable
from dataclasses import dataclass

from .._reducers import Sum
from .._types import ScratchView
from . import annotations, lists, patterns
from .arithmetic import binary, compare
from .captures import computed
from .context import MEMBERS_DIFFER, Context
from .flow import branch
from .numbers import Deferred, constant, integer, number, source_of, tree
from .tree import Tree
from .values import NONE, Array, Builtin, Host, Lazy, Number, Tuple, Value


@dataclass(eq=False)
class Team(Value):
    noun = "a team"
    local: int
    size: Number
    # The member's rank, unless this stands for several at once.
    rank: Number | None


@dataclass(eq=False)
class Rank(Deferred):
    noun = "a member's rank"
    team: Team

    def number(self, cx: Context) -> Number:
        cx.members_differ()


@dataclass(eq=False)
class Pick(Deferred):
    """`rank == n`, with whether there is such a member."""

    noun = "a bool"
    exists: Number

    def number(self, cx: Context) -> Number:
        cx.members_differ()


@dataclass(eq=False)
class Nested(Value):
    """A nested range, or with no ranges what `single` takes."""

    noun = "a team's policy"
    team: Team
    is_of_members: bool
    ranges: list[tuple[Number, Number]]


@dataclass(eq=False)
class ScratchSpace(Value):
    noun = "a team's scratch"
    is_large: bool


def pick(cx: Context, a: Value, b: Value) -> Pick | None:
    """If `a == b` picks a member."""
    rank, other = (a, b) if isinstance(a, Rank) else (b, a)
    if not isinstance(rank, Rank) or not cx.is_per_member:
        return None
    chosen = integer(cx, other, "a rank")
    if chosen.constant == 0:
        return Pick(constant(True))
    return Pick(binary(cx, "And", compare(cx, "Le", constant(0), chosen), compare(cx, "Lt", chosen, rank.team.size)))


def on_one_member(cx: Context, exists: Number, work: Callable[[], Value | None]) -> None:
    """What it assigns then differs between the members."""
    before = dict(cx.variables)
    with cx.setting(is_per_member=False, is_picked=True):
        branch(cx, exists, work, lambda: None)
    for key, value in cx.variables.items():
        is_accumulator = isinstance(key, tuple) and isinstance(key[1], int)
        if value is not before.get(key) and not is_accumulator:
            cx.variables[key] = Lazy(cx.members_differ)


def _check_undivided(cx: Context, what: str) -> None:
    if MEMBERS_DIFFER in cx.learnt:
        file, line = cx.learnt[MEMBERS_DIFFER]
        raise cx.error(
            NotImplementedError,
            f"a team's members each do their own work at {file}:{line}, so they cannot also have {what}; put that "
            "line's work inside a `TeamThreadRange`, or give it to one member with `single`",
        )


def _barrier(cx: Context) -> Value:
    _check_undivided(cx, "a barrier")
    return NONE


def attribute(team: Team, name: str) -> Builtin | None:
    def of_launch(cx: Context, tag: str) -> Number:
        return Number("int", cx.let(("cast", "int", (tag, team.local))), True)

    methods: dict[str, Callable[..., Value]] = {
        "league_rank": lambda cx: of_launch(cx, "team_index"),
        "league_size": lambda cx: of_launch(cx, "team_count"),
        "team_rank": lambda cx: team.rank or Rank(team),
        "team_size": lambda cx: team.size,
        "team_barrier": _barrier,
        "team_scratch": lambda cx, level: ScratchSpace(getattr(level, "constant", None) != 0),
    }
    return Builtin(name, methods[name]) if name in methods else None


def _team(cx: Context, value: Value) -> Team:
    if not isinstance(value, Team):
        raise cx.error(TypeError, f"this needs the team first, and has {value.describe()}; launch with a `TeamPolicy`")
    return value


def one_range(is_of_members: bool, cx: Context, team: Value, first: Value, end: Value | None = None) -> Nested:
    start, end = (constant(0), first) if end is None else (first, end)
    return Nested(_team(cx, team), is_of_members, [(integer(cx, start, "a range"), integer(cx, end, "a range"))])


def box(cx: Context, team: Value, *counts: Value) -> Nested:
    return Nested(_team(cx, team), True, [(constant(0), integer(cx, count, "a range")) for count in counts])


def per(is_of_members: bool, cx: Context, team: Value) -> Nested:
    return Nested(_team(cx, team), is_of_members, [])


def single(cx: Context, policy: Value, function: Value) -> Value:
    if not isinstance(policy, Nested) or policy.ranges:
        raise cx.error(TypeError, f"`single` needs `PerTeam(team)` or `PerThread(team)`, and has {policy.describe()}")
    if policy.is_of_members and cx.is_per_member:
        on_one_member(cx, constant(True), lambda: cx.call(function))
    else:
        is_first = compare(cx, "Eq", (policy.is_of_members and policy.team.rank) or constant(0), constant(0))
        branch(cx, is_first, lambda: cx.call(function) and None, lambda: None)
    return NONE


def scratch(class_: type[ScratchView], cx: Context, space: Value, *extents: Value) -> Array:
    (name, annotation), extents = cx.assigned, extents or (constant(0),) * class_.rank
    if not isinstance(space, ScratchSpace) or len(extents) != class_.rank:
        raise cx.error(
            TypeError, f"`{class_.__name__}` takes `team.team_scratch(level)` and then {class_.rank} extents"
        )
    sources = [source for extent in extents if (source := source_of(integer(cx, extent, "an extent")))]
    if len(sources) < len(extents):
        raise cx.error(
            TypeError, "scratch has the same extents in every team; work them out from the launch's arguments"
        )
    dtype = class_.dtype or annotations.inner_type(cx, annotation) or annotations.default_precision(cx)
    view = cx.captures.view((cx.key(), dtype), name or "scratch", dtype, len(extents))
    view.scratch, view.is_written = (computed(lambda *numbers: numbers, *sources), space.is_large), True
    return Array((view,), (NONE,) * len(extents))


def run_nested(cx: Context, team: Team, ranges: list[tuple[Number, Number]], pattern: patterns.Pattern) -> list[Value]:
    """Gives each total. One with a location is a tuple of the two."""
    spans = [("range", tree(cx, start), tree(cx, end)) for start, end in ranges]
    words = [lists.word(type_, value) for total in pattern.totals for type_, value in total.numbers]
    reducer = [("constant", pattern.reducer, words)] if pattern.totals else []
    results = cx.let(
        ("nested", pattern.closures, team.local, spans[0] if len(spans) == 1 else ("array", *spans), *reducer)
    )
    totals: list[Value] = []
    for at, total in enumerate(pattern.totals):
        packed: Tree = ("field", results, at)
        if not total.reducer.locates:
            totals.append(total.unpacked(cx, packed))
            continue
        cx.fail_if(
            ("unary", "Not", ("field", packed, 0)), ValueError, f"`{total.reducer}` has found nothing in a nested range"
        )
        value, location = (("field", ("field", packed, 1), part) for part in (0, 1))
        index = nested_indices(cx, len(ranges), cx.let(location))
        totals.append(Tuple((total.unpacked(cx, value), index[0] if len(index) == 1 else Tuple(tuple(index)))))
    return totals


def nested_indices(cx: Context, rank: int, local: int) -> list[Value]:
    return [Number("int", local if rank == 1 else cx.let(("field", local, axis)), True) for axis in range(rank)]


def parallel(kind: str, cx: Context, *args: Value, reducer: Value | None = None) -> Value:
    """`parallel_for` and the others, inside a kernel."""
    policy, callee, *initial = (
        [*args[isinstance(args[0], Host) :], NONE, NONE][: max(2, len(args))] if args else [NONE, NONE]
    )
    if not isinstance(policy, Nested) or not policy.ranges:
        raise cx.error(
            TypeError, f"in a kernel, `parallel_{kind}` needs a `TeamThreadRange` or the like; or use a loop"
        )
    if policy.is_of_members:
        _check_undivided(cx, "a `TeamThreadRange`")
    rank = len(policy.ranges)
    with cx.setting(is_per_member=cx.is_per_member and not policy.is_of_members, is_picked=False):
        pattern = patterns.build(
            cx, kind, callee, lambda local: nested_indices(cx, rank, local), rank, reducer or Host(Sum)
        )
    totals = run_nested(cx, policy.team, policy.ranges, pattern)
    for start in initial:
        if start is not NONE and getattr(start, "constant", None) != 0:
            if reducer is not None or kind != "reduce":
                raise cx.error(TypeError, "only a sum takes an initial value; combine it with the result")
            totals = [binary(cx, "Add", number(cx, start), number(cx, totals[0]))]
    return NONE if not totals else totals[0] if len(totals) == 1 else Tuple(tuple(totals))
