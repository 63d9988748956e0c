//! A driver as an execution space.

use crate::engine::Engine;
use crate::plan::{LARGE_SCRATCH_BYTES, RESERVED_BYTES, WARP};
use crate::{Driver, Target};
use einkorn_abi::{AddressSpace, Buffer, Capabilities, ExecutionSpace, Fact, Failure, Fault, KernelId, Launch, Region};
use einkorn_abi::{Result, Route, Shape};
use einkorn_ir::{AtomicOp, Kernel, Scalar};
use parking_lot::Mutex;

struct GpuSpace<D: Driver> {
    engine: Mutex<Engine<D>>,
    target: Target,
}

/// Makes a driver into what [`Plugin::open`](einkorn_abi::Plugin::open) returns.
pub fn open<D: Driver>(driver: D) -> Result<Box<dyn ExecutionSpace>> {
    Ok(Box::new(GpuSpace { target: driver.target(), engine: Mutex::new(Engine::new(driver)?) }))
}

// SAFETY: the driver runs the lowered code faithfully and in order. Each `unsafe` block passes on its caller's promise.
#[allow(clippy::undocumented_unsafe_blocks)]
unsafe impl<D: Driver> ExecutionSpace for GpuSpace<D> {
    fn capabilities(&self) -> Capabilities {
        let target = &self.target;
        Capabilities {
            host_memory: false,
            prefers_left: true,
            has_f64: target.has_f64,
            has_i64: target.has_i64,
            max_team_size: 1 << target.max_group_size.min(1 << 10).ilog2(),
            max_lanes: WARP,
            scratch_bytes: (target.shared_bytes - RESERVED_BYTES).into(),
            large_scratch_bytes: LARGE_SCRATCH_BYTES.min(target.max_allocation_bytes / 2),
            max_allocation_bytes: target.max_allocation_bytes,
        }
    }

    fn configuration(&self) -> Vec<Fact> {
        self.engine.lock().driver.configuration()
    }

    fn atomic_route(&self, op: AtomicOp, ty: Scalar, space: AddressSpace) -> Route {
        self.target.atomics.route(op, ty, space)
    }

    fn allocate(&self, bytes: u64) -> Result<Buffer> {
        self.engine.lock().allocate(bytes)
    }

    unsafe fn free(&self, buffer: Buffer, _: u64) {
        self.engine.lock().free(buffer);
    }

    unsafe fn upload(&self, buffer: Buffer, offset: u64, from: *const u8, len: u64) -> Result {
        unsafe { self.engine.lock().upload(buffer, offset, std::slice::from_raw_parts(from, len as usize)) }
    }

    unsafe fn download(&self, buffer: Buffer, offset: u64, to: *mut u8, len: u64) -> Result {
        self.engine.lock().download(buffer, offset, unsafe { std::slice::from_raw_parts_mut(to, len as usize) })
    }

    unsafe fn copy(&self, shape: &Shape, to: &Region, from: &Region) -> Result {
        unsafe { self.engine.lock().copy(shape, to, from) }
    }

    unsafe fn fill(&self, shape: &Shape, to: &Region, element: &[u8]) -> Result {
        unsafe { self.engine.lock().fill(shape, to, element) }
    }

    fn prepare(&self, ir: &[u8]) -> Result<KernelId> {
        let kernel = Kernel::decode(ir).map_err(Failure::unsupported)?;
        Ok(self.engine.lock().prepare(kernel))
    }

    unsafe fn launch(&self, launch: &Launch, results: &mut [u64]) -> Result<bool> {
        unsafe { self.engine.lock().launch(launch, results) }
    }

    fn fence(&self) -> Result<Vec<Fault>> {
        self.engine.lock().fence()
    }
}
