//! The compiled forms of a host loop, and the choice among them.
//!
//! Each loop is compiled a few times, for different facts about its views and different instruction sets. All forms
//! do the same arithmetic in the same order, so they give the same bits.

use super::call::Call;
use crate::host_forms::{Allowed, CHECKED, GENERAL, PROVED, PROVED_LEFT, RACY, allowed, capped};
use crate::types::{Heap, Mode, PrivateCopy, Treatment, UnitStride};
use einkorn_abi::{Memory, ViewArg};

#[inline(always)]
pub(super) fn mode<const FACTS: u8>(
    fallbacks: u16,
    treatments: &[Treatment],
    scratch: Option<*mut u8>,
    private: PrivateCopy,
    (levels, heap): ([*mut u8; 3], *mut Heap),
) -> Mode {
    let unit_stride = match FACTS {
        GENERAL => UnitStride::Unknown,
        PROVED_LEFT => UnitStride::First,
        _ => UnitStride::Last,
    };
    let fallbacks = if FACTS == GENERAL { fallbacks } else { 0 };
    Mode {
        checked: FACTS < PROVED,
        unit_stride,
        racy: FACTS < CHECKED,
        treatments,
        views_seen: 0,
        writable: true,
        fallbacks,
        scratch,
        private,
        levels,
        is_in_list: false,
        heap,
    }
}

fn facts(call: &Call) -> u8 {
    let (views, params) = (&call.workspace.arguments.views, &call.program.kernel().views);
    // A team is one worker, so its scratch is its own.
    let is_shared = |view: usize| !call.proof().between_iterations(view).exclusive;
    let races = (0..views.len()).any(|view| views[view].memory == Memory::Global && is_shared(view));
    let unit_stride = |end: fn(usize) -> usize| {
        let is_unit = |view: &ViewArg, axis: usize| view.strides[axis] == 1 || view.extents[axis] <= 1;
        let indexed = views.iter().zip(params).zip(&call.program.is_indexed).filter(|(_, is_indexed)| **is_indexed);
        let mut ranked = indexed.map(|(view, _)| view).filter(|(_, param)| param.rank > 0);
        call.range()[0].axis as usize == end(call.range().len())
            && ranked.all(|(view, param)| is_unit(view, end(param.rank.into())))
    };
    let proved = views.iter().all(|view| view.in_bounds);
    match () {
        () if call.prepared.fallbacks != 0 => GENERAL,
        () if races => [GENERAL, RACY][usize::from(unit_stride(|rank| rank - 1))],
        () if unit_stride(|rank| rank - 1) => [CHECKED, PROVED][usize::from(proved)],
        () if proved && unit_stride(|_| 0) => PROVED_LEFT,
        () => GENERAL,
    }
}

/// The loop of one pattern.
pub(super) trait Job: Sync {
    /// Whether the range has several dimensions.
    const IS_BOX: bool;

    /// Runs some units. Implementations are always inlined, to take on their caller's instruction set.
    ///
    /// # Safety
    ///
    /// `FACTS` hold for the launch, no unit runs twice, and `private` is this thread's.
    unsafe fn run<const FACTS: u8>(&self, first: u64, end: u64, private: PrivateCopy);
}

pub(super) type Variant<J> = unsafe fn(&J, u64, u64, PrivateCopy);

macro_rules! instruction_sets {
    ($($(#[$attribute:meta])* $name:ident,)*) => {$(
        $(#[$attribute])*
        unsafe fn $name<J: Job, const FACTS: u8>(job: &J, first: u64, end: u64, private: PrivateCopy) {
            // SAFETY: `choose` gives this function only where the facts hold.
            unsafe { job.run::<FACTS>(first, end, private) }
        }
    )*};
}

instruction_sets! {
    baseline,
    #[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2,fma,bmi1,bmi2,lzcnt,popcnt"))]
    usual,
}

/// The best form that is sound for this call on this processor. Every form costs compile time, so an x86 without AVX2
/// gets only the general form, and a box has its left form in place of the racy one.
pub(super) fn choose<J: Job>(call: &Call) -> Variant<J> {
    let Allowed { instruction_set, form } = allowed();
    match (capped(facts(call), form), instruction_set) {
        #[cfg(target_arch = "x86_64")]
        (_, einkorn_cpu::InstructionSet::Baseline) => baseline::<J, GENERAL>,
        (PROVED, _) => usual::<J, PROVED>,
        (CHECKED, _) => usual::<J, CHECKED>,
        (RACY, _) => {
            if const { J::IS_BOX } {
                usual::<J, GENERAL>
            } else {
                usual::<J, RACY>
            }
        }
        (PROVED_LEFT, _) => {
            if const { J::IS_BOX } {
                usual::<J, PROVED_LEFT>
            } else {
                usual::<J, GENERAL>
            }
        }
        _ => usual::<J, GENERAL>,
    }
}
