//! A driver as an execution space.

use crate::analysis::Analysis;
use crate::engine::Engine;
use crate::plan::{LARGE_SCRATCH_BYTES, RESERVED_BYTES};
use crate::{Driver, Handles, Target, buffer};
use einkorn_abi::{
    AddressSpace, Buffer, Capabilities, Dependency, ExecutionSpace, Fact, Failure, Fault, KernelId, Launch, Region,
};
use einkorn_abi::{Events, Graphs, NativeHandles, PinnedMemory, Result, Route, Shape};
use einkorn_ir::{AtomicOp, Kernel, Scalar};
use parking_lot::{Mutex, MutexGuard};
use std::ffi::c_void;

pub struct GpuSpace<D: Driver> {
    pub engine: Mutex<Engine<D>>,
    target: Target,
}

impl<D: Driver> GpuSpace<D> {
    /// The engine, for a call that a recording cannot hold.
    pub fn unrecorded(&self) -> Result<MutexGuard<'_, Engine<D>>> {
        let mut engine = self.engine.lock();
        engine.interrupt().map(|()| engine)
    }

    /// The engine, for a call after which someone else relies on all its work.
    pub fn settled(&self) -> Result<MutexGuard<'_, Engine<D>>> {
        let mut engine = self.engine.lock();
        engine.settle().map(|()| engine)
    }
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
            max_lanes: target.warp_size,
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
        let engine = &mut *self.unrecorded()?;
        engine.buffers.allocate(&mut engine.driver, bytes)
    }

    unsafe fn free(&self, buffer: Buffer, bytes: u64) {
        let engine = &mut *self.engine.lock();
        // The recording's own thread gets any failure.
        _ = engine.interrupt();
        unsafe { engine.buffers.free(&mut engine.driver, buffer, bytes) };
    }

    unsafe fn upload(&self, buffer: Buffer, offset: u64, from: *const u8, len: u64) -> Result {
        unsafe { self.unrecorded()?.upload(buffer, offset, std::slice::from_raw_parts(from.cast(), len as usize)) }
    }

    unsafe fn download(&self, buffer: Buffer, offset: u64, to: *mut u8, len: u64) -> Result {
        unsafe { self.settled()?.download(buffer, offset, std::slice::from_raw_parts_mut(to.cast(), len as usize)) }
    }

    unsafe fn copy(&self, shape: &Shape, to: &Region, from: &Region) -> Result {
        unsafe { self.engine.lock().copy(None, shape, to, from) }
    }

    unsafe fn fill(&self, shape: &Shape, to: &Region, element: &[u8]) -> Result {
        unsafe { self.engine.lock().fill(shape, to, element) }
    }

    fn prepare(&self, ir: &[u8]) -> Result<KernelId> {
        let kernel = Kernel::decode(ir).map_err(Failure::unsupported)?;
        Ok(self.engine.lock().prepare(Analysis::new(&kernel, &self.target, false)))
    }

    fn prepare_reproducible(&self, ir: &[u8]) -> Result<KernelId> {
        let analysis = Analysis::new(&Kernel::decode(ir).map_err(Failure::unsupported)?, &self.target, true);
        analysis.check_reproducible(&self.target).map(|()| self.engine.lock().prepare(analysis))
    }

    unsafe fn release_kernel(&self, kernel: KernelId) {
        self.engine.lock().release(kernel);
    }

    unsafe fn launch(&self, launch: &Launch, results: &mut [u64]) -> Result<bool> {
        unsafe { self.engine.lock().launch(None, launch, results) }
    }

    fn fence(&self) -> Result<Vec<Fault>> {
        self.engine.lock().fence()
    }

    unsafe fn launch_dependent(&self, dependency: &Dependency, launch: &Launch, results: &mut [u64]) -> Result<bool> {
        unsafe { self.engine.lock().launch(Some(dependency), launch, results) }
    }

    unsafe fn copy_dependent(&self, dependency: &Dependency, shape: &Shape, to: &Region, from: &Region) -> Result {
        unsafe { self.engine.lock().copy(Some(dependency), shape, to, from) }
    }

    fn open_queue(&self) -> Result<Option<Box<dyn ExecutionSpace>>> {
        self.engine.lock().driver.open_queue()?.map(open).transpose()
    }

    fn native_handles(&self) -> Option<&dyn NativeHandles> {
        D::HANDLES.map(|_| self as _)
    }

    fn events(&self) -> Option<&dyn Events> {
        D::EVENTS.map(|_| self as _)
    }

    fn pinned_memory(&self) -> Option<&dyn PinnedMemory> {
        D::PINNING.map(|_| self as _)
    }

    fn graphs(&self) -> Option<&dyn Graphs> {
        Some(self)
    }
}

fn handles<D: Driver>() -> Handles<D> {
    D::HANDLES.expect("a space offers handles only if its driver has them")
}

// SAFETY: as above.
#[allow(clippy::undocumented_unsafe_blocks)]
unsafe impl<D: Driver> NativeHandles for GpuSpace<D> {
    fn queue(&self) -> Result<*mut c_void> {
        Ok((handles().queue)(&self.settled()?.driver))
    }

    unsafe fn adopt_queue(&self, queue: *mut c_void) -> Result<Box<dyn ExecutionSpace>> {
        open(unsafe { (handles().adopt_queue)(&self.engine.lock().driver, queue) }?)
    }

    unsafe fn address(&self, buffer: Buffer) -> Result<u64> {
        self.settled().map(|_| (handles::<D>().address)(unsafe { buffer::get(buffer) }))
    }

    unsafe fn adopt_memory(&self, address: u64, bytes: u64) -> Result<Buffer> {
        // Copies move words of up to 8 bytes, whatever the element's alignment.
        if !address.is_multiple_of(8) {
            return Err(Failure::unsupported(format_args!(
                "the address {address:#x} is not a multiple of 8; pass the start of the allocation, and take a subview"
            )));
        }
        unsafe { (handles().adopt_memory)(&self.engine.lock().driver, address, bytes) }.map(buffer::name)
    }

    unsafe fn release_memory(&self, buffer: Buffer) -> Result {
        self.unrecorded().map(|_| drop(unsafe { buffer::take::<D::Buffer>(buffer) }))
    }
}
