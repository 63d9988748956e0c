"""The trees that `src/tree.rs` reads.

An expression is a local's number, or a tuple of a tag and its parts. A block is a list of statements and of further
lists, which can be filled later.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from typing import Any, NoReturn

Tree = Any
Block = list[Any]

UNIT: Tree = ("tuple",)


class Diverged(Exception):
    """Control never gets past here, and the tree has the jump or the fault that shows so."""


class Emitter:
    def __init__(self, locals_: "count[int]") -> None:
        self.block: Block = []
        self.position = ("?", 0)
        self._locals = locals_

    def fresh(self) -> int:
        return next(self._locals)

    def _bind(self, kind: str, tree: Tree) -> int:
        local = self.fresh()
        self.block.append((self.position, kind, local, tree))
        return local

    def let(self, tree: Tree) -> int:
        return self._bind("let", tree)

    def variable(self, tree: Tree) -> int:
        return self._bind("variable", tree)

    def declare(self, type_: Tree) -> int:
        """A variable that starts at zero."""
        return self._bind("declare", type_)

    def do(self, tree: Tree) -> None:
        self.block.append((self.position, "do", None, tree))

    def gap(self) -> Block:
        """Room here for statements that are added later."""
        self.block.append([])
        return self.block[-1]

    @contextmanager
    def into(self, block: Block) -> Iterator[Block]:
        outer, self.block = self.block, block
        try:
            yield block
        finally:
            self.block = outer

    def error(self, kind: type[Exception], message: str) -> Exception:
        """A mistake in the kernel, to be raised now."""
        return kind(f"{message} (at {self.position[0]}:{self.position[1]})")

    def fail(self, kind: type[Exception], *parts: Tree) -> NoReturn:
        """A fault of the launch that gets here. The parts of its message are text and expressions."""
        pieces, values = [f"{kind.__name__}: "], []
        for part in parts:
            if isinstance(part, str):
                pieces[-1] += part
            else:
                pieces.append("")
                values.append(part)
        self.do(("fail", pieces, *values))
        raise Diverged

    def fail_if(self, condition: Tree, kind: type[Exception], *parts: Tree) -> None:
        with self.into([]) as failing:
            try:
                self.fail(kind, *parts)
            except Diverged:
                pass
        self.do(("if", condition, failing, []))
