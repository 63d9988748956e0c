"""Expressions."""

import ast
from collections.abc import Callable
from dataclasses import replace
from enum import Enum
from functools import partial, reduce

from . import arithmetic, calls, functions, host, library, lists, printing, records, scopes, sequences, teams
from .arithmetic import OPERATORS, compare, logical_not
from .context import Context
from .flow import branch, check_condition
from .numbers import constant, known, number, spoilt, tree
from .tree import Diverged
from .values import NONE, Accumulator, Frame, Host, List, Number, Record, Sequence, Slice, Text, Tuple, Value

# Each with whether its operands change places.
ORDERS = {ast.Lt: ("Lt", False), ast.LtE: ("Le", False), ast.Gt: ("Lt", True), ast.GtE: ("Le", True)}


def unsupported(cx: Context, node: ast.AST, remedy: str = "do it on the host") -> Exception:
    text = ast.unparse(node).partition("\n")[0]
    return cx.error(SyntaxError, f"a kernel cannot have `{text[:60]}`; {remedy}")


def _is_fresh(node: ast.expr) -> bool:
    return isinstance(node, ast.List | ast.ListComp | ast.BinOp)


def _items(cx: Context, nodes: list[ast.expr], evaluate: Callable[[ast.expr], Value]) -> tuple[Value, ...]:
    spread = (
        sequences.all_items(cx, cx.evaluate(node.value)) if isinstance(node, ast.Starred) else [evaluate(node)]
        for node in nodes
    )
    return tuple(item for items in spread for item in items)


def _row(cx: Context, whole: ast.expr, node: ast.expr, evaluate: Callable[[], Value]) -> Value:
    """An item of a list. If that is a list with no name, the two change as one."""
    value = evaluate()
    return lists.with_origins(value, frozenset([cx.key(whole)])) if _is_fresh(node) else value


def _list(cx: Context, node: ast.expr, items: tuple[Value, ...], key: object = None) -> Value:
    return lists.make_list(cx, Tuple(items, frozenset([key or cx.key(node)])))


def _overloaded(cx: Context, name: str, a: Value, b: Value) -> Value | None:
    for method, own, other in ((f"__{name}__", a, b), (f"__r{name}__", b, a)):
        if isinstance(own, Record) and records.method(cx, own, method):
            return cx.call(calls.attribute(cx, own, method), other)
        if isinstance(own, Host) and hasattr(getattr(type(own.value), method, None), "__code__"):
            return cx.call(calls.attribute(cx, own, method), other)
    return None


def operate(cx: Context, node: ast.BinOp | ast.AugAssign, a: Value, b: Value) -> Value:
    if type(node.op) not in OPERATORS:
        raise unsupported(cx, node, "write the product as loops")
    op, meaning = OPERATORS[type(node.op)]
    if isinstance(a, Number) and isinstance(b, Number):
        return arithmetic.binary(cx, op, a, b)
    with cx.setting(path=(*cx.path, node)):
        if (result := _overloaded(cx, meaning.__name__.rstrip("_"), a, b)) is not None:
            return result
    a, b = (lists.present_items(cx, one) if isinstance(one, List) else host.unpacked(cx, one) for one in (a, b))
    items, other = (a, b) if isinstance(a, Tuple) else (b, a)
    if not isinstance(items, Tuple) or op != ("Add" if isinstance(other, Tuple) else "Mul"):
        return arithmetic.binary(cx, op, number(cx, a, "arithmetic"), number(cx, b, "arithmetic"))
    count = 1 if isinstance(other, Tuple) else known(cx, other, "the length of a list")
    if count * len(items.items) > lists.MAX_ITEMS:
        raise cx.error(ValueError, f"a list in a kernel can have at most {lists.MAX_ITEMS} items; use a view")
    if count > 1 and any(getattr(item, "origins", None) for item in items.items):
        raise cx.error(TypeError, "`*` would repeat one inner list; write `[[..] for _ in range(n)]`")
    joined = items.items + other.items if isinstance(other, Tuple) else items.items * count
    return lists.make_list(cx, Tuple(joined, frozenset([cx.key(node)]))) if items.origins else Tuple(joined)


