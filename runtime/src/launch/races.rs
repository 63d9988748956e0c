//! Refuses a launch that is certain to give a wrong answer: by a race, or by random numbers that all iterations share.

use super::form::Form;
use crate::policy::Bounds;
use crate::types::Arguments;
use crate::{Error, Result};
use einkorn_abi::Memory;
use einkorn_front::SharedDraws;
use einkorn_front::site::Site;
use einkorn_ir::{Domain, Proof, ViewId};
use std::fmt::Display;

pub(super) enum Conflict {
    TwoWrites,
    WriteAndRead,
    DisjointUpdates,
    InexactUpdates,
}

pub(super) fn refusal(meeting: impl Display, conflict: Conflict) -> Error {
    let remedy = match conflict {
        Conflict::TwoWrites => "give each its own element, update it with `+=`, or use a reduction",
        Conflict::WriteAndRead => {
            "write to a second view, split the work in two, or store only the elements and fields that change"
        }
        Conflict::DisjointUpdates => "remove `as_disjoint()`",
        Conflict::InexactUpdates => {
            "this update has no atomic form, so use a reduction or gather each element's terms in one iteration"
        }
    };
    let otherwise = match conflict {
        Conflict::InexactUpdates => "",
        _ => {
            ". An update such as `y[k] += v` is atomic, and `as_atomic()` serves a counter or a race that does no harm"
        }
    };
    Error::invalid(format_args!("it has a race: {meeting}, and they run at once; {remedy}{otherwise}"))
}

/// Where a site is in the user's source, to follow other text.
pub(super) fn place(site: &Site) -> String {
    site.source.as_ref().map(|(file, line)| format!(" (at {file}:{line})")).unwrap_or_default()
}

/// An index as the kernel's closure takes it.
pub(super) fn shown(index: &[impl ToString]) -> String {
    match &Vec::from_iter(index.iter().map(ToString::to_string))[..] {
        [only] => only.clone(),
        several => format!("[{}]", several.join(", ")),
    }
}

/// A race within a team is refused on the host too, where a team is one worker, as it would spoil the result elsewhere.
pub(super) fn check_races(form: &Form, arguments: &Arguments, bounds: &Bounds, proof: &Proof) -> Result<()> {
    let outermost = if form.kernel.domain == Domain::Teams { "team" } else { "iteration" };
    for view in 0..arguments.allocations.len() {
        let levels = [(proof.between_iterations(view), outermost), (proof.within_teams(view), "nested iteration")];
        // Each team has its own scratch.
        for &(sharing, of) in &levels[usize::from(arguments.views[view].memory != Memory::Global)..] {
            let (race, conflict) = match (&sharing.race, &sharing.race_of_updates) {
                (Some(race), _) if race.both_write => (race, Conflict::TwoWrites),
                (Some(race), _) => (race, Conflict::WriteAndRead),
                (None, Some(race)) if arguments.disjoint[view] => (race, Conflict::DisjointUpdates),
                (None, Some(race)) if form.inexact.contains(&ViewId(view as u32)) => (race, Conflict::InexactUpdates),
                _ => continue,
            };
            let stepped = |(axis, &k): (usize, &i128)| if of == outermost { bounds.index(axis, k) } else { k };
            let [writer, other] =
                [&race.writer, &race.other].map(|index| shown(&Vec::from_iter(index.iter().enumerate().map(stepped))));
            let (view, clash) = (arguments.allocation(view), if race.both_write { "also writes" } else { "reads" });
            let meeting = format_args!("{of} {writer} writes an element of {view} that {of} {other} {clash}");
            return Err(refusal(meeting, conflict));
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
