"""The state of one attempt at a kernel."""

import ast
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NoReturn

from .captures import Captures
from .tree import Emitter
from .values import UNBOUND, Frame, Function, Host, Lazy, Maybe, Owner, Running, Value, resolved

Variables = dict[Hashable, Value]

# The key of the finding that a team's members do different work.
MEMBERS_DIFFER = "members differ"

# What calls the workunit.
_NO_FUNCTION: Any = ast.parse("lambda: None", mode="eval").body


class Restart(Exception):
    """The attempt has learnt something without which it cannot go on."""


class Context(Emitter, ABC):
    """Its abstract methods let the parts of the compiler call each other, and still import one way."""

    def __init__(self, captures: Captures, learnt: dict[Hashable, Any]) -> None:
        super().__init__(captures.locals)
        self.captures = captures
        # What earlier attempts have found, such as the type that a loop gives a variable.
        self.learnt = learnt
        self.has_learnt = False
        # For each variable, the types that have been too narrow for a value. The other set is for the one in hand.
        self.losses: dict[Hashable, set[str]] = {}
        self.too_narrow: set[str] = set()
        self.frame = Frame(None, Function(_NO_FUNCTION, None), frozenset(), None, 0)
        self.variables: Variables = {}
        # The keys of the variables that a call may assign.
        self.shared: set[Hashable] = set()
        # The calls and the rounds of unrolled loops that lead here.
        self.path: tuple[Hashable, ...] = ()
        self.calls: list[Function] = []
        # What `break`, `continue` and `return` do here.
        self.jumps: dict[type[ast.stmt], Callable[[], NoReturn]] = {}
        # How many patterns are around this code.
        self.level = 0
        # The innermost branch or loop.
        self.region = object()
        # The functor or workload, whose fields need no `self`.
        self.functor: Host | None = None
        # In the first pass of a scan, the views whose stores are left to the second.
        self.unstored: set[Hashable] | None = None
        # Whether this code stands for that of several members of a team, or for that of the one that was picked.
        self.is_per_member = False
        self.is_picked = False
        # The mark of a condition on an accumulator, if that decides whether this code runs.
        self.guard: Running | None = None
        # Whether the kernel's reducer has the code that is being compiled, which can capture nothing.
        self.is_in_reducer = False
        # Each makes the text of a print from the words of its numbers.
        self.prints: list[Callable[[list[int]], str]] = []
        # The name and the annotation that the present statement assigns to.
        self.assigned: tuple[str, ast.expr | None] = ("", None)

    @abstractmethod
    def evaluate(self, node: ast.expr) -> Value: ...

    @abstractmethod
    def run(self, statements: Sequence[ast.stmt]) -> None: ...

    @abstractmethod
    def assign(self, target: ast.expr, value: Value) -> None: ...

    @abstractmethod
    def call(self, callee: Value, *args: Value, **options: Value) -> Value: ...

    def call_prelude(self, function: Callable[..., Any], *args: Value) -> Value:
        return self.call(Host(function), *args)

    def key(self, what: Hashable = None) -> Hashable:
        """Names the present place in every attempt."""
        return self.path, what

    @contextmanager
    def setting(self, **fields: Any) -> Iterator[None]:
        outer = [(name, getattr(self, name)) for name in fields]
        self.__dict__.update(fields)
        try:
            yield
        finally:
            self.__dict__.update(outer)

    def learn(self, key: Hashable, finding: Any) -> None:
        self.learnt[key], self.has_learnt = finding, True

    def learn_losses(self) -> None:
        """Only once all else has settled, as a loop's variable starts out with the type of its first value."""
        for key, types in self.losses.items():
            if not types <= (known := self.learnt.get(key, set())):
                self.learn(key, known | types)

    def read(self, key: Hashable, problem: str) -> Value:
        """A variable's value. The `problem` is the message if it has none."""
        value = resolved(self.variables.get(key, UNBOUND))
        if value is UNBOUND:
            self.fail(UnboundLocalError, problem)
        if isinstance(value, Maybe):
            self.fail_if(("unary", "Not", value.is_bound.tree), UnboundLocalError, problem)
            return value.value
        return value

    def lazily(self, make: Callable[[], Value]) -> Lazy:
        """A value that is worked out here, but only if something reads it."""
        block, position = self.gap(), self.position

        def make_here() -> Value:
            with self.into(block), self.setting(position=position):
                return make()

        return Lazy(make_here)

    def members_differ(self) -> NoReturn:
        self.learn(MEMBERS_DIFFER, self.position)
        raise Restart

    def note_effect(self) -> None:
        """For what shows how many members of a team have done it."""
        if self.is_per_member:
            self.members_differ()

    def check_unguarded(self, guard: Running | None = None) -> None:
        """For whatever a comparison with an accumulator must not decide, which is all but that accumulator's next value."""
        if guard := guard or self.guard:
            raise self.error(
                TypeError,
                f"an accumulator holds only one iteration's part of the result, so with `{guard.reducer}` a comparison "
                "with it can decide only its own next value; to find where an extreme is, use `MinLoc` or `MaxLoc`",
            )

    def new_owner(self) -> Owner:
        return Owner(self.is_per_member)

    def check_change(self, owner: Owner) -> None:
        self.check_unguarded()
        if owner.is_copied:
            raise self.error(
                TypeError,
                "this changes an object that a branch or a loop has chosen while another name holds it; "
                "make a new object in place of the change",
            )
        if owner.is_per_member and self.is_picked:
            self.members_differ()
