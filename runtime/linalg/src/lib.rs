//! Dense and sparse linear algebra, solvers and Fourier transforms on Einkorn's views.
//!
//! Everything works on each [`Scalar`], on views of any layout, and on every backend.

#![warn(missing_docs)]

mod error;
mod matrix_market;
mod operator;
mod preconditioners;
mod scalar;
mod solvers;
mod sparse;
mod vector;

pub use matrix_market::MatrixMarket;
pub use operator::Operator;
pub use preconditioners::{BlockJacobi, Chebyshev, Jacobi};
pub use scalar::Scalar;
pub use solvers::{Report, SolveError, Solver};
pub use sparse::{Csr, Pattern};
pub use vector::{axpy, dot, norm, norm_l1, norm_max, scale};
