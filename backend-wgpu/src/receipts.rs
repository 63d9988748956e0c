//! Finds a submission that did not run to its end. On Metal, wgpu counts one that the system has aborted as done.
//!
//! Each submission ends by copying a stamp to a place of its own, and each wait looks for them all.

use einkorn_abi::{Failure, Result};
use wgpu::{Buffer, BufferUsages, CommandEncoder};

const STAMP_BYTES: u64 = 4;

pub struct Receipts {
    stamp: Buffer,
    places: Buffer,
    /// What the stamp holds, which changes after each wait.
    round: u32,
    issued: u64,
}

impl Receipts {
    /// There are at most `room` submissions between two waits.
    pub fn new(device: &wgpu::Device, room: u32) -> Self {
        let buffer = |size, usage| {
            let usage = usage | BufferUsages::COPY_DST;
            device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false })
        };
        let places = buffer(u64::from(room) * STAMP_BYTES, BufferUsages::MAP_READ);
        Self { stamp: buffer(STAMP_BYTES, BufferUsages::COPY_SRC), places, round: 0, issued: 0 }
    }

    pub fn append(&mut self, queue: &wgpu::Queue, encoder: &mut CommandEncoder) {
        if self.issued == 0 {
            self.round = self.round % u32::MAX + 1;
            queue.write_buffer(&self.stamp, 0, &self.round.to_le_bytes());
        }
        encoder.copy_buffer_to_buffer(&self.stamp, 0, &self.places, self.issued * STAMP_BYTES, STAMP_BYTES);
        self.issued += 1;
    }

    /// `wait` waits for the device.
    pub fn collect(&mut self, wait: impl FnOnce() -> Result) -> Result {
        let len = std::mem::take(&mut self.issued) * STAMP_BYTES;
        if len == 0 {
            return wait();
        }
        // If this fails, so does the access below.
        self.places.map_async(wgpu::MapMode::Read, ..len, drop);
        let is_whole = wait().and_then(|()| {
            let places = self.places.get_mapped_range(..len).map_err(Failure::device)?;
            Ok(places.chunks(STAMP_BYTES as usize).all(|place| place == self.round.to_le_bytes()))
        });
        self.places.unmap();
        let aborted = || {
            Failure::lost("the system aborted some work, as it does a kernel that runs too long; split long launches")
        };
        is_whole?.then_some(()).ok_or_else(aborted)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::device;

    #[test]
    #[ignore = "needs a device"]
    fn a_submission_that_never_ran_is_missed_even_before_one_that_did() {
        let (device, queue) =
            pollster::block_on(device::adapter(0).unwrap().request_device(&Default::default())).unwrap();
        let mut receipts = Receipts::new(&device, 4);
        let mut round = |runs: [bool; 2]| {
            for runs in runs {
                let mut encoder = device.create_command_encoder(&Default::default());
                receipts.append(&queue, &mut encoder);
                queue.submit(runs.then(|| encoder.finish()));
            }
            receipts
                .collect(|| device.poll(wgpu::PollType::wait_indefinitely()).map(drop).map_err(Failure::device))
                .is_ok()
        };
        assert_eq!(
            [[true, true], [false, true], [true, false], [true, true]].map(&mut round),
            [true, false, false, true]
        );
    }
}
