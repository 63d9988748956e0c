"""Python's operators on numbers."""

import ast
import operator
from collections.abc import Callable
from typing import Any

from . import prelude
from .context import Context
from .numbers import (
    BOUNDS,
    COMPLEX,
    common,
    constant,
    convert,
    derived,
    is_complex,
    is_float,
    is_integer,
    number,
    parts,
    spoilt,
    tree,
)
from .tree import Tree
from .values import Number, Running, Tuple, Value

# Each operator's name in the tree or here, with its meaning.
OPERATORS: dict[type[ast.AST], tuple[str, Callable[[Any, Any], Any]]] = {
    ast.Add: ("Add", operator.add),
    ast.Sub: ("Sub", operator.sub),
    ast.Mult: ("Mul", operator.mul),
    ast.Div: ("Div", operator.truediv),
    ast.FloorDiv: ("FloorDiv", operator.floordiv),
    ast.Mod: ("Mod", operator.mod),
    ast.Pow: ("Pow", operator.pow),
    ast.LShift: ("Shl", operator.lshift),
    ast.RShift: ("Shr", operator.rshift),
    ast.BitAnd: ("And", operator.and_),
    ast.BitOr: ("Or", operator.or_),
    ast.BitXor: ("Xor", operator.xor),
}
MEANINGS = dict(OPERATORS.values())
COMPARISONS = {"Eq": operator.eq, "Ne": operator.ne, "Lt": operator.lt, "Le": operator.le}

# The powers up to this are products.
SHORT_POWER = 16


def apply(cx: Context, like: Number, *head: str, operands: tuple[Number, ...]) -> Number:
    """An operation of the tree, in the type of `like`."""
    trees = [tree(cx, convert(cx, one, like.type)) for one in operands]
    return Number(like.type, cx.let((*head, *trees)), like.is_weak, running=spoilt(*operands))


def select(cx: Context, condition: Number, a: Number, b: Number) -> Number:
    like = common(a, b)
    if condition.constant is not None:
        return convert(cx, a if condition.constant else b, like.type)
    chosen = ("select", tree(cx, condition), *[tree(cx, convert(cx, one, like.type)) for one in (a, b)])
    return Number(like.type, cx.let(chosen), like.is_weak, running=spoilt(condition, a, b))


def as_float(given: Number) -> Number:
    """The type in which an integer meets a float."""
    return Number("float64", None, given.is_weak) if is_integer(given) else given


def make_complex(cx: Context, real: Value, imag: Value) -> Number:
    a, b = number(cx, real), number(cx, imag)
    made = apply(cx, as_float(common(a, b)), "complex", operands=(a, b))
    return Number(COMPLEX[made.type], made.tree, made.is_weak, running=made.running)


def from_prelude(cx: Context, function: Callable[..., Any], *operands: Number) -> list[Number]:
    """The numbers that it gives."""
    result = cx.call_prelude(function, *[one.marked(one.is_weak, None) for one in operands])
    numbers = [number(cx, one) for one in (result.items if isinstance(result, Tuple) else [result])]
    return [one.marked(one.is_weak, spoilt(*operands)) for one in numbers]


def _folded(op: str, a: Number, b: Number, like: Number) -> Number | None:
    is_exact = like.is_weak or like.type in ("bool", "int", "float64")
    if a.constant is None or b.constant is None or not is_exact or (op in ("Pow", "Shl") and abs(b.constant) > 1100):
        return None
    try:
        value = MEANINGS[op](a.constant, b.constant)
    except (ArithmeticError, TypeError, ValueError):
        return None
    if isinstance(value, complex) and not is_complex(like):
        return None
    if isinstance(value, int) and not like.is_weak and not BOUNDS["int"][0] <= value <= BOUNDS["int"][1]:
        return None
    return constant(value, like.is_weak)


def _running(op: str, a: Number, b: Number) -> Running | None:
    own = a.running or b.running
    if own is None:
        return None
    is_join = op == own.reducer.operation or (op == own.reducer.inverse and b.running is None)
    return own if is_join and not (a.running and b.running) else spoilt(a, b)


def _beside(cx: Context, given: Number, other: Number) -> Number:
    """As with a constant, one of the host's integers takes the type `uint32` only if it fits."""
    source, (least, greatest) = given.source, BOUNDS["uint32"]
    if (other.type, given.type, given.is_weak) != ("uint32", "int", True) or not source or "function" in source.step:
        return given
    if not least <= source.value <= greatest:
        return given.marked(False, given.running)
    cx.captures.require(source, least=least, greatest=greatest)
    return given


