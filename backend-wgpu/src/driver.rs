//! An open device, as the shared GPU code drives it.

use crate::bind_groups::{BindGroups, Buffer};
use crate::compiler::Pipeline;
use crate::errors::Errors;
use crate::features::Disabled;
use crate::queue::Queue;
use crate::{device, probe};
use einkorn_abi::{Fact, Failure, FailureKind, Result};
use einkorn_gpu::code::Program;
use einkorn_gpu::print::{WgslOptions, wgsl};
use einkorn_gpu::{Arguments, Byte, Driver, Target};
use std::sync::Arc;
use wgpu::{BufferUsages, Features};

pub struct WgpuDriver {
    adapter: &'static wgpu::Adapter,
    device: wgpu::Device,
    errors: Arc<Errors>,
    queue: Queue,
    bind_groups: BindGroups,
    target: Target,
    options: WgslOptions,
    last_id: u64,
}

impl WgpuDriver {
    pub fn open(adapter: &'static wgpu::Adapter, disabled: Disabled) -> Result<Self> {
        let (features, limits) = (disabled.select(adapter.features()), adapter.limits());
        let options = WgslOptions {
            immediate_bytes: if features.contains(Features::IMMEDIATES) { limits.max_immediate_size } else { 0 },
            fused_mul_add: false,
            keeps_fma_whole: device::keeps_fma_whole(&adapter.get_info()),
            divides_f64_exactly: !disabled.f64_division && device::divides_f64_exactly(&adapter.get_info()),
            has_i64_atomics: features.contains(Features::SHADER_INT64_ATOMIC_ALL_OPS),
            is_real_gpu: matches!(
                adapter.get_info().device_type,
                wgpu::DeviceType::DiscreteGpu | wgpu::DeviceType::IntegratedGpu
            ),
        };
        let request =
            wgpu::DeviceDescriptor { required_features: features, required_limits: limits, ..Default::default() };
        let (device, queue) = pollster::block_on(adapter.request_device(&request))
            .map_err(|error| Failure::unavailable(format_args!("{} did not open: {error}", adapter.get_info().name)))?;
        let errors = Errors::watch(&device);
        let mut driver = Self {
            adapter,
            queue: Queue::new(device.clone(), queue, errors.clone())?,
            bind_groups: BindGroups::default(),
            target: device::target(&device)?,
            device,
            errors,
            options,
            last_id: 0,
        };
        driver.options.fused_mul_add = !disabled.fma && probe::fuses_mul_add(&mut driver)?;
        tracing::debug!(device = adapter.get_info().name, options = ?driver.options, "opened");
        Ok(driver)
    }

    fn next_id(&mut self) -> u64 {
        self.last_id += 1;
        self.last_id
    }

    fn create_buffer(&mut self, size: u64) -> Result<Buffer> {
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        let raw =
            self.device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false });
        self.errors.check()?;
        Ok(Buffer { id: self.next_id(), raw })
    }
}

// SAFETY: `Queue` keeps the order of the calls, and wgpu keeps alive whatever queued work uses.
unsafe impl Driver for WgpuDriver {
    type Buffer = Buffer;
    type Module = Pipeline;

    const SOURCE_EXTENSION: &'static str = "wgsl";

    fn target(&self) -> Target {
        self.target.clone()
    }

    fn configuration(&self) -> Vec<Fact> {
        device::configuration(self.adapter, &self.device, self.options.fused_mul_add)
    }

    fn allocate(&mut self, bytes: u64) -> Result<Buffer> {
        let limit = self.target.max_allocation_bytes;
        if bytes > limit {
            return Err(Failure::out_of_memory(format_args!("wgpu binds at most {limit} bytes, not {bytes}")));
        }
        self.queue.relieve()?;
        match self.create_buffer(bytes) {
            Err(failure) if failure.kind() == FailureKind::OutOfMemory => {
                // Queued work may be all that keeps freed buffers alive.
                self.queue.finish()?;
                self.create_buffer(bytes)
            }
            result => result,
        }
    }

    fn zero(&mut self, buffer: &Buffer, bytes: u64) -> Result {
        self.queue.zero(&buffer.raw, bytes)
    }

    fn free(&mut self, buffer: Buffer) {
        self.bind_groups.forget(&buffer);
        self.queue.hold(buffer.raw.size());
    }

    fn write(&mut self, buffer: &Buffer, offset: u64, bytes: &[Byte]) -> Result {
        self.queue.write(&buffer.raw, offset, bytes)
    }

    fn read(&mut self, buffer: &Buffer, offset: u64, bytes: &mut [Byte]) -> Result {
        self.queue.read(&buffer.raw, offset, bytes)
    }

    fn copy(&mut self, to: (&Buffer, u64), from: (&Buffer, u64), bytes: u64) -> Result {
        self.queue.copy((&to.0.raw, to.1), (&from.0.raw, from.1), bytes)
    }

    fn print(&self, program: &Program) -> String {
        wgsl(program, self.options)
    }

    fn compile(&mut self, program: &Program, source: &str) -> Result<Pipeline> {
        let id = self.next_id();
        Pipeline::compile(&self.device, &self.errors, id, program, source, self.options)
    }

    unsafe fn launch(&mut self, pipeline: &Pipeline, arguments: &Arguments<Buffer>) -> Result {
        let uniforms = self.queue.uniforms();
        let bindings = self.bind_groups.get(&self.device, &self.errors, pipeline, arguments.buffers, uniforms)?;
        self.queue.dispatch(pipeline, &bindings, arguments.params, arguments.groups)
    }

    fn finish(&mut self) -> Result {
        self.queue.finish()
    }
}
