//! Faults in native code.

use einkorn_front::site::{NOT_SHOWN, located};
use einkorn_ir::Scalar;
use std::cell::Cell;
use std::panic::{AssertUnwindSafe, Location, catch_unwind, resume_unwind};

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

/// As [`raise`], for a fault of the kernel's own. Each function up to the user's line has `#[track_caller]`.
#[cold]
#[track_caller]
pub(crate) fn raise_at_caller(message: String) -> ! {
    let caller = Location::caller();
    raise(if CONTAINED.get() { located(message, caller.file(), caller.line()) } else { message })
}

/// The message has one more piece than there are values.
#[cold]
#[inline(never)]
#[track_caller]
pub fn fail(pieces: &[&str], values: &[Option<(Scalar, u64)>]) -> ! {
    let mut values = values.iter().map(|value| value.map_or(NOT_SHOWN.to_owned(), |(ty, word)| ty.show(word)));
    raise_at_caller(pieces.iter().flat_map(|&piece| [piece.to_owned(), values.next().unwrap_or_default()]).collect())
}
