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
use super::dispatch::dispatch;
use super::private;
use super::variants::{self, Job, Variant};
use crate::Result;
use crate::types::PrivateCopy;
use einkorn_abi::Memory;
pub(super) use for_each::run_for;
pub(super) use reduce::run_reduce;
pub(super) use scan::run_scan;

/// Whether an iteration may hold a reference to an element that another uses. One worker then runs them all.
///
/// A copy of the element, stored again afterwards, would lose the other's update, as no method can be run twice.
fn meets_in_a_reference(call: &Call) -> bool {
    let is_global = |view: usize| call.workspace.arguments.views[view].memory == Memory::Global;
    call.program.lent.iter().any(|&view| is_global(view) && !call.proof().between_iterations(view).exclusive)
}

/// Runs a job in the best form that the call allows.
fn execute<J: Job>(call: &Call, job: &J, units: u64) -> Result<()> {
    let variant: Variant<J> = variants::choose(call);
    if meets_in_a_reference(call) {
        // SAFETY: the variant's facts hold for this call, and the one unit runs all the others once.
        let all = |_, _| unsafe { variant(job, 0, units, PrivateCopy::NONE) };
        return dispatch(call, call.prepared.id, 1, call.items, &all);
    }
    // SAFETY: the variant's facts hold for this call, and each unit runs once, with its thread's own copy.
    private::accumulate(call, units, &|first, end, private| unsafe { variant(job, first, end, private) })
}
