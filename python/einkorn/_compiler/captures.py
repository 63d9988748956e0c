"""What a kernel takes from the host at each launch, and what those values must be like for it to suit them."""

import weakref
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from itertools import count
from types import SimpleNamespace
from typing import Any

from .tree import Tree


class Source:
    """How a launch finds one value. It also finds the value of the launch that is being compiled for."""

    def __init__(self, name: str, find: Callable[..., Any], operands: tuple["Source", ...] = (), **step: Any) -> None:
        self.name, self._find, self.operands, self.step = name, find, operands, step
        self._parts: dict[Hashable, Source] = {}
        self._found: tuple[Any] | None = None

    @property
    def value(self) -> Any:
        if self._found is None:
            self._found = (self._find(*[operand.value for operand in self.operands]),)
        return self._found[0]

    def attribute(self, name: str) -> "Source":
        part = Source(f"{self.name}.{name}", lambda whole: getattr(whole, name), (self,), attribute=name)
        return self._parts.setdefault(("attribute", name), part)

    def item(self, key: Hashable, name: str | None = None) -> "Source":
        part = Source(name or f"{self.name}[{key!r}]", lambda whole: whole[key], (self,), key=key)
        return self._parts.setdefault(("item", key), part)

    def named(self, name: str) -> "Source":
        self.name = name
        return self


def computed(function: Callable[..., Any], *operands: Source) -> Source:
    """The function must hold nothing of the user's, or their kernel would never be freed."""
    return Source("a number", function, operands, function=function)


def fixed(value: Any) -> Source:
    return computed(lambda: value)


@dataclass(eq=False)
class CapturedView:
    name: str
    dtype: str
    rank: int
    local: int
    # Each source of these same elements, with whether it is an atomic view.
    arrays: dict[Source, bool] = field(default_factory=dict)
    # For scratch, its extents and whether it is large.
    scratch: tuple[Source, bool] | None = None
    is_written: bool = False
    is_atomic: bool = False


class Captures:
    """It lasts through all the attempts at one kernel."""

    def __init__(self, roots: tuple[Any, ...]) -> None:
        self.locals = count()
        self.roots = [fixed(root) for root in roots]
        self.views: dict[Hashable, CapturedView] = {}
        self._conditions: dict[tuple[Source, Hashable], SimpleNamespace] = {}
        self._numbers: dict[tuple[tuple[Source, ...], Tree], int] = {}

    def require(self, source: Source, **condition: Any) -> None:
        """The conditions are those of `src/plan.rs`."""
        self._conditions[source, (next(iter(condition)), condition.get("least"), condition.get("greatest"))] = (
            SimpleNamespace(**condition)
        )

    def require_same(self, source: Source) -> None:
        try:
            self.require(source, reference=weakref.ref(source.value))
        except TypeError:
            self.require(source, constant=source.value)

    def require_type(self, source: Source) -> None:
        self.require(source, type_reference=weakref.ref(type(source.value)))

    def numbers(self, sources: tuple[Source, ...], type_: Tree) -> int:
        """The local that has these, as one number, as an array of them, or as a generator."""
        return self._numbers.setdefault((sources, type_), next(self.locals))

    def view(self, identity: Hashable, name: str, dtype: str, rank: int) -> CapturedView:
        return self.views.setdefault(identity, CapturedView(name, dtype, rank, next(self.locals)))

    def for_kernel(self) -> tuple[list[Any], list[Any]]:
        """The views and the numbers, as `Kernel` takes them."""
        views = [
            (view.local, view.name, view.dtype, view.rank, view.is_written, view.is_atomic and view.is_written)
            for view in self.views.values()
        ]
        return views, [(local, type_) for (_, type_), local in self._numbers.items()]

    def for_plan(self, last: list[tuple[Source, str]]) -> tuple[list[Any], ...]:
        """The sources, conditions, numbers and views, as `Plan` takes them. The `last` numbers are the reducer's."""
        positions = {root: position for position, root in enumerate(self.roots)}
        steps: list[SimpleNamespace] = []

        def place(source: Source) -> int:
            if source not in positions:
                operands = [place(operand) for operand in source.operands]
                steps.append(SimpleNamespace(**source.step, operands=operands, parent=next(iter(operands), None)))
                positions[source] = len(positions)
            return positions[source]

        conditions = [(place(source), condition) for (source, _), condition in self._conditions.items()]
        numbers = [(source, _innermost(type_)) for sources, type_ in self._numbers for source in sources]
        placed = [(place(source), type_) for source, type_ in numbers + list(last)]
        views = [
            SimpleNamespace(
                name=view.name,
                dtype=view.dtype,
                rank=view.rank,
                arrays=[(place(source), is_atomic) for source, is_atomic in view.arrays.items()],
                scratch=view.scratch and (place(view.scratch[0]), view.scratch[1]),
            )
            for view in self.views.values()
        ]
        return steps, sorted(conditions, key=lambda condition: condition[0]), placed, views


def _innermost(type_: Tree) -> str | None:
    """The type of the numbers in a type. A generator has none."""
    while not isinstance(type_, str):
        type_ = type_[1]
    return None if type_ == "random" else type_
