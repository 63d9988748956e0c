//! A whole backend without host memory. It runs each kernel in the IR's interpreter, where a real one would compile it.

mod memory;

use einkorn_abi::ir::interpreter::{self, Leaves, Options, Outcome, View};
use einkorn_abi::ir::{AtomicOp, Kernel, Scalar};
use einkorn_abi::{AddressSpace, AtomicTable, Buffer, Capabilities, Device, DeviceKind, ExecutionSpace, Fact, Failure};
use einkorn_abi::{Fault, KernelId, Launch, Memory, Plugin, Region, Result, Route, STRIPPED_RANGE, Shape, ViewArg};
use memory::{Buffers, Views};
use std::sync::{Mutex, MutexGuard, PoisonError};

const DEVICE: &str = "the IR's interpreter";

/// Sees what each launch did, and may fail it.
pub type Inspection = fn(&Kernel, &Launch, &Outcome) -> Result;

pub struct Interpreter {
    atomics: AtomicTable,
    options: Options,
    inspection: Inspection,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    buffers: Buffers,
    kernels: Vec<Kernel>,
    faults: Vec<Fault>,
}

impl Plugin for Interpreter {
    const NAME: &'static str = "interpreter";

    fn devices() -> Result<Vec<Device>> {
        Ok(vec![Device::new(DEVICE, DeviceKind::Emulated)])
    }

    fn open(_index: usize) -> Result<Box<dyn ExecutionSpace>> {
        Ok(Box::new(Self::new(Options { stops_at_fault: true, ..Options::default() }, |_, _, _| Ok(()))?))
    }
}

einkorn_abi::export_backend!(Interpreter);

impl Interpreter {
    pub fn new(options: Options, inspection: Inspection) -> Result<Self> {
        // The table applies the user's `EINKORN_ATOMICS` to the best route of each operation.
        let atomics = AtomicTable::new(|_, _, _| Route::native("one statement runs at a time"), DEVICE, &[])?;
        Ok(Self { atomics, options, inspection, state: Mutex::default() })
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

// SAFETY: each method does its work before it returns, and reaches buffers only through checked slices.
unsafe impl ExecutionSpace for Interpreter {
    fn capabilities(&self) -> Capabilities {
        Capabilities {
            host_memory: false,
            prefers_left: false,
            has_f64: true,
            has_i64: true,
            max_team_size: 1,
            max_lanes: 1,
            scratch_bytes: 64 << 10,
            large_scratch_bytes: 1 << 24,
            max_allocation_bytes: 1 << 28,
        }
    }

    fn configuration(&self) -> Vec<Fact> {
        vec![Fact::brief("device", DEVICE), Fact::brief("compiler", "none")]
    }

    fn atomic_route(&self, op: AtomicOp, ty: Scalar, space: AddressSpace) -> Route {
        self.atomics.route(op, ty, space)
    }

    fn allocate(&self, bytes: u64) -> Result<Buffer> {
        self.state().buffers.allocate(bytes)
    }

    unsafe fn free(&self, buffer: Buffer, _bytes: u64) {
        self.state().buffers.free(buffer);
    }

    unsafe fn upload(&self, buffer: Buffer, offset: u64, from: *const u8, len: u64) -> Result {
        // SAFETY: the runtime vouches for `from`, and the slice has `len` bytes.
        unsafe { from.copy_to(self.state().buffers.bytes(buffer, offset, len).as_mut_ptr().cast(), len as usize) };
        Ok(())
    }

    unsafe fn download(&self, buffer: Buffer, offset: u64, to: *mut u8, len: u64) -> Result {
        // SAFETY: the runtime vouches for `to`, and the slice has `len` bytes.
        unsafe { to.copy_from(self.state().buffers.bytes(buffer, offset, len).as_ptr().cast(), len as usize) };
        Ok(())
    }

    unsafe fn copy(&self, shape: &Shape, to: &Region, from: &Region) -> Result {
        self.state().buffers.copy(shape, to, from);
        Ok(())
    }

    unsafe fn fill(&self, shape: &Shape, to: &Region, element: &[u8]) -> Result {
        self.state().buffers.fill(shape, to, element);
        Ok(())
    }

    fn prepare(&self, ir: &[u8]) -> Result<KernelId> {
        let (kernel, kernels) = (Kernel::decode(ir).map_err(Failure::unsupported)?, &mut self.state().kernels);
        kernels.push(kernel);
        Ok(KernelId(kernels.len() as u64 - 1))
    }

    unsafe fn launch(&self, launch: &Launch, results: &mut [u64]) -> Result<bool> {
        let State { buffers, kernels, faults } = &mut *self.state();
        let kernel = &kernels[launch.kernel.0 as usize];
        let layout = |view: &ViewArg| View {
            is_scratch: view.memory != Memory::Global,
            extents: view.extents,
            strides: view.strides,
        };
        let (mut range, mut leaves) = (launch.range.to_vec(), Leaves::ROW_MAJOR);
        // The range comes with its fastest dimension first, and that order shapes a sum of floats.
        range.iter().enumerate().for_each(|(slowness, dimension)| leaves.slowness[dimension.axis as usize] = slowness);
        leaves.are_strips = range.iter().map(|dimension| dimension.len).product::<u64>() >= STRIPPED_RANGE;
        range.sort_by_key(|dimension| dimension.axis);
        let numbers = interpreter::Launch {
            range: range.iter().map(|dimension| (dimension.start, dimension.len)).collect(),
            params: launch.params.to_vec(),
            views: launch.views.iter().map(layout).collect(),
            wide_usize: true,
        };
        let outcome = interpreter::run(
            kernel,
            &numbers,
            &mut Views { buffers, kernel, views: &launch.views },
            Options { leaves, ..self.options },
        );
        (self.inspection)(kernel, launch, &outcome)?;
        match (outcome.halt, outcome.faults.first()) {
            (Some(halt), _) => return Err(Failure::device(halt)),
            (None, None) => results.copy_from_slice(&outcome.results),
            (None, Some(fault)) => {
                let values = std::array::from_fn(|position| fault.values.get(position).copied().unwrap_or(0));
                faults.push(Fault { ticket: launch.ticket, site: fault.site.0, values });
            }
        }
        Ok(!results.is_empty() && !faults.is_empty())
    }

    fn fence(&self) -> Result<Vec<Fault>> {
        Ok(std::mem::take(&mut self.state().faults))
    }
}
