"""Reads lines of a function's name and its operands. Prints each exact result as two floats that add up to it."""

import sys
from collections.abc import Callable
from typing import Any

import mpmath as mp

mp.mp.prec = 120

# The others have the same names in mpmath.
FUNCTIONS: dict[str, Callable[..., Any]] = {
    "cbrt": lambda x: mp.sign(x) * mp.cbrt(abs(x)),
    "exp2": lambda x: mp.power(2, x),
    "exp_m1": mp.expm1,
    "log2": lambda x: mp.log(x, 2),
    "ln_1p": mp.log1p,
    "ln_gamma": lambda x: mp.loggamma(x).real,
    "powf": mp.power,
}

for line in sys.stdin:
    name, *operands = line.split()
    exact = (FUNCTIONS.get(name) or getattr(mp, name))(*(mp.mpf(float(operand)) for operand in operands))
    # The second is scaled by 2^53, so that it cannot underflow.
    rounded = float(exact)
    print(rounded, float(mp.ldexp(exact - rounded, 53)))
