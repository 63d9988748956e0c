//! The reference: a backend without host memory, which runs the IR in its interpreter.
//!
//! It relies on no proof. It checks every access, and fails a launch if what the runtime claimed of it is false.

use einkorn_abi::ir::interpreter::{self, Memory, Options, Order, Outcome, Place, View};
use einkorn_abi::ir::{Access, AtomicOp, Kernel, Scalar};
use einkorn_abi::{
    AddressSpace, Buffer, Capabilities, Device, DeviceKind, ExecutionSpace, FAULT_TICKETS, Fact, Failure,
};
use einkorn_abi::{Fault, KernelId, Launch, Plugin, Region, Result, Route, Shape, ViewArg};
use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

const DEVICE: &str = "the IR's interpreter";

/// Far more than a generated kernel takes.
const STEPS: u64 = 200_000_000;

#[derive(Default)]
pub struct Interpreter(Mutex<State>);

#[derive(Default)]
struct State {
    buffers: HashMap<u64, Vec<u8>>,
    allocations: u64,
    kernels: Vec<Kernel>,
    faults: Vec<Fault>,
}

impl Plugin for Interpreter {
    const NAME: &'static str = "interpreter";

    fn devices() -> Result<Vec<Device>> {
        Ok(vec![Device::new(DEVICE, DeviceKind::Emulated)])
    }

    fn open(_index: usize) -> Result<Box<dyn ExecutionSpace>> {
        Ok(Box::new(Self::default()))
    }
}

impl Interpreter {
    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn bytes(buffers: &mut HashMap<u64, Vec<u8>>, buffer: Buffer, start: u64, len: u64) -> &mut [u8] {
    &mut buffers.get_mut(&buffer.0).expect("the runtime names only live buffers")[start as usize..][..len as usize]
}

/// The position in its buffer of each element's first byte.
fn elements(shape: &Shape, region: &Region) -> impl Iterator<Item = u64> {
    let position = |number: u64| {
        let axes = shape.extents.iter().zip(region.strides);
        axes.fold((region.offset, number), |(sum, rest), (extent, stride)| {
            (sum + rest % extent * stride, rest / extent)
        })
        .0
    };
    (0..shape.len()).map(move |number| position(number) * shape.element_size)
}

/// The buffers, as one launch sees them.
struct Views<'a> {
    buffers: &'a mut HashMap<u64, Vec<u8>>,
    kernel: &'a Kernel,
    views: &'a [ViewArg],
}

impl Views<'_> {
    fn scalar(&mut self, at: Place) -> &mut [u8] {
        let (view, element_size) = (&self.views[at.view], u64::from(self.kernel.views[at.view].element_size));
        bytes(
            self.buffers,
            view.buffer,
            (view.offset + at.element) * element_size + u64::from(at.offset),
            at.size.into(),
        )
    }
}

impl Memory for Views<'_> {
    fn load(&mut self, at: Place) -> u64 {
        self.scalar(at).iter().rfold(0, |word, &byte| word << 8 | u64::from(byte))
    }

    fn store(&mut self, at: Place, word: u64) {
        self.scalar(at).copy_from_slice(&word.to_le_bytes()[..at.size as usize]);
    }
}

