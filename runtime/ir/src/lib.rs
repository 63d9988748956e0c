//! The typed form of an Einkorn kernel.
//!
//! A [`Kernel`] holds only scalars, local arrays, view accesses and structured control flow: helpers are inlined and
//! aggregates are split before it is built. It crosses the plugin ABI as bytes ([`Kernel::encode`]). Every enum here
//! is tagged by position, so variants are only ever appended.

mod accumulate;
mod encoding;
mod exclusive;
mod interval;
mod kernel;
mod ops;
mod proof;
mod prune;
mod scalar;
#[doc(hidden)]
pub mod syntax;
mod validate;
mod visit;

pub use accumulate::Accumulation;
pub use encoding::IrError;
pub use kernel::*;
pub use ops::{AtomicOp, Binary, Math, Unary};
pub use proof::{Inputs, Proof, Prover};
pub use scalar::Scalar;

/// The most dimensions a view can have.
pub const MAX_RANK: usize = 8;

/// The most numbers a fault carries.
pub const MAX_FAULT_VALUES: usize = 8;
