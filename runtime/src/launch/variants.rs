//! The compiled forms of a host loop, and the choice among them. All do the same arithmetic in the same order.

use super::call::Call;
use crate::instruction_set;
use crate::types::PrivateCopy;
use einkorn_abi::Memory;
use einkorn_cpu::InstructionSet;

/// It assumes nothing.
pub(super) const GENERAL: u8 = 0;
/// No iterations meet in a written view, and the last dimension of the range and of every indexed view is the fastest, with
/// stride 1. On x86-64 this form and the next need AVX2.
const CONTIGUOUS: u8 = 1;
/// Every index is also proved in bounds. With their checks, stencils and teams' inner loops take twice as long.
pub(super) const PROVED: u8 = 2;

fn is_contiguous(call: &Call) -> bool {
    let (views, params) = (&call.workspace.arguments.views, &call.program.kernel().views);
    let suits = |at: usize| {
        let (view, last) = (&views[at], usize::from(params[at].rank).checked_sub(1));
        // A team is one worker, so its scratch is its own.
        (view.memory != Memory::Global || call.proof().between_iterations(at).exclusive)
            && (!call.program.is_indexed[at]
                || last.is_none_or(|last| view.strides[last] == 1 || view.extents[last] <= 1))
    };
    call.prepared.fallbacks == 0
        && call.range()[0].axis as usize + 1 == call.range().len()
        && (0..views.len()).all(suits)
}

/// The loop of one pattern.
pub(super) trait Job: Sync {
    /// Runs some units. Implementations are always inlined, to take on their caller's instruction set.
    ///
    /// # Safety
    ///
    /// The form suits the launch, no unit runs twice, and `private` is this thread's.
    unsafe fn run<const FORM: u8>(&self, first: u64, end: u64, private: PrivateCopy);
}

pub(super) type Variant<J> = unsafe fn(&J, u64, u64, PrivateCopy);

unsafe fn general<J: Job>(job: &J, first: u64, end: u64, private: PrivateCopy) {
    // SAFETY: the contracts are the same.
    unsafe { job.run::<GENERAL>(first, end, private) }
}

#[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2,fma,bmi1,bmi2,lzcnt,popcnt"))]
unsafe fn contiguous<J: Job, const FORM: u8>(job: &J, first: u64, end: u64, private: PrivateCopy) {
    // SAFETY: `choose` gives this function only for such a launch.
    unsafe { job.run::<FORM>(first, end, private) }
}

fn form_of(call: &Call) -> u8 {
    let lacks_avx2 = cfg!(target_arch = "x86_64") && instruction_set::allowed() == InstructionSet::Baseline;
    match () {
        () if lacks_avx2 || !is_contiguous(call) => GENERAL,
        () if call.workspace.arguments.views.iter().any(|view| !view.in_bounds) => CONTIGUOUS,
        () => PROVED,
    }
}

pub(super) fn choose<J: Job>(call: &Call) -> Variant<J> {
    match form_of(call) {
        GENERAL => general::<J>,
        CONTIGUOUS => contiguous::<J, CONTIGUOUS>,
        _ => contiguous::<J, PROVED>,
    }
}
