"""Calls of the user's functions, which are inlined."""

import ast
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from types import FunctionType, MethodType
from typing import NoReturn

from .._source import find_syntax
from . import annotations, host, prelude, scopes
from .context import Context
from .flow import leavable
from .numbers import BOUNDS, arithmetic_type, convert, declared_as, is_integer, number
from .sequences import storable
from .values import NONE, UNBOUND, Accumulator, Frame, Function, Host, Lazy, Maybe, Number, Tuple, Value, resolved


def function_of(cx: Context, callee: Value) -> Function | None:
    """If it is written in Python, and by the user."""
    if not isinstance(callee, Host):
        return callee if isinstance(callee, Function) else None
    if isinstance(callee.value, MethodType):
        inner = function_of(cx, host.attribute(cx, callee, "__func__"))
        if callee.source:
            callee.source.attribute("__self__").named("self")
        return inner and replace(inner, receiver=host.attribute(cx, callee, "__self__"))
    if not isinstance(callee.value, FunctionType):
        return None
    module = callee.value.__globals__.get("__name__") or ""
    is_prelude = module == prelude.__name__
    if not is_prelude and _is_a_librarys(callee.value, module.partition(".")[0]):
        return None
    if callee.source:
        cx.captures.require_same(callee.source.attribute("__code__"))
    return Function(find_syntax(callee.value), None if is_prelude else callee.value.__code__.co_filename, callee)


def _is_a_librarys(function: FunctionType, package: str) -> bool:
    """Inlining one would only give an error far from the user's code."""
    if package in sys.stdlib_module_names:
        # A user's module may have such a name too.
        return function.__code__.co_filename.startswith((sys.base_prefix, "<frozen"))
    return package in ("numpy", "scipy") or (package == "einkorn" and not function.__name__.startswith("_"))


def define(cx: Context, node: ast.FunctionDef | ast.Lambda) -> Function:
    """A function inside a kernel."""
    given = zip(reversed(scopes.parameters(node)), reversed(node.args.defaults), strict=False)
    defaults = [*given, *zip(node.args.kwonlyargs, node.args.kw_defaults, strict=True)]
    cx.shared.update(scopes.keys_of(cx, scopes.outer_names([node])))
    values = {parameter.arg: cx.evaluate(default) for parameter, default in defaults if default}
    return Function(node, cx.frame.function.file, None, cx.frame, values)


def _default(cx: Context, function: Function, name: str) -> Value | None:
    if function.host is None:
        return function.defaults.get(name)
    names, source = [one.arg for one in scopes.parameters(function.node)], host.source_for(function.host)
    if name in (function.host.value.__kwdefaults__ or {}):
        return host.fetch(cx, source.attribute("__kwdefaults__").item(name, name), function.host.source is None)
    if name in names and len(names) - names.index(name) <= len(function.host.value.__defaults__ or ()):
        return host.fetch(
            cx,
            source.attribute("__defaults__").item(names.index(name) - len(names), name),
            function.host.source is None,
        )
    return None


def _arguments(
    cx: Context, function: Function, args: tuple[Value, ...], options: dict[str, Value], is_pattern: bool
) -> dict[str, Value]:
    signature, name = function.node.args, function.name
    positional = [one.arg for one in scopes.parameters(function.node)]
    names, given = positional + [one.arg for one in signature.kwonlyargs], dict(zip(positional, args, strict=False))
    order = (
        "; a workunit takes first an index for each dimension, then in `parallel_reduce` or `parallel_scan` an accumulator "
        "for each reducer, and in a scan whether it is the last pass"
    ) * is_pattern
    if signature.vararg:
        given[signature.vararg.arg] = Tuple(args[len(positional) :])
    elif len(args) > len(positional):
        raise cx.error(
            TypeError,
            f"`{name}` is given {len(args)} arguments by position, and takes {len(positional)}; add the missing parameters{order}",
        )
    for option, value in options.items():
        if option not in names or option in given:
            problem = f"gets it by position too{order}" if option in given else f"has only ({', '.join(names)})"
            raise cx.error(TypeError, f"`{name}` is given `{option}`, and {problem}")
        given[option] = value
    for missing in (one for one in names if one not in given):
        default = _default(cx, function, missing)
        if default is None:
            raise cx.error(
                TypeError, f"`{name}` needs a value for `{missing}`; pass `{missing}=..` if it is an argument{order}"
            )
        given[missing] = default
    return given


@contextmanager
def _outside(cx: Context, function: Function) -> Iterator[None]:
    """Where its annotations were written."""
    with cx.setting(frame=function.parent or Frame(None, function, frozenset(), None, cx.level)):
        yield


