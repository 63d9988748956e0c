//! One in-order queue. A submission costs several times as much as a dispatch, so work is recorded in batches.

use crate::compiler::Pipeline;
use crate::errors::Errors;
use crate::receipts::Receipts;
use einkorn_abi::{Failure, Result};
use einkorn_gpu::{Byte, copy_in_parallel};
use std::num::NonZero;
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};
use wgpu::wgt::PollType;
use wgpu::{BufferUsages, CommandEncoder, ComputePass};

/// The largest parameter block.
pub const MAX_PARAM_BYTES: u32 = 4096;

/// The most launches and copies in one submission.
const BATCH_COMMANDS: u32 = 64;

/// A launch of this many groups lasts long enough to be worth a submission of its own to an idle device.
const LARGE_LAUNCH: u32 = 1024;

/// The most bytes that a transfer stages at once.
const STAGING_BYTES: usize = 16 << 20;

/// The host waits for the device once this many submissions, or bytes that only they keep alive, have piled up.
const MAX_SUBMISSIONS: u32 = 64;
const MAX_HELD_BYTES: u64 = 256 << 20;

const POLLING: Duration = Duration::from_millis(5);

pub struct Queue {
    device: wgpu::Device,
    queue: wgpu::Queue,
    errors: Arc<Errors>,
    // The pass must end before its encoder does.
    pass: Option<ComputePass<'static>>,
    encoder: Option<CommandEncoder>,
    commands: u32,
    /// The batch's parameter blocks that are not immediates, and the buffer they go to.
    params: Vec<u8>,
    uniforms: wgpu::Buffer,
    uniform_alignment: usize,
    readbacks: [wgpu::Buffer; 2],
    receipts: Option<Receipts>,
    /// Whether wgpu holds writes that it will send with the next submission.
    has_writes: bool,
    /// Counted since the device was last known to be idle.
    submissions: u32,
    held_bytes: u64,
}

