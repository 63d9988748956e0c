//! Copies of the views that a trial writes.

use super::host_views::HostViews;
use crate::Result;
use crate::allocation::Allocation;
use crate::launch::call::Call;
use crate::launch::program::Program;
use crate::types::Arguments;
use crate::view::copy_argument;
use einkorn_abi::{Memory, ViewArg};
use einkorn_ir::Access;
use einkorn_ir::interpreter::{Memory as _, Place};

pub(super) struct Copies<'a> {
    call: &'a Call<'a, 'a>,
    /// Atomic views may overlap, so the views of one allocation share a copy. It starts at the offset of the first.
    copies: Vec<(Allocation, u64, Vec<usize>)>,
}

impl<'a> Copies<'a> {
    pub fn allocate(call: &'a Call, trial: &Program) -> Result<Self> {
        let (arguments, params) = (&call.workspace.arguments, &trial.kernel().views);
        let is_written = |&view: &usize| {
            let ViewArg { memory, span, .. } = arguments.views[view];
            trial.is_indexed[view] && params[view].access != Access::Read && memory == Memory::Global && span > 0
        };
        let mut written = Vec::from_iter((0..arguments.allocations.len()).filter(is_written));
        let allocation = |view: &usize| arguments.allocations[*view].0;
        written.sort_by_key(allocation);
        let copy = |views: &[usize]| {
            let ends =
                views.iter().map(|&view| &arguments.views[view]).map(|view| (view.offset, view.offset + view.span));
            let (start, end) = ends.fold((u64::MAX, 0), |all, one| (all.0.min(one.0), all.1.max(one.1)));
            let bytes = (end - start) * u64::from(params[views[0]].element_size);
            Ok((
                Allocation::allocate(call.device, &arguments.allocation(views[0]).label, bytes)?,
                start,
                views.to_vec(),
            ))
        };
        let copies = written.chunk_by(|a, b| allocation(a) == allocation(b)).map(copy).collect::<Result<_>>()?;
        Ok(Self { call, copies })
    }

    /// Sets `into` to the launch's arguments, with the copies in place of their views, and without a buffer for prints.
    pub fn refresh_and_gather(&self, into: &mut Arguments) -> Result<()> {
        let Arguments { words, views, allocations, disjoint, .. } = &self.call.workspace.arguments;
        (into.words, into.views) = (words.clone(), views[..allocations.len()].to_vec());
        (into.allocations, into.disjoint) = (allocations.clone(), disjoint.clone());
        let kernel = self.call.program.kernel();
        for (copy, start, members) in &self.copies {
            for &view in members {
                into.views[view] = ViewArg { buffer: copy.buffer, offset: views[view].offset - start, ..views[view] };
                into.allocations[view].0 = copy;
                let (original, size) =
                    (self.call.workspace.arguments.allocation(view), kernel.views[view].element_size);
                if self.call.device.capabilities.host_memory && kernel.views[view].access == Access::Atomic {
                    // SAFETY: the launch borrows the original, and the copy is this trial's own and holds the view's span.
                    unsafe {
                        copy_atomically(size, &self.call.program.atomic_scalars[view], &into.views[view], &views[view])
                    };
                } else {
                    // SAFETY: as above. Only an atomic view can be shared with a writer, and a device's queues order those.
                    unsafe { copy_argument(size, (copy, &into.views[view]), (original, &views[view])) }?;
                }
            }
        }
        Ok(())
    }
}

/// Copies scalar by scalar, as another thread's launch may be updating them.
///
/// # Safety
///
/// Both arguments are valid on the host, for elements of this size with these scalars.
unsafe fn copy_atomically(element_size: u32, scalars: &[(u32, u32)], to: &ViewArg, from: &ViewArg) {
    // SAFETY: as the caller promises, and each place below is a scalar of an element of both.
    let mut memory = unsafe { HostViews::new([(to, element_size), (from, element_size)]) };
    for position in 0..from.extents.iter().product() {
        let step = |(rest, element), (extent, stride): (u64, u64)| (rest / extent, element + rest % extent * stride);
        let element =
            from.extents.into_iter().zip(from.strides).filter(|&(extent, _)| extent > 1).fold((position, 0), step).1;
        for &(offset, size) in scalars {
            let word = memory.load(Place { view: 1, element, offset, size });
            memory.store(Place { view: 0, element, offset, size }, word);
        }
    }
}
