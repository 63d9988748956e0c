"""The types of numbers, and conversions between them."""

from typing import Any

from .captures import Source, computed, fixed
from .context import Context
from .tree import Tree
from .values import Accumulator, Array, Lazy, List, Number, Running, Tuple, Value

BOUNDS = {
    "int": (-(2**63), 2**63 - 1),
    **{f"int{bits}": (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1) for bits in (8, 16, 32, 64)},
    **{f"uint{bits}": (0, 2**bits - 1) for bits in (8, 16, 32, 64)},
}
PART = {"complex64": "float32", "complex128": "float64"}
COMPLEX = {part: whole for whole, part in PART.items()}


class Deferred(Value):
    """A value that is a number only at a price, which `number` pays."""

    def number(self, cx: Context) -> Number:
        raise NotImplementedError


def is_float(number: Number) -> bool:
    return number.type[0] == "f"


def is_complex(number: Number) -> bool:
    return number.type[0] == "c"


def is_integer(number: Number) -> bool:
    """A bool counts."""
    return number.type[0] in "biu"


def arithmetic_type(stored: str) -> str:
    """Integers are computed with 64 bits, so that they have Python's results. Two unsigned types keep their wrapping."""
    return "int" if stored in BOUNDS and stored not in ("uint32", "uint64") else stored


def type_of(value: Any) -> str:
    if isinstance(value, bool):
        return "bool"
    if isinstance(value, int):
        return "uint64" if 2**63 <= value < 2**64 else "int"
    return "float64" if isinstance(value, float) else "complex128"


def constant(value: Any, is_weak: bool = True) -> Number:
    return Number(type_of(value), None, is_weak, value)


def number(cx: Context, value: Value, role: str = "this") -> Number:
    if isinstance(value, Number):
        return value
    if isinstance(value, Accumulator):
        return number(cx, cx.read(value.key, "the accumulator has no value"))
    if isinstance(value, Lazy):
        return number(cx, value.get(), role)
    if isinstance(value, Deferred):
        return value.number(cx)
    remedy = (
        "take one element, or loop over them"
        if isinstance(value, Array | List | Tuple)
        else "check what that name holds"
    )
    raise cx.error(TypeError, f"{role} needs a number, and has {value.describe()}; {remedy}")


def integer(cx: Context, value: Value, role: str) -> Number:
    given = plain(cx, number(cx, value, role))
    if not is_integer(given):
        raise cx.error(TypeError, f"{role} needs an integer, and has {given.describe()}; use `//` or `int(..)`")
    return convert(cx, given, "int")


def known(cx: Context, value: Value, role: str) -> int:
    """An integer that the compiler must know. A captured one gets a kernel for each value."""
    given = integer(cx, value, role)
    if given.constant is not None:
        return int(given.constant)
    if given.source is None:
        raise cx.error(TypeError, f"{role} must be the same in every iteration; use a constant or an argument")
    cx.captures.require(given.source, constant=given.source.value)
    return int(given.source.value)


def misuse(cx: Context, running: Running) -> Exception:
    return cx.error(
        TypeError,
        f"an accumulator holds only one iteration's part of the result, so with `{running.reducer}` it can only be "
        f"updated as in `{running.reducer.usage}`; to combine values in another way, pass that `reducer=`",
    )


def plain(cx: Context, given: Number) -> Number:
    """For a number that is about to have an effect."""
    if given.running is not None:
        raise misuse(cx, given.running)
    return given


def spoilt(*operands: Number) -> Running | None:
    """The mark of a result that no reducer would compute."""
    return next((Running(one.running.key, one.running.reducer, False) for one in operands if one.running), None)


def source_of(given: Number) -> Source | None:
    return given.source if given.constant is None else fixed(given.constant)


def derived(function: Any, *operands: Number) -> Source | None:
    """How the host could work out an integer, as it must for the size of scratch."""
    if any(one.constant is None and one.source is None for one in operands):
        return None
    return computed(function, *[source for one in operands if (source := source_of(one))])


