//! Reads files in the Matrix Market format.

mod header;
mod lines;
mod matrix;
mod numbers;

pub use matrix::MatrixMarket;