def binary(cx: Context, op: str, a: Number, b: Number) -> Number:
    a, b = _beside(cx, a, b), _beside(cx, b, a)
    like = common(a, b)
    if (folded := _folded(op, a, b, like)) is not None:
        return folded
    if op == "Mod" and is_integer(like) and b.constant == 2**64:
        return convert(cx, a, "uint64").marked(like.is_weak, spoilt(a))
    is_bitwise = op in ("And", "Or", "Xor", "Shl", "Shr")
    if (is_bitwise and not is_integer(like)) or (is_complex(like) and op in ("FloorDiv", "Mod")):
        raise cx.error(TypeError, f"this operator cannot take {like.describe()}; convert its operands with `int(..)`")
    if like.type == "bool" and op not in ("And", "Or", "Xor"):
        like = Number("int", None, like.is_weak)
    if op == "Pow":
        result = _power(cx, a, b, like)
    elif op == "Div" and is_complex(b):
        result = make_complex(
            cx, *from_prelude(cx, prelude.complex_quotient, *[convert(cx, x, like.type) for x in (a, b)])
        )
    elif op == "Div" and is_complex(a):
        result = make_complex(cx, *[binary(cx, op, part, b) for part in parts(cx, a)])
    elif op in ("FloorDiv", "Mod"):
        result = _floor_divide(cx, op, *[convert(cx, one, like.type).marked(like.is_weak, None) for one in (a, b)])
    elif op in ("Shl", "Shr"):
        like = like if a.is_weak or a.type == "bool" else a
        result = _shift(cx, op, convert(cx, a, like.type), convert(cx, b, "int"))
    else:
        result = apply(cx, as_float(like) if op == "Div" else like, "binary", op, operands=(a, b))
    source = derived(MEANINGS[op], a, b) if like.type in ("int", "float64") and op != "Pow" else None
    return Number(result.type, tree(cx, result), like.is_weak, None, source, _running(op, a, b))


def _floor_divide(cx: Context, op: str, a: Number, b: Number) -> Number:
    if is_float(a):
        return convert(cx, from_prelude(cx, prelude.float_divmod, a, b)[op == "Mod"], a.type)
    if 0 < (b.constant or 0) < 2**64 and b.constant.bit_count() == 1:
        other = constant(b.constant - 1 if op == "Mod" else b.constant.bit_length() - 1)
        return apply(cx, a, "binary", "And" if op == "Mod" else "Shr", operands=(a, other))
    cut = apply(cx, a, "binary", "Rem" if op == "Mod" else "Div", operands=(a, b))
    if a.type != "int":
        return cut
    rest = cut if op == "Mod" else binary(cx, "Sub", a, binary(cx, "Mul", cut, b))
    # Each test is one that a launch can decide from the operands' signs, so that its proofs see a plain quotient.
    signs_differ = compare(cx, "Ne", compare(cx, "Lt", a, constant(0)), compare(cx, "Lt", b, constant(0)))
    is_above = binary(cx, "And", signs_differ, compare(cx, "Ne", rest, constant(0)))
    return select(cx, is_above, binary(cx, "Add", cut, b if op == "Mod" else constant(-1)), cut)


def _shift(cx: Context, op: str, a: Number, count: Number) -> Number:
    bits = constant(32 if a.type == "uint32" else 64)
    if count.constant is None or count.constant < 0:
        is_negative = tree(cx, compare(cx, "Lt", count, constant(0)))
        cx.fail_if(is_negative, ValueError, "a shift cannot have the negative count ", tree(cx, count))
    shifted = apply(cx, a, "binary", op, operands=(a, count))
    beyond = apply(cx, a, "binary", op, operands=(a, constant(63))) if (op, a.type) == ("Shr", "int") else constant(0)
    return select(cx, compare(cx, "Lt", count, bits), shifted, convert(cx, beyond, a.type))


def _power(cx: Context, a: Number, b: Number, like: Number) -> Number:
    exponent = b.constant
    if exponent is not None and not is_complex(b) and abs(exponent) <= SHORT_POWER and exponent == int(exponent):
        like = as_float(like) if exponent < 0 else like
        base = convert(cx, a, like.type).marked(False, None)
        result = convert(cx, constant(1, False), like.type) if exponent == 0 else base
        for digit in bin(abs(int(exponent)))[3:]:
            result = binary(cx, "Mul", result, result)
            result = binary(cx, "Mul", result, base) if digit == "1" else result
        return binary(cx, "Div", constant(1), result) if exponent < 0 else result
    if is_complex(like):
        raise cx.error(TypeError, "a complex power needs a small whole constant; write `cmath.exp(b * cmath.log(a))`")
    if is_integer(like) and (exponent or 0) >= 0:
        return convert(cx, from_prelude(cx, prelude.integer_power, a, b)[0], like.type)
    if exponent == 0.5:
        return apply(cx, like, "math", "Sqrt", operands=(a,))
    return apply(cx, as_float(like), "math", "Powf", operands=(a, b))


