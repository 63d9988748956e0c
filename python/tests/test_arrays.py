"""Views, NumPy's arrays, and arrays that share memory."""

import copy
import pickle
import random

import numpy as np
import pytest

import einkorn as ek


def add(i, x, y):
    y[i] += x[i]


def add_2d(i, j, x, y):
    y[i, j] += x[i, j]


def fields():
    return np.zeros((3, 4), [("flag", "i1"), ("value", "f8")])["value"]


LAYOUTS = {
    "columns": lambda: np.zeros((3, 4), order="F"),
    "gaps": lambda: np.zeros((7, 9))[1::2, 1::2],
    "reversed": lambda: np.zeros((3, 4))[::-1, ::-1],
    "misaligned": fields,
    "swapped": lambda: np.zeros((3, 4), np.dtype(float).newbyteorder()),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_numpys_arrays_have_any_strides(layout):
    x, y, policy = LAYOUTS[layout](), LAYOUTS[layout](), ek.MDRangePolicy([0, 0], [3, 4])
    x[...], y[...] = np.arange(12).reshape(3, 4), 100
    ek.parallel_for(policy, add_2d, x=x, y=y)
    ek.parallel_for(policy, add_2d, x=np.broadcast_to(np.arange(4.0), (3, 4)), y=y)
    np.testing.assert_array_equal(y, 100 + x + np.arange(4))


def test_each_type_of_element():
    names = ["bool", "int8", "uint8", "int16", "uint16", "uint32", "uint64", "float32", "complex64"]
    arrays = tuple(np.array([0, 1, 1], name) for name in names)

    def work(i):
        for array in arrays:
            array[i] = 1 - array[i]

    ek.parallel_for(2, work)
    assert [array.tolist() for array in arrays] == [[1, 0, 1]] * len(names)


def test_a_bool_may_be_any_byte():
    flags, out = np.array([0, 200], np.uint8).view(bool), np.zeros(2, np.int32)
    ek.parallel_for(2, lambda i: (5, 6)[flags[i]], out)
    assert out.tolist() == [5, 6]


def test_one_array_under_two_names_is_one_view():
    x, view = np.arange(4.0), ek.View([4])
    ek.parallel_for(4, add, x=x.copy(), y=x)
    ek.parallel_for(4, add, x=x, y=x[:])
    view.fill(1)
    ek.parallel_for(4, add, x=view, y=view.data)
    assert (x.tolist(), list(view)) == ([0, 4, 8, 12], [2] * 4)

    def shift(i, x, y):
        y[i] = x[i + 1]

    with pytest.raises(ValueError, match="it has a race"):
        ek.parallel_for(3, shift, x=x, y=x)


def test_arrays_that_interleave_work_and_those_that_overlap_are_refused():
    for table in (np.ones((4, 2)), ek.View([4, 2], layout=ek.LayoutRight)):
        table[...] = 1
        ek.parallel_for(4, add, x=table[:, 0], y=table[:, 1])
        with pytest.raises(ValueError, match="`y` would be written, and shares memory with `x`"):
            ek.parallel_for(3, add, x=table[1:, 0], y=table[:-1, 0])
        assert np.asarray(table).tolist() == [[1, 2]] * 4


@pytest.mark.once
def test_overlap_is_found_as_numpy_finds_it():
    base, choose = np.zeros((6, 12)), random.Random(1)

    def part():
        whole = choose.choice([base, base.T, base.reshape(8, 9), base.view(np.float32)])
        return whole[
            tuple(
                slice(choose.randrange(n), choose.randrange(n), choose.choice([1, 2, 3, -1, -2])) for n in whole.shape
            )
        ]

    verdicts = []
    for _ in range(20000):
        a, b = part(), part()
        try:
            ek._native.check_apart(ek._spaces.opened(ek.Default), a, b)
        except ValueError:
            verdicts.append(True)
        else:
            verdicts.append(False)
        assert verdicts[-1] == np.shares_memory(a, b)
    assert 100 < sum(verdicts) < 19000


def test_what_cannot_be_written_is_refused():
    fixed = np.zeros(4)
    fixed.flags.writeable = False
    with pytest.raises(ValueError, match="`y` is read-only"):
        ek.parallel_for(4, add, x=np.ones(4), y=fixed)
    with pytest.raises(ValueError, match="may repeat an element"):
        ek.parallel_for(4, add, x=fixed, y=np.lib.stride_tricks.as_strided(np.zeros(1), (4,), (0,)))
    assert not fixed.any()


def test_host_code_and_kernels_see_each_others_writes():
    x, y = ek.View([4]), ek.View([4])
    x.fill(1)
    x[1] = 5
    ek.parallel_for(4, add, x=x, y=y)
    y[2] += 10
    ek.parallel_for(ek.RangePolicy(ek.Serial, 0, 4), add, x=x, y=y)
    ek.parallel_for(2, add, x=x[:2], y=y[2:])
    assert np.array(y).tolist() == [2, 10, 13, 7]

    shared = np.asarray(y)
    shared[0] = 0
    ek.parallel_for(4, add, x=x, y=y)
    assert shared.tolist() == [1, 15, 14, 8]
    shared[1] = 0
    del shared
    ek.parallel_for(4, add, x=x, y=y)
    assert (y[0], y[1], y[-1]) == (2, 5, 9)


def test_a_view_behaves_as_an_array_on_the_host():
    table = ek.View([2, 3], ek.int32)
    table[1][2], table[0] = 7, [1, 2, 3]
    table[:, 1:] *= 2
    assert (table[:, 2].shape, list(table[:, 2]), list(table[1, ::-1])) == ((2,), [6, 14], [14, 0, 0])
    assert (np.sum(table), str(table[0, :]), table.extent(1), len(table)) == (25, "[1 4 6]", 3, 2)
    for twin in (copy.deepcopy(table), pickle.loads(pickle.dumps(table))):
        twin[0, 0] = 9
        assert (twin == table).sum() == 5
    table.resize(1, 4)
    assert np.asarray(table).tolist() == [[1, 4, 6, 0], [0, 0, 14, 0]]
    with pytest.raises(IndexError):
        table[2, :]


def test_arrays_with_no_elements_or_no_dimensions():
    total, empty = ek.View([]), ek.View([0, 3])

    def work(i, none):
        total[()] += len(empty) + len(none) + 1

    ek.parallel_for(3, work, none=np.zeros(0))
    assert (float(total), total[0], np.asarray(empty).shape) == (3, 3, (0, 3))


class Lender:
    """Speaks only the DLPack that came before version 1."""

    def __init__(self, array):
        self.array = array

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()

    def __setitem__(self, key, value):
        raise AssertionError("a kernel writes its memory")

    def __dlpack__(self, stream=None):
        return self.array.__dlpack__()


def test_dlpack_on_the_host():
    y, view = np.zeros((4, 2)), ek.View([4])
    np.from_dlpack(view, device="cpu")[:] = 3
    ek.parallel_for(4, add, x=view, y=Lender(y[:, 1]))
    assert y.tolist() == [[0, 3]] * 4


@pytest.mark.once
def test_a_tensor_that_cannot_say_whether_it_is_read_only_is_not_written():
    class Old:
        numbers = np.zeros(3)
        __dlpack_device__ = numbers.__dlpack_device__

        def __dlpack__(self, stream=None):
            return self.numbers.__dlpack__()

    def work(i, x):
        x[i] = 1

    with pytest.raises(ValueError, match="read-only"):
        ek.parallel_for(3, work, x=Old())


@pytest.mark.once
def test_a_deep_copy_has_its_own_elements_unless_there_are_none():
    full, empty = ek.View([2], int), ek.View([0], int)
    copies = copy.deepcopy([full, empty])
    full[0] = 5
    empty.resize(0, 3)
    assert (copies[0][0], len(copies[1])) == (0, 3)
