//! From a kernel and a policy to work on a backend.

mod arena;
mod call;
mod chain;
mod checks;
mod dispatch;
mod form;
mod guide;
mod host;
mod kernel;
mod merge;
mod patterns;
mod policy;
mod predicate;
mod prepared;
mod private;
mod program;
mod races;
mod scratch;
mod site;
mod submit;
mod variants;
mod working;

pub(crate) use form::Treatment;
pub use kernel::{Kernel, ScanKernel, draft};
pub(crate) use policy::MAX_DIMENSIONS;
pub use policy::{Coordinate, Index, Policy, Team, Teams};
pub(crate) use predicate::Predicate;
pub(crate) use private::PrivateCopy;
pub use program::Programs;
pub(crate) use site::Site;
pub(crate) use variants::{check_caps, host_form, instruction_set};
