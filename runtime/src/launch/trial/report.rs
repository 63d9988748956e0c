//! Says what a trial has found.

use crate::launch::call::Call;
use crate::launch::races::{self, Conflict, shown};
use crate::{Error, ErrorKind};
use einkorn_front::site::{Check, Site};
use einkorn_ir::check::{Meeting, Record, Touch, Trial};
use einkorn_ir::{Binary, Domain, Expr};
use std::io::Write;
use std::sync::Arc;

pub(super) const WHILE_CHECKING: &str = "cannot check for races, which EINKORN_CHECK=0 would skip";

pub(super) fn cannot_check(call: &Call, error: Error) -> Error {
    // A fault is that of earlier work.
    if error.kind() == ErrorKind::Fault { error } else { error.during(WHILE_CHECKING).in_kernel(call.label) }
}

pub(super) fn warn_of_wait(call: &Call) {
    let advice = "`einkorn info` shows what LLVM needs, and EINKORN_CHECK=0 skips the check";
    _ = writeln!(
        std::io::stderr(),
        "einkorn: checking kernel `{}` for races will be slow without LLVM; {advice}",
        call.label
    );
}

fn outermost(call: &Call) -> &'static str {
    if call.program.kernel().domain == Domain::Teams { "team" } else { "iteration" }
}

/// The kernel's sites, and then the trial's.
pub(super) fn sites(call: &Call, trial: &Trial) -> Arc<[Site]> {
    let race = Site { check: Check::Message { pieces: vec!["it has a race".into()], types: Vec::new() }, source: None };
    let nans = trial.nans.iter().map(|nan| {
        let mut text = match nan.operation {
            Expr::Math(function, ref operands) => {
                format!("{}({})", function.name(), vec!["{}"; operands.len()].join(", "))
            }
            Expr::Binary(Binary::Add, ..) => "{} + {}".into(),
            Expr::Binary(Binary::Sub, ..) => "{} - {}".into(),
            Expr::Binary(Binary::Mul, ..) => "{} * {}".into(),
            Expr::Binary(Binary::Div, ..) => "{} / {}".into(),
            _ => "{} % {}".into(),
        } + " makes a NaN";
        let mut types = vec![trial.kernel.ty(nan.var); nan.operation.operands().len()];
        // With steps, the IR's coordinates are not the kernel's indices.
        if nan.has_index && call.bounds.steps.is_none() {
            let rank = call.range().len();
            text += &format!(" in {} {}", outermost(call), shown(&vec!["{}"; rank]));
            types.extend(std::iter::repeat_n(trial.kernel.index_type(), rank));
        }
        let source = call.program.origins.iter().find(|(var, _)| *var == nan.var).map(|(_, source)| source.clone());
        Site { check: Check::Message { pieces: text.split("{}").map(String::from).collect(), types }, source }
    });
    call.program.sites.iter().cloned().chain([race]).chain(nans).collect()
}

/// The coordinates at a row-major position.
fn unravel(mut position: u64, extents: impl DoubleEndedIterator<Item = u64>) -> Vec<u64> {
    let mut index = Vec::from_iter(extents.rev().map(|extent| {
        let coordinate = position % extent;
        position /= extent;
        coordinate
    }));
    index.reverse();
    index
}

pub(super) fn race(call: &Call, meeting: &Meeting) -> Error {
    let (arguments, ends) = (&call.workspace.arguments, &call.bounds.indices[..call.range().len()]);
    let launch_index = |position| {
        let offsets = unravel(position, ends.iter().map(|(first, last)| (last - first + 1) as u64));
        let index = offsets
            .into_iter()
            .enumerate()
            .map(|(axis, offset)| call.bounds.index(axis, ends[axis].0 + i128::from(offset)));
        format!("{} {}", outermost(call), shown(&Vec::from_iter(index)))
    };
    let mut parties = meeting.parties;
    parties.sort_by_key(|&(record, position)| (record.touch == Touch::Read, position));
    let [(first, _), (second, _)] = parties;
    let [(who, does, place), (other, other_does, other_place)] = parties.map(|(record, position)| {
        let who = match record {
            Record { level: 0, .. } => launch_index(position),
            Record { coordinate: Some(ty), .. } => {
                format!("nested iteration {}", ty.show(ty.wrap(i128::from(meeting.start) + i128::from(position))))
            }
            _ => format!("nested iteration {position} in row-major order"),
        };
        let does = match record.touch {
            Touch::Read => "reads",
            Touch::Write => "writes",
            Touch::Update => "updates",
        };
        (who, does, races::place(&call.program.sites[record.site.index()]))
    });
    let (view, rank) = (first.view, call.program.kernel().views[first.view].rank);
    let element = unravel(meeting.element, arguments.views[view].extents[..rank.into()].iter().copied());
    let conflict = match () {
        () if first.is_plain_update && second.is_plain_update && arguments.disjoint[view] => Conflict::DisjointUpdates,
        () if first.is_plain_update && second.is_plain_update => Conflict::InexactUpdates,
        () if second.touch == Touch::Read => Conflict::WriteAndRead,
        () => Conflict::TwoWrites,
    };
    let within = if first.level > 0 { format!("in {}, ", launch_index(meeting.outermost)) } else { String::new() };
    let view = arguments.allocation(view);
    let meeting = format_args!(
        "{within}{who} {does} element {element:?} of {view}{place}, which {other} {other_does}{other_place}"
    );
    races::refusal(meeting, conflict).in_kernel(call.label)
}
