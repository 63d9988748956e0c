"""Writes constants_f32.wgsl and constants_f64.wgsl beside this file. Needs mpmath."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias

import mpmath as mp

mp.mp.prec = 1400

# mpmath makes its number class at run time, so a checker cannot name it.
Number: TypeAlias = Any
Function: TypeAlias = Callable[[Number], Number]


def rounded(value: Number, bits: int) -> Number:
    with mp.workprec(bits):
        return +value


def parts(value: Number, *widths: int) -> list[Number]:
    """Floats of the given numbers of bits that add up to nearly the value."""
    found: list[Number] = []
    for bits in widths:
        found.append(rounded(value - sum(found), bits))
    return found


def write(name: str, precision: int, max_exponent: int, exp_limit: int, turn_bits: int, reduction_digits: int) -> None:
    def literal(value: Number) -> str:
        value = float(rounded(value, precision))
        return repr(value) if precision == 53 else f"{value:.8e}"

    def constant(label: str, *values: Number) -> str:
        if len(values) == 1:
            return f"const {label}: real = {literal(values[0])};"
        line = f"const {label} = vec{len(values)}<real>({', '.join(map(literal, values))});"
        return line if len(line) <= 120 else line.replace("(", "(\n    ").replace(");", ",\n);")

    def series(label: str, meaning: str, function: Function, low: Number, high: Number, weight: Number) -> str:
        """The shortest Chebyshev fit whose error, times its weight in the result, is a small part of an ULP."""
        for terms in range(2, 30):
            with mp.workprec(300):
                fit, error = mp.chebyfit(lambda z: function(z or mp.mpf(2) ** -80), [low, high], terms, error=True)
            if error * weight < mp.mpf(2) ** -(precision + 3):
                break
        steps = "".join(f"    sum = sum * z + ({literal(c)});\n" for c in fit[1:-1])
        return (
            f"\n// {meaning}\nfn {label}(z: real) -> real {{\n    var sum: real = {literal(fit[0])};\n"
            f"{steps}    return sum * z + ({literal(fit[-1])});\n}}"
        )

    def of_root(function: Function) -> Function:
        return lambda z: function(mp.sqrt(z))

    whole = (precision, precision)
    short = precision - turn_bits
    words = (64 + max_exponent + 1 - precision + 16 * reduction_digits) // 32 + 2
    bits = int(mp.floor(2 / mp.pi * 2 ** (32 * words - 64)))
    table = [f"0x{bits >> 32 * (words - 1 - i) & 0xFFFFFFFF:08x}u," for i in range(words)]
    rows = "".join("    " + " ".join(table[i : i + 8]) + "\n" for i in range(0, words, 8))
    lines = [
        "// Written by constants.py.\n",
        constant("TWO_THIRDS", *parts(mp.mpf(2) / 3, *whole)),
        constant("LN_2", *parts(mp.ln(2), *whole)),
        constant("LOG2_E", *parts(1 / mp.ln(2), *whole)),
        constant("LOG10_E", *parts(1 / mp.ln(10), *whole)),
        constant("HALF_PI", *parts(mp.pi / 2, *whole)),
        constant("TWO_OVER_PI", 2 / mp.pi),
        "\n// All parts but the last end in zero bits, so that the multiples in use are exact.",
        constant("LN_2_PARTS", *parts(mp.ln(2), precision - (2 * exp_limit).bit_length(), precision)),
        constant("QUARTER_PI_PARTS", *parts(mp.pi / 4, precision - 2, precision)),
        constant("HALF_PI_PARTS", *parts(mp.pi / 2, short, short, short, precision)),
        "\n// Beyond this, exp overflows or underflows.",
        constant("EXP_LIMIT", mp.mpf(exp_limit)),
        "\n// Below this, HALF_PI_PARTS can reduce an angle.",
        constant("NEAR_ANGLE", mp.mpf(2) ** turn_bits),
        "\n// The 16-bit digits after the point that the worst cancellation needs.",
        f"const REDUCTION_DIGITS = {reduction_digits};",
        "\n// 2/pi, from 64 bits before the point.",
        f"const TWO_OVER_PI_BITS = array<u32, {words}>(\n{rows});",
        series("exp_series", "(exp(z) - 1 - z) / z^2", lambda z: (mp.expm1(z) - z) / z**2, -0.35, 0.35, 0.35),
        series(
            "log_series",
            "(2 atanh(s) - 2s - 2s^3/3) / s^5, for z = s^2",
            of_root(lambda s: (2 * mp.atanh(s) - 2 * s - 2 * s**3 / 3) / s**5),
            0,
            0.0295,
            0.0005 * exp_limit,
        ),
        series(
            "sine_series",
            "(sin(r) - r) / r^3, for z = r^2",
            of_root(lambda r: (mp.sin(r) - r) / r**3),
            0,
            0.62,
            0.7,
        ),
        series(
            "cosine_series",
            "(cos(r) - 1 + r^2/2) / r^4, for z = r^2",
            of_root(lambda r: (mp.cos(r) - 1 + r**2 / 2) / r**4),
            0,
            0.62,
            0.55,
        ),
        series(
            "arctangent_series",
            "(atan(t) - t) / t^3, for z = t^2",
            of_root(lambda t: (mp.atan(t) - t) / t**3),
            0,
            0.25,
            0.27,
        ),
    ]
    Path(__file__).with_name(f"constants_{name}.wgsl").write_text("\n".join(lines) + "\n")


write("f32", precision=24, max_exponent=127, exp_limit=110, turn_bits=10, reduction_digits=6)
write("f64", precision=53, max_exponent=1023, exp_limit=760, turn_bits=20, reduction_digits=11)
