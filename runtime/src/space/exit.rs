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
        if status == 0 && errors.iter().any(fails) {
            process::exit_at_once(1);
        }
    });
    device
}

/// On Windows `process::exit` runs no exit handler. It ends the other threads, and then calls the functions in this section.
#[cfg(windows)]
#[used]
#[unsafe(link_section = ".CRT$XLC")]
static AT_DETACH: extern "system" fn(*mut (), u32, *mut ()) = {
    #[link(name = "kernel32")]
    unsafe extern "system" {
        safe fn GetCurrentProcess() -> isize;
        safe fn TerminateProcess(process: isize, status: u32) -> i32;
    }
    extern "system" fn report(_module: *mut (), reason: u32, _reserved: *mut ()) {
        const PROCESS_DETACH: u32 = 0;
        if reason != PROCESS_DETACH || IS_EXITING.swap(true, SeqCst) {
            return;
        }
        let devices = QUEUED.try_lock().map(|devices| devices.clone()).unwrap_or_default();
        let errors = Vec::from_iter(devices.into_iter().filter_map(Device::last_known_error));
        errors.iter().for_each(|error| print::warn_alone(format_args!("unreported at exit: {error}")));
        if errors.iter().any(fails) {
            TerminateProcess(GetCurrentProcess(), 1);
        }
    }
    report
};

fn fails(error: &Error) -> bool {
    matches!(error.kind(), ErrorKind::Fault | ErrorKind::DeviceLost)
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
