"""Sorting, random numbers and solvers."""

import numpy as np
import pytest

import einkorn as ek
from einkorn import linalg


@pytest.mark.parametrize(
    "dtype",
    ["int16", "float64"] + (["uint32", "int64", "float32", "uint64"] if ek.backend() in ("threads", "cuda") else []),
)
def test_a_sort_is_stable(dtype):
    keys = np.random.default_rng(1).integers(0 if dtype[0] == "u" else -99, 99, 3000).astype(dtype)
    view, order = ek.View([3000], dtype), np.argsort(keys, kind="stable")
    view[:], values = keys, np.arange(6000).reshape(3000, 2)
    ek.sort_by_key(view, values)
    np.testing.assert_array_equal(view, keys[order])
    np.testing.assert_array_equal(values[:, 0], 2 * order)


@pytest.mark.once
def test_a_sort_takes_any_strides_and_checks_before_it_writes():
    keys = np.array([3.0, 0, 1, 0, 2])
    ek.sort(keys[::-2])
    assert keys.tolist() == [3, 0, 2, 0, 1]
    for values, message in (
        (np.zeros(4), "the shapes are"),
        (keys, "shares memory"),
        (np.broadcast_to(1, 5), "read-only"),
    ):
        with pytest.raises(ValueError, match=message):
            ek.sort_by_key(keys, values)
    assert keys.tolist() == [3, 0, 2, 0, 1]


def test_random_numbers_are_those_of_the_host():
    def draws(i, random):
        own = random.step(3).stream(i)
        return sum(own.uniform() for _ in range(2)), own.integer(-5, 5), own.normal()

    def work(i, random):
        out[i, 0], out[i, 1], out[i, 2] = draws(i, random)

    out = np.zeros((50, 3))
    for seed in (1, 2):
        ek.parallel_for(50, work, random=ek.Random(seed))
        np.testing.assert_allclose(out, [draws(i, ek.Random(seed)) for i in range(50)], rtol=1e-12)


@pytest.mark.once
def test_iterations_cannot_share_their_random_numbers():
    random, out = ek.Random(1), np.zeros(4)
    with pytest.raises(TypeError, match=r"stream\(i\)"):
        ek.parallel_for(4, lambda i: random.uniform(), out)
    with pytest.raises(ValueError, match="same random numbers"):
        ek.parallel_for(4, lambda i: random.stream(0).uniform(), out)


@pytest.fixture
def laplacian():
    return (
        pytest.importorskip("scipy.sparse").diags_array([-1.0, 2.5, -1.0], offsets=[-1, 0, 1], shape=(60, 60)).tocsr()
    )


def test_a_solver_takes_scipys_matrix(laplacian):
    exact, b = np.linspace(1, 2, 60), ek.View([60])
    b[:] = laplacian @ exact
    x, iterations, residual = linalg.cg(laplacian, b, tolerance=1e-10, preconditioner=linalg.Jacobi())
    np.testing.assert_allclose(x, exact, rtol=1e-8)
    assert isinstance(x, ek.View) and 0 < iterations < 60 and residual <= 1e-10


@pytest.mark.once
@pytest.mark.parametrize(
    ("solve", "dtype", "preconditioner"),
    [
        (linalg.cg, "float32", linalg.Chebyshev(2)),
        (linalg.bicgstab, "complex128", linalg.BlockJacobi(3)),
        (linalg.gmres, "int64", None),
    ],
)
def test_each_solver(laplacian, solve, dtype, preconditioner):
    matrix, exact = linalg.Csr((2 * laplacian).astype(dtype)), np.linspace(1, 2, 60)
    x = np.ones(60, matrix.dtype)
    assert solve(matrix, matrix @ exact, x, tolerance=1e-5, preconditioner=preconditioner).x is x
    np.testing.assert_allclose(x, exact, rtol=1e-3)


@pytest.mark.once
def test_a_solver_says_why_it_fails(laplacian):
    with pytest.raises(ArithmeticError, match="did not converge"):
        linalg.cg(laplacian, np.ones(60), max_iterations=2)
    with pytest.raises(ValueError, match="59"):
        linalg.cg(laplacian, np.ones(59))
    with pytest.raises(TypeError, match="`x` must be a vector of float64"):
        linalg.cg(laplacian, np.ones(60), np.zeros(60, int))
    with pytest.raises(TypeError, match="no sparse matrix"):
        linalg.cg(np.eye(2), np.ones(2))
