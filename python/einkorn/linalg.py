"""Sparse matrices and iterative solvers, on the default space."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from . import _native
from ._spaces import ExecutionSpace, opened
from ._views import View

__all__ = ["BlockJacobi", "Chebyshev", "Csr", "Jacobi", "Solution", "bicgstab", "cg", "gmres"]


class Csr:
    """A copy of one of SciPy's sparse matrices, in the memory of the default space.

    Its numbers are `float32`, `float64` or `complex128`. Any others become the next wider of the last two.
    """

    def __init__(self, matrix: Any) -> None:
        if not hasattr(matrix, "tocoo") or len(matrix.shape) != 2:
            raise TypeError(f"{type(matrix).__name__} is no sparse matrix; make one with `scipy.sparse.csr_array`")
        triplets = matrix.tocoo()
        self.shape: tuple[int, int] = matrix.shape
        self.dtype = np.dtype(np.float32) if matrix.dtype == np.float32 else np.promote_types(matrix.dtype, np.float64)
        if max(self.shape) >= 2**32:
            raise ValueError(f"a matrix has under 2**32 rows and columns, so it cannot have the shape {self.shape}")
        parts = (triplets.row.astype(np.uint32), triplets.col.astype(np.uint32), triplets.data.astype(self.dtype))
        self._matrix = _native.Matrix(opened(ExecutionSpace.Default), self.shape, parts)

    def _vector(self, given: Any) -> Any:
        if hasattr(given, "__dlpack__") and not isinstance(given, np.ndarray):
            return given
        return np.asarray(given).astype(self.dtype, casting="same_kind", copy=False)

    def _zeros(self, length: int, like: Any) -> Any:
        return np.zeros(length, self.dtype) if isinstance(like, np.ndarray) else View([length], self.dtype)

    def __matmul__(self, x: Any) -> Any:
        """A NumPy array if `x` is one, and otherwise a view."""
        x = self._vector(x)
        self._matrix.multiply(x, product := self._zeros(self.shape[0], x))
        return product


@dataclass(frozen=True)
class Jacobi:
    """Divides by the diagonal."""


@dataclass(frozen=True)
class BlockJacobi:
    """Solves with the diagonal blocks of this size."""

    size: int


@dataclass(frozen=True)
class Chebyshev:
    """A polynomial of this degree, for a matrix that is symmetric and positive definite."""

    degree: int


Preconditioner = Jacobi | BlockJacobi | Chebyshev | None


class Solution(NamedTuple):
    x: Any
    iterations: int
    # The length of `b - A x` over that of `b`.
    residual: float


def _solve(
    method: tuple[str, int],
    a: Any,
    b: Any,
    x: Any,
    limits: tuple[float | None, int | None],
    preconditioner: Preconditioner,
) -> Solution:
    if not isinstance(preconditioner, Preconditioner):
        raise TypeError(
            f"{preconditioner!r} is no preconditioner; use `Jacobi()`, `BlockJacobi(size)` or `Chebyshev(degree)`"
        )
    a = a if isinstance(a, Csr) else Csr(a)
    b = a._vector(b)
    x = a._zeros(a.shape[1], b) if x is None else x
    named = preconditioner and (type(preconditioner).__name__, next(iter(vars(preconditioner).values()), 0))
    return Solution(x, *a._matrix.solve((method, *limits, named), b, x))


def cg(
    a: Any,
    b: Any,
    x: Any = None,
    *,
    tolerance: float | None = None,
    max_iterations: int | None = None,
    preconditioner: Preconditioner = None,
) -> Solution:
    """Solves `a x = b`, where `a` is a `Csr` or SciPy's matrix, and is symmetric or Hermitian and positive definite.

    An `x` has the first guess, and gets the solution. It raises `ArithmeticError` if it does not reach the tolerance.
    """
    return _solve(("cg", 0), a, b, x, (tolerance, max_iterations), preconditioner)


def bicgstab(
    a: Any,
    b: Any,
    x: Any = None,
    *,
    tolerance: float | None = None,
    max_iterations: int | None = None,
    preconditioner: Preconditioner = None,
) -> Solution:
    """As `cg`, for any square matrix. It can break down."""
    return _solve(("bicgstab", 0), a, b, x, (tolerance, max_iterations), preconditioner)


def gmres(
    a: Any,
    b: Any,
    x: Any = None,
    *,
    restart: int = 30,
    tolerance: float | None = None,
    max_iterations: int | None = None,
    preconditioner: Preconditioner = None,
) -> Solution:
    """As `cg`, for any square matrix. It starts afresh after `restart` iterations."""
    return _solve(("gmres", restart), a, b, x, (tolerance, max_iterations), preconditioner)
