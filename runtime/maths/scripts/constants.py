"""Writes ../src/constants.rs, which rustfmt then lays out. Needs mpmath."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias

import mpmath as mp

mp.mp.prec = 1400

# mpmath makes its number class at run time, so a checker cannot name it.
Number: TypeAlias = Any
Function: TypeAlias = Callable[[Number], Number]

PRECISIONS = (24, 53)
ERFC_CENTRE = 3

HEAD = f"""//! Written by `scripts/constants.py`. Each item has a part for `f32`, and then one for `f64`.

#![allow(clippy::approx_constant)]

/// Three floats that add up to nearly the value.
pub type Constant = [[f64; 3]; 2];

pub type Series = [Coefficients; 2];

/// From that of the constant term on.
#[derive(Clone, Copy)]
pub struct Coefficients {{
    pub leading: &'static [[f64; 2]],
    pub rest: &'static [f64],
}}

pub const ERFC_CENTRE: f64 = {ERFC_CENTRE}.0;
"""


def parts(value: Number, precision: int, count: int) -> list[float]:
    found: list[Number] = []
    for _ in range(count):
        left = value - sum(found)
        with mp.workprec(precision):
            found.append(+left)
    return [float(part) for part in found]


def constant(name: str, value: Number) -> str:
    return f"pub const {name}: Constant = {[parts(value, precision, 3) for precision in PRECISIONS]};"


def series(
    name: str, meaning: str, function: Function, ends: tuple[float, float], weight: float, pairs: int = 0
) -> str:
    """The shortest Chebyshev fits whose error, times its weight in the result, is a small part of an ULP."""

    def fit(precision: int) -> str:
        for terms in range(pairs + 3, 40):
            with mp.workprec(300):
                found, error = mp.chebyfit(lambda z: function(z or mp.mpf(2) ** -80), ends, terms, error=True)
            if error * weight < mp.mpf(2) ** -(precision + 4):
                break
        leading = [parts(value, precision, 2) for value in found[::-1][:pairs]]
        rest = [parts(value, precision, 1)[0] for value in found[::-1][pairs:]]
        return f"Coefficients {{ leading: &{leading}, rest: &{rest} }}"

    return f"\n/// {meaning}.\npub const {name}: Series = [{', '.join(map(fit, PRECISIONS))}];"


def of_root(function: Function) -> Function:
    return lambda z: function(mp.sqrt(z))


def scaled_erfc(t: Number) -> Number:
    a = ERFC_CENTRE * (1 + t) / (1 - t)
    return a * mp.exp(a * a) * mp.erfc(a)


def stirling(w: Number) -> Number:
    return (mp.loggamma(1 / w) - (1 / w - 0.5) * mp.ln(1 / w) + 1 / w - mp.ln(2 * mp.pi) / 2) / w


def two_over_pi(digit: int, count: int) -> str:
    words = (int(mp.floor(mp.ldexp(2 / mp.pi, digit * place))) % (1 << 2 * digit) for place in range(count))
    return f"&[{', '.join(f'{word:#0{digit // 2 + 2}x}' for word in words)}]"


ATANH = of_root(lambda s: (2 * mp.atanh(s) - 2 * s) / s**3)
ATANH_MEANING = "(2 atanh(s) - 2s) / s^3, in s^2"
SINE = of_root(lambda r: (mp.sin(r) - r) / r**3)
COSINE = of_root(lambda r: (mp.cos(r) - 1 + r**2 / 2) / r**4)
GUESS = [float(mp.nstr(value, 4)) for value in mp.chebyfit(mp.cbrt, (0.35, 2.83), 5)[::-1]]

ITEMS = [
    HEAD,
    constant("LN_2", mp.ln(2)),
    constant("LOG2_E", 1 / mp.ln(2)),
    constant("LOG10_E", 1 / mp.ln(10)),
    constant("HALF_PI", mp.pi / 2),
    constant("HALF_LN_2_PI", mp.ln(2 * mp.pi) / 2),
    "\n/// The bits of 2/pi, from one word before the point. Each word starts half a word after the one before.",
    f"pub const TWO_OVER_PI_WORDS: [&[u64]; 2] = [{two_over_pi(16, 14)}, {two_over_pi(32, 38)}];",
    "\n/// A cube root from 0.35 to 2.83, to two digits.",
    f"pub const CUBE_ROOT: Series = [Coefficients {{ leading: &[], rest: &{GUESS} }}; 2];",
    series("EXP", "(exp(r) - 1 - r - r^2/2) / r^3", lambda r: (mp.expm1(r) - r - r**2 / 2) / r**3, (-0.35, 0.35), 0.15),
    series("LN", ATANH_MEANING, ATANH, (0, 0.0295), 0.015),
    series("PRECISE_LN", f"{ATANH_MEANING}, for a power to multiply", ATANH, (0, 0.0295), 12, pairs=1),
    series("SINE", "(sin(r) - r) / r^3, in r^2", SINE, (0, 0.625), 0.7),
    series("COSINE", "(cos(r) - 1 + r^2/2) / r^4, in r^2", COSINE, (0, 0.625), 0.55),
    series("ARCTANGENT", "(atan(t) - t) / t^3, in t^2", of_root(lambda t: (mp.atan(t) - t) / t**3), (0, 0.25), 0.27),
    series("ERF", "erf(a) / a, in a^2", of_root(lambda a: mp.erf(a) / a), (0, 1), 6, pairs=3),
    series("ERFC", "a exp(a^2) erfc(a), in (a - centre) / (a + centre)", scaled_erfc, (-0.5, 0.81), 2.5, pairs=2),
    series(
        "STIRLING", "What Stirling's formula lacks of ln gamma(y), times y, in y^-2", of_root(stirling), (0, 1 / 64), 1
    ),
    series("LN_GAMMA_NEAR_2", "ln gamma(2 + t) / t", lambda t: mp.loggamma(2 + t) / t, (-0.5, 0.5), 5, pairs=3),
]

(Path(__file__).parents[1] / "src/constants.rs").write_text("\n".join(ITEMS) + "\n")
