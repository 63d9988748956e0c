//! The host as an execution space.

use crate::history::History;
use crate::pool::Pool;
use crate::{memory, memory_bytes, transfer};
use einkorn_abi::ir::{AtomicOp, Scalar};
use einkorn_abi::{AddressSpace, AtomicTable, Buffer, Capabilities, ExecutionSpace, Fact, Fault, HostTask, KernelId};
use einkorn_abi::{Region, Result, Route, Shape};
use sysinfo::{CpuRefreshKind, RefreshKind, System};

pub(crate) struct HostSpace {
    pool: Option<Pool>,
    atomics: AtomicTable,
}

pub(crate) fn processor() -> String {
    let system = System::new_with_specifics(RefreshKind::nothing().with_cpu(CpuRefreshKind::nothing()));
    let brand = system.cpus().first().map(|cpu| cpu.brand().trim()).filter(|brand| !brand.is_empty());
    brand.unwrap_or(std::env::consts::ARCH).to_owned()
}

/// Whether the processor does an atomic operation without a compare-and-swap loop.
pub fn has_instruction(op: AtomicOp, ty: Scalar) -> bool {
    use AtomicOp::{Add, And, Or, Sub, Xor};
    op.binary().is_none() || (ty.is_integer() && matches!(op, Add | Sub | And | Or | Xor))
}

fn best_route(op: AtomicOp, ty: Scalar, _: AddressSpace) -> Route {
    if has_instruction(op, ty) {
        Route::native("the processor's instruction")
    } else {
        Route::fallback("the processor has no such instruction")
    }
}

impl HostSpace {
    pub fn new(pool: Option<Pool>) -> Result<Self> {
        let atomics = AtomicTable::new(best_route, std::env::consts::ARCH, &[])?;
        Ok(Self { pool, atomics })
    }
}

/// A task's context is shared by design.
struct SharedTask(HostTask);

// SAFETY: the ABI lets any thread run a task's units.
unsafe impl Sync for SharedTask {}

impl SharedTask {
    /// # Safety
    ///
    /// The context is still valid, and no unit runs twice.
    unsafe fn run(&self, first: u64, end: u64) -> bool {
        // SAFETY: as the caller promises.
        unsafe { (self.0.run)(self.0.context, first, end) }
    }
}

// SAFETY: each method does its work at once, on exactly the memory it is given.
unsafe impl ExecutionSpace for HostSpace {
    fn capabilities(&self) -> Capabilities {
        Capabilities {
            host_memory: true,
            prefers_left: false,
            has_f64: true,
            has_i64: true,
            max_team_size: 1,
            max_lanes: 1,
            scratch_bytes: 1 << 20,
            large_scratch_bytes: 64 << 20,
            max_allocation_bytes: memory_bytes(),
        }
    }

    fn configuration(&self) -> Vec<Fact> {
        vec![
            Fact::brief("device", processor()),
            Fact::brief("threads", self.pool.as_ref().map_or(1, Pool::threads)),
            Fact::bytes("memory", memory_bytes()),
            Fact::verbose("architecture", std::env::consts::ARCH),
        ]
    }

    fn atomic_route(&self, op: AtomicOp, ty: Scalar, space: AddressSpace) -> Route {
        self.atomics.route(op, ty, space)
    }

    fn allocate(&self, bytes: u64) -> Result<Buffer> {
        memory::allocate(bytes)
    }

    unsafe fn free(&self, buffer: Buffer, bytes: u64) {
        // SAFETY: the contracts are the same.
        unsafe { memory::free(buffer, bytes) }
    }

    unsafe fn upload(&self, buffer: Buffer, offset: u64, from: *const u8, len: u64) -> Result {
        // SAFETY: the caller vouches for both ranges.
        unsafe { from.copy_to((buffer.0 + offset) as *mut u8, len as usize) };
        Ok(())
    }

    unsafe fn download(&self, buffer: Buffer, offset: u64, to: *mut u8, len: u64) -> Result {
        // SAFETY: the caller vouches for both ranges.
        unsafe { to.copy_from((buffer.0 + offset) as *const u8, len as usize) };
        Ok(())
    }

    unsafe fn copy(&self, shape: &Shape, to: &Region, from: &Region) -> Result {
        // SAFETY: the contracts are the same.
        unsafe { transfer::copy(self.pool.as_ref(), shape, to, from) };
        Ok(())
    }

    unsafe fn fill(&self, shape: &Shape, to: &Region, element: &[u8]) -> Result {
        // SAFETY: the contracts are the same.
        unsafe { transfer::fill(self.pool.as_ref(), shape, to, element) };
        Ok(())
    }

    fn prepare(&self, _: &[u8]) -> Result<KernelId> {
        Ok(KernelId(Box::into_raw(Box::<History>::default()) as u64))
    }

    unsafe fn release_kernel(&self, kernel: KernelId) {
        // SAFETY: `prepare` leaked this box, and no run outlasts its call.
        drop(unsafe { Box::from_raw(kernel.0 as *mut History) });
    }

    unsafe fn run(&self, task: &HostTask) -> Result {
        let shared = SharedTask(*task);
        // SAFETY: this call outlasts the work, and hands each unit out once.
        let work = |first, end| unsafe { shared.run(first, end) };
        match &self.pool {
            Some(pool) if task.units > 1 => {
                // SAFETY: the id came from `prepare`.
                unsafe { &*(task.kernel.0 as *const History) }.run(pool, task.units, task.items, &work)
            }
            _ => _ = work(0, task.units),
        }
        Ok(())
    }

    fn fence(&self) -> Result<Vec<Fault>> {
        Ok(Vec::new())
    }
}
