//! Refuses a launch on a reproducible space if the order of its atomic operations could show.

use super::program::Program;
use super::races::place;
use crate::types::{Arguments, Treatment};
use crate::{Error, Result};
use einkorn_abi::Memory;
use einkorn_ir::{Access, AtomicRole, Domain, Proof};
use smallvec::SmallVec;

const FLOAT_REMEDY: &str = "use a reduction (in a team, `team.reduce`), gather each element's terms in one iteration, \
                            or add integers in fixed point";

/// The host refuses whatever a device would, though it runs a team in order.
pub(super) fn check_order(program: &Program, arguments: &Arguments, proof: &Proof) -> Result<()> {
    let mut treatments = SmallVec::<[_; 16]>::from_elem(Treatment::default(), arguments.views.len());
    for (view, treatment) in treatments.iter_mut().enumerate().take(arguments.allocations.len()) {
        *treatment = Treatment::of(view, arguments, proof, false);
    }
    let (form, views) = (program.form(&treatments)?, &program.kernel().views);
    // The buffer for prints comes last, and has no allocation.
    let roles = SmallVec::<[_; 16]>::from_iter((0..arguments.allocations.len()).map(|view| {
        let (is_scratch, is_plain) =
            (arguments.views[view].memory != Memory::Global, views[view].access != Access::Atomic);
        let may_overlap = |&other: &usize| {
            !is_scratch
                && !is_plain
                && views[other].access == Access::Atomic
                && arguments.allocations[other].0 == arguments.allocations[view].0
        };
        let are_teams_apart =
            is_plain && program.kernel().domain == Domain::Teams && proof.between_iterations(view).exclusive;
        AtomicRole {
            memory: (0..view).find(may_overlap).unwrap_or(view),
            is_one_teams: is_scratch || are_teams_apart,
            has_plain_accesses: is_plain,
        }
    }));
    let dependent = form.order_dependent.get(&roles, || Ok(form.kernel.first_order_dependent_view(&roles)))?;
    let &Some((view, ty, site)) = dependent else { return Ok(()) };
    let remedy = match (ty.is_float(), treatments[view.index()].atomic) {
        (true, true) => format!("{FLOAT_REMEDY}. If iterations never meet there, use `as_disjoint()`"),
        (true, false) => FLOAT_REMEDY.into(),
        (false, _) => "use a scan, or launch it on `space.ordinary()` and sort what it gives".into(),
    };
    Err(Error::unsupported(format_args!(
        "it is not reproducible, as the order in which iterations change {}{} could show; {remedy}",
        arguments.allocation(view.index()),
        place(&program.sites[site.index()])
    )))
}