def tree(cx: Context, given: Number) -> Tree:
    if given.tree is not None:
        return given.tree
    if given.constant is None and given.source is not None:
        return cx.captures.numbers((given.source,), given.type)
    if is_complex(given):
        return (
            "complex",
            *[("literal", PART[given.type], part) for part in (given.constant.real, given.constant.imag)],
        )
    if given.type in BOUNDS and not BOUNDS[given.type][0] <= given.constant <= BOUNDS[given.type][1]:
        raise cx.error(OverflowError, f"a kernel's integers have 64 bits, so {given.constant} must be a float")
    return ("literal", given.type, given.constant)


def common(a: Number, b: Number) -> Number:
    """The type in which two numbers meet."""
    is_weak = a.is_weak and b.is_weak
    if is_integer(a) and is_integer(b):
        if "uint64" in (a.type, b.type):
            return Number("uint64", None, is_weak)
        other = b if a.type == "uint32" else a if b.type == "uint32" else None
        if other and (other.type != "int" or (other.is_weak and 0 <= (other.constant or 0) < 2**32)):
            return Number("uint32")
        return Number("bool" if a.type == b.type == "bool" else "int", None, is_weak)
    parts = [PART.get(one.type, one.type) for one in (a, b) if not is_integer(one) and not one.is_weak]
    part = max(parts, default="float64")
    return Number(COMPLEX[part] if is_complex(a) or is_complex(b) else part, None, is_weak)


def wrapped(value: int, type_: str) -> int:
    least, greatest = BOUNDS[type_]
    return (value - least) % (greatest - least + 1) + least


def parts(cx: Context, given: Number) -> tuple[Number, Number]:
    if not is_complex(given):
        return given, constant(0)
    whole = tree(cx, given)
    real, imag = (Number(PART[given.type], cx.let(("field", whole, at)), given.is_weak) for at in (0, 1))
    return real.marked(real.is_weak, spoilt(given)), imag.marked(imag.is_weak, spoilt(given))


def convert(cx: Context, given: Number, type_: str) -> Number:
    """An integer wraps, and a float is cut to an integer if that holds it."""
    if given.type == type_:
        return given
    if is_complex(given) and type_ not in PART:
        raise cx.error(TypeError, f"a complex number cannot become a {type_}; take its `real`, or its `abs`")
    result = Number(type_, None, given.is_weak, running=given.running)
    if type_ == "bool":
        if given.constant is not None:
            return constant(bool(given.constant))
        result.tree = cx.let(("binary", "Ne", tree(cx, given), ("literal", given.type, 0)))
    elif given.constant is not None and type_ not in BOUNDS:
        result.constant = given.constant if type_ in PART else float(given.constant)
        # A `float32` that is widened keeps its rounding.
        if given.type == "float32":
            result.tree, result.constant = cx.let(_cast(cx, given, type_)), None
    elif given.constant is not None and is_integer(given):
        result.constant = wrapped(int(given.constant), type_)
    elif (
        given.tree is None and given.source is not None and given.type in ("float64", "complex128") and type_[0] in "fc"
    ):
        # The host rounds it, which spares a device that has no doubles.
        result.tree = cx.captures.numbers((given.source,), type_)
    else:
        if is_float(given) and type_ in BOUNDS:
            _check_fit(cx, given, type_)
        result.tree = cx.let(_cast(cx, given, type_))
        if type_ in BOUNDS:
            result.source = derived(lambda value: wrapped(int(value), type_), given)
    return result


def _cast(cx: Context, given: Number, type_: str) -> Tree:
    if type_ not in PART:
        return ("cast", type_, tree(cx, given))
    return ("complex", *[tree(cx, convert(cx, part, PART[type_])) for part in parts(cx, given)])


def _check_fit(cx: Context, given: Number, type_: str) -> None:
    value, (least, greatest) = tree(cx, given), BOUNDS[type_]
    # The commonest type gets by with one comparison.
    low = ("binary", "Lt", ("literal", given.type, float(least - 1)), value)
    high = (
        "binary",
        "Lt",
        ("math", "Abs", value) if type_ == "int" else value,
        ("literal", given.type, greatest + 1.0),
    )
    fits = high if type_ == "int" else ("binary", "And", low, high)
    cx.fail_if(("unary", "Not", fits), OverflowError, "the float ", value, f" does not fit the type {type_}")


def declared_as(cx: Context, given: Number, declared: str) -> Number:
    """What a variable that is annotated with a type holds after the assignment."""
    stored = convert(cx, given, declared)
    return convert(cx, stored, arithmetic_type(declared)).marked(False, given.running)
