//! One worker's calls into a launch's vector code. A fault unwinds, as a native one does.

use crate::fault;
use crate::launch::call::Call;
use crate::launch::scratch::ChunkScratch;
use crate::native::pairwise::Subtotals;
use crate::types::PrivateCopy;
use einkorn_abi::Memory;
use einkorn_cpu::{Arguments, Code, Fault, Total, ViewAddress, Words};
use einkorn_ir::Domain;
use smallvec::SmallVec;
use std::ops::Range;

type Addresses = SmallVec<[ViewAddress; 16]>;

/// What all the workers of a launch have.
pub(super) struct Shared<'a> {
    call: &'a Call<'a, 'a>,
    code: &'a Code,
    words: Words,
    /// Those of a worker with no memory of its own. Working them out would take each worker through many cache lines.
    views: Option<Addresses>,
}

// SAFETY: workers only read the call, and the launching thread keeps its allocations alive until they are done.
unsafe impl Sync for Shared<'_> {}

pub(super) struct Worker<'a> {
    shared: &'a Shared<'a>,
    views: Addresses,
    _scratch: Option<ChunkScratch<'a>>,
}

impl<'a> Shared<'a> {
    /// The code is the call's own.
    pub fn new(call: &'a Call, code: &'a Code, strip_len: u64) -> Self {
        let views = (call.form.kernel.domain != Domain::Teams).then(|| addresses(call, None, PrivateCopy::NONE));
        Self { call, code, words: call.numbers().words(strip_len), views }
    }

    /// `private` is this thread's.
    pub fn worker(&self, private: PrivateCopy) -> Worker<'_> {
        if let Some(views) = self.views.as_ref().filter(|_| private.start.is_null()) {
            return Worker { shared: self, views: SmallVec::from_slice(views), _scratch: None };
        }
        let scratch = self.views.is_none().then(|| self.call.scratch.lend());
        Worker { shared: self, views: addresses(self.call, scratch.as_ref(), private), _scratch: scratch }
    }
}

fn addresses(call: &Call, scratch: Option<&ChunkScratch>, private: PrivateCopy) -> Addresses {
    let (arguments, kernel) = (&call.workspace.arguments, &call.form.kernel);
    let mut unclaimed = scratch.map_or(std::ptr::null_mut(), ChunkScratch::start);
    let views = arguments.views.iter().zip(&kernel.views).enumerate().map(|(position, (view, param))| {
        if view.memory == Memory::Global {
            let data = view.buffer.0.wrapping_add(view.offset * u64::from(param.element_size)) as *mut u8;
            let copy = call.form.accumulations[position].and_then(|_| private.find(data));
            return ViewAddress::new(copy.map_or(data, |copy| copy.as_ptr()), copy.is_some());
        }
        // Its bytes include room to align it, and no number needs more than 8.
        let data = unclaimed.map_addr(|address| address.next_multiple_of(8));
        unclaimed = unclaimed.wrapping_add(arguments.allocations[position].1);
        ViewAddress::new(data, call.prepared.fallbacks == 0)
    });
    views.collect()
}

impl Worker<'_> {
    fn checked<T>(&self, part: impl FnOnce(&Code, Arguments) -> Result<T, Fault>) -> T {
        let Shared { call, code, words, .. } = self.shared;
        part(code, Arguments { views: &self.views, words }).unwrap_or_else(|Fault { site, values }| {
            let arguments = &call.workspace.arguments;
            let view = |view: usize| Some((&*arguments.allocation(view).label, &arguments.views[view].extents));
            fault::raise(call.program.sites[site as usize].message(&values, true, view))
        })
    }

    /// The positions are in the range, and are this worker's alone.
    pub fn run(&self, positions: Range<u64>) -> Total {
        // SAFETY: the code was compiled for the call's facts, the call borrows its views, and the scratch is this worker's.
        self.checked(|code, with| unsafe { code.run(with, positions) })
    }

    pub fn apply(&self, positions: Range<u64>, earlier: &[Total]) {
        // SAFETY: as in `run`, and a scan's blocks are multiples of the strips.
        self.checked(|code, with| unsafe { code.apply(with, positions, earlier) });
    }

    pub fn joining(&self) -> impl Fn(Total, Total) -> Total {
        // SAFETY: as in `run`.
        |earlier, later| self.checked(|code, with| unsafe { code.join(with, earlier, later) })
    }

    /// Gives the launch's total, once all positions have run, and stores it if the kernel has a sink.
    pub fn finish(&self, subtotals: &Subtotals<Total>) -> Total {
        // SAFETY: as in `run`.
        let total = subtotals.total(self.checked(|code, with| unsafe { code.identity(with) }), self.joining());
        // SAFETY: as in `run`, and the other workers are done.
        self.checked(|code, with| unsafe { code.sink(with, total) });
        total
    }
}
