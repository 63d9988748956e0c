"""Branches, jumps and loops, and the variables that come out of them.

Between two of these a variable is just its latest value, which lets the proofs see through it. Where paths meet with
different values, it gets locals that change, but only once something reads it.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import reduce
from typing import NoReturn

from .context import Context, Variables
from .numbers import misuse, tree
from .shapes import Mismatch, owners, put_together, signature, taken_apart, types_of, unify, widened
from .tree import Block, Diverged
from .values import NONE, UNBOUND, Host, Lazy, Number, Value, resolved


@dataclass
class Path:
    """One way to a meeting: room at its end, and the variables there."""

    block: Block
    variables: Variables


def _here(cx: Context) -> Path:
    return Path(cx.gap(), dict(cx.variables))


class Merge:
    """One variable at one meeting."""

    def __init__(self, cx: Context, key: Hashable, paths: list[Path], declarations: Block) -> None:
        self.cx, self.key, self.paths, self.declarations = cx, key, paths, declarations
        # For a loop that has not ended: the key under which attempts keep its template.
        self.guess: Hashable = None
        self.like: Value | None = None
        self.locals: list[int] = []
        self.owner, self.guard = cx.new_owner(), cx.guard
        # Under this, attempts keep the types that are too narrow for it.
        self.loss = ("loss", key if isinstance(key, tuple) else cx.key(cx.position))

    def _templates(self, seen: set["Merge"]) -> Iterator[Value]:
        seen.add(self)
        for path in self.paths:
            value = path.variables.get(self.key, UNBOUND)
            if not isinstance(value, Reading):
                yield resolved(value)
            elif value.merge.like is not None or value.merge.guess is not None:
                yield value.merge.settle()
            elif value.merge not in seen:
                yield from value.merge._templates(seen)

    def _unified(self, templates: list[Value]) -> Value:
        try:
            like = widened(reduce(unify, templates, templates[0]), self.cx.learnt.get(self.loss, ()))
        except Mismatch as kinds:
            name = self.key[1] if isinstance(self.key, tuple) else None
            subject = f"`{name}`" if isinstance(name, str) and name != "return" else "a result"
            message = f"{subject} is {kinds.args[0]} on one path and {kinds.args[1]} on another; give it one type"
            raise self.cx.error(TypeError, message) from None
        if self.guard is None or isinstance(like, Host) or (isinstance(like, Number) and like.running):
            return like
        if not isinstance(like, Number):
            self.cx.check_unguarded(self.guard)
            return like
        return like.marked(like.is_weak, replace(self.guard, is_partial=False))

    def settle(self) -> Value:
        """Gives it a template and locals, and has each path so far set them."""
        if self.like is None:
            guessed = [self.cx.learnt[self.guess]] if self.guess in self.cx.learnt else []
            self.like = self._unified([*self._templates(set()), *guessed])
            with self.cx.into(self.declarations):
                self.locals = [self.cx.declare(type_) for type_ in types_of(self.like)]
            for path in self.paths:
                self._arrive(path, self.like)
        return self.like

    def _arrive(self, path: Path, like: Value) -> None:
        value = resolved(path.variables.get(self.key, UNBOUND))
        if own := set(owners(value)):
            others = (other for key, other in path.variables.items() if key != self.key)
            for owner in own.intersection(owner for other in others for owner in owners(other)):
                owner.is_copied = self.owner.is_copied = True
        with self.cx.into(path.block), self.cx.setting(too_narrow=self.cx.losses.setdefault(self.loss, set())):
            for local, part in zip(self.locals, taken_apart(self.cx, value, like), strict=True):
                if part is not None:
                    self.cx.do(("assign", local, None, part))

    def close(self, path: Path | None) -> None:
        """Ends a loop, whose body comes back to its start by this path."""
        guess, self.guess = self.guess, None
        if path is None:
            return
        self.paths = [*self.paths, path]
        if self.like is not None:
            wider = self._unified([self.like, *self._templates(set())])
            if signature(wider) == signature(self.like):
                self._arrive(path, self.like)
            else:
                self.cx.learn(guess, wider)


class Reading(Lazy):
    """A merged variable's value, just after the meeting."""

    def __init__(self, merge: Merge, block: Block) -> None:
        def read() -> Value:
            like = merge.settle()
            with merge.cx.into(block):
                return put_together(merge.cx, like, iter(merge.locals), merge.owner)

        super().__init__(read)
        self.merge = merge


