//! The arguments through which a kernel reaches its queue's buffer of prints.

use super::call::Call;
use super::dispatch::faulted;
use crate::Result;
use crate::allocation::Allocation;
use crate::device::Device;
use crate::print::{Stream, flush_program_output, join, replay};
use crate::types::Arguments;
use einkorn_abi::Buffer;
use einkorn_front::records::{CAPACITY, CURSOR, HEADER, LOST};

const WORDS: u64 = (HEADER + CAPACITY) as u64;

/// Appends a printing kernel's last view and last parameter. A native body needs them only for its proofs.
pub(super) fn gather(device: &'static Device, first_tag: u32, into: &mut Arguments) -> Result<()> {
    flush_program_output();
    let buffer = if device.capabilities.host_memory { Buffer::default() } else { buffer_of(device)? };
    into.push_own_view(buffer, WORDS, false);
    into.words.push(first_tag.into());
    Ok(())
}

/// Gives a host's compiled code a buffer for one launch, and then writes its prints.
pub(super) fn on_host(call: &mut Call, run: impl FnOnce(&mut Call) -> Result<()>) -> Result<()> {
    let mut words = vec![0_u32; WORDS as usize];
    let view = call.workspace.arguments.views.last_mut().expect("`gather` has added it");
    view.buffer = Buffer(words.as_mut_ptr().expose_provenance() as u64);
    let outcome = run(call);
    let written = replay(&words[HEADER..][..CAPACITY.min(words[CURSOR] as usize)], Stream::write);
    let written = written.and(match join(&words[LOST..LOST + 2]) {
        0 => Ok(()),
        lost => Err(format!("{lost} of them overflowed the buffer of {} MiB; print less", (4 * CAPACITY) >> 20)),
    });
    outcome.and(written.map_err(|why| faulted(call.label, format!("prints were lost, as {why}"))))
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
