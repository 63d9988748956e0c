//! Spreads the units of a host launch over the workers.

use super::call::Call;
use super::dispatch::dispatch;
use super::private::{self, Work};
use crate::Result;
use crate::types::PrivateCopy;
use einkorn_abi::Memory;

/// Whether an iteration may hold a reference to an element that another uses. One worker then runs them all.
///
/// A copy of the element, stored again afterwards, would lose the other's update, as no method can be run twice.
fn meets_in_a_reference(call: &Call) -> bool {
    let is_global = |view: usize| call.workspace.arguments.views[view].memory == Memory::Global;
    call.program.lent.iter().any(|&view| is_global(view) && !call.proof().between_iterations(view).exclusive)
}

/// Runs each unit once, with its thread's own copy.
pub(super) fn run_units(call: &Call, units: u64, work: Work) -> Result<()> {
    if meets_in_a_reference(call) {
        return dispatch(call, call.prepared.entry.id, 1, call.items, &|_, _| work(0, units, PrivateCopy::NONE));
    }
    private::accumulate(call, units, work)
}
