"""What a launch runs over."""

import operator
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from typing import Any, Self, SupportsIndex

from ._spaces import ExecutionSpace, ExecutionSpaceInstance, Space


class AUTO:
    """Leaves a team's size, or its number of lanes, to Einkorn."""


def bound(value: Any) -> int:
    try:
        return operator.index(value)
    except TypeError:
        remedy = "a `RangePolicy` or an `MDRangePolicy`" if isinstance(value, Sequence) else "`//` or `int(..)`"
        raise TypeError(f"a launch runs over integers or a policy, and not {value!r}; use {remedy}") from None


def _space_and_rest(args: tuple[Any, ...]) -> tuple[Space, tuple[Any, ...]]:
    has_space = bool(args) and isinstance(args[0], ExecutionSpace | ExecutionSpaceInstance | str)
    return (args[0], args[1:]) if has_space else (ExecutionSpace.Default, args)


class ExecutionPolicy:
    space: Space

    def _span(self) -> tuple[int, int | None, tuple[int, ...]]:
        """The rank or for teams 0, the members of a team that has several, and the numbers that `launch` takes."""
        raise NotImplementedError


class RangePolicy(ExecutionPolicy):
    """`RangePolicy(begin, end)`, with a space first if it is not the default."""

    def __init__(self, *args: Space | SupportsIndex) -> None:
        self.space, ends = _space_and_rest(args)
        if len(ends) != 2:
            raise TypeError("a `RangePolicy` takes a space if it is not the default, and then the begin and the end")
        self.begin, self.end = bound(ends[0]), bound(ends[1])

    def _span(self) -> tuple[int, int | None, tuple[int, ...]]:
        return 1, None, (0, 0, self.begin, self.end)


class Iterate(Enum):
    Default = "Default"
    Left = "Left"
    Right = "Right"


@dataclass
class Rank:
    n: int
    iter_outer: Iterate = Iterate.Default
    iter_inner: Iterate = Iterate.Default


class MDRangePolicy(ExecutionPolicy):
    """A range of up to 6 dimensions. Einkorn takes its order from the views, so tiles and orders have no effect."""

    def __init__(
        self,
        begin: Sequence[SupportsIndex],
        end: Sequence[SupportsIndex],
        tiling: Sequence[SupportsIndex] | None = None,
        space: Space = ExecutionSpace.Default,
        iter_outer: Iterate = Iterate.Default,
        iter_inner: Iterate = Iterate.Default,
        rank: Rank | None = None,
    ) -> None:
        if not hasattr(begin, "__len__") or not hasattr(end, "__len__") or isinstance(begin, str):
            raise TypeError("an `MDRangePolicy` takes a list of begins and a list of ends, and a space as `space=`")
        self.space, self.begin, self.end, self.rank = space, [*map(bound, begin)], [*map(bound, end)], len(begin)
        if not 1 <= self.rank <= 6 or len(end) != self.rank or (rank is not None and rank.n != self.rank):
            raise ValueError(f"an `MDRangePolicy` needs 1 to 6 begins and as many ends, and has {begin} and {end}")

    def _span(self) -> tuple[int, int | None, tuple[int, ...]]:
        return self.rank, None, sum(zip(self.begin, self.end, strict=True), (0, 0))


class TeamPolicy(ExecutionPolicy):
    """`TeamPolicy(league_size, team_size, vector_length)`, with a space first if it is not the default.

    The last two can be `AUTO`, and the last can be left out.
    """

    def __init__(self, *args: Space | SupportsIndex | type[AUTO]) -> None:
        self.space, sizes = _space_and_rest(args)
        if len(sizes) not in (2, 3):
            raise TypeError("a `TeamPolicy` takes the number of teams, their size or `AUTO`, and perhaps their lanes")
        hints = [-1 if size is AUTO or isinstance(size, AUTO | str) else bound(size) for size in (*sizes[1:], AUTO)]
        self.league_size, self.team_size, self.vector_length = bound(sizes[0]), hints[0], hints[1]
        if self.league_size < 0 or any(hint == 0 or hint < -1 for hint in hints):
            raise ValueError(f"a `TeamPolicy` cannot have the sizes {sizes}; a team needs a member, or `AUTO`")

    def set_scratch_size(self, level: int, *sizes: object) -> Self:
        """Has no effect, as a launch adds up the scratch that its kernel makes."""
        return self

    def _span(self) -> tuple[int, int | None, tuple[int, ...]]:
        members = self.team_size if self.team_size > 1 else None
        return 0, members, (max(self.team_size, 0), max(self.vector_length, 0), 0, self.league_size)
