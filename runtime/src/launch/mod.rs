//! From a kernel and a policy to work on a backend.

mod call;
mod host;
mod kernel;
mod patterns;
mod policy;
mod program;
mod variants;

pub use kernel::{Kernel, ScanKernel, draft};
pub(crate) use policy::MAX_DIMENSIONS;
pub use policy::{Coordinate, Index, Policy, Team, Teams};
pub use program::Programs;
pub(crate) use program::Site;
pub(crate) use variants::instruction_set;
