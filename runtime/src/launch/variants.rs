//! The compiled forms of a host loop, and the choice among them.
//!
//! Each loop is compiled a few times, for different facts about its views and different instruction sets. All forms
//! do the same arithmetic in the same order, so they give the same bits.

use super::call::Call;
use super::{PrivateCopy, Treatment};
use crate::types::{Mode, UnitStride};
use crate::{Error, Result};
use einkorn_abi::{Memory, ViewArg, settings};
use std::sync::LazyLock;

/// Nothing is known.
pub(super) const GENERAL: u8 = 0;
/// The last dimension of the range and of every view is the fastest, with stride 1.
pub(super) const RACY: u8 = 1;
/// As `RACY`, and no two iterations meet in a view that is written plainly.
pub(super) const CHECKED: u8 = 2;
/// As `CHECKED`, and every index is proved in bounds.
pub(super) const PROVED: u8 = 3;
/// As `PROVED`, with the first dimension in place of the last.
pub(super) const PROVED_LEFT: u8 = 4;

#[inline(always)]
pub(super) fn mode<const FACTS: u8>(
    fallbacks: u16,
    treatments: &[Treatment],
    scratch: Option<*mut u8>,
    private: PrivateCopy,
    levels: [*mut u8; 3],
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
    }
}

fn facts(call: &Call) -> u8 {
    let (views, params) = (&call.workspace.arguments.views, &call.program.kernel().views);
    // A team is one worker, so its scratch is its own.
    let is_shared = |view: usize| !call.proof().between_iterations(view).exclusive;
    let races = (0..views.len()).any(|view| views[view].memory == Memory::Global && is_shared(view));
    let unit_stride = |end: fn(usize) -> usize| {
        let is_unit = |view: &ViewArg, axis: usize| view.strides[axis] == 1 || view.extents[axis] <= 1;
        let mut ranked = views.iter().zip(params).filter(|(_, param)| param.rank > 0);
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

#[derive(Clone, Copy)]
enum Level {
    Baseline,
    Avx2,
}

/// There is no form for AVX-512, under which rustc 1.95 and 1.96 miscompile shifts that stand beside masks.
const LEVELS: [(&str, Level); 3] = [("baseline", Level::Baseline), ("avx2", Level::Avx2), ("avx512", Level::Avx2)];

const FORMS: [(&str, u8); 4] = [("general", GENERAL), ("racy", RACY), ("checked", CHECKED), ("proved", PROVED)];

/// The most that the processor and the user's settings allow.
#[derive(Clone, Copy)]
struct Caps {
    level: Level,
    form: u8,
}

static CAPS: LazyLock<Result<Caps>> = LazyLock::new(|| {
    let level = settings::ISA.get().map_or(Ok(Level::Avx2), |value| value.one_of(&LEVELS)).map_err(Error::invalid)?;
    let form = settings::HOST_FORM.get().map_or(Ok(PROVED), |value| value.one_of(&FORMS)).map_err(Error::invalid)?;
    Ok(Caps { level: if has_avx2() { level } else { Level::Baseline }, form })
});

/// No space opens unless this passes.
pub(crate) fn check_caps() -> Result<()> {
    CAPS.clone().map(drop)
}

fn caps() -> Caps {
    *CAPS.as_ref().unwrap_or(&Caps { level: Level::Baseline, form: GENERAL })
}

fn has_avx2() -> bool {
    #[cfg(target_arch = "x86_64")]
    {
        use std::is_x86_feature_detected as has;
        has!("avx2") && has!("fma") && has!("bmi1") && has!("bmi2") && has!("lzcnt") && has!("popcnt")
    }
    #[cfg(not(target_arch = "x86_64"))]
    false
}

pub(crate) fn instruction_set() -> &'static str {
    match caps().level {
        _ if cfg!(target_feature = "avx512f") => "AVX-512, which this program's build turns on",
        Level::Baseline => "the baseline instruction set",
        Level::Avx2 => "AVX2",
    }
}

/// The name of the best form that is allowed, if the user has ruled some out.
pub(crate) fn host_form() -> Option<&'static str> {
    FORMS.iter().find(|&&(_, form)| form == caps().form && form < PROVED).map(|&(name, _)| name)
}

/// The best form up to `cap` that is sound where `facts` hold. Each form up to `PROVED` assumes all that the one before
/// it does, but only `GENERAL` leaves open which dimension is the fastest.
fn capped(facts: u8, cap: u8) -> u8 {
    match facts {
        _ if cap == PROVED => facts,
        PROVED_LEFT => GENERAL,
        _ => facts.min(cap),
    }
}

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
    let Caps { level, form } = caps();
    match (capped(facts(call), form), level) {
        #[cfg(target_arch = "x86_64")]
        (_, Level::Baseline) => baseline::<J, GENERAL>,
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cap_gives_the_best_form_that_assumes_no_more_than_is_known() {
        let under = |cap| [GENERAL, RACY, CHECKED, PROVED, PROVED_LEFT].map(|facts| capped(facts, cap));
        assert_eq!(under(GENERAL), [GENERAL; 5]);
        assert_eq!(under(RACY), [GENERAL, RACY, RACY, RACY, GENERAL]);
        assert_eq!(under(CHECKED), [GENERAL, RACY, CHECKED, CHECKED, GENERAL]);
        assert_eq!(under(PROVED), [GENERAL, RACY, CHECKED, PROVED, PROVED_LEFT]);
    }
}
