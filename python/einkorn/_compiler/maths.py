"""The functions of `math`, `cmath` and NumPy, and the names that PyKokkos takes from C."""

import cmath
import math
from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import numpy as np

from . import prelude
from .arithmetic import (
    absolute,
    apply,
    as_float,
    binary,
    compare,
    extreme,
    from_prelude,
    make_complex,
    select,
)
from .context import Context
from .numbers import common, constant, convert, integer, is_complex, is_integer, number, parts
from .values import Builtin, Number, Tuple, Value

Formula = Callable[..., Value]

# Each with its name in the tree.
UNARY = {
    **{name: name.title() for name in ("sqrt", "cbrt", "floor", "ceil", "trunc", "exp", "exp2", "log2", "log10")},
    **{name: name.title() for name in ("sin", "cos", "tan", "asin", "acos", "atan", "erf", "erfc", "gamma")},
    **{name: name.title() for name in ("sinh", "cosh", "tanh", "asinh", "acosh", "atanh")},
    "fabs": "Abs",
    "rint": "RoundTiesEven",
    "expm1": "ExpM1",
    "log1p": "Ln1p",
    "tgamma": "Gamma",
    "lgamma": "LnGamma",
}
COMPLEX = {"Exp": prelude.complex_exp, "Ln": prelude.complex_log, "Sqrt": prelude.complex_sqrt}


def _instruction(name: str, cx: Context, *operands: Number) -> Number:
    like = as_float(reduce(common, operands))
    if is_complex(like) and name in COMPLEX:
        return make_complex(cx, *from_prelude(cx, COMPLEX[name], *operands))
    if is_complex(like):
        raise cx.error(TypeError, "of complex numbers, kernels have only `exp`, `log`, `sqrt` and `abs`")
    return apply(cx, like, "math", name, operands=operands)


def _log(cx: Context, x: Number, base: Number | None = None) -> Number:
    natural = _instruction("Ln", cx, x)
    return natural if base is None else binary(cx, "Div", natural, _instruction("Ln", cx, base))


def _to_integer(name: str, cx: Context, x: Number) -> Number:
    whole = x if is_integer(x) else _instruction(name, cx, x)
    return convert(cx, whole, "uint64" if whole.type == "uint64" else "int").marked(True, whole.running)


def _is_infinite(cx: Context, x: Number) -> Number:
    return compare(cx, "Eq", absolute(cx, x), constant(math.inf))


def _split(cx: Context, x: Number) -> Tuple:
    whole = _instruction("Trunc", cx, x)
    fraction = select(cx, _is_infinite(cx, x), constant(0), binary(cx, "Sub", x, whole))
    return Tuple((_instruction("Copysign", cx, fraction, x), whole))


def _sign(cx: Context, x: Number) -> Number:
    positive = select(cx, compare(cx, "Lt", constant(0), x), constant(1), x)
    return select(cx, compare(cx, "Lt", x, constant(0)), constant(-1), positive)


def _floats(cx: Context, *operands: Number) -> list[Number]:
    like = as_float(reduce(common, operands))
    return [convert(cx, one, like.type).marked(like.is_weak, one.running) for one in operands]


def round_to(cx: Context, x: Number, digits: Number | None = None) -> Number:
    if digits is None:
        return _to_integer("RoundTiesEven", cx, x)
    raise cx.error(TypeError, "`round` takes no digits in a kernel; write `round(x * 100) / 100` or the like")


FORMULAS: dict[str, Formula] = {
    **{name: partial(lambda name, cx, x: _instruction(name, cx, x), inner) for name, inner in UNARY.items()},
    "atan2": lambda cx, y, x: _instruction("Atan2", cx, y, x),
    "copysign": lambda cx, x, y: _instruction("Copysign", cx, x, y),
    "fma": lambda cx, x, y, z: _instruction("MulAdd", cx, x, y, z),
    "hypot": lambda cx, x, y, *more: reduce(partial(_instruction, "Hypot", cx), (x, y, *more)),
    "log": _log,
    "pow": lambda cx, x, y: binary(cx, "Pow", _floats(cx, x, y)[0], y),
    "fmod": lambda cx, x, y: apply(cx, as_float(common(x, y)), "binary", "Rem", operands=(x, y)),
    "fmin": lambda cx, x, y: extreme(cx, "Min", x, y, "other"),
    "fmax": lambda cx, x, y: extreme(cx, "Max", x, y, "other"),
    "rsqrt": lambda cx, x: binary(cx, "Div", constant(1), _instruction("Sqrt", cx, x)),
    "degrees": lambda cx, x: binary(cx, "Mul", x, constant(180 / math.pi)),
    "radians": lambda cx, x: binary(cx, "Mul", x, constant(math.pi / 180)),
    "isnan": lambda cx, x: compare(cx, "Ne", x, x),
    "isinf": lambda cx, x: _is_infinite(cx, x),
    "isfinite": lambda cx, x: compare(cx, "Lt", absolute(cx, x), constant(math.inf)),
    "modf": _split,
    "remainder": lambda cx, x, y: from_prelude(cx, prelude.remainder, *_floats(cx, x, y))[0],
    "gcd": lambda cx, x, y: from_prelude(cx, prelude.gcd, integer(cx, x, "`gcd`"), integer(cx, y, "`gcd`"))[0],
    "cyl_bessel_j0": lambda cx, x: from_prelude(cx, prelude.bessel, constant(0), convert(cx, x, "float64"))[0],
    "cyl_bessel_j1": lambda cx, x: from_prelude(cx, prelude.bessel, constant(1), convert(cx, x, "float64"))[0],
}

# Where Python's differ from C's.
OF_MATH: dict[str, Formula] = {name: partial(_to_integer, name.title()) for name in ("floor", "ceil", "trunc")}

OF_CMATH: dict[str, Formula] = {
    **{
        name: partial(lambda name, cx, z: FORMULAS[name](cx, convert(cx, z, common(z, constant(0j)).type)), name)
        for name in ("exp", "log", "sqrt")
    },
    "phase": lambda cx, z: _instruction("Atan2", cx, *reversed(parts(cx, z))),
}

OF_NUMPY: dict[str, Formula] = {
    **{f"arc{name}": FORMULAS[f"a{name}"] for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh", "tan2")},
    "absolute": lambda cx, x: absolute(cx, x),
    "minimum": lambda cx, x, y: extreme(cx, "Min", x, y, "nan"),
    "maximum": lambda cx, x, y: extreme(cx, "Max", x, y, "nan"),
    "power": lambda cx, x, y: binary(cx, "Pow", x, y),
    "remainder": lambda cx, x, y: binary(cx, "Mod", x, y),
    "square": lambda cx, x: binary(cx, "Mul", x, x),
    "sign": _sign,
    "round": FORMULAS["rint"],
    "clip": lambda cx, x, low, high: extreme(cx, "Min", extreme(cx, "Max", x, low, "nan"), high, "nan"),
}


def on_numbers(name: str, formula: Formula) -> Builtin:
    return Builtin(name, lambda cx, *args: formula(cx, *[number(cx, arg, f"`{name}`") for arg in args]), formula)


# What a name means that nothing else defines.
BY_NAME = {name: on_numbers(name, formula) for name, formula in FORMULAS.items()}

BY_OBJECT: dict[Any, Builtin] = {
    prelude.rint: BY_NAME["rint"],
    **{
        getattr(module, name): on_numbers(name, formula)
        for module, formulas in ((math, FORMULAS | OF_MATH), (cmath, OF_CMATH), (np, FORMULAS | OF_NUMPY))
        for name, formula in formulas.items()
        if name in vars(module)
    },
}