impl Queue {
    pub fn new(device: wgpu::Device, queue: wgpu::Queue, errors: Arc<Errors>) -> Result<Self> {
        let buffer = |size, usage| {
            let usage = usage | BufferUsages::COPY_DST;
            device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false })
        };
        let uniforms = buffer(u64::from(BATCH_COMMANDS * MAX_PARAM_BYTES), BufferUsages::UNIFORM);
        let readbacks = [(); 2].map(|()| buffer(STAGING_BYTES as u64, BufferUsages::MAP_READ));
        let receipts = (device.adapter_info().backend == wgpu::Backend::Metal).then(|| Receipts::new(&device));
        errors.check()?;
        Ok(Self {
            uniform_alignment: device.limits().min_uniform_buffer_offset_alignment as usize,
            device,
            queue,
            errors,
            pass: None,
            encoder: None,
            commands: 0,
            params: Vec::new(),
            uniforms,
            readbacks,
            receipts,
            has_writes: false,
            submissions: 0,
            held_bytes: 0,
        })
    }

    /// The buffer to bind, with a dynamic offset, for parameters that are not immediates.
    pub fn uniforms(&self) -> &wgpu::Buffer {
        &self.uniforms
    }

    pub fn dispatch(&mut self, pipeline: &Pipeline, bindings: &wgpu::BindGroup, params: &[u64], groups: u32) -> Result {
        let start = self.params.len();
        self.params.extend_from_slice(bytemuck::cast_slice(params));
        self.params.resize(start + pipeline.param_bytes as usize, 0);
        let encoder = self.encoder.get_or_insert_with(|| self.device.create_command_encoder(&Default::default()));
        let pass = self.pass.get_or_insert_with(|| encoder.begin_compute_pass(&Default::default()).forget_lifetime());
        pass.set_pipeline(&pipeline.compiled);
        if pipeline.uses_immediates {
            pass.set_bind_group(0, bindings, &[]);
            pass.set_immediates(0, &self.params[start..]);
            self.params.truncate(start);
        } else {
            pass.set_bind_group(0, bindings, &[start as u32]);
            self.params.resize(self.params.len().next_multiple_of(self.uniform_alignment), 0);
        }
        pass.dispatch_workgroups(groups, 1, 1);
        self.recorded(groups >= LARGE_LAUNCH && self.submissions == 0)
    }

    pub fn copy(&mut self, to: (&wgpu::Buffer, u64), from: (&wgpu::Buffer, u64), bytes: u64) -> Result {
        self.outside_a_pass().copy_buffer_to_buffer(from.0, from.1, to.0, to.1, bytes);
        self.recorded(false)
    }

    pub fn zero(&mut self, buffer: &wgpu::Buffer, bytes: u64) -> Result {
        self.outside_a_pass().clear_buffer(buffer, 0, Some(bytes));
        self.recorded(false)
    }

    fn end_pass(&mut self) {
        if let Some((mut pass, receipts)) = self.pass.take().zip(self.receipts.as_mut()) {
            receipts.end_pass(&mut pass);
        }
    }

    fn outside_a_pass(&mut self) -> &mut CommandEncoder {
        self.end_pass();
        self.encoder.get_or_insert_with(|| self.device.create_command_encoder(&Default::default()))
    }

    pub fn write(&mut self, buffer: &wgpu::Buffer, offset: u64, bytes: &[Byte]) -> Result {
        for (chunk, offset) in bytes.chunks(STAGING_BYTES).zip((offset..).step_by(STAGING_BYTES)) {
            // wgpu puts a write ahead of the batch that is submitted with it.
            self.submit()?;
            let size = NonZero::new(chunk.len() as u64).expect("no chunk is empty");
            let Some(mut staging) = self.queue.write_buffer_with(buffer, offset, size) else {
                return self.errors.check().and(Err(Failure::device("wgpu has no staging buffer for a write")));
            };
            // SAFETY: the staging buffer has the chunk's size, and only the device reads it.
            let room = unsafe {
                std::slice::from_raw_parts_mut(staging.slice(..).as_raw_element_ptr().as_ptr().cast(), chunk.len())
            };
            copy_in_parallel(room, chunk, || ());
            drop(staging);
            self.has_writes = true;
            self.hold(chunk.len() as u64);
            self.relieve()?;
        }
        self.errors.check()
    }

    /// The device fills one readback buffer while the host empties the other.
    pub fn read(&mut self, buffer: &wgpu::Buffer, offset: u64, bytes: &mut [Byte]) -> Result {
        let [mut filling, mut full] = self.readbacks.clone();
        let mut ready = &mut [][..];
        for (chunk, offset) in bytes.chunks_mut(STAGING_BYTES).zip((offset..).step_by(STAGING_BYTES)) {
            let fetch = || self.fetch(&filling, (buffer, offset), chunk.len() as u64);
            empty(&full, ready, fetch)?;
            (ready, filling, full) = (chunk, full, filling);
        }
        empty(&full, ready, || self.errors.check())
    }

    /// Copies into a readback buffer, which is left mapped if this succeeds.
    fn fetch(&mut self, readback: &wgpu::Buffer, from: (&wgpu::Buffer, u64), len: u64) -> Result {
        self.copy((readback, 0), from, len)?;
        self.submit()?;
        let (sender, mapped) = mpsc::sync_channel(1);
        readback.map_async(wgpu::MapMode::Read, ..len, move |result| drop(sender.send(result)));
        let outcome = self.wait().and_then(|()| mapped.try_recv().map_err(Failure::device)?.map_err(Failure::device));
        outcome.inspect_err(|_| readback.unmap())
    }

    /// Notes memory that cannot be reused until the queued work is done.
    pub fn hold(&mut self, bytes: u64) {
        self.held_bytes += bytes;
    }

    /// Waits for the device if it has fallen so far behind that memory piles up.
    pub fn relieve(&mut self) -> Result {
        if self.submissions >= MAX_SUBMISSIONS || self.held_bytes >= MAX_HELD_BYTES { self.finish() } else { Ok(()) }
    }

    pub fn finish(&mut self) -> Result {
        self.submit()?;
        self.wait()
    }

    fn recorded(&mut self, urgent: bool) -> Result {
        self.commands += 1;
        if urgent || self.commands == BATCH_COMMANDS {
            self.submit()?;
            self.relieve()?;
        }
        self.errors.check()
    }

    fn submit(&mut self) -> Result {
        if self.encoder.is_none() && !self.has_writes {
            return Ok(());
        }
        if !self.params.is_empty() {
            self.queue.write_buffer(&self.uniforms, 0, &self.params);
            self.params.clear();
        }
        self.end_pass();
        if let Some((receipts, encoder)) = self.receipts.as_mut().zip(self.encoder.as_mut()) {
            receipts.end_submission(encoder);
        }
        self.queue.submit(self.encoder.take().map(CommandEncoder::finish));
        (self.commands, self.has_writes) = (0, false);
        self.submissions += 1;
        self.errors.check()
    }

    fn wait(&mut self) -> Result {
        let Some(receipts) = self.receipts.take() else { return self.await_idle() };
        let outcome = receipts.collect(|| self.await_idle());
        self.receipts = Some(receipts);
        outcome
    }

    fn await_idle(&mut self) -> Result {
        // `wgpu::Device::poll` panics when the device is lost; the layer below it returns the error.
        let core = self.device.as_core().ok_or_else(|| Failure::device("the device is not a native one"))?;
        // Waking from the driver's sleep takes longer than many kernels, so a short wait is spent polling.
        let start = Instant::now();
        let polled = loop {
            let sleeps = start.elapsed() > POLLING;
            match core.poll(if sleeps { PollType::wait_indefinitely() } else { PollType::Poll }) {
                Ok(status) if !sleeps && !status.is_queue_empty() => std::hint::spin_loop(),
                outcome => break outcome,
            }
        };
        (self.submissions, self.held_bytes) = (0, 0);
        self.errors.check()?;
        polled.map(drop).map_err(Failure::device)
    }
}

/// Moves a fetched part to the host, if there is one, and runs `meanwhile`.
fn empty(readback: &wgpu::Buffer, part: &mut [Byte], meanwhile: impl FnOnce() -> Result) -> Result {
    if part.is_empty() {
        return meanwhile();
    }
    let outcome = readback.get_mapped_range(..part.len() as u64).map_err(Failure::device).and_then(|mapped| {
        // SAFETY: these are the same bytes, and are only read.
        copy_in_parallel(part, unsafe { std::slice::from_raw_parts(mapped.as_ptr().cast(), mapped.len()) }, meanwhile)
    });
    readback.unmap();
    outcome
}
