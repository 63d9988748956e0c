//! A whole Einkorn backend. It runs each launch on the calling thread, in pieces, from the last piece to the first.
//!
//! A correct kernel cannot tell, so this backend shows up one that depends on the order of its iterations.

use einkorn_abi::ir::{AtomicOp, Scalar};
use einkorn_abi::{AddressSpace, AtomicTable, Buffer, Capabilities, Device, DeviceKind, ExecutionSpace, Fact, Failure};
use einkorn_abi::{Fault, HostTask, KernelId, Plugin, Region, Result, Route, Shape};
use std::alloc::{Layout, alloc_zeroed, dealloc};

const DEVICE: &str = "one core, in reverse";

/// A launch is cut into at most this many pieces, so that the loop inside each stays fast.
const PIECES: u64 = 64;

struct Backwards {
    atomics: AtomicTable,
}

einkorn_abi::export_backend!(Backwards);

impl Plugin for Backwards {
    const NAME: &'static str = "backwards";

    fn devices() -> Result<Vec<Device>> {
        Ok(vec![Device::new(DEVICE, DeviceKind::Host)])
    }

    fn open(_index: usize) -> Result<Box<dyn ExecutionSpace>> {
        // The table applies the user's `EINKORN_ATOMICS` to these routes.
        let atomics = AtomicTable::new(|_, _, _| Route::native("the program's own code"), "", &[])?;
        Ok(Box::new(Self { atomics }))
    }
}

// SAFETY: each method does its work before it returns, on exactly the memory that it is given.
unsafe impl ExecutionSpace for Backwards {
    fn capabilities(&self) -> Capabilities {
        Capabilities {
            // Buffers are addresses, so the runtime sends native code to `run`, and no IR to `launch`.
            host_memory: true,
            prefers_left: false,
            has_f64: true,
            has_i64: true,
            max_team_size: 1,
            max_lanes: 1,
            scratch_bytes: 1 << 20,
            large_scratch_bytes: 64 << 20,
            max_allocation_bytes: 1 << 30,
        }
    }

    fn configuration(&self) -> Vec<Fact> {
        vec![Fact::brief("device", DEVICE), Fact::verbose("pieces", PIECES)]
    }

    fn atomic_route(&self, op: AtomicOp, ty: Scalar, space: AddressSpace) -> Route {
        self.atomics.route(op, ty, space)
    }

    fn allocate(&self, bytes: u64) -> Result<Buffer> {
        // SAFETY: the layout is not empty.
        let start = unsafe { alloc_zeroed(layout(bytes)?) };
        if start.is_null() { Err(Failure::out_of_memory("the allocator refused")) } else { Ok(Buffer(start as u64)) }
    }

    unsafe fn free(&self, buffer: Buffer, bytes: u64) {
        // SAFETY: `allocate` made the buffer with this layout.
        unsafe { dealloc(address(buffer, 0), layout(bytes).expect("it was allocated")) }
    }

    unsafe fn upload(&self, buffer: Buffer, offset: u64, from: *const u8, len: u64) -> Result {
        // SAFETY: the runtime vouches for both ranges.
        unsafe { address(buffer, offset).copy_from(from, len as usize) };
        Ok(())
    }

    unsafe fn download(&self, buffer: Buffer, offset: u64, to: *mut u8, len: u64) -> Result {
        // SAFETY: the runtime vouches for both ranges.
        unsafe { address(buffer, offset).copy_to(to, len as usize) };
        Ok(())
    }

    unsafe fn copy(&self, shape: &Shape, to: &Region, from: &Region) -> Result {
        for n in 0..shape.len() {
            // SAFETY: the runtime vouches for every element of both regions.
            unsafe { element(shape, to, n).copy_from(element(shape, from, n), shape.element_size as usize) };
        }
        Ok(())
    }

    unsafe fn fill(&self, shape: &Shape, to: &Region, value: &[u8]) -> Result {
        for n in 0..shape.len() {
            // SAFETY: the runtime vouches for every element of the region, and `value` is as long as one.
            unsafe { element(shape, to, n).copy_from(value.as_ptr(), value.len()) };
        }
        Ok(())
    }

    fn prepare(&self, _ir: &[u8]) -> Result<KernelId> {
        // A task brings its own code, so there is nothing to keep for a kernel.
        Ok(KernelId(0))
    }

    unsafe fn run(&self, task: &HostTask) -> Result {
        let piece = task.units.div_ceil(PIECES);
        let mut end = task.units;
        while end > 0 {
            let first = end.saturating_sub(piece);
            // SAFETY: the context is valid during this call, and no unit runs twice.
            if !unsafe { (task.run)(task.context, first, end) } {
                // The kernel faulted. The runtime has the error, and returns it.
                break;
            }
            end = first;
        }
        Ok(())
    }

    fn fence(&self) -> Result<Vec<Fault>> {
        Ok(Vec::new())
    }
}

/// Host memory must be aligned to 64 bytes.
fn layout(bytes: u64) -> Result<Layout> {
    Layout::from_size_align(bytes.max(1) as usize, 64).map_err(Failure::out_of_memory)
}

fn address(buffer: Buffer, byte: u64) -> *mut u8 {
    (buffer.0 + byte) as *mut u8
}

/// The address of a region's `n`th element, where the first dimension varies fastest.
fn element(shape: &Shape, region: &Region, mut n: u64) -> *mut u8 {
    let mut offset = region.offset;
    for dimension in 0..shape.rank() {
        offset += n % shape.extents[dimension] * region.strides[dimension];
        n /= shape.extents[dimension];
    }
    address(region.buffer, offset * shape.element_size)
}
