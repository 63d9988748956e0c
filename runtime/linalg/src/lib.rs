//! Dense and sparse linear algebra, solvers and Fourier transforms on Einkorn's views.
//!
//! Everything works on each [`Scalar`], on views of any layout, and on every backend.

#![warn(missing_docs)]

mod error;
mod scalar;
mod vector;

pub use scalar::Scalar;
pub use vector::{axpy, dot, norm, norm_l1, norm_max, scale};
