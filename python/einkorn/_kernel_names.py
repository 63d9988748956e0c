"""The names that have their meaning inside a kernel."""

from collections.abc import Callable, Sequence
from typing import Any, NoReturn

from ._printf import formatted


def _outside(name: str) -> NoReturn:
    raise TypeError(f"`{name}` works only inside a kernel; launch the workunit with `parallel_for` or the like")


def printf(pattern: str, *values: Any) -> None:
    """Prints with C's format, in a kernel or on the host."""
    print(formatted(pattern, *values), end="")


class TeamMember:
    """What a workunit gets first from a `TeamPolicy`."""

    def league_rank(self) -> int:
        _outside("league_rank")

    def league_size(self) -> int:
        _outside("league_size")

    def team_rank(self) -> int:
        _outside("team_rank")

    def team_size(self) -> int:
        _outside("team_size")

    def team_barrier(self) -> None:
        _outside("team_barrier")

    def team_scratch(self, level: int) -> Any:
        """Level 0 is on the chip, and level 1 is larger."""
        _outside("team_scratch")


class NestedRange:
    """It takes the team, and then a count or the start and the end."""

    def __init__(self, team: TeamMember, *bounds: int) -> None:
        _outside(type(self).__name__)


class TeamThreadRange(NestedRange):
    """Shares a range among a team's threads."""


class TeamVectorRange(NestedRange):
    """The same as `TeamThreadRange`."""


class ThreadVectorRange(NestedRange):
    """Shares a range among a thread's lanes."""


class TeamThreadMDRange(NestedRange):
    """Shares several dimensions among a team's threads. It takes a count for each."""


class PerTeam:
    """For `single` it takes the team, and for `set_scratch_size` the bytes."""

    def __init__(self, team_or_bytes: TeamMember | int) -> None:
        self.value = team_or_bytes


class PerThread(PerTeam):
    """As `PerTeam`, for each thread."""


def single(policy: PerTeam, function: Callable[[], Any]) -> None:
    """Calls the function once for each team, or for each thread."""
    _outside("single")


Atomic = Callable[[Any, Sequence[int], Any], Any]

# Each function, with its operation.
ATOMICS: dict[Atomic, str] = {}


def _atomic(name: str, operation: str) -> Atomic:
    def function(view: Any, indices: Sequence[int], value: Any) -> Any:
        """Updates one element at once, and gives its old value."""
        _outside(name)

    function.__name__ = function.__qualname__ = name
    ATOMICS[function] = operation
    return function


atomic_add = _atomic("atomic_add", "Add")
atomic_exchange = _atomic("atomic_exchange", "Swap")
atomic_fetch_add = _atomic("atomic_fetch_add", "Add")
atomic_fetch_and = _atomic("atomic_fetch_and", "And")
atomic_fetch_div = _atomic("atomic_fetch_div", "Div")
atomic_fetch_lshift = _atomic("atomic_fetch_lshift", "Shl")
atomic_fetch_max = _atomic("atomic_fetch_max", "Max")
atomic_fetch_min = _atomic("atomic_fetch_min", "Min")
atomic_fetch_mod = _atomic("atomic_fetch_mod", "Rem")
atomic_fetch_mul = _atomic("atomic_fetch_mul", "Mul")
atomic_fetch_or = _atomic("atomic_fetch_or", "Or")
atomic_fetch_rshift = _atomic("atomic_fetch_rshift", "Shr")
atomic_fetch_sub = _atomic("atomic_fetch_sub", "Sub")
atomic_fetch_xor = _atomic("atomic_fetch_xor", "Xor")


def atomic_increment(view: Any, indices: Sequence[int]) -> Any:
    _outside("atomic_increment")


def atomic_compare_exchange(view: Any, indices: Sequence[int], expected: Any, new: Any) -> Any:
    """Stores `new` if the element is `expected`, and gives what it found."""
    _outside("atomic_compare_exchange")
