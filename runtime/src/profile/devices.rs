//! Waits for devices on a profiler's behalf, without taking what the program is owed.
//!
//! A kernel's fault stays in its device's ledger. A wait that itself fails is kept here for the next call on that device.

use crate::device::Device;
use crate::{Error, Result};
use parking_lot::Mutex;

/// Each queue that has been used, and the first failure of a wait for it that no call has returned.
static QUEUES: Mutex<Vec<(&Device, Option<Error>)>> = Mutex::new(Vec::new());

pub(super) fn add(device: &'static Device) {
    let mut queues = QUEUES.lock();
    if !device.capabilities.host_memory && !queues.iter().any(|&(other, _)| std::ptr::eq(other, device)) {
        queues.push((device, None));
    }
}

pub(super) fn wait() {
    for (device, failure) in QUEUES.lock().iter_mut() {
        let _span = tracing::debug_span!("fence", backend = device.backend).entered();
        if let Err(error) = device.wait() {
            failure.get_or_insert(error);
        }
    }
}

/// Hands over one failure of a device that `chosen` picks.
pub(super) fn take_failure(chosen: impl Fn(&Device) -> bool) -> Result<()> {
    let mut queues = QUEUES.lock();
    queues.iter_mut().filter(|(device, _)| chosen(device)).find_map(|(_, failure)| failure.take()).map_or(Ok(()), Err)
}
