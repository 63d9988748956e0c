//! Lends a host space's threads to code that is no kernel.

use super::chain::Chain;
use super::dispatch::dispatch_on;
use crate::device::{self, Device};
use crate::{Error, Result, Space};
use einkorn_abi::KernelId;
use einkorn_ir::Kernel;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

/// A backend runs only what it has prepared, so this stands for the foreign code.
const PLACEHOLDER: &str = "kernel over range 1 setup {} for_each |v0: usize| {}";

/// For each device, by its address: the placeholder, and the number of threads.
static PREPARED: Chain<usize, (KernelId, u64)> = Chain::new();

fn prepare(device: &Device) -> Result<(KernelId, u64)> {
    let ir = PLACEHOLDER.parse::<Kernel>().map_err(Error::unsupported)?.encode();
    let (id, facts) = device.ask(|space| Ok((space.prepare(&ir)?, space.configuration())))?;
    let threads = facts.iter().find(|fact| fact.key() == "threads").and_then(|fact| fact.value().parse().ok());
    Ok((id, threads.unwrap_or(1).max(1)))
}

impl Space {
    /// Calls `work(part, parts)` once for each of as many parts as this host space has threads, on those threads, and waits.
    /// So a crate that is not written in the kernel language needs no pool of its own.
    ///
    /// Parts need not run at once, so one must never wait for another. They cannot launch, copy or allocate views. A
    /// panic is a [`Fault`](crate::ErrorKind::Fault), and a device refuses.
    pub fn on_each_thread(&self, label: &str, work: impl Fn(usize, usize) + Sync) -> Result<()> {
        let device = self.device;
        device.check_usable()?;
        if !device.capabilities.host_memory {
            return Err(Error::unsupported(format_args!("{device} runs only kernels, so it cannot run `{label}`")));
        }
        let &(id, parts) = PREPARED.get(&[std::ptr::from_ref(device).addr()], || prepare(device))?;
        let run = |first: u64, end: u64| {
            let own_parts = || (first..end).for_each(|part| work(part as usize, parts as usize));
            if let Err(panic) = device::inside_a_launch(|| catch_unwind(AssertUnwindSafe(own_parts))) {
                resume_unwind(panic);
            }
        };
        dispatch_on(device, label, id, parts, parts, &run)
    }
}
