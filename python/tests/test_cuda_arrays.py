"""CuPy's and PyTorch's arrays, with their streams kept busy so that a missing wait shows."""

from contextlib import contextmanager
from types import SimpleNamespace

import numpy as np
import pytest

import einkorn as ek

pytestmark = pytest.mark.skipif(ek.backend() != "cuda", reason="it needs the cuda backend")

SIZE = 1 << 24


@pytest.fixture(params=["cupy", "torch"])
def library(request):
    module = pytest.importorskip(request.param)
    is_torch = request.param == "torch"

    @contextmanager
    def own_stream():
        with module.cuda.stream(module.cuda.Stream()) if is_torch else module.cuda.Stream(non_blocking=True):
            yield

    def zeros(shape, dtype="float64"):
        return module.zeros(shape, dtype=getattr(module, dtype), **({"device": "cuda"} if is_torch else {}))

    return SimpleNamespace(own_stream=own_stream, zeros=zeros, from_dlpack=module.from_dlpack)


def double(i, x):
    x[i] *= 2


def count_slowly(array):
    for _ in range(200):
        array += 1


def test_their_arrays_are_used_in_place_and_in_order(library):
    with library.own_stream():
        x = library.zeros(SIZE)
        for expected in (400, 1200):
            count_slowly(x)
            ek.parallel_for(SIZE, double, x=x)
            assert (float(x.min()), float(x.max())) == (expected, expected)


def test_their_slices_work(library):
    table = library.zeros((4, 3), "float32") + 1
    ek.parallel_for(3, double, x=table[1:, 0])
    ek.parallel_for(4, double, x=ek.array(table.T)[1, :])
    assert table.tolist() == [[1, 2, 1]] + [[2, 2, 1]] * 3
    with pytest.raises(ValueError, match="is in the memory of cuda:0"):
        ek.parallel_for(ek.RangePolicy(ek.OpenMP, 0, 4), double, x=table[:, 0])


def test_a_view_is_lent_in_place_and_in_order(library):
    view = ek.View([SIZE])
    view.fill(1)
    ek.parallel_for(SIZE, double, x=view)
    with library.own_stream():
        lent = library.from_dlpack(view)
        count_slowly(lent)
        ek.parallel_for(SIZE, double, x=view)
        assert (float(lent.min()), float(lent.max()), view[5]) == (404, 404, 404)
        view[5] = 0
        assert float(lent[5]) == 0
        with pytest.raises(ValueError, match="shares memory"):
            ek.parallel_for(5, lambda i, x: x[i], view[1:], x=lent)
        count_slowly(lent)
        del lent
    assert np.unique(view).tolist() == [200, 604]


def test_a_view_is_lent_to_one_side_at_a_time(library):
    view = ek.View([2, 2])
    on_host = np.asarray(view)
    with pytest.raises(BufferError, match="at once"):
        library.from_dlpack(view)
    del on_host
    lent = library.from_dlpack(view)
    view[0, 1] = 3
    with pytest.raises(ValueError, match="read-only"):
        view[1][0] = 5
    assert lent.tolist() == [[0, 3], [0, 0]]
