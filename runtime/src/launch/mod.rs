//! From a kernel and a policy to work on a backend.

mod arena;
mod call;
mod dispatch;
mod host;
mod kernel;
mod merge;
mod patterns;
mod policy;
mod predicate;
mod private;
mod program;
mod scratch;
mod variants;
mod working;

pub use kernel::{Kernel, ScanKernel, draft};
pub(crate) use policy::MAX_DIMENSIONS;
pub use policy::{Coordinate, Index, Policy, Team, Teams};
pub(crate) use predicate::Predicate;
pub(crate) use private::PrivateCopy;
pub use program::Programs;
pub(crate) use program::Site;
pub(crate) use variants::{check_instruction_set, instruction_set};
