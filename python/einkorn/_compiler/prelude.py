"""Parts of Python that are written as a kernel's functions. A fault in one has the line of its caller."""

import math
from typing import Any


def float_divmod(a: Any, b: Any) -> Any:
    rest = math.fmod(a, b)
    quotient = (a - rest) / b
    if rest != 0 and (rest < 0) != (b < 0):
        rest += b
        quotient -= 1
    whole = rint(quotient)
    if b == 0:
        whole = a / b
    return whole if whole != 0 else math.copysign(0.0, a / b), rest if rest != 0 else math.copysign(0.0, b)


def rint(x: Any) -> Any:
    """The compiler has it built in."""
    return float(round(x))


def integer_power(base: Any, exponent: Any) -> Any:
    if exponent < 0:
        raise ValueError(f"an integer cannot be raised to the power {exponent}; make it a float first")
    if base != 0 and exponent * math.log2(abs(base)) > 63 - 1e-9:
        raise OverflowError(f"{base} ** {exponent} does not fit 64 bits; make the base a float")
    result = 1
    while exponent > 0:
        if exponent & 1:
            result *= base
        base *= base
        exponent >>= 1
    return result


def complex_quotient(a: Any, b: Any) -> Any:
    """Smith's method, which does not overflow midway."""
    if abs(b.real) >= abs(b.imag):
        ratio = b.imag / b.real
        scale = b.real + b.imag * ratio
        return (a.real + a.imag * ratio) / scale, (a.imag - a.real * ratio) / scale
    ratio = b.real / b.imag
    scale = b.real * ratio + b.imag
    return (a.real * ratio + a.imag) / scale, (a.imag * ratio - a.real) / scale


def complex_exp(z: Any) -> Any:
    length = math.exp(z.real)
    return length * math.cos(z.imag), length * math.sin(z.imag)


def complex_log(z: Any) -> Any:
    return math.log(abs(z)), math.atan2(z.imag, z.real)


def complex_sqrt(z: Any) -> Any:
    larger = math.sqrt(0.5 * abs(z) + 0.5 * abs(z.real))
    smaller = abs(z.imag) / (2 * larger) if larger != 0 else larger
    if z.real >= 0:
        return larger, math.copysign(smaller, z.imag)
    return smaller, math.copysign(larger, z.imag)


def range_length(start: Any, stop: Any, step: Any) -> Any:
    if step == 0:
        raise ValueError("the step of a range must not be 0")
    return max(0, -((start - stop) // step))


def in_order(ends: Any, workunit: Any) -> None:
    for index in range(ends[0], ends[1]):
        workunit(index)


def total(items: Any, start: Any) -> Any:
    for item in items:
        start = start + item
    return start


def extreme(items: Any, choose: Any) -> Any:
    is_first = True
    for item in items:
        best = item if is_first else choose(best, item)  # type: ignore[has-type] # noqa: F821
        is_first = False
    if is_first:
        raise ValueError("an empty sequence has no least or greatest item")
    return best


def finds(items: Any, truth: Any) -> Any:
    for item in items:
        if bool(item) == truth:
            return True
    return False


def remainder(a: Any, b: Any) -> Any:
    size = abs(b)
    # After this, the quotient is 0, 1 or 2, and halves go to the even one.
    rest = math.fmod(abs(a), 2 * size)
    if 2 * rest > size:
        rest -= size
        if 2 * rest >= size:
            rest -= size
    return math.copysign(1.0, a) * rest


def gcd(a: Any, b: Any) -> Any:
    while b != 0:
        a, b = b, a % b
    return abs(a)


def bessel(order: Any, x: Any) -> Any:
    if not abs(x) >= 25:
        # The midpoint rule on Bessel's integral, whose integrand is periodic.
        mean = 0.0
        for point in range(40):
            angle = (point + 0.5) * math.pi / 40
            mean += math.cos(order * angle - x * math.sin(angle)) / 40
        return mean
    # Hankel's expansion, whose terms fall for as long as these do.
    far, even, odd, term = abs(x), 1.0, 0.0, 1.0
    for k in range(1, 25):
        term *= (4 * order * order - (2 * k - 1) ** 2) / (8 * k * far)
        if k % 2 == 0:
            even += term if k % 4 == 0 else -term
        else:
            odd += term if k % 4 == 1 else -term
    plus, minus = math.cos(far) + math.sin(far), math.sin(far) - math.cos(far)
    value = (even * plus - odd * minus if order == 0 else even * minus + odd * plus) / math.sqrt(math.pi * far)
    return -value if order == 1 and x < 0 else value
