//! Faults in native code, and the messages that device faults share with them.

use einkorn_ir::Scalar;
use std::cell::Cell;
use std::fmt::{Debug, Write};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

pub(crate) const DIVISION_BY_ZERO: &str = "an integer was divided by zero";
pub(crate) const DIVISION_OVERFLOW: [&str; 2] = ["dividing ", " by -1 overflows"];
pub(crate) const ARRAY_INDEX: [&str; 3] = ["index ", " is out of bounds for a local array of length ", ""];
pub(crate) const ZERO_STEP: &str = "`step_by` was given a step of 0";
pub(crate) const ENDLESS_RANGE: &str = "a nested range cannot include its type's greatest value";
pub(crate) const UNCOUNTABLE_RANGE: &str =
    "a nested range has too many indices to count; look for an end that has wrapped, as `0 - 1` does";

thread_local! {
    static CONTAINED: Cell<bool> = const { Cell::new(false) };
}

/// Runs part of a kernel, and gives the message of its fault if it has one.
pub(crate) fn contain<T>(part: impl FnOnce() -> T) -> Result<T, String> {
    let outer = CONTAINED.replace(true);
    let outcome = catch_unwind(AssertUnwindSafe(part));
    CONTAINED.set(outer);
    outcome.map_err(|panic| panic.downcast().map_or_else(|_| "it panicked".to_owned(), |message| *message))
}

pub(crate) fn is_contained() -> bool {
    CONTAINED.get()
}

/// Inside a launch this unwinds without calling the panic hook, as the launch returns an error. Elsewhere it panics.
#[cold]
#[track_caller]
pub(crate) fn raise(message: String) -> ! {
    if cfg!(panic = "unwind") && CONTAINED.get() { resume_unwind(Box::new(message)) } else { panic!("{message}") }
}

pub(crate) fn interleave(pieces: &[impl AsRef<str>], values: impl IntoIterator<Item = (Scalar, u64)>) -> String {
    let mut values = values.into_iter().map(|(ty, word)| ty.show(word));
    pieces.iter().fold(String::new(), |mut message, piece| {
        _ = write!(message, "{}{}", piece.as_ref(), values.next().unwrap_or_default());
        message
    })
}

pub(crate) fn out_of_bounds(label: &str, index: &[impl Debug], extents: &[impl Debug]) -> String {
    format!("index {index:?} is out of bounds for view `{label}` with extents {extents:?}")
}

#[cold]
#[inline(never)]
pub fn fail(pieces: &[&str], values: &[(Scalar, u64)]) -> ! {
    raise(interleave(pieces, values.iter().copied()))
}