def _equal(cx: Context, a: Value, b: Value) -> Number:
    if (result := _overloaded(cx, "eq", a, b)) is not None:
        return library.truth(cx, result)
    a, b = (lists.present_items(cx, one) if isinstance(one, List) else host.unpacked(cx, one) for one in (a, b))
    if isinstance(a, Tuple) and isinstance(b, Tuple):
        pairs = [_equal(cx, *pair) for pair in zip(a.items, b.items, strict=False)]
        return reduce(partial(arithmetic.binary, cx, "And"), pairs, constant(len(a.items) == len(b.items)))
    fixed = [
        one for one in (a, b) if isinstance(one, Host) and (one.source is None or isinstance(one.value, Enum | type))
    ]
    if len(fixed) == 2 or (fixed and isinstance(fixed[0].value, str | None)):
        return constant(len(fixed) == 2 and bool(fixed[0].value == fixed[1].value))
    return compare(cx, "Eq", number(cx, a, "a comparison"), number(cx, b, "a comparison"))


def _comparison(cx: Context, op: ast.cmpop, a: Value, b: Value) -> Value:
    if type(op) in ORDERS:
        name, is_swapped = ORDERS[type(op)]
        return compare(cx, name, *[number(cx, one, "a comparison") for one in ((b, a) if is_swapped else (a, b))])
    if isinstance(op, ast.Eq) and (picked := teams.pick(cx, a, b)):
        return picked
    if isinstance(op, ast.NotEq) and isinstance(a, Number) and isinstance(b, Number):
        return compare(cx, "Ne", a, b)
    if isinstance(op, ast.In | ast.NotIn):
        items = sequences.sequence(cx, b)
        matches = replace(items, item=lambda at: _equal(cx, a, items.item(at)))
        holds = library.truth(cx, cx.call(Host(any), matches))
    elif isinstance(op, ast.Is | ast.IsNot) and not any(
        isinstance(one, Host) or getattr(one, "type", "") == "bool" for one in (a, b)
    ):
        raise cx.error(TypeError, "in a kernel, `is` can test only for `None` and the like; use `==`")
    else:
        holds = _equal(cx, a, b)
    return logical_not(cx, holds) if isinstance(op, ast.NotEq | ast.NotIn | ast.IsNot) else holds


def _lazy(cx: Context, is_or: bool, left: Number, right: Callable[[], Number]) -> Number:
    """`and` or `or` on truths, in the form that lets the proofs use each."""
    if left.constant is not None:
        return left if bool(left.constant) == is_or else right()
    check_condition(cx, left)
    before, last = dict(cx.variables), constant(False)
    with cx.into([]) as steps, cx.setting(guard=left.running or cx.guard):
        try:
            last = right()
        except Diverged:
            cx.variables = before
    if any(before.get(key) is not value and key not in cx.shared for key, value in cx.variables.items()) or any(
        before.get(key) is not cx.variables.get(key) for key in cx.shared
    ):
        raise cx.error(SyntaxError, "the right side of `and` or `or` cannot assign a variable in a kernel; use an `if`")
    cx.variables = before
    both = ("lazy", is_or, tree(cx, left), ("block", steps, tree(cx, last)))
    return Number("bool", cx.let(both), True, running=spoilt(left, last))


def _compare(cx: Context, node: ast.Compare, left: Value, at: int = 0) -> Value:
    right = cx.evaluate(node.comparators[at])
    with cx.setting(path=(*cx.path, node.comparators[at])):
        holds = _comparison(cx, node.ops[at], left, right)
    if at + 1 == len(node.ops):
        return holds
    return _lazy(cx, False, library.truth(cx, holds), lambda: library.truth(cx, _compare(cx, node, right, at + 1)))


def condition(cx: Context, node: ast.expr) -> Number:
    if not isinstance(node, ast.BoolOp):
        return library.truth(cx, cx.evaluate(node))
    holds = condition(cx, node.values[0])
    for operand in node.values[1:]:
        holds = _lazy(cx, isinstance(node.op, ast.Or), holds, partial(condition, cx, operand))
    return holds


def _either(cx: Context, is_or: bool, nodes: list[ast.expr]) -> Value:
    first = cx.evaluate(nodes[0])
    if len(nodes) == 1:
        return first
    arms = (lambda: first, lambda: _either(cx, is_or, nodes[1:]))
    return branch(cx, library.truth(cx, first), *(arms if is_or else arms[::-1]))


def _unary(cx: Context, node: ast.UnaryOp) -> Value:
    if isinstance(node.op, ast.Not):
        return logical_not(cx, condition(cx, node.operand))
    operand = cx.evaluate(node.operand)
    if isinstance(operand, Record) and isinstance(node.op, ast.USub):
        with cx.setting(path=(*cx.path, node)):
            return cx.call(calls.attribute(cx, operand, "__neg__"))
    given = number(cx, operand, "arithmetic")
    if isinstance(node.op, ast.UAdd):
        return given
    return arithmetic.negate(cx, given) if isinstance(node.op, ast.USub) else arithmetic.invert(cx, given)


