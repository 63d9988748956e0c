//! The typed form of an Einkorn kernel, as a backend receives it.
//!
//! A [`Kernel`] holds only scalars, local arrays, view accesses and structured control flow: helpers are inlined and
//! aggregates are split before it is built. It crosses the plugin ABI as bytes, and [`Kernel::decode`] checks its
//! scopes, types and limits, so that a backend does not have to.
//!
//! ```
//! use einkorn_ir::{Closure, Domain, IrError, Kernel, Pattern, Scalar, Var};
//!
//! let nothing = Kernel {
//!     vars: vec![Scalar::Usize],
//!     arrays: Vec::new(),
//!     params: Vec::new(),
//!     views: Vec::new(),
//!     domain: Domain::Range(1),
//!     setup: Vec::new(),
//!     pattern: Pattern::For(Closure { params: vec![Var(0)], ..Closure::default() }),
//!     sink: None,
//! };
//! assert_eq!(Kernel::decode(&nothing.encode())?, nothing);
//! assert_eq!(nothing.to_string(), "kernel over range 1\nfor_each |v0: usize| {\n}\n");
//! assert_eq!(nothing.to_string().parse(), Ok(nothing));
//! # Ok::<(), IrError>(())
//! ```
//!
//! # Versions
//!
//! Within version 1 no struct and no variant changes its fields. Enums are tagged by position, and grow only at their
//! end. A plugin built with an older release fails to decode a kernel that uses a newer variant, with
//! [`IrError::Unknown`]. One that is rebuilt with the newer release meets the variant in a wildcard arm, where it should
//! refuse the kernel.
//!
//! The serde impls serve [`Kernel::encode`] and [`Kernel::decode`] alone. They check nothing, and are no part of the stable API.

#![warn(missing_docs)]

mod accumulate;
mod atomic;
#[doc(hidden)]
#[allow(missing_docs, reason = "only the runtime reaches it")]
pub mod check;
mod depth;
mod encoding;
mod extremes;
mod handles;
#[doc(hidden)]
pub mod interpreter;
mod kernel;
mod maths;
mod ops;
mod order;
mod proof;
mod prune;
mod rewrite;
mod roll;
mod scalar;
mod specialise;
mod stages;
mod statement;
mod stepped;
mod text;
mod unroll;
mod unused;
mod validate;
mod visit;
mod zero;

pub use accumulate::Accumulation;
pub use encoding::IrError;
pub use handles::{ArrayId, ElementId, Label, Site, Var, ViewId};
pub use kernel::{Access, Domain, Kernel, LocalArray, ViewParam};
pub use ops::{AtomicOp, Binary, Math, Unary};
pub use scalar::Scalar;
pub use statement::{Address, Block, Closure, Expr, Pattern, Reducer, Steps, Stmt};
pub use text::ParseError;

// What is hidden serves only the runtime and the macros, which name this crate's exact version.
#[doc(hidden)]
pub use proof::{Inputs, Proof, Prover, Race, Sharing};
#[doc(hidden)]
pub use {maths::RareOperands, order::AtomicRole, specialise::Candidate, stages::Stages};

/// The most dimensions that a view or a range can have.
pub const MAX_RANK: usize = 8;

/// The most numbers a fault carries.
pub const MAX_FAULT_VALUES: usize = 8;

/// The most blocks around a statement, with its closure's body. So a pass over a valid kernel can be recursive.
pub const MAX_DEPTH: usize = 128;

/// The most bytes in all of a kernel's local arrays.
pub const MAX_LOCAL_BYTES: u64 = 1 << 20;
