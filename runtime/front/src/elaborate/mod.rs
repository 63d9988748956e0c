//! Builds typed IR from a kernel's syntax tree and its facts.
//!
//! Helpers and closures are inlined, references are resolved, and tuples, structs and enums are split into scalars. The
//! order of effects and checks here must be that of the host's code, as a proof may rely on a check to bound what comes
//! after it.

mod access;
mod assign;
mod blocks;
mod call;
mod capture;
mod choice;
mod closure;
mod comparison;
mod control;
mod draws;
mod emitter;
mod entry;
mod expr;
mod flow;
mod intrinsics;
mod launch;
mod limits;
mod loops;
mod nested_range;
mod operators;
mod order;
mod overlay;
mod pattern;
mod place;
mod print;
mod reducer;
mod reference;
mod state;
mod taken_ranges;
mod value;
mod view;

pub use draws::SharedDraws;
pub use entry::{Elaborated, Error, Outcome, Request, elaborate};
pub use limits::{MAX_CALLS, is_small_enough};
pub use nested_range::MAX_INDICES_LOG2;
