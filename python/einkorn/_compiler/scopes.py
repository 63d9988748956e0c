"""Which variable a name means, and its reads and assignments."""

import ast
import builtins
import math
from collections.abc import Hashable, Iterable, Iterator
from functools import lru_cache

from .. import _kernel_names
from .._source import FunctionNode, Scope
from . import accumulators, host, maths
from .context import Context
from .numbers import declared_as, number
from .values import Accumulator, Frame, Host, Number, Value

COMPREHENSIONS = (ast.ListComp, ast.GeneratorExp, ast.SetComp, ast.DictComp)


def _own_nodes(nodes: Iterable[ast.AST]) -> Iterator[ast.AST]:
    """All that is in them, but not in the scopes that they open."""
    pending = list(nodes)
    while pending:
        node = pending.pop()
        yield node
        if not isinstance(node, (*Scope, *COMPREHENSIONS)):
            pending.extend(ast.iter_child_nodes(node))


def assigned_names(nodes: Iterable[ast.AST]) -> set[str]:
    own = list(_own_nodes(nodes))
    stored = {node.id for node in own if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    return stored | {node.name for node in own if isinstance(node, ast.FunctionDef)}


def parameters(node: FunctionNode) -> list[ast.arg]:
    return [*node.args.posonlyargs, *node.args.args]


@lru_cache(maxsize=64)
def names_of(node: FunctionNode) -> tuple[frozenset[str], frozenset[str]]:
    """A function's own variables, and those of others that it assigns.

    One that it only updates is not its own. Python would fail there, and PyKokkos needs no `nonlocal`.
    """
    body = node.body if isinstance(node, ast.FunctionDef) else [node.body]
    own = list(_own_nodes(body))
    outer = {name for part in own if isinstance(part, ast.Nonlocal | ast.Global) for name in part.names}
    updated = {part.target for part in own if isinstance(part, ast.AugAssign)}
    stores = [part for part in own if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store)]
    names = {part.id for part in stores if part not in updated}
    names |= {part.name for part in own if isinstance(part, ast.FunctionDef)}
    names |= {part.arg for part in ast.iter_child_nodes(node.args) if isinstance(part, ast.arg)}
    return frozenset(names - outer), frozenset({part.id for part in stores} - (names - outer))


def outer_names(nodes: Iterable[ast.AST]) -> set[str]:
    """Those that the functions defined in them assign, and do not own."""
    functions = (part for node in nodes for part in ast.walk(node) if isinstance(part, ast.FunctionDef))
    return {name for function in functions for name in names_of(function)[1]}


def holder(frame: Frame | None, name: str) -> Frame | None:
    while frame is not None and name not in frame.names:
        frame = frame.parent
    return frame


def keys_of(cx: Context, names: Iterable[str]) -> list[Hashable]:
    """An accumulator's name always means it, so that is left out."""
    keys = [(frame.key, name) for name in sorted(names) if (frame := holder(cx.frame, name))]
    return [key for key in keys if not isinstance(cx.variables.get(key), Accumulator)]


def _field(cx: Context, name: str, is_called: bool) -> bool:
    """PyKokkos's functors can name their fields and methods without `self`."""
    functor = cx.functor and cx.functor.value
    return hasattr(functor, name) and not name.startswith("__") and callable(getattr(functor, name)) == is_called


def _outside(cx: Context, name: str, is_called: bool) -> Value:
    frame = cx.frame
    while frame.parent is not None:
        frame = frame.parent
    function = frame.function.host
    assert function is not None
    code, source, is_fixed = function.value.__code__, host.source_for(function), function.source is None
    if name in code.co_freevars:
        cell = source.attribute("__closure__").item(code.co_freevars.index(name)).attribute("cell_contents").named(name)
        try:
            return host.fetch(cx, cell, is_fixed)
        except ValueError:
            raise cx.error(NameError, f"`{name}` has no value yet; assign it before the launch") from None
    found, is_field = source.attribute("__globals__").item(name, name), not is_fixed and _field(cx, name, is_called)
    if name in function.value.__globals__:
        if is_field and cx.functor and not is_called:
            own = getattr(cx.functor.value, name)
            if own is not found.value and not (
                isinstance(own, int | float) and isinstance(found.value, int | float) and own == found.value
            ):
                raise cx.error(
                    NameError,
                    f"`{name}` is both a global and a field, and they differ; write `self.{name}`, or rename one",
                )
        # A workunit that is named after a function of C's can call that.
        if not (found.value is function.value and name in maths.BY_NAME):
            return host.fetch(cx, found, is_fixed)
    elif not is_fixed:
        cx.captures.require(found, is_found=False)
    if is_field and cx.functor and not (is_called and hasattr(builtins, name)):
        return host.attribute(cx, cx.functor, name)
    if hasattr(builtins, name):
        return Host(getattr(builtins, name))
    if name in maths.BY_NAME:
        return maths.BY_NAME[name]
    if name in ("math", "printf"):
        return Host(math if name == "math" else _kernel_names.printf)
    raise cx.error(NameError, f"name `{name}` is not defined; pass it to the launch, or import it")


def find(cx: Context, name: str, is_called: bool = False) -> Value:
    """It gives an accumulator itself, and not its value."""
    frame = holder(cx.frame, name)
    if frame is None:
        return _outside(cx, name, is_called)
    return cx.read((frame.key, name), f"`{name}` is read before it is assigned")


def bind(cx: Context, name: str, value: Value) -> None:
    frame = holder(cx.frame, name)
    if frame is None:
        raise cx.error(
            TypeError, f"a kernel cannot assign the host's `{name}`; use `parallel_reduce`, or write to an array"
        )
    if isinstance(present := cx.variables.get((frame.key, name)), Accumulator):
        return accumulators.assign(cx, present, value)
    if frame.level < cx.level:
        raise cx.error(
            TypeError, f"nested iterations run at once, so they cannot assign `{name}`; use `parallel_reduce`"
        )
    if name in frame.declared and not isinstance(value, Accumulator):
        given: Number = number(cx, value, f"`{name}`")
        value = declared_as(cx, given, frame.declared[name])
    cx.variables[frame.key, name] = value
