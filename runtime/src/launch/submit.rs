//! Hands a checked launch over to a device.

use super::call::{Call, Workspace};
use super::prepared::Entry;
use super::program::Program;
use crate::Result;
use crate::allocation::Allocation;
use crate::device::{Checks, Use, Work, note_work};
use crate::space::Strictness;
use crate::types::Arguments;
use einkorn_abi::{Dimension, Launch, Memory};
use einkorn_ir::Access;

/// The views in the device's memory that a kernel indexes. The buffer for prints has no allocation, so a fault never spoils it.
fn reached(program: &Program, arguments: &Arguments) -> impl Iterator<Item = usize> + Clone {
    (0..arguments.allocations.len())
        .filter(|&view| program.is_indexed[view] && arguments.views[view].memory == Memory::Global)
}

impl Call<'_, '_> {
    /// Returns this thread's faults, and any that has spoilt one of the views.
    pub fn await_earlier_work(&self) -> Result<()> {
        if self.device.capabilities.host_memory {
            return Ok(());
        }
        let arguments = &self.workspace.arguments;
        let uses = reached(self.program, arguments).map(|view| arguments.allocation(view).usage(Use::Read));
        self.device.wait().and_then(|()| self.device.read(uses, |_| Ok(())))
    }

    /// Queues the launch on a device, and returns the words of its result if it has one.
    pub fn submit(&mut self) -> Result<&[u64]> {
        let (prepared, range, kernel) = (self.prepared, self.range, self.program.kernel());
        self.workspace.results.clear();
        match &prepared.staged {
            Some(staged) => self.submit_stages(staged)?,
            None => {
                self.workspace.results.resize(kernel.result_types().count(), 0);
                self.queue(&prepared.entry, self.label, &range[..kernel.domain.rank()], None)?;
            }
        }
        Ok(&self.workspace.results)
    }

    /// Queues one kernel with the launch's arguments. It may also write the allocation `own`.
    pub(super) fn queue(
        &mut self,
        entry: &Entry,
        label: &str,
        range: &[Dimension],
        own: Option<&Allocation>,
    ) -> Result<()> {
        let (kernel, can_fault) = (self.program.kernel(), self.proof().can_fault());
        let Workspace { arguments, selected, results, .. } = &mut *self.workspace;
        let arguments = &*arguments;
        let (params, views) = match &entry.selection {
            None => (&arguments.words[..], &arguments.views[..]),
            Some(selection) => selection.apply(arguments, selected),
        };
        let usage = |view: usize| if kernel.views[view].access == Access::Read { Use::Read } else { Use::Write };
        let uses = reached(self.program, arguments).map(|view| arguments.allocation(view).usage(usage(view)));
        let uses = uses.chain(own.map(|own| own.usage(Use::Write)));
        let label_of = |view| arguments.allocation(view).label.clone();
        let (sites, has_slices) = (&self.program.sites, self.program.has_slices);
        let labelled = &arguments.views[..arguments.allocations.len()];
        let checks = Checks { sites, has_slices, views: labelled, label_of: &label_of };
        let work = Work { kind: "kernel", label, checks: can_fault.then_some(checks) };
        self.device.run(uses, work, !results.is_empty(), |ticket, dependency| {
            if self.program.first_tag.is_some() {
                self.device.records.mark_used();
                note_work(None);
            }
            let launch = Launch {
                kernel: entry.id,
                label: label.into(),
                range: range.into(),
                params: params.into(),
                views: views.into(),
                team_size: self.bounds.team_size,
                lanes: self.bounds.lanes,
                fast_math: self.strictness == Strictness::FastMath,
                ticket,
            };
            // SAFETY: the arguments were gathered from the captures that the kernel was built for, and are borrowed.
            let launched = self.device.ask(|space| unsafe {
                match dependency {
                    None => space.launch(&launch, results),
                    Some(dependency) => space.launch_dependent(dependency, &launch, results),
                }
            });
            // A trial is waited for under this lock, so that no other thread's fence gets its fault.
            launched.map(|has_faults| has_faults || self.program.is_trial).map_err(|error| error.in_kernel(label))
        })
    }
}
