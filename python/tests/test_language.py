"""What Python's constructs mean in a kernel."""

import cmath
import math
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

import numpy as np
import pytest

import einkorn as ek

SCALE = 2.0


def agrees_with_python(function, inputs, tolerance=0.0):
    """`function` takes one input, and gives a tuple."""
    expected = np.array([function(value) for value in inputs.tolist()])
    out = np.zeros_like(expected)

    def work(i):
        for column, value in enumerate(function(inputs[i])):
            out[i, column] = value

    ek.parallel_for(len(inputs), work)
    np.testing.assert_allclose(out, expected, rtol=tolerance, atol=tolerance)


@pytest.mark.parametrize("first", [0, -40, 2**31 - 70, 2**31 - 10, 2**32 - 10, 2**40])
def test_an_index_is_divided_as_python_does(first):
    out, side = np.zeros((64, 5), np.int64), 7

    def results(i):
        row, column = i // side, i % side
        return row, (column - 3) % side, (column - 3) // 2 * 2**31, (row * 9 + column) % 1000, (3 * i - row) // 5

    def work(i):
        for position, value in enumerate(results(i)):
            out[i - first, position] = value

    ek.parallel_for(ek.RangePolicy(first, first + 64), work)
    assert list(map(tuple, out.tolist())) == [results(i) for i in range(first, first + 64)]


def test_a_loops_counters_pass_32_bits():
    def results(a):
        small, edge, total = 0, 2**31 - 3, 0
        while small < 40 and edge < 2**31 + a:
            small, edge, total = small + 3, edge + 1, total + edge
        return small, edge, total

    agrees_with_python(results, np.arange(-5, 20))


@pytest.mark.parametrize("dtype", ["uint32", "uint64"])
def test_a_variable_holds_both_a_sentinel_and_an_unsigned_element(dtype):
    x, far = np.array([3, 9, 5], dtype), 2**40

    def results(a):
        best = -1
        for j in range(a):
            if x[j] > best:
                best = x[j]
        return best, x[0] if a else -1, x[0] + far, min(np.uint32(a), a - 2)

    out = np.zeros((4, 4), np.int64)

    def work(i):
        out[i, 0], out[i, 1], out[i, 2], out[i, 3] = results(i)

    ek.parallel_for(4, work)
    assert out.T.tolist() == [[-1, 3, 9, 9], [-1, 3, 3, 3], [far + 3] * 4, [-2, -1, 0, 1]]


def test_a_variable_holds_both_a_python_float_and_a_float32():
    x, start = np.array([0.1, 0.2, 0.3], np.float32), 1700000001.0

    def results(a):
        least, time, total = 1e100, start, 0.0
        for j in range(a):
            least, time = x[j], x[j]
            total += x[j]
        return float(least), float(time), float(total), float(time * x[0])

    agrees_with_python(results, np.arange(4))


def test_a_remainder_of_two_to_the_64():
    agrees_with_python(lambda a: (((a * 6364136223846793005 + 1) % 2**64) / 2**64,), np.arange(-5, 20))


@pytest.mark.once
def test_a_private_field():
    class Scaler:
        def __init__(self):
            self.__factor = 3

        def work(self, i, acc):
            acc += self.__factor * i

    assert ek.parallel_reduce(3, Scaler().work) == 9


def test_integers_floor_and_shift_as_pythons_do():
    def results(a):
        return (
            a // 3,
            a % 3,
            a // -3,
            a % -3,
            a // 4,
            a % 4,
            17 // a,
            -17 % a,
            a >> 1,
            a >> 70,
            a**3,
            2 ** abs(a),
            math.gcd(a, 6),
        )

    agrees_with_python(results, np.array([-9, -7, -4, -1, 1, 2, 6, 11]))


def test_floats_floor_and_round_as_pythons_do():
    def results(x):
        return x // 2, x % 2, x % -2, int(x), round(x), math.floor(x), math.ceil(x), math.remainder(x, 2), *math.modf(x)

    agrees_with_python(results, np.array([-3.5, -2.5, -0.5, 0.0, 0.5, 1.5, 2.5, 3.0, 7.75]))


def test_maths_functions():
    def results(x):
        return (
            math.exp(x),
            math.log(x, 3),
            math.sin(x),
            math.atan2(x, -1),
            x**1.7,
            x**-2,
            math.hypot(x, 1, 2),
            np.tanh(x),
            math.degrees(x),
        )

    agrees_with_python(results, np.array([0.25, 1.0, 3.5]), 1e-13)


def test_complex_numbers():
    def results(z):
        return z * z - 1j, 1 / z, z / 2, abs(z), z.conjugate(), cmath.exp(z), cmath.sqrt(z), z**3, complex(z.imag, 1)

    agrees_with_python(results, np.array([1 + 2j, -3 + 0.5j, -0.25 - 4j]), 1e-12)


