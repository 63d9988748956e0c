//! The end of the process. Drivers can crash if it comes under running work, and a fault that nobody has seen must not
//! pass for success.

use crate::device::{Device, IS_EXITING, process};
use crate::{Error, ErrorKind, print};
use parking_lot::Mutex;
use std::sync::atomic::Ordering::SeqCst;

/// The devices that may have work in flight.
static QUEUED: Mutex<Vec<&Device>> = Mutex::new(Vec::new());

/// Takes a queue that has just been opened, and has the exit wait for it.
pub(super) fn awaited(device: &'static Device) -> &'static Device {
    if device.capabilities.host_memory {
        return device;
    }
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
    device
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
