//! Operators that are close to a matrix's inverse, and cheap to apply.

mod block_jacobi;
mod chebyshev;
mod jacobi;

pub use block_jacobi::BlockJacobi;
pub use chebyshev::Chebyshev;
pub use jacobi::Jacobi;
