//! Refuses a launch that is certain to give a wrong answer: by a race, or by random numbers that all iterations share.

use super::form::Form;
use crate::policy::Bounds;
use crate::types::Arguments;
use crate::{Error, Result};
use einkorn_abi::Memory;
use einkorn_front::SharedDraws;
use einkorn_ir::{Domain, Proof, ViewId};

/// A race within a team is refused on the host too, where a team is one worker, as it would spoil the result elsewhere.
pub(super) fn check_races(form: &Form, arguments: &Arguments, bounds: &Bounds, proof: &Proof) -> Result<()> {
    let outermost = if form.kernel.domain == Domain::Teams { "team" } else { "iteration" };
    for view in 0..arguments.allocations.len() {
        let levels = [(proof.between_iterations(view), outermost), (proof.within_teams(view), "nested iteration")];
        // Each team has its own scratch.
        for &(sharing, of) in &levels[usize::from(arguments.views[view].memory != Memory::Global)..] {
            let (race, remedy) = match (&sharing.race, &sharing.race_of_updates) {
                (Some(race), _) if race.both_write => {
                    (race, "give each its own element, update it with `+=`, or use a reduction")
                }
                (Some(race), _) => {
                    (race, "write to a second view, split the work in two, or use an update such as `+=` or `|=`")
                }
                (None, Some(race)) if arguments.disjoint[view] => (race, "remove `as_disjoint()`"),
                (None, Some(race)) if form.inexact.contains(&ViewId(view as u32)) => {
                    (race, "this update has no atomic form, so use a reduction")
                }
                _ => continue,
            };
            let stepped = |(axis, &k): (usize, &i128)| if of == outermost { bounds.index(axis, k) } else { k };
            let indices =
                [&race.writer, &race.other].map(|index| Vec::from_iter(index.iter().enumerate().map(stepped)));
            let [writer, other] = indices.map(|index| match index[..] {
                [only] => only.to_string(),
                _ => format!("{index:?}"),
            });
            let (view, clash) = (arguments.allocation(view), if race.both_write { "also writes" } else { "reads" });
            return Err(Error::invalid(format_args!(
                "it has a race: {of} {writer} writes an element of {view} that {of} {other} {clash}, and they run at once; {remedy}. For a counter, or a race that does no harm, use `as_atomic()`"
            )));
        }
    }
    Ok(())
}

pub(super) fn check_draws(draws: SharedDraws, items: u64) -> Result<()> {
    let (who, remedy) = match draws {
        SharedDraws { by_launch: true, .. } if items > 1 => ("iteration", "`random.stream(i)`"),
        SharedDraws { within_team: true, .. } => {
            ("iteration of a nested closure", "`random.stream(team.index()).stream(k)`")
        }
        _ => return Ok(()),
    };
    Err(Error::invalid(format_args!(
        "every {who} would draw the same random numbers; give each its own stream, as in {remedy}, or draw a shared number beforehand"
    )))
}
