//! The two compiled forms of a host loop, and the choice between them.
//!
//! The general one assumes nothing. The contiguous one is for a launch whose iterations do not meet in a written view, and in
//! which the last dimension of the range and of every indexed view is the fastest, with stride 1. On x86-64 it needs AVX2.
//! Both check every index, and do the same arithmetic in the same order.

use super::call::Call;
use crate::instruction_set;
use crate::types::PrivateCopy;
use einkorn_abi::Memory;
use einkorn_cpu::InstructionSet;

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
    /// The launch is contiguous if the form is, no unit runs twice, and `private` is this thread's.
    unsafe fn run<const IS_CONTIGUOUS: bool>(&self, first: u64, end: u64, private: PrivateCopy);
}

pub(super) type Variant<J> = unsafe fn(&J, u64, u64, PrivateCopy);

unsafe fn general<J: Job>(job: &J, first: u64, end: u64, private: PrivateCopy) {
    // SAFETY: the contracts are the same.
    unsafe { job.run::<false>(first, end, private) }
}

#[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2,fma,bmi1,bmi2,lzcnt,popcnt"))]
unsafe fn contiguous<J: Job>(job: &J, first: u64, end: u64, private: PrivateCopy) {
    // SAFETY: `choose` gives this function only for such a launch.
    unsafe { job.run::<true>(first, end, private) }
}

fn takes_contiguous_form(call: &Call) -> bool {
    (cfg!(not(target_arch = "x86_64")) || instruction_set::allowed() != InstructionSet::Baseline) && is_contiguous(call)
}

pub(super) fn choose<J: Job>(call: &Call) -> Variant<J> {
    if takes_contiguous_form(call) { contiguous::<J> } else { general::<J> }
}