def _comprehension(cx: Context, node: ast.ListComp | ast.GeneratorExp) -> Sequence:
    if len(node.generators) > 1:
        raise unsupported(cx, node, "give each `for` a comprehension of its own")
    clause, outer, whole = node.generators[0], cx.frame, frozenset([cx.key(node)])
    items = sequences.sequence(cx, cx.evaluate(clause.iter))

    def item(position: Number) -> Value:
        frame = Frame(
            (*cx.path, node), outer.function, frozenset(scopes.assigned_names([clause.target])), outer, cx.level
        )
        value = items.item(position)
        with cx.setting(frame=frame):
            cx.assign(clause.target, value)
            for test in clause.ifs:
                branch(cx, condition(cx, test), lambda: None, cx.jumps[ast.Continue])
            value = cx.evaluate(node.elt)
        for name in frame.names:
            del cx.variables[frame.key, name]
        return lists.with_origins(value, whole) if _is_fresh(node.elt) else value

    return Sequence(items.length, item, items.unrolls, items.skips or bool(clause.ifs))


def _call(cx: Context, node: ast.Call) -> Value:
    def argument(part: ast.expr) -> Value:
        return scopes.find(cx, part.id) if isinstance(part, ast.Name) else cx.evaluate(part)

    callee = (
        scopes.find(cx, node.func.id, is_called=True) if isinstance(node.func, ast.Name) else cx.evaluate(node.func)
    )
    args = _items(cx, node.args, argument)
    if any(option.arg is None for option in node.keywords):
        raise unsupported(cx, node, "name each argument")
    options = {option.arg: argument(option.value) for option in node.keywords if option.arg}
    with cx.setting(path=(*cx.path, node)):
        return calls.call(cx, callee, args, options)


def _text(cx: Context, node: ast.JoinedStr) -> Text:
    parts: printing.Parts = []
    for part in node.values:
        if not isinstance(part, ast.FormattedValue):
            parts += printing.text_of(cx, cx.evaluate(part))
            continue
        spec = printing.text_of(cx, cx.evaluate(part.format_spec)) if part.format_spec else []
        if not all(isinstance(piece, str) for piece in spec):
            raise unsupported(cx, node, "write its format out")
        parts += printing.text_of(cx, cx.evaluate(part.value), "".join(map(str, spec)))
    return Text(parts)


def evaluate(cx: Context, node: ast.expr) -> Value:
    match node:
        case ast.Name():
            found = scopes.find(cx, node.id)
            return cx.read(found.key, "") if isinstance(found, Accumulator) else found
        case ast.Constant():
            return host.captured(cx, node.value, None)
        case ast.BinOp():
            return operate(cx, node, cx.evaluate(node.left), cx.evaluate(node.right))
        case ast.Subscript():
            return sequences.item(cx, cx.evaluate(node.value), cx.evaluate(node.slice))
        case ast.Attribute():
            whole = cx.evaluate(node.value)
            with cx.setting(path=(*cx.path, node)):
                return calls.attribute(cx, whole, node.attr)
        case ast.Call():
            return _call(cx, node)
        case ast.Compare():
            return _compare(cx, node, cx.evaluate(node.left))
        case ast.UnaryOp():
            return _unary(cx, node)
        case ast.BoolOp():
            return _either(cx, isinstance(node.op, ast.Or), node.values)
        case ast.IfExp():
            return branch(
                cx, condition(cx, node.test), lambda: cx.evaluate(node.body), lambda: cx.evaluate(node.orelse)
            )
        case ast.Tuple():
            return Tuple(_items(cx, node.elts, cx.evaluate))
        case ast.List():
            return _list(cx, node, _items(cx, node.elts, lambda item: _row(cx, node, item, lambda: cx.evaluate(item))))
        case ast.ListComp() | ast.GeneratorExp():
            items = _comprehension(cx, node)
            return (
                items
                if isinstance(node, ast.GeneratorExp) or items.skips
                else _list(cx, node, sequences.all_items(cx, items))
            )
        case ast.Slice(step=None):
            return Slice(*[NONE if end is None else cx.evaluate(end) for end in (node.lower, node.upper)])
        case ast.Slice():
            raise unsupported(cx, node, "multiply the index by the step, or slice the array on the host")
        case ast.Lambda():
            return functions.define(cx, node)
        case ast.NamedExpr():
            cx.assign(node.target, value := cx.evaluate(node.value))
            return value
        case ast.JoinedStr():
            return _text(cx, node)
    raise unsupported(cx, node)