def _evaluated(cx: Context, function: Function, name: str) -> Callable[[], Value] | None:
    made = function.host
    if made is None:
        return None
    return lambda: host.fetch(cx, host.source_for(made).attribute("__annotations__").item(name), made.source is None)


def accumulator_type(cx: Context, function: Function, position: int) -> str | None:
    """What the annotation of an accumulator at this position among the arguments says."""
    for parameter in scopes.parameters(function.node)[position + (function.receiver is not None) :][:1]:
        with _outside(cx, function):
            return annotations.inner_type(cx, parameter.annotation, _evaluated(cx, function, parameter.arg))
    return None


def _parameter(cx: Context, frame: Frame, parameter: ast.arg, value: Value, is_index: bool) -> Value:
    function, name = frame.function, parameter.arg
    if parameter.annotation is None or isinstance(value, Accumulator):
        return value
    with _outside(cx, function):
        declared = annotations.declared_type(cx, parameter.annotation, _evaluated(cx, function, name))
    if declared:
        frame.declared[name] = declared

    def converted() -> Value:
        given = resolved(value)
        annotations.check_view(cx, parameter.annotation, name, given)
        if not declared or given is NONE:
            return given
        own = number(cx, given, f"`{name}`")
        if declared in BOUNDS and is_integer(own) and (is_index or isinstance(value, Lazy)):
            # What a launch passes never wraps.
            _check_fit(cx, own, name, declared)
            return convert(cx, own, arithmetic_type(declared)).marked(False, None)
        return declared_as(cx, own, declared)

    return cx.lazily(converted) if isinstance(value, Lazy) else converted()


def _check_fit(cx: Context, given: Number, name: str, declared: str) -> None:
    least, greatest = BOUNDS[declared]
    if given.source is None or declared in ("int64", "uint64"):
        return
    if not least <= given.source.value <= greatest:
        message = (
            f"`{name}` is {given.source.value}, which does not fit {declared}; annotate it as `int64`, or not at all"
        )
        raise cx.error(OverflowError, message)
    cx.captures.require(given.source, least=least, greatest=greatest)


def _run(cx: Context, frame: Frame) -> Value:
    node, key = frame.function.node, (frame.key, "return")

    def finish() -> None:
        own = [one for one in cx.variables if isinstance(one, tuple) and one[0] == frame.key and one[1] != "return"]
        for one in own:
            del cx.variables[one]

    with leavable(cx) as leave:

        def return_() -> NoReturn:
            finish()
            leave()

        with cx.setting(jumps={ast.Return: return_}):
            body = (
                node.body
                if isinstance(node, ast.FunctionDef)
                else [ast.copy_location(ast.Return(node.body), node.body)]
            )
            last = body[-1] if isinstance(body[-1], ast.Return) else None
            cx.run(body[:-1] if last else body)
            if last and last.value:
                cx.variables[key] = storable(cx, cx.evaluate(last.value))
        finish()
    result = resolved(cx.variables.get(key, UNBOUND))
    if isinstance(result, Maybe):
        result = cx.read(key, f"`{frame.function.name}` has ended without returning its value")
    cx.variables.pop(key, None)
    return NONE if result is UNBOUND else result


def inline(
    cx: Context, function: Function, args: tuple[Value, ...], options: dict[str, Value], is_pattern: bool = False
) -> Value:
    if any(function.node is other.node for other in cx.calls) and function.file is not None:
        raise cx.error(RecursionError, f"`{function.name}` calls itself, which a kernel cannot; use a loop")
    given = _arguments(
        cx, function, args if function.receiver is None else (function.receiver, *args), options, is_pattern
    )
    path = (*cx.path, function.node)
    frame = Frame(path, function, scopes.names_of(function.node)[0], function.parent, cx.level)
    for parameter in (part for part in ast.iter_child_nodes(function.node.args) if isinstance(part, ast.arg)):
        if parameter.arg in given:
            cx.variables[path, parameter.arg] = _parameter(cx, frame, parameter, given[parameter.arg], is_pattern)
    with cx.setting(
        frame=frame, path=path, calls=[*cx.calls, function], position=cx.position, shared=set(cx.shared), guard=cx.guard
    ):
        result = _run(cx, frame)
    if isinstance(function.node, ast.FunctionDef) and isinstance(result, Number):
        with _outside(cx, function):
            declared = annotations.declared_type(cx, function.node.returns, _evaluated(cx, function, "return"))
        return declared_as(cx, result, declared) if declared else result
    return result
