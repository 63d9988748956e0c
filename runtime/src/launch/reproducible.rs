//! Refuses a launch on a reproducible space if the order of its atomic operations could show.

use super::program::Program;
use crate::types::{Arguments, Treatment};
use crate::{Error, Result};
use einkorn_ir::Proof;
use smallvec::SmallVec;

/// The host refuses whatever a device would, though it runs a team in order.
pub(super) fn check_order(program: &Program, arguments: &Arguments, proof: &Proof) -> Result<()> {
    let mut treatments = SmallVec::<[_; 16]>::from_elem(Treatment::default(), arguments.views.len());
    for (view, treatment) in treatments.iter_mut().enumerate().take(arguments.allocations.len()) {
        *treatment = Treatment::of(view, arguments, proof, false);
    }
    // The buffer for prints comes last, and has no allocation.
    let dependent =
        program.form(&treatments)?.order_dependent.filter(|(view, _)| view.index() < arguments.allocations.len());
    let Some((view, ty)) = dependent else { return Ok(()) };
    let remedy = match (ty.is_float(), treatments[view.index()].atomic) {
        (true, true) => {
            "add integers in fixed point, gather each element's terms in one iteration, or use `as_disjoint()` if they never meet"
        }
        (true, false) => "add integers in fixed point, or gather each element's terms in one iteration",
        (false, _) => "use a scan, or launch it on `space.ordinary()` and sort what it gives",
    };
    Err(Error::unsupported(format_args!(
        "it is not reproducible, as the order of its atomic operations on {} could show; {remedy}",
        arguments.allocation(view.index())
    )))
}
