//! Dense and sparse linear algebra, solvers and Fourier transforms on Einkorn's views.
//!
//! Everything works on each [`Scalar`], on views of any layout, and on every backend.

#![warn(missing_docs)]

mod cuda;
mod dense;
mod error;
#[cfg(feature = "fft")]
mod fft;
mod matrix_market;
mod operator;
mod preconditioners;
mod scalar;
mod small;
mod solvers;
mod sparse;
mod vector;

pub use dense::{Op, gemm, gemm_library, gemv};
#[cfg(feature = "fft")]
pub use fft::{Fft, Normalization, RealFft, fft_library, wavenumber};
pub use matrix_market::MatrixMarket;
pub use operator::Operator;
pub use preconditioners::{BlockJacobi, Chebyshev, Jacobi};
pub use scalar::Scalar;
pub use small::{Cholesky, Lu, Matrix, SymmetricEigen};
pub use solvers::{Report, SolveError, Solver};
pub use sparse::{Csr, Pattern};
pub use vector::{axpy, dot, norm, norm_l1, norm_max, scale};
