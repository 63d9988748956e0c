"""What stands for a Python object while a kernel is compiled."""

import ast
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, ClassVar

from .._reducers import Reducer
from .captures import CapturedView, Source
from .tree import Block, Tree


class Value:
    """Its trees are locals that never change, unless it says otherwise."""

    noun: ClassVar[str]

    def describe(self) -> str:
        return self.noun


@dataclass(frozen=True)
class Running:
    """Marks a number that depends on an accumulator, which has only one iteration's part of the result."""

    key: Hashable
    reducer: Reducer
    # Whether it is the accumulator joined with other numbers as the reducer would join them.
    is_partial: bool = True


class Number(Value):
    """It has a tree, a constant or a source, or none of them if it only shows a type.

    The types are `bool`, `int`, the two widest unsigned ones, and the floats and complex numbers. A weak number is one
    of Python's own, which takes the type of a NumPy number that it meets.
    """

    __slots__ = ("constant", "is_weak", "running", "source", "tree", "type")

    def __init__(
        self,
        type_: str,
        tree: Tree = None,
        is_weak: bool = False,
        constant: Any = None,
        source: Source | None = None,
        running: Running | None = None,
    ) -> None:
        self.type, self.tree, self.is_weak = type_, tree, is_weak
        self.constant, self.source, self.running = constant, source, running

    def marked(self, is_weak: bool, running: Running | None) -> "Number":
        return Number(self.type, self.tree, is_weak, self.constant, self.source, running)

    def describe(self) -> str:
        return {"b": "a bool", "f": "a float", "c": "a complex number"}.get(self.type[0], "an integer")


@dataclass(eq=False)
class Tuple(Value):
    """It is a list that nothing changes if it has `origins`, which are the keys of the places that made it."""

    items: tuple[Value, ...]
    origins: frozenset[Hashable] = frozenset()

    def describe(self) -> str:
        return f"a {'list' if self.origins else 'tuple'} of {len(self.items)}"


@dataclass(eq=False)
class Owner:
    """What the parts of one changeable object share."""

    # Whether each member of a team has one.
    is_per_member: bool
    # Whether a branch or a loop has copied it while another name held it, so that a change would miss that name.
    is_copied: bool = False


@dataclass(eq=False)
class List(Value):
    """A list of numbers, or of such lists, that changes. Its tree is a place."""

    noun = "a list"
    tree: Tree
    shape: tuple[int, ...]
    like: Number
    origins: frozenset[Hashable]
    owner: Owner


@dataclass(eq=False)
class Field(Value):
    """A number in a record. Its local changes."""

    noun = "a field"
    local: int
    like: Number
    declared: str | None


@dataclass(eq=False)
class Host(Value):
    """An object of the host's. Without a source, no launch can have another."""

    value: Any
    source: Source | None = None

    def describe(self) -> str:
        if self.value is None:
            return "`None`"
        name = getattr(self.value, "__name__", None)
        return f"`{name}`" if isinstance(name, str) else f"an object of the type `{type(self.value).__name__}`"


NONE = Host(None)


@dataclass(eq=False)
class Record(Value):
    """An object that the kernel has made."""

    class_: Host
    fields: dict[str, Value]
    origins: frozenset[Hashable]
    owner: Owner
    # Where its fields are declared, and the branch or loop that made it.
    declarations: Block = field(default_factory=list)
    region: object = None

    def describe(self) -> str:
        return f"a `{self.class_.value.__name__}`"


@dataclass(eq=False)
class Array(Value):
    """A view or a slice of one. With several `views`, the selector has the local of the one that it is.

    Each axis is `NONE` for the whole, an index, or a tuple of a start and an extent.
    """

    views: tuple[CapturedView, ...]
    axes: tuple[Value, ...]
    selector: Value = NONE

    @property
    def kept(self) -> list[int]:
        return [axis for axis, part in enumerate(self.axes) if not isinstance(part, Number)]

    def describe(self) -> str:
        return f"an array of {self.views[0].dtype} with {len(self.kept)} dimensions"


@dataclass(eq=False)
class Generator(Value):
    """Its local changes with each draw, unless it is the host's."""

    noun = "a random generator"
    local: int
    is_hosts: bool = False


@dataclass(eq=False)
class Accumulator(Value):
    """Its value is the variable that has its key. It has a reducer if only that may combine the value with others."""

    noun = "an accumulator"
    key: Hashable
    declared: str | None
    reducer: Reducer | None
    # The template of what it holds, and how many patterns are around it.
    like: Value
    level: int
    # Whether its reducer is a `Reducer` of the user's.
    is_users: bool
    # Whether it holds the total of all iterations so far, and so may be used in any way.
    is_whole: bool = False


@dataclass(eq=False)
class Sequence(Value):
    """What a loop can run over. With `unrolls` its items need constant positions."""

    noun = "an iterator"
    length: Callable[[], Number]
    item: Callable[[Number], Value]
    unrolls: bool = False
    # Whether `item` may go on to the next round of the loop that asks for it.
    skips: bool = False


@dataclass(eq=False)
class Range(Value):
    noun = "a range"
    start: Number
    stop: Number
    step: Number


@dataclass(eq=False)
class Slice(Value):
    noun = "a slice"
    start: Value
    stop: Value


@dataclass(eq=False)
class Text(Value):
    """An f-string. Each number comes with its format."""

    noun = "text"
    parts: list[str | tuple[Number, str]]


@dataclass(eq=False)
class Builtin(Value):
    """It takes the context, and then the arguments as a Python function would."""

    name: str
    function: Callable[..., Value]
    # The function whose parameters it has, if not its own.
    signature: Callable[..., Value] | None = None

    def describe(self) -> str:
        return f"`{self.name}`"


@dataclass(eq=False)
class Function(Value):
    """Either the host has made it, or the `parent` has."""

    noun = "a function"
    node: ast.FunctionDef | ast.Lambda
    file: str | None
    host: Host | None = None
    parent: "Frame | None" = None
    defaults: dict[str, Value] = field(default_factory=dict)
    receiver: Value | None = None

    @property
    def name(self) -> str:
        return getattr(self.node, "name", "lambda")


@dataclass(eq=False)
class Frame:
    """The variables of one call, or of a comprehension. The key of each is this frame's, and its name."""

    key: Hashable
    function: Function
    names: frozenset[str]
    parent: "Frame | None"
    # How many patterns are around it.
    level: int
    # The type with which each has been annotated.
    declared: dict[str, str] = field(default_factory=dict)


@dataclass(eq=False)
class Maybe(Value):
    """A variable that only some paths have assigned. Only a merge and a read see one."""

    noun = "a variable"
    value: Value
    is_bound: Number


UNBOUND = Host(...)


class Lazy(Value):
    """A variable's value, which is worked out only if something reads it."""

    noun = "a variable"

    def __init__(self, make: Callable[[], Value]) -> None:
        self._make = make
        self.made: Value | None = None

    def get(self) -> Value:
        if self.made is None:
            self.made = self._make()
        return self.made


def resolved(value: Value) -> Value:
    return value.get() if isinstance(value, Lazy) else value
