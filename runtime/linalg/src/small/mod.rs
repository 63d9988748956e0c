//! Small matrices, which a kernel holds in its registers.
//!
//! A loop over a triangle runs over the whole square and tests its index. Its ends are then constants, so it is unrolled,
//! and the test goes.

mod cholesky;
mod eigen;
mod lu;
mod matrix;

pub use cholesky::Cholesky;
pub use eigen::SymmetricEigen;
pub use lu::Lu;
pub use matrix::Matrix;
