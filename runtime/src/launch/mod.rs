//! From a kernel and a policy to work on a backend.

mod arena;
mod blocks;
mod call;
mod chain;
mod checks;
mod dispatch;
#[allow(missing_docs, reason = "only the Python package reaches it")]
pub mod dynamic;
mod form;
mod function;
mod guide;
mod host;
mod kernel;
mod merge;
mod partials;
mod patterns;
mod prepared;
mod prints;
mod private;
mod program;
mod races;
mod reproducible;
mod scratch;
mod selection;
mod stages;
mod submit;
mod threads;
mod timings;
mod trial;
mod turns;
mod units;
mod variants;
mod vector;
mod vector_forms;
mod working;

pub use function::{KernelFn, Several, Signature, calls};
pub use kernel::{Kernel, Owner, ScanKernel, draft};
pub use program::Programs;
