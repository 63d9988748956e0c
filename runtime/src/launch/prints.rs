//! The arguments through which a kernel reaches its queue's buffer of prints.

use crate::Result;
use crate::allocation::Allocation;
use crate::device::Device;
use crate::print::flush_program_output;
use crate::types::Arguments;
use einkorn_abi::Buffer;
use einkorn_front::records::{CAPACITY, HEADER};

pub(super) const WORDS: u64 = (HEADER + CAPACITY) as u64;

/// Appends a printing kernel's last view and last parameter. A native body needs them only for its proofs.
pub(super) fn gather(device: &'static Device, first_tag: u32, into: &mut Arguments) -> Result<()> {
    flush_program_output();
    let buffer = if device.capabilities.host_memory { Buffer::default() } else { buffer_of(device)? };
    into.push_own_view(buffer, WORDS, false);
    into.words.push(first_tag.into());
    Ok(())
}

fn buffer_of(device: &'static Device) -> Result<Buffer> {
    if let Some(&buffer) = device.records.buffer.get() {
        return Ok(buffer);
    }
    let allocation = Allocation::allocate(device, "prints", 4 * WORDS)
        .map_err(|error| error.during("cannot allocate the buffer for its prints"))?;
    // Threads that race each allocate one, and the queue keeps the first for good.
    Ok(*device.records.buffer.get_or_init(|| Box::leak(Box::new(allocation)).buffer))
}
