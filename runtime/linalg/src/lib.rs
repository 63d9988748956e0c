//! Dense and sparse linear algebra, solvers and Fourier transforms on Einkorn's views.
