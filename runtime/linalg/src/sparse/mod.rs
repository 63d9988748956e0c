//! Sparse matrices in compressed rows.

mod csr;
mod pattern;
mod product;
mod segments;
mod tiles;
mod triplets;

pub use csr::Csr;
pub(crate) use pattern::MOST_INDICES;
pub use pattern::Pattern;
