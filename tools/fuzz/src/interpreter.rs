//! The reference: the example backend that interprets the IR.
//!
//! It relies on no proof. It checks every access, and fails a launch if what the runtime claimed of it is false.

use einkorn_abi::ir::interpreter::{Options, Order, Outcome};
use einkorn_abi::ir::{Access, Kernel};
use einkorn_abi::{Device, ExecutionSpace, FAULT_TICKETS, Failure, Launch, Plugin, Result};
use einkorn_example_interpreter::Interpreter;

/// Far more than a generated kernel takes.
const STEPS: u64 = 200_000_000;

pub struct Reference;

impl Plugin for Reference {
    const NAME: &'static str = Interpreter::NAME;

    fn devices() -> Result<Vec<Device>> {
        Interpreter::devices()
    }

    fn open(_index: usize) -> Result<Box<dyn ExecutionSpace>> {
        // No other backend takes this order, so it shows a result that depends on one.
        let options = Options { order: Order::Backward, steps: STEPS, finds_collisions: true, ..Options::default() };
        Ok(Box::new(Interpreter::new(options, |kernel, launch, outcome| {
            complaint(kernel, launch, outcome)
                .map_or(Ok(()), |complaint| Err(Failure::device(format_args!("{complaint}, in\n{kernel}"))))
        })?))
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
        (kernel.to_string().parse().as_ref() != Ok(kernel))
            .then(|| "the text is not read back as the same kernel".into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use einkorn_abi::{Dimension, ViewArg};

    /// Runs `y[i] += i` over 0..4, where `y` has a stride and an extent, and gives the number of faults.
    fn add_index(stride: u64, extent: u64, in_bounds: bool, ticket: u32) -> Result<usize> {
        let text = "kernel over range 1  view x0: write, rank 1, size 8  for_each |v0: usize| {
            locate e0 = x0[v0] site 0  let v1: usize = load e0  let v2: usize = v1 + v0  store e0 = v2 }";
        let space = Reference::open(0)?;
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
