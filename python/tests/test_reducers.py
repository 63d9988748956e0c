"""Reductions and scans."""

import math

import numpy as np
import pytest

import einkorn as ek

X = np.array([3.0, -1.0, 4.0, -1.0, 5.0, 9.0, 2.0])


def test_every_builtin_reducer_at_once():
    def work(i, total, product, low, high, lowest, highest, every, some, both, either, odd):
        total -= X[i]
        product *= X[i]
        low, high = min(low, X[i]), max(X[i], high)
        lowest = min(lowest, X[i])
        if X[i] > highest:
            highest = X[i]
        every = every and X[i] > 0
        some |= X[i] > 8
        both &= i + 8
        either |= i
        odd ^= i

    reducers = (ek.Sum, ek.Prod, ek.Min, ek.Max, ek.MinLoc, ek.MaxLoc, ek.All, ek.Any, ek.BitAnd, ek.BitOr, ek.BitXor)
    assert ek.parallel_reduce(7, work, reducer=reducers) == (-21, 1080, -1, 9, (-1, 1), (9, 5), False, True, 8, 7, 7)
    assert ek.parallel_reduce(0, work, reducer=reducers) == (
        0,
        1,
        math.inf,
        -math.inf,
        None,
        None,
        True,
        False,
        -1,
        0,
        0,
    )


def test_a_sum_has_the_type_of_its_terms():
    def work(i, whole, annotated: ek.Acc[int], single, wave):
        whole += 2**53 + 1
        annotated += 2**30
        single += np.float32(2**24 if i == 0 else 1)
        wave += 1j * i

    totals = ek.parallel_reduce(4, work, reducer=(ek.Sum,) * 4)
    assert totals == (4 * (2**53 + 1), 2**32, 2**24 + 3, 6j)
    assert list(map(type, totals)) == [int, int, float, complex]


def test_nan_wins_unless_it_is_skipped():
    grid = np.array([[1, np.nan], [7, 2]])

    def work(i, j, strict, lenient):
        strict, lenient = max(strict, grid[i, j]), max(lenient, grid[i, j])

    strict, lenient = ek.parallel_reduce(ek.MDRangePolicy([0, 0], [2, 2]), work, reducer=(ek.Max, ek.MaxLoc.skip_nan()))
    assert math.isnan(strict)
    assert lenient == (7, (1, 0))


def append(a, b):
    return a[0] * b[1] + b[0], a[1] * b[1]


def test_a_users_reducer_joins_in_order():
    digits, out = ek.Reducer((0, 1), append), np.zeros(6, np.int64)

    def work(i, acc, is_last):
        acc = append(acc, (i, 10))
        if is_last:
            out[i] = acc[0]

    assert ek.parallel_scan(ek.RangePolicy(1, 6), work, reducer=digits) == (12345, 10**5)
    assert out.tolist() == [0, 1, 12, 123, 1234, 12345]
    widest = ek.Reducer(0, lambda a, b: max(abs(a), abs(b)), commutative=True)
    assert ek.parallel_reduce(7, lambda i, acc: X[i] - 8.5, reducer=widest) == 9.5


def test_a_scan_works_in_place_and_may_store_in_every_pass():
    x, before = np.arange(5000), np.zeros(5000, np.int64)

    def work(i, acc, is_last):
        before[i] = acc
        acc += x[i]
        if is_last:
            x[i] = acc

    assert ek.parallel_scan(5000, work) == 4999 * 2500
    np.testing.assert_array_equal(x, np.arange(5000).cumsum())
    np.testing.assert_array_equal(before, x - np.arange(5000))


def test_a_helper_can_update_the_accumulator():
    def add_twice(acc, value):
        for _ in range(2):
            acc += value

    assert ek.parallel_reduce(4, lambda i, acc: add_twice(acc, i), 100) == 112


@pytest.mark.once
@pytest.mark.parametrize(
    ("body", "reducer"),
    [
        ("acc = max(acc, i)", "Sum"),
        ("acc = i", "Sum"),
        ("acc *= 2", "Sum"),
        ("acc = 1 - acc", "Sum"),
        ("acc += acc", "Sum"),
        ("acc += 1 if acc < 5 else 0", "Sum"),
        ("out[i] = acc", "Sum"),
        ("acc += i", "Max"),
        ("acc = min(acc, i)", "Max"),
    ],
)
def test_an_update_that_the_reducer_would_not_make_is_refused(load, body, reducer):
    work = load(f"def work(i, acc, out):\n    {body}\n").work
    with pytest.raises(TypeError, match=rf"with `{reducer}` it can only be updated as in .*\.py:2\)"):
        ek.parallel_reduce(4, work, out=np.zeros(4), reducer=getattr(ek, reducer))


@pytest.mark.once
@pytest.mark.parametrize(
    "body",
    [
        "if x[i] > acc:\n        acc = x[i]\n        x[0] = i",
        "if x[i] > acc:\n        acc = x[i]\n        count += 1",
        "if x[i] <= acc:\n        return\n    acc = x[i]\n    count += 1",
        "where = 0\n    if x[i] > acc:\n        acc, where = x[i], i\n    count += where",
        "count += 1 if x[i] > acc else 0",
        "where = [0]\n    if x[i] > acc:\n        where[0] = i\n    count += where[0]",
        "if x[i] > acc:\n        print(i)",
        "assert acc < x[i]",
    ],
)
def test_a_comparison_with_an_accumulator_decides_nothing_else(load, body):
    work = load(f"def work(i, acc, count, x):\n    {body}\n").work
    with pytest.raises(TypeError, match="holds only one iteration's part"):
        ek.parallel_reduce(4, work, x=np.zeros(4), reducer=(ek.Max, ek.Sum))


@pytest.mark.once
def test_a_comparison_may_decide_the_accumulator_itself():
    x, out = np.array([[3.0, 9], [7, 1], [2, 8]]), np.zeros(3)

    def larger(a, b):
        if a > b:
            return a
        return b

    def work(i, acc, count):
        if x[i, 0] > acc:
            first = x[i, 0]
            acc = first
        acc = larger(acc, x[i, 1])
        out[i] = i
        count += 1

    assert ek.parallel_reduce(3, work, reducer=(ek.Max, ek.Sum)) == (9, 3)
    assert out.tolist() == [0, 1, 2]
