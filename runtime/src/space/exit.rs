//! The end of the process. Drivers can crash if it comes under running work, and a fault that nobody has seen must not
//! pass for success.

use super::fault::IS_EXITING;
use super::{Device, nesting, process};
use crate::{Error, ErrorKind, print};
use parking_lot::Mutex;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

/// How long a process that is failing anyway waits for a queue that another thread is using. That thread may be the
/// reason for the exit, as when a watchdog ends a kernel that hangs.
const PATIENCE: Duration = Duration::from_secs(5);

/// The devices that may have work in flight.
static QUEUED: Mutex<Vec<&Device>> = Mutex::new(Vec::new());

pub(super) fn await_at_exit(device: &'static Device) {
    QUEUED.lock().push(device);
    // Handlers run in reverse order, so one for each device runs before those that its driver has just added.
    process::at_exit(|status| {
        if IS_EXITING.swap(true, SeqCst) {
            return;
        }
        let errors = last_errors(status != 0);
        crate::profile::finish_at_exit();
        show(&errors);
        let fails = |error: &Error| matches!(error.kind(), ErrorKind::Fault | ErrorKind::DeviceLost);
        if status == 0 && errors.iter().any(fails) {
            process::exit_at_once(1);
        }
    });
}

/// Prints the errors that no call has returned, for a process that is about to fail without running its exit handlers.
pub fn print_unreported_errors() {
    IS_EXITING.store(true, SeqCst);
    show(&last_errors(true));
}

fn last_errors(is_failing: bool) -> Vec<Error> {
    let devices = QUEUED.lock().clone();
    let own = devices.into_iter().filter(|device| device.check_not_inherited().is_ok());
    own.filter_map(|device| device.last_error(is_failing)).collect()
}

fn show(errors: &[Error]) {
    errors.iter().for_each(|error| print::warn(format_args!("unreported at exit: {error}")));
}

impl Device {
    /// Waits for the queue, and gives what has gone wrong that no call has returned.
    pub(super) fn last_error(&self, is_failing: bool) -> Option<Error> {
        if let Some(unheard) = self.unheard_loss() {
            return unheard;
        }
        // A thread that exits from inside a call may hold the lock itself.
        let ledger = match is_failing || nesting::is_inside() {
            true => self.ledger.try_lock_for(PATIENCE),
            false => Some(self.ledger.lock()),
        };
        let Some(settled) = ledger.map(|mut ledger| ledger.settle(self)) else {
            return Some(Error::new(ErrorKind::Device, format_args!("{self} is still busy, and any fault is unknown")));
        };
        self.write_prints();
        // An earlier fault is not hidden by a wait that fails.
        self.ledger.lock().report_last().and(settled).err()
    }
}