def _meet(cx: Context, before: Variables, paths: list[Path], declarations: Block) -> None:
    if not paths:
        raise Diverged
    cx.variables, after = {}, cx.gap()
    for key in dict.fromkeys(key for path in paths for key in path.variables):
        first = paths[0].variables.get(key)
        is_shared = first is not None and all(path.variables.get(key) is first for path in paths)
        # A local that one branch has made ends with that branch.
        if (
            first is not None
            and is_shared
            and (before.get(key) is first or getattr(first, "constant", None) is not None)
        ):
            cx.variables[key] = first
        else:
            cx.variables[key] = Reading(Merge(cx, key, paths, declarations), after)


def check_condition(cx: Context, condition: Number) -> None:
    if condition.running and not condition.running.reducer.chooses:
        raise misuse(cx, condition.running)


def _has_jump(tree: object) -> bool:
    return isinstance(tree, list | tuple) and bool(tree) and (tree[0] == "jump" or any(map(_has_jump, tree)))


def branch(
    cx: Context, condition: Number, then: Callable[[], Value | None], otherwise: Callable[[], Value | None]
) -> Value:
    """Gives what the arm that runs gives."""
    if condition.constant is not None:
        return (then() if condition.constant else otherwise()) or NONE
    check_condition(cx, condition)
    before, declarations, position, result = cx.variables, cx.gap(), cx.position, object()
    paths: list[Path] = []
    blocks: list[Block] = [[], []]
    outer = cx.guard
    guard = left_guarded = condition.running or outer
    for arm, block in zip((then, otherwise), blocks, strict=True):
        cx.variables, cx.guard = dict(before), guard
        with cx.into(block), cx.setting(region=object()), suppress(Diverged):
            value = arm()
            cx.variables[result] = value or NONE
            paths.append(_here(cx))
        left_guarded = left_guarded or cx.guard
    cx.position, cx.guard = position, left_guarded
    cx.do(("if", tree(cx, condition), *blocks))
    _meet(cx, before, paths, declarations)
    # After a jump, the condition has decided whether the rest of the kernel runs.
    if condition.running and not any(map(_has_jump, blocks)):
        cx.guard = outer
    return resolved(cx.variables.pop(result))


@contextmanager
def leavable(cx: Context) -> Iterator[Callable[[], NoReturn]]:
    """A block, with the function that jumps to its end."""
    before, declarations, target = dict(cx.variables), cx.gap(), cx.fresh()
    was_picked = cx.is_picked
    jumps: list[Path] = []
    ends: list[Path] = []

    def leave() -> NoReturn:
        if cx.is_picked and not was_picked:
            cx.members_differ()
        jumps.append(_here(cx))
        cx.do(("jump", target))
        raise Diverged

    with cx.into([]) as body, suppress(Diverged):
        yield leave
        ends.append(_here(cx))
    if jumps:
        cx.do(("labelled", target, body))
        _meet(cx, before, jumps + ends, declarations)
    else:
        cx.block.append(body)
        if not ends:
            raise Diverged


def repeat(cx: Context, keys: Iterable[Hashable], round_: Callable[[], None], head: tuple[object, ...]) -> None:
    """A loop of the tree that starts with `head`. A round may assign the variables of these keys."""
    declarations, position = cx.gap(), cx.position
    entry = _here(cx)
    merges = [Merge(cx, key, [entry], declarations) for key in keys]

    def read_all() -> None:
        block = cx.gap()
        cx.variables = entry.variables | {merge.key: Reading(merge, block) for merge in merges}

    for merge in merges:
        merge.guess = cx.key(merge.key)
    end = None
    with cx.into([]) as body, cx.setting(region=object()), suppress(Diverged):
        read_all()
        round_()
        end = _here(cx)
    cx.position = position
    for merge in merges:
        merge.close(end)
    cx.do((*head, body))
    read_all()
