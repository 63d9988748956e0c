"""Statements."""

import ast
import builtins
from collections.abc import Callable, Hashable
from typing import NoReturn

from . import assignments, expressions, functions, library, printing, scopes, sequences, teams
from .arithmetic import binary, logical_not
from .context import Context
from .expressions import condition
from .flow import branch, leavable, repeat
from .numbers import constant, known, tree
from .tree import Diverged
from .values import NONE, Host, Number, Range, Value

# The exceptions that `src/errors.rs` can raise.
RAISED = (AssertionError, IndexError, OverflowError, RuntimeError, TypeError, ValueError, ZeroDivisionError)


def _if(cx: Context, tests: list[ast.expr], body: list[ast.stmt], orelse: list[ast.stmt]) -> None:
    if (
        not cx.is_per_member
        or orelse
        or (len(tests) == 1 and isinstance(tests[0], ast.BoolOp) and isinstance(tests[0].op, ast.Or))
    ):
        test = tests[0] if len(tests) == 1 else ast.copy_location(ast.BoolOp(ast.And(), tests), tests[0])
        branch(cx, condition(cx, test), lambda: cx.run(body), lambda: cx.run(orelse))
        return
    # Any one of the conditions that must all hold may pick a member of the team.
    first, *others = (
        [*tests[0].values, *tests[1:]]
        if isinstance(tests[0], ast.BoolOp) and isinstance(tests[0].op, ast.And)
        else tests
    )
    value = cx.evaluate(first)

    def rest() -> None:
        return _if(cx, others, body, []) if others else cx.run(body)

    if isinstance(value, teams.Pick):
        teams.on_one_member(cx, value.exists, rest)
    else:
        branch(cx, library.truth(cx, value), rest, lambda: None)


def _changed(cx: Context, node: ast.For | ast.While) -> list[Hashable]:
    parts = [node.target if isinstance(node, ast.For) else node.test, *node.body]
    own = scopes.keys_of(cx, scopes.assigned_names(parts) | scopes.outer_names(parts))
    return list(dict.fromkeys([*own, *[key for key in cx.variables if key in cx.shared]]))


def _round(
    cx: Context, node: ast.For | ast.While, leave: Callable[[], NoReturn], item: Callable[[], Value] | None
) -> None:
    with leavable(cx) as skip, cx.setting(jumps=cx.jumps | {ast.Break: leave, ast.Continue: skip}):
        if item and isinstance(node, ast.For):
            cx.assign(node.target, item())
        cx.run(node.body)


def _for(cx: Context, node: ast.For) -> None:
    given, index = cx.evaluate(node.iter), cx.fresh()
    position = Number("int", index, True)
    with cx.setting(path=(*cx.path, node)), leavable(cx) as leave:
        if isinstance(given, Range) and given.step.constant:
            ends = (given.start, given.stop)
            if given.step.constant < 0:
                ends = (binary(cx, "Add", given.stop, constant(1)), binary(cx, "Add", given.start, constant(1)))
            head = ("for", index, ("range", *[tree(cx, end) for end in ends]), given.step.constant)
            repeat(cx, _changed(cx, node), lambda: _round(cx, node, leave, lambda: position), head)
        elif (items := sequences.sequence(cx, given)).unrolls:
            count = known(cx, items.length(), "the length of a loop over a tuple")
            sequences.unrolled(cx, count, lambda at: _round(cx, node, leave, lambda: items.item(at)))
        else:
            head = ("for", index, ("range", tree(cx, constant(0)), tree(cx, items.length())), 1)
            repeat(cx, _changed(cx, node), lambda: _round(cx, node, leave, lambda: items.item(position)), head)
        cx.run(node.orelse)


def _while(cx: Context, node: ast.While) -> None:
    with cx.setting(path=(*cx.path, node)), leavable(cx) as leave:

        def finish() -> NoReturn:
            cx.run(node.orelse)
            leave()

        def round_() -> None:
            branch(cx, condition(cx, node.test), lambda: None, finish)
            _round(cx, node, leave, None)

        repeat(cx, _changed(cx, node), round_, ("loop",))
        raise Diverged


def _raise(cx: Context, node: ast.Raise) -> NoReturn:
    cx.check_unguarded()
    class_, args = (node.exc.func, node.exc.args) if isinstance(node.exc, ast.Call) else (node.exc, [])
    given = cx.evaluate(class_) if class_ else NONE
    if (
        not isinstance(given, Host)
        or not isinstance(given.value, type)
        or not issubclass(given.value, builtins.Exception)
    ):
        raise expressions.unsupported(cx, node, "write `raise ValueError(..)` or the like")
    kind = next((one for one in RAISED if issubclass(given.value, one)), RuntimeError)
    text = [part for arg in args[:1] for part in printing.message(cx, cx.evaluate(arg))] or ["it was raised"]
    cx.fail(kind, *([] if kind is given.value else [f"{given.value.__name__}: "]), *text)


def _assert(cx: Context, node: ast.Assert) -> None:
    def fail() -> NoReturn:
        cx.check_unguarded()
        text = printing.message(cx, cx.evaluate(node.msg)) if node.msg else [f"`{ast.unparse(node.test)}` is false"]
        cx.fail(AssertionError, *text)

    branch(cx, logical_not(cx, condition(cx, node.test)), fail, lambda: None)


def run(cx: Context, node: ast.stmt) -> None:
    match node:
        case ast.Assign():
            assignments.plain(cx, node)
        case ast.AnnAssign():
            assignments.annotated(cx, node)
        case ast.AugAssign():
            assignments.augmented(cx, node)
        case ast.Expr():
            cx.evaluate(node.value)
        case ast.If():
            _if(cx, [node.test], node.body, node.orelse)
        case ast.For():
            _for(cx, node)
        case ast.While():
            _while(cx, node)
        case ast.Return() | ast.Break() | ast.Continue():
            if isinstance(node, ast.Return) and node.value and (value := cx.evaluate(node.value)) is not NONE:
                cx.variables[cx.frame.key, "return"] = sequences.storable(cx, value)
            cx.jumps[type(node)]()
        case ast.FunctionDef():
            scopes.bind(cx, node.name, functions.define(cx, node))
        case ast.Assert():
            _assert(cx, node)
        case ast.Raise():
            _raise(cx, node)
        case ast.Pass() | ast.Nonlocal() | ast.Global():
            pass
        case _:
            raise expressions.unsupported(
                cx, node, "use `if` in place of `match`" if isinstance(node, ast.Match) else "do it on the host"
            )
