"""Assignments, of which those that read the element that they write are updates."""

import ast
import copy
from collections.abc import Callable

from . import annotations, arrays, calls, expressions, host, lists, records, scopes, sequences
from .arithmetic import OPERATORS, compare
from .context import Context
from .numbers import constant, number, tree
from .values import Array, Builtin, Host, List, Number, Record, Tuple, Value

# The calls that can be part of an update's formula.
FORMULA_CALLS = {"min", "max", "abs", "fmin", "fmax", "minimum", "maximum"}


class Given(ast.expr):
    """Stands in a syntax tree for a value that has been worked out."""

    def __init__(self, value: Value) -> None:
        super().__init__()
        self.value = value


def _unchangeable(cx: Context, whole: Value) -> Exception:
    if isinstance(whole, Host) and whole.source:
        return cx.error(
            TypeError, f"a kernel cannot change the host's `{whole.source.name}`; keep what changes in an array"
        )
    return cx.error(TypeError, f"{whole.describe()} has no part that can be assigned")


def _store_item(cx: Context, whole: Value, index: Value, value: Value) -> None:
    if isinstance(whole, Array):
        arrays.store(cx, arrays.subscript(cx, whole, host.unpacked(cx, index)), value)
    elif isinstance(whole, List | Tuple):
        lists.store_item(cx, whole, index, value)
    else:
        raise _unchangeable(cx, whole)


def _store_field(cx: Context, whole: Value, name: str, value: Value, declared: str | None = None) -> None:
    if not isinstance(whole, Record):
        raise _unchangeable(cx, whole)
    records.write(cx, whole, name, value, declared)


def _unpack(cx: Context, targets: list[ast.expr], value: Value) -> None:
    if isinstance(value, Record) and hasattr(value.class_.value, "_fields"):
        value = Tuple(tuple(calls.attribute(cx, value, name) for name in value.fields))
    items = sequences.positioned(cx, value)
    length, count = items.length(), len(targets)
    if length.constant is None:
        differs = tree(cx, compare(cx, "Ne", length, constant(count)))
        cx.fail_if(differs, ValueError, f"{count} names cannot take ", tree(cx, length), " items")
    elif length.constant != count:
        raise cx.error(ValueError, f"{count} names cannot take {length.constant} items; give each item a name")
    parts: list[Value] = []
    sequences.unrolled(cx, count, lambda position: parts.append(items.item(position)))
    for target, part in zip(targets, parts, strict=True):
        assign(cx, target, part)


def assign(cx: Context, target: ast.expr, value: Value) -> None:
    match target:
        case ast.Name():
            scopes.bind(cx, target.id, sequences.storable(cx, value))
        case ast.Subscript():
            _store_item(cx, cx.evaluate(target.value), cx.evaluate(target.slice), value)
        case ast.Attribute():
            _store_field(cx, cx.evaluate(target.value), target.attr, value)
        case ast.Tuple() | ast.List():
            _unpack(cx, target.elts, value)
        case _:
            raise expressions.unsupported(cx, target, "give each item a name")


def _formula(cx: Context, node: ast.expr, element: str) -> Callable[[Number], ast.expr] | None:
    """The expression as a function of the element that is spelt so, if only arithmetic stands between the two."""

    def operands(part: ast.expr) -> list[ast.expr] | None:
        if isinstance(part, ast.Call) and annotations.last_name(part.func) in FORMULA_CALLS and not part.keywords:
            return part.args
        return (
            [part.left, part.right]
            if isinstance(part, ast.BinOp)
            else [part.operand]
            if isinstance(part, ast.UnaryOp)
            else None
        )

    def reads(part: ast.expr) -> bool:
        return (isinstance(part, ast.Subscript) and ast.unparse(part) == element) or any(
            map(reads, operands(part) or [])
        )

    def prepared(part: ast.expr) -> Callable[[Number], ast.expr]:
        if not reads(part):
            value = Given(cx.evaluate(part))
            return lambda _: value
        inner = [prepared(one) for one in operands(part) or []]

        def rebuilt(old: Number) -> ast.expr:
            made, given = copy.copy(part), [one(old) for one in inner]
            match made:
                case ast.BinOp():
                    made.left, made.right = given
                case ast.UnaryOp():
                    (made.operand,) = given
                case ast.Call():
                    made.args = given
                case _:
                    return Given(old)
            return made

        return rebuilt

    return prepared(node) if reads(node) else None


def _is_repeatable(target: ast.Subscript) -> bool:
    """Whether two of them that are spelt alike are one element."""
    called = (part.func for part in ast.walk(target) if isinstance(part, ast.Call))
    pure = FORMULA_CALLS | {"int", "len", "round", "floor", "ceil", "league_rank", "extent"}
    return all(annotations.last_name(function) in pure for function in called)


