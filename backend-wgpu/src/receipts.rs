//! Finds a pass that did not run to its end. On Metal, wgpu counts one that the system has aborted as done.
//!
//! Each pass ends with a kernel that counts it, and each wait compares the device's count with the host's.

use einkorn_abi::{Failure, Result};
use wgpu::{Buffer, BufferUsages, CommandEncoder, ComputePass};

const COUNT_BYTES: u64 = 4;

const SOURCE: &str = "
@group(0) @binding(0) var<storage, read_write> passes: u32;
@compute @workgroup_size(1) fn count() { passes += 1u; }";

pub struct Receipts {
    pipeline: wgpu::ComputePipeline,
    bindings: wgpu::BindGroup,
    count: Buffer,
    readback: Buffer,
    passes: u32,
}

impl Receipts {
    pub fn new(device: &wgpu::Device) -> Self {
        let buffer = |usage| {
            device.create_buffer(&wgpu::BufferDescriptor {
                label: None,
                size: COUNT_BYTES,
                usage,
                mapped_at_creation: false,
            })
        };
        let count = buffer(BufferUsages::STORAGE | BufferUsages::COPY_SRC);
        let source = wgpu::ShaderSource::Wgsl(SOURCE.into());
        let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: None,
            module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        });
        let bindings = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &pipeline.get_bind_group_layout(0),
            entries: &[wgpu::BindGroupEntry { binding: 0, resource: count.as_entire_binding() }],
        });
        Self { pipeline, bindings, count, readback: buffer(BufferUsages::MAP_READ | BufferUsages::COPY_DST), passes: 0 }
    }

    pub fn end_pass(&mut self, pass: &mut ComputePass) {
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.bindings, &[]);
        pass.dispatch_workgroups(1, 1, 1);
        self.passes = self.passes.wrapping_add(1);
    }

    pub fn end_submission(&self, encoder: &mut CommandEncoder) {
        encoder.copy_buffer_to_buffer(&self.count, 0, &self.readback, 0, COUNT_BYTES);
    }

    /// Every pass has been submitted, and `wait` waits for the device.
    pub fn collect(&self, wait: impl FnOnce() -> Result) -> Result {
        // If this fails, so does the access below.
        self.readback.map_async(wgpu::MapMode::Read, .., drop);
        let is_whole = wait().and_then(|()| {
            Ok(*self.readback.get_mapped_range(..).map_err(Failure::device)? == self.passes.to_le_bytes())
        });
        self.readback.unmap();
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
    fn a_pass_that_never_ran_is_missed_even_before_one_that_did() {
        let (device, queue) =
            pollster::block_on(device::adapter(0).unwrap().request_device(&Default::default())).unwrap();
        let mut receipts = Receipts::new(&device);
        let round = |runs: [bool; 2]| {
            for runs in runs {
                let mut encoder = device.create_command_encoder(&Default::default());
                receipts.end_pass(&mut encoder.begin_compute_pass(&Default::default()));
                receipts.end_submission(&mut encoder);
                queue.submit(runs.then(|| encoder.finish()));
            }
            receipts
                .collect(|| device.poll(wgpu::PollType::wait_indefinitely()).map(drop).map_err(Failure::device))
                .is_ok()
        };
        assert_eq!([[true, true], [true, true], [false, true]].map(round), [true, true, false]);
    }
}
