//! The three patterns as loops over the native body, cut into units for a host backend.
//!
//! A reduction or a scan is cut into subtrees of the tree in `docs/reductions.md`. So its bits depend neither on the
//! threads nor on the instruction set.

mod for_each;
mod frame;
mod reduce;
mod scan;
mod total;

use super::call::Call;
use super::units::run_units;
use super::variants::{self, Job, Variant};
use crate::Result;
pub(super) use for_each::run_for;
pub(super) use reduce::run_reduce;
pub(super) use scan::run_scan;

/// Runs a job in the best form that the call allows.
fn execute<J: Job>(call: &Call, job: &J, units: u64) -> Result<()> {
    let variant: Variant<J> = variants::choose(call);
    // SAFETY: the form suits this call, and each unit runs once, with its thread's own copy.
    run_units(call, units, &|first, end, private| unsafe { variant(job, first, end, private) })
}