def test_bessel_functions():
    special, x, out = pytest.importorskip("scipy.special"), np.array([0, 0.5, -3, 24.9, 25.1, -80]), np.zeros((6, 2))

    def work(i):
        out[i, 0], out[i, 1] = ek.cyl_bessel_j0(x[i]), ek.cyl_bessel_j1(x[i])

    ek.parallel_for(6, work)
    np.testing.assert_allclose(out, np.stack([special.j0(x), special.j1(x)], 1), atol=1e-13)


def test_integers_have_64_bits_until_they_are_stored():
    small, wide = np.array([2**31 - 1], np.int32), np.zeros(5, np.int64)

    def work(i, hashed):
        narrow: int = small[0] + 1
        cut: int = -2.9
        wide[0], wide[1], wide[2] = small[0] * small[0], narrow, cut
        wide[3], wide[4] = hashed[0] * 16777619 >> 8, hashed[0] > -1

    ek.parallel_for(1, work, hashed=np.array([2166136261], np.uint32))
    assert wide.tolist() == [(2**31 - 1) ** 2, -(2**31), -2, (2166136261 * 16777619 % 2**32) >> 8, 1]


def test_pythons_floats_take_the_type_of_an_array():
    x, out = np.array([0.1], np.float32), np.zeros(2)

    def work(i, weak, annotated: float):
        out[0], out[1] = x[0] * weak * 0.7, x[0] * annotated

    ek.parallel_for(1, work, weak=0.3, annotated=0.3)
    assert out.tolist() == [float(x[0] * 0.3 * 0.7), float(x[0]) * 0.3]


@dataclass
class Vector:
    x: float
    y: float = 1.0

    def __add__(self, other):
        return Vector(self.x + other.x, self.y + other.y)

    def __rmul__(self, factor):
        return Vector(factor * self.x, factor * self.y)

    @property
    def area(self):
        return self.x * self.y


class Span(NamedTuple):
    low: int
    high: int


def test_objects_lists_and_closures():
    def results(n):
        total, grid, calls = Vector(0), [[0] * 2 for _ in range(3)], 0

        def note(k, weight=0.5):
            nonlocal calls
            calls += 1
            grid[k % 3][k % 2] += weight

        for k in range(n):
            total = total + k * Vector(1.5, y=2)
            note(k)
            if k > 0:
                change = k - previous  # noqa: F821
            else:
                change = 0
            previous = k - change
        same, (low, high) = total, Span(1, n)
        same.x += 1
        return total.area, max(grid[1]), calls, high - low, any(v > 0.5 for v in grid[0])

    agrees_with_python(results, np.array([0, 1, 4, 9]))


def test_slices_and_choices_among_arrays():
    a, b, out = np.arange(12.0).reshape(3, 4), -np.arange(12.0).reshape(3, 4), np.zeros((3, 4))

    def results(i, a, b):
        row, column = (a if i % 2 else b)[i], a[:, i]
        return sum(row[1 : i + 9]), column[-1], len(row[i:]), sum(p * q for p, q in zip(row, column))

    def work(i):
        out[i, 0], out[i, 1], out[i, 2], out[i, 3] = results(i, a, b)

    ek.parallel_for(3, work)
    assert out.tolist() == [list(results(i, a, b)) for i in range(3)]


class Mode(Enum):
    ADD = 1
    SUBTRACT = 2


def test_all_that_is_captured_is_read_at_each_launch(monkeypatch):
    def helper(x):
        return x + 1

    settings, weights, out = {"mode": Mode.ADD}, [1.0, 2.0], np.zeros(2)

    def work(i, extra=None):
        value = helper(SCALE * weights[i])
        out[i] = (value if settings["mode"] is Mode.ADD else -value) + (0 if extra is None else extra)

    def run(**arguments):
        ek.parallel_for(2, work, **arguments)
        return out.tolist()

    assert run() == [3, 5]
    monkeypatch.setitem(globals(), "SCALE", 3)
    weights[0] = 0.5
    assert run() == [2.5, 7]
    settings["mode"] = Mode.SUBTRACT
    assert run(extra=10) == [7.5, 3]

    def helper(x):
        return x

    assert run() == [-1.5, -6]


def test_updates_that_meet_are_not_lost():
    keys = np.arange(3000) % 3
    counts, greatest, sums = np.zeros(3, np.int32), np.zeros(3, np.int32), np.zeros(3, np.float32)

    def work(i):
        counts[keys[i]] += 1
        greatest[keys[i]] = max(greatest[keys[i]], i)
        sums[keys[i]] = 0.5 + sums[keys[i]]

    ek.parallel_for(3000, work)
    assert (counts.tolist(), greatest.tolist(), sums.tolist()) == ([1000] * 3, [2997, 2998, 2999], [500] * 3)


def test_prints_reach_pythons_output(capsys):
    def work(i, x):
        ek.printf("%ld %5.2lf %s 100%%\n", i, x[i], "{text}")
        print(f"{x[i]:.1e}", (i, i > 0), sep="; ")

    ek.parallel_for(ek.RangePolicy(1, 2), work, x=np.array([0, -1.5], np.float32))
    assert capsys.readouterr().out == "1 -1.50 {text} 100%\n-1.5e+00; (1, True)\n"
