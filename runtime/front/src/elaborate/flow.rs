//! How elaborating an expression can end.

use crate::Formula;
use std::sync::Arc;

/// Why an expression gives no value.
pub(super) enum Stop {
    /// Control never gets past it, and the IR has the jump, the fault or the endless loop that shows so.
    Diverged,
    /// A device cannot run it, in a way that the macros cannot see. The innermost expression adds its file and line.
    Refused(String, Option<(Arc<str>, u32)>),
    /// It picks from a list of this length by a number that the launch knows. All starts again with the answer.
    Ask(Formula, usize),
    /// It picks from a list by the index of the loop with this number. All starts again with that loop unrolled.
    Unroll(usize),
}

pub(super) type Flow<T> = Result<T, Stop>;

pub(super) fn refuse<T>(reason: impl std::fmt::Display) -> Flow<T> {
    Err(Stop::Refused(reason.to_string(), None))
}

/// For what rustc has already ruled out.
pub(super) fn ill_typed<T>() -> Flow<T> {
    refuse("it uses a type in a way that kernels do not support")
}

/// A flow's value, or `None` if it diverges.
pub(super) fn reached<T>(flow: Flow<T>) -> Flow<Option<T>> {
    match flow {
        Err(Stop::Diverged) => Ok(None),
        other => other.map(Some),
    }
}
