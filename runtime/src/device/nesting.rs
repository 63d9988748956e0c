//! Refuses a call to a device from inside another, which would wait for ever for its own thread's locks.
//!
//! A kernel cannot make such a call. A `tracing` subscriber can, as a backend reports while it works, and so can the
//! `Display` of a value that a host kernel prints. A destructor cannot be refused, so its work is put off.

use super::Device;
use super::ledger::Ledger;
use crate::{Error, Result};
use parking_lot::{Mutex, MutexGuard};
use std::cell::Cell;
use std::ops::{Deref, DerefMut};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

thread_local! {
    static IS_INSIDE: Cell<bool> = const { Cell::new(false) };
}

static DEFERRED: Mutex<Vec<Box<dyn FnOnce() + Send>>> = Mutex::new(Vec::new());

/// Spares the usual call the lock. It changes only under that lock.
static HAS_DEFERRED: AtomicBool = AtomicBool::new(false);

pub(super) fn is_inside() -> bool {
    IS_INSIDE.get()
}

/// Runs the user's code in the middle of a host launch. It must not unwind.
pub(crate) fn inside_a_launch<T>(code: impl FnOnce() -> T) -> T {
    let outer = IS_INSIDE.replace(true);
    let outcome = code();
    IS_INSIDE.set(outer);
    outcome
}

/// Runs `work` now, or if this thread is inside a call, at the next allocation or fence of any thread.
pub(crate) fn outside_a_launch(work: impl FnOnce() + Send + 'static) {
    if !is_inside() {
        return work();
    }
    let mut deferred = DEFERRED.lock();
    deferred.push(Box::new(work));
    HAS_DEFERRED.store(true, Relaxed);
}

pub(crate) fn run_deferred() {
    if HAS_DEFERRED.load(Relaxed) && !is_inside() {
        let mut deferred = DEFERRED.lock();
        HAS_DEFERRED.store(false, Relaxed);
        let due = std::mem::take(&mut *deferred);
        drop(deferred);
        due.into_iter().for_each(|work| work());
    }
}

/// A ledger that this thread has locked.
pub(super) struct LockedLedger<'a>(MutexGuard<'a, Ledger>);

impl Device {
    /// Fails where taking one of the device's locks might never end.
    pub fn check_usable(&self) -> Result<()> {
        if is_inside() {
            return Err(Error::invalid(format_args!(
                "{self} cannot be used from inside a launch, a copy or a fence, as by a `tracing` subscriber or a print"
            )));
        }
        self.check_not_inherited()
    }

    pub(super) fn hold_ledger(&self) -> Result<LockedLedger<'_>> {
        self.check_usable()?;
        IS_INSIDE.set(true);
        Ok(LockedLedger(self.ledger.lock()))
    }
}

impl Drop for LockedLedger<'_> {
    fn drop(&mut self) {
        IS_INSIDE.set(false);
    }
}

impl Deref for LockedLedger<'_> {
    type Target = Ledger;

    fn deref(&self) -> &Ledger {
        &self.0
    }
}

impl DerefMut for LockedLedger<'_> {
    fn deref_mut(&mut self) -> &mut Ledger {
        &mut self.0
    }
}
