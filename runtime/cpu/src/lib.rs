//! Compiles a kernel's IR for the host, with one iteration in each lane of a vector.
//!
//! [`Facts`] are what a launch lets the code assume. The kernel is printed as LLVM's IR, and an [`Llvm`] that is loaded at
//! run time turns that into [`Code`].

mod code;
mod divergence;
mod emit;
mod estimate;
mod facts;
mod launch;
mod llvm;
mod maths;
mod plan;

pub use code::{Arguments, Code, Fault, Total, ViewAddress};
pub use estimate::Estimate;
pub use facts::{Facts, InstructionSet};
pub use launch::{Launch, Words};
pub use llvm::{Cache, Llvm};

/// The strips of a reduction that are filled side by side, as in `docs/reductions.md`.
pub const STRIPS: u32 = 16;

/// With more numbers in a reducer's value, the stack of a tree would be too large for a worker's.
pub const MAX_REDUCED: usize = 24;

/// Why a kernel has no vector code.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Refused(&'static str),
    #[error("LLVM failed: {0}")]
    Llvm(String),
}