/// What the runtime got wrong, if anything. No generated kernel has a race, apart from updates that should be atomic.
fn complaint(kernel: &Kernel, launch: &Launch, outcome: &Outcome) -> Option<String> {
    let mut left = outcome.faults.iter().filter_map(|fault| Some((fault.view?.index(), &fault.values)));
    let is_plain = |view: usize| kernel.views[view].access != Access::Atomic;
    if let Some((view, index)) = left.find(|&(view, _)| launch.views[view].in_bounds) {
        Some(format!("view x{view} was proved to be in bounds, and has no element {index:?}"))
    } else if let Some(fault) = outcome.faults.first().filter(|_| launch.ticket >= FAULT_TICKETS) {
        Some(format!("the launch was proved not to fault, and has {fault:?}"))
    } else if let Some(collision) = outcome.collisions.iter().find(|collision| is_plain(collision.view)) {
        Some(format!("iterations meet in a view that is not atomic: {collision:?}"))
    } else if let Some(view) = outcome.unwritten_reads.first() {
        Some(format!("scratch x{} is read before it is stored or zeroed", view.0))
    } else {
        outcome.halt.map(|halt| halt.to_string())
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
            scratch_bytes: 1 << 20,
            large_scratch_bytes: 1 << 24,
            max_allocation_bytes: 1 << 28,
        }
    }

    fn configuration(&self) -> Vec<Fact> {
        vec![Fact::brief("device", DEVICE)]
    }

    fn atomic_route(&self, _: AtomicOp, _: Scalar, _: AddressSpace) -> Route {
        Route::native("one statement runs at a time")
    }

    fn allocate(&self, bytes: u64) -> Result<Buffer> {
        let state = &mut *self.state();
        state.allocations += 1;
        state.buffers.insert(state.allocations, vec![0; bytes as usize]);
        Ok(Buffer(state.allocations))
    }

    unsafe fn free(&self, buffer: Buffer, _bytes: u64) {
        self.state().buffers.remove(&buffer.0);
    }

    unsafe fn upload(&self, buffer: Buffer, offset: u64, from: *const u8, len: u64) -> Result {
        // SAFETY: the runtime vouches for `from`, and the slice has `len` bytes. No generated kernel's element has padding.
        unsafe { from.copy_to(bytes(&mut self.state().buffers, buffer, offset, len).as_mut_ptr(), len as usize) };
        Ok(())
    }

    unsafe fn download(&self, buffer: Buffer, offset: u64, to: *mut u8, len: u64) -> Result {
        // SAFETY: the runtime vouches for `to`, and the slice has `len` bytes.
        unsafe { to.copy_from(bytes(&mut self.state().buffers, buffer, offset, len).as_ptr(), len as usize) };
        Ok(())
    }

    unsafe fn copy(&self, shape: &Shape, to: &Region, from: &Region) -> Result {
        let buffers = &mut self.state().buffers;
        for (target, source) in elements(shape, to).zip(elements(shape, from)) {
            let element = bytes(buffers, from.buffer, source, shape.element_size).to_vec();
            bytes(buffers, to.buffer, target, shape.element_size).copy_from_slice(&element);
        }
        Ok(())
    }

    unsafe fn fill(&self, shape: &Shape, to: &Region, element: &[u8]) -> Result {
        let buffers = &mut self.state().buffers;
        elements(shape, to)
            .for_each(|target| bytes(buffers, to.buffer, target, shape.element_size).copy_from_slice(element));
        Ok(())
    }

    fn prepare(&self, ir: &[u8]) -> Result<KernelId> {
        let kernel = Kernel::decode(ir).map_err(Failure::unsupported)?;
        if kernel.to_string().parse().as_ref() != Ok(&kernel) {
            return Err(Failure::device(format_args!("this text is not read back as the same kernel:\n{kernel}")));
        }
        let kernels = &mut self.state().kernels;
        kernels.push(kernel);
        Ok(KernelId(kernels.len() as u64 - 1))
    }

    unsafe fn launch(&self, launch: &Launch, results: &mut [u64]) -> Result<bool> {
        let State { buffers, kernels, faults, .. } = &mut *self.state();
        let (kernel, mut range) = (&kernels[launch.kernel.0 as usize], launch.range.to_vec());
        range.sort_by_key(|dimension| dimension.axis);
        let layout = |view: &ViewArg| View {
            is_scratch: view.memory != einkorn_abi::Memory::Global,
            extents: view.extents,
            strides: view.strides,
        };
        let numbers = interpreter::Launch {
            range: range.iter().map(|dimension| (dimension.start, dimension.len)).collect(),
            params: launch.params.to_vec(),
            views: launch.views.iter().map(layout).collect(),
            wide_usize: true,
        };
        // No other backend takes this order, so it shows a result that depends on one.
        let options = Options { order: Order::Backward, steps: STEPS, finds_collisions: true, ..Options::default() };
        let outcome = interpreter::run(kernel, &numbers, &mut Views { buffers, kernel, views: &launch.views }, options);
        if let Some(complaint) = complaint(kernel, launch, &outcome) {
            return Err(Failure::device(format_args!("{complaint}, in\n{kernel}")));
        }
        match outcome.faults.first() {
            None => results.copy_from_slice(&outcome.results),
            Some(fault) => {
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

#[cfg(test)]
mod tests {
    use super::*;
    use einkorn_abi::Dimension;

    /// Runs `y[i] += i` over 0..4, where `y` has a stride and an extent, and gives the number of faults.
    fn add_index(stride: u64, extent: u64, in_bounds: bool, ticket: u32) -> Result<usize> {
        let text = "kernel over range 1  view x0: write, rank 1, size 8  for_each |v0: usize| {
            locate e0 = x0[v0] site 0  let v1: usize = load e0  let v2: usize = v1 + v0  store e0 = v2 }";
        let space = Interpreter::default();
        let kernel = space.prepare(&text.parse::<Kernel>().map_err(Failure::device)?.encode())?;
        let (memory, buffer) = (einkorn_abi::Memory::Global, space.allocate(32)?);
        let views =
            [ViewArg { memory, in_bounds, buffer, offset: 0, span: 4, extents: [extent; 8], strides: [stride; 8] }];
        let range = [Dimension { axis: 0, start: 0, len: 4 }];
        let (label, range, params, views) = ("".into(), range[..].into(), [][..].into(), views[..].into());
        let launch = Launch { kernel, label, range, params, views, team_size: 0, lanes: 0, fast_math: false, ticket };
        // SAFETY: the arguments match the kernel, and the view lies inside the buffer.
        unsafe { space.launch(&launch, &mut []) }?;
        Ok(space.fence()?.len())
    }

    #[test]
    fn a_false_claim_fails_the_launch() {
        let fails = |outcome: Result<usize>, how: &str| outcome.is_err_and(|failure| failure.to_string().contains(how));
        assert_eq!(add_index(1, 4, true, FAULT_TICKETS).ok(), Some(0));
        assert_eq!(add_index(1, 3, false, 0).ok(), Some(1));
        assert!(fails(add_index(1, 3, true, 0), "proved to be in bounds, and has no element [3]"));
        assert!(fails(add_index(1, 3, false, FAULT_TICKETS), "proved not to fault"));
        assert!(fails(add_index(0, 4, true, FAULT_TICKETS), "iterations meet"));
    }
}
