//! Refuses a call to a device from inside another, which would wait for ever for its own thread's locks.
//!
//! A kernel cannot make such a call. A `tracing` subscriber can, as a backend reports while it works, and so can the
//! `Display` of a value that a host kernel prints.

use super::Device;
use super::ledger::Ledger;
use crate::{Error, Result};
use parking_lot::MutexGuard;
use std::cell::Cell;
use std::ops::{Deref, DerefMut};

thread_local! {
    static IS_INSIDE: Cell<bool> = const { Cell::new(false) };
}

/// Runs the user's code in the middle of a host launch. It must not unwind.
pub(crate) fn inside_a_launch(code: impl FnOnce()) {
    let outer = IS_INSIDE.replace(true);
    code();
    IS_INSIDE.set(outer);
}

/// A ledger that this thread has locked.
pub(super) struct Held<'a>(MutexGuard<'a, Ledger>);

impl Device {
    pub fn check_not_nested(&self) -> Result<()> {
        if !IS_INSIDE.get() {
            return Ok(());
        }
        Err(Error::invalid(format_args!(
            "{self} cannot be used from inside a launch, a copy or a fence, as by a `tracing` subscriber or a print"
        )))
    }

    pub(super) fn hold_ledger(&self) -> Result<Held<'_>> {
        self.check_not_nested()?;
        IS_INSIDE.set(true);
        Ok(Held(self.ledger.lock()))
    }
}

impl Drop for Held<'_> {
    fn drop(&mut self) {
        IS_INSIDE.set(false);
    }
}

impl Deref for Held<'_> {
    type Target = Ledger;

    fn deref(&self) -> &Ledger {
        &self.0
    }
}

impl DerefMut for Held<'_> {
    fn deref_mut(&mut self) -> &mut Ledger {
        &mut self.0
    }
}
