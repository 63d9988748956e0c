//! Runs a trial on the host through the IR's interpreter, when that is quicker than a compile or there is no compiler.

use super::host_views::HostViews;
use crate::launch::call::Call;
use crate::launch::dispatch::dispatch;
use crate::{Result, fault};
use einkorn_abi::Memory;
use einkorn_ir::Pattern;
use einkorn_ir::interpreter::{self, Halt, Launch, Options, View};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

/// Gives false if the launch has more than about so many steps.
pub(super) fn run(call: &Call, steps: u64) -> Result<bool> {
    let (kernel, arguments) = (&call.form.kernel, &call.workspace.arguments);
    let mut range = call.range().to_vec();
    range.sort_by_key(|dimension| dimension.axis);
    let views = arguments.views.iter().map(|view| View {
        is_scratch: view.memory != Memory::Global,
        extents: view.extents,
        strides: view.strides,
    });
    let range = range.iter().map(|dimension| (dimension.start, dimension.len)).collect();
    let launch = Launch { range, params: arguments.words.clone(), views: views.collect(), wide_usize: true };
    let names = Vec::from_iter(
        arguments.views.iter().enumerate().map(|(at, view)| (&*arguments.allocation(at).label, &view.extents)),
    );
    let views = &arguments.views;
    let (sites, items, is_finished) = (&call.program.sites, call.items, AtomicBool::new(true));
    // A run with a limit is short, and any but a plain loop needs its values in order.
    let is_shared = steps == u64::MAX && matches!(kernel.pattern, Pattern::For(_));
    dispatch(call, call.prepared.entry.id, if is_shared { items } else { 1 }, items, &|first, end| {
        let part = Some(if is_shared { (first, end) } else { (0, items) });
        let options = Options { steps, part, stops_at_fault: true, ..Options::default() };
        // SAFETY: the interpreter asks only for aligned scalars inside the views, which the trial borrows. It stores only
        // to the trial's own memory, which every worker reaches in this way.
        let mut memory = unsafe { HostViews::new(views.iter().zip(kernel.views.iter().map(|view| view.element_size))) };
        let outcome = interpreter::run(kernel, &launch, &mut memory, options);
        match (outcome.faults.first(), outcome.halt) {
            (Some(found), _) => {
                fault::raise(sites[found.site.index()].message(&found.values, true, |view| names.get(view).copied()))
            }
            (None, Some(Halt::OutOfSteps)) => is_finished.store(false, Relaxed),
            (None, Some(halt)) => fault::raise(halt.to_string()),
            (None, None) => {}
        }
    })?;
    Ok(is_finished.into_inner())
}
