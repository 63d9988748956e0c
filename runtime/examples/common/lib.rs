//! What the example applications share.

pub mod grid;
pub mod report;
pub mod sparse;
pub mod vector;