def _update(cx: Context, node: ast.Assign, target: ast.Subscript) -> bool:
    """`y[k] = y[k] + v` and the like. Gives false if it is no update."""
    spelling, value, others = ast.unparse(target), node.value, node.targets[:-1]
    is_read = any(isinstance(part, ast.Subscript) and ast.unparse(part) == spelling for part in ast.walk(value))
    if not is_read or not _is_repeatable(target) or not isinstance(whole := cx.evaluate(target.value), Array):
        return False
    element = arrays.subscript(cx, whole, host.unpacked(cx, cx.evaluate(target.slice)))
    is_simple = isinstance(value, ast.BinOp) and type(value.op) in OPERATORS and ast.unparse(value.left) == spelling
    if isinstance(value, ast.BinOp) and is_simple and spelling not in ast.unparse(value.right):
        op, operand = OPERATORS[type(value.op)][0], number(cx, cx.evaluate(value.right), "arithmetic")
        if not others:
            arrays.update(cx, element, op, operand)
            return True
        new: Value | None = arrays.fetch_and_update(cx, element, op, operand)
        if new is None:
            arrays.store(cx, element, new := expressions.operate(cx, value, arrays.load(cx, element), operand))
        for other in others:
            assign(cx, other, new)
        return True
    formula = None if others else _formula(cx, value, spelling)
    if formula is None:
        cx.note_effect()
        return False
    arrays.revise(cx, element, lambda old: cx.evaluate(formula(old)))
    return True


def _check_shadowing(cx: Context, target: ast.expr) -> None:
    """PyKokkos would assign the outer variable, and Python would make another."""
    name = getattr(target, "id", "")
    outer = scopes.holder(cx.frame.parent, name) if name in cx.frame.names else None
    if outer and name in outer.declared and name not in cx.frame.declared and (cx.frame.key, name) not in cx.variables:
        raise cx.error(
            NameError, f"`{name}` could be the outer variable or a new one; declare it `nonlocal`, or rename it"
        )


def plain(cx: Context, node: ast.Assign) -> None:
    last = node.targets[-1]
    if isinstance(last, ast.Subscript) and _update(cx, node, last):
        return
    with cx.setting(assigned=(getattr(last, "id", ""), None)):
        value = cx.evaluate(node.value)
    for target in node.targets:
        _check_shadowing(cx, target)
        assign(cx, target, value)


def annotated(cx: Context, node: ast.AnnAssign) -> None:
    target = node.target
    with cx.setting(assigned=(getattr(target, "id", ""), node.annotation)):
        value = node.value and cx.evaluate(node.value)
    may_be_number = not isinstance(value, Array | Record | Tuple | List | Builtin)
    declared = annotations.declared_type(cx, node.annotation) if may_be_number else None
    if isinstance(target, ast.Name):
        cx.frame.declared.pop(target.id, None)
        cx.frame.declared.update({target.id: declared} if declared else {})
    if value and isinstance(target, ast.Attribute):
        _store_field(cx, cx.evaluate(target.value), target.attr, value, declared)
    elif value:
        assign(cx, target, value)


def augmented(cx: Context, node: ast.AugAssign) -> None:
    target = node.target

    def revised(old: Value) -> Value:
        if isinstance(old, List) or (isinstance(old, Tuple) and old.origins):
            raise cx.error(
                TypeError, "a list in a kernel keeps its length; make it at its full length, and assign its items"
            )
        value, name = cx.evaluate(node.value), OPERATORS.get(type(node.op), ("", len))[1].__name__.rstrip("_")
        if isinstance(old, Record) and records.method(cx, old, f"__i{name}__"):
            with cx.setting(path=(*cx.path, node)):
                return cx.call(calls.attribute(cx, old, f"__i{name}__"), value)
        return expressions.operate(cx, node, old, value)

    if isinstance(target, ast.Name):
        return assign(cx, target, revised(cx.evaluate(target)))
    whole = cx.evaluate(target.value)
    if isinstance(target, ast.Attribute):
        return _store_field(cx, whole, target.attr, revised(calls.attribute(cx, whole, target.attr)))
    index = cx.evaluate(target.slice)
    if not isinstance(whole, Array) or type(node.op) not in OPERATORS:
        return _store_item(cx, whole, index, revised(sequences.item(cx, whole, index)))
    element = arrays.subscript(cx, whole, host.unpacked(cx, index))
    arrays.update(cx, element, OPERATORS[type(node.op)][0], number(cx, cx.evaluate(node.value), "arithmetic"))
