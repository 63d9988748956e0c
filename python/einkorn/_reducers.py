"""How a reduction or a scan combines its iterations."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any


class Reducer:
    """A reducer of your own, from its identity and a function that joins an earlier and a later value.

    A value is a number or a tuple of numbers. The join must be associative. If its order does not matter, `commutative`
    allows a faster reduction.
    """

    # The rest describe the built-in ones to the compiler.
    operation = inverse = usage = ""
    chooses = locates = is_logical = skips_nan = False

    def __init__(self, identity: Any, join: Callable[[Any, Any], Any], commutative: bool = False) -> None:
        if not callable(join):
            raise TypeError(f"a reducer's join must be a function of two values, and not {join!r}")
        self.identity, self.commutative = identity, commutative
        self.join: Callable[[Any, Any], Any] | None = join


@dataclass(frozen=True, repr=False)
class BuiltinReducer(Reducer):
    name: str
    # The operator that it applies, and one that may stand for it when the accumulator is on the left.
    operation: str = ""
    usage: str = ""
    inverse: str = ""
    # Whether its result is always one of its operands.
    chooses: bool = False
    locates: bool = False
    is_logical: bool = False
    skips_nan: bool = False
    join = None

    def __repr__(self) -> str:
        return self.name

    def skip_nan(self) -> Reducer:
        """The same, but leaving out NaN where it would otherwise be the result."""
        if self.operation not in ("Min", "Max"):
            raise TypeError(f"`{self}` has no NaN to skip; only the reducers that find an extreme do")
        return _SKIPPING.setdefault(self.name, replace(self, skips_nan=True))


_SKIPPING: dict[str, Reducer] = {}

Sum = BuiltinReducer("Sum", "Add", "acc += value", "Sub")
Prod = BuiltinReducer("Prod", "Mul", "acc *= value", "Div")
Min = BuiltinReducer("Min", "Min", "acc = min(acc, value)", chooses=True)
Max = BuiltinReducer("Max", "Max", "acc = max(acc, value)", chooses=True)
MinLoc = replace(Min, name="MinLoc", locates=True)
MaxLoc = replace(Max, name="MaxLoc", locates=True)
All = BuiltinReducer("All", "And", "acc = acc and condition", chooses=True, is_logical=True)
Any_ = BuiltinReducer("Any", "Or", "acc = acc or condition", chooses=True, is_logical=True)
BitAnd = BuiltinReducer("BitAnd", "And", "acc &= value")
BitOr = BuiltinReducer("BitOr", "Or", "acc |= value")
BitXor = BuiltinReducer("BitXor", "Xor", "acc ^= value")