def compare(cx: Context, op: str, a: Number, b: Number) -> Number:
    like = common(a, b)
    if is_complex(like) and op not in ("Eq", "Ne"):
        raise cx.error(TypeError, "complex numbers have no order; compare their `abs`")
    if a.constant is not None and b.constant is not None and like.type != "float32":
        return constant(COMPARISONS[op](a.constant, b.constant))
    type_ = "int" if like.type == "bool" and op in ("Lt", "Le") else like.type
    signed = next((one for one in (a, b) if one.type == "int" and (one.constant is None or one.constant < 0)), None)
    if signed and type_ == "uint32":
        type_ = "int"
    result: Tree = ("binary", op, *[tree(cx, convert(cx, one, type_)) for one in (a, b)])
    if signed and type_ == "uint64":
        if_negative = COMPARISONS[op](*((-1, 0) if signed is a else (0, -1)))
        result = ("select", tree(cx, compare(cx, "Lt", signed, constant(0))), ("literal", "bool", if_negative), result)
    return Number("bool", cx.let(result), True, running=spoilt(a, b))


def negate(cx: Context, given: Number) -> Number:
    if given.constant is not None and (given.is_weak or given.type in ("int", "float64")):
        return constant(-given.constant, given.is_weak)
    if is_integer(given):
        return binary(cx, "Sub", constant(0), given)
    return apply(cx, given, "unary", "Neg", operands=(given,))


def invert(cx: Context, given: Number) -> Number:
    """`~`, which on one of NumPy's bools means `not`."""
    if not is_integer(given):
        raise cx.error(TypeError, f"`~` cannot take {given.describe()}; use `not`")
    if given.type == "bool" and given.is_weak:
        raise cx.error(TypeError, "`~` on a bool means one thing to Python and another to NumPy; use `not`")
    if given.constant is not None and given.type == "int":
        return constant(~given.constant, given.is_weak)
    return apply(cx, given, "unary", "Not", operands=(given,))


def logical_not(cx: Context, truth: Number) -> Number:
    if truth.constant is not None:
        return constant(not truth.constant)
    return apply(cx, Number("bool", None, True), "unary", "Not", operands=(truth,))


def extreme(cx: Context, op: str, a: Number, b: Number, nan: str = "first") -> Number:
    """`Min` or `Max`. If one is NaN, the result is the `first`, the `nan` or the `other`."""
    like, running = common(a, b), _running(op, a, b)
    if like.type == "uint32" and any(one.type == "int" and one.constant is None for one in (a, b)):
        like, a, b = Number("int"), *(convert(cx, one, "int").marked(False, one.running) for one in (a, b))
    if running and running.is_partial:
        nan = "other" if running.reducer.skips_nan or nan == "other" else "nan"
    choose = min if op == "Min" else max
    if is_integer(like) and a.constant is not None and b.constant is not None:
        return constant(choose(a.constant, b.constant), like.is_weak)
    if like.type == "int" or (is_float(like) and nan == "other"):
        result = apply(cx, like, "binary", op, operands=(a, b))
    else:
        wins = compare(cx, "Lt", *((b, a) if op == "Min" else (a, b)))
        if nan == "nan" and is_float(like):
            wins = binary(cx, "Or", wins, compare(cx, "Ne", b, b))
        for signed in (one for one in (a, b) if (op, like.type, one.type) == ("Min", "uint64", "int")):
            is_negative = tree(cx, compare(cx, "Lt", signed, constant(0)))
            cx.fail_if(
                is_negative, OverflowError, "the lesser, ", tree(cx, signed), ", is no uint64; use `np.int64(..)`"
            )
        result = select(cx, wins, b, a)
    source = derived(choose, a, b) if like.type == "int" else None
    return Number(result.type, tree(cx, result), like.is_weak, None, source, running)


def absolute(cx: Context, given: Number) -> Number:
    if is_complex(given):
        real, imag = parts(cx, given)
        return apply(cx, real, "math", "Hypot", operands=(real, imag))
    if is_float(given):
        return apply(cx, given, "math", "Abs", operands=(given,))
    given = convert(cx, given, "int") if given.type == "bool" else given
    return extreme(cx, "Max", given, negate(cx, given)) if given.type == "int" else given
