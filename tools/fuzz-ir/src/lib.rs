//! Generates IR, and checks in the interpreter whatever the proofs and the passes claim of it.

mod case;
mod check;
mod generate;
mod memory;
mod random;
mod shrink;
mod tally;
mod trial;

pub use case::Case;
pub use check::{Failure, check};
pub use generate::generate;
pub use shrink::shrink;
pub use tally::{Claim, Tally};
