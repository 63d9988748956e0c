//! Hands units of work to a host backend, and turns their first fault into an error.

use super::call::Call;
use crate::device::Device;
use crate::fault;
use crate::{Error, ErrorKind, Result};
use einkorn_abi::{HostTask, KernelId};
use parking_lot::Mutex;
use std::ffi::c_void;

/// Runs each unit once. The backend learns from `kernel` and `items` how long such work takes.
pub(super) fn dispatch(
    call: &Call,
    kernel: KernelId,
    units: u64,
    items: u64,
    work: &(dyn Fn(u64, u64) + Sync),
) -> Result<()> {
    dispatch_on(call.device, call.label, kernel, units, items, work)
}

pub(super) fn dispatch_on(
    device: &Device,
    label: &str,
    kernel: KernelId,
    units: u64,
    items: u64,
    work: &(dyn Fn(u64, u64) + Sync),
) -> Result<()> {
    type Context<'a> = (&'a (dyn Fn(u64, u64) + Sync), Mutex<Option<String>>);

    unsafe extern "C" fn run(context: *const c_void, first: u64, end: u64) -> bool {
        // SAFETY: this is the context below, which outlives the task.
        let (work, first_fault) = unsafe { &*context.cast::<Context>() };
        fault::contain(|| work(first, end)).map_err(|message| _ = first_fault.lock().get_or_insert(message)).is_ok()
    }

    let context: Context = (work, Mutex::new(None));
    let task = HostTask { kernel, units, items, context: (&raw const context).cast(), run };
    // SAFETY: the kernel was prepared on this device, and the context lives until the call returns.
    device.ask(|space| unsafe { space.run(&task) }).map_err(|error| error.in_kernel(label))?;
    context.1.into_inner().map_or(Ok(()), |message| Err(faulted(label, message)))
}

pub(super) fn faulted(label: &str, message: String) -> Error {
    Error::new(ErrorKind::Fault, message).in_kernel(label)
}
