//! The forms in which a host loop is compiled, and which of them the processor and the user's settings allow.

use crate::{Error, Result};
use einkorn_abi::settings;
use einkorn_cpu::InstructionSet;
use std::sync::LazyLock;

/// Nothing is known.
pub(crate) const GENERAL: u8 = 0;
/// The last dimension of the range and of every indexed view is the fastest, with stride 1.
pub(crate) const RACY: u8 = 1;
/// As `RACY`, and no two iterations meet in a view that is written plainly.
pub(crate) const CHECKED: u8 = 2;
/// As `CHECKED`, and every index is proved in bounds.
pub(crate) const PROVED: u8 = 3;
/// As `PROVED`, with the first dimension in place of the last.
pub(crate) const PROVED_LEFT: u8 = 4;

const INSTRUCTION_SETS: [(&str, InstructionSet); 3] =
    [("baseline", InstructionSet::Baseline), ("avx2", InstructionSet::Avx2), ("avx512", InstructionSet::Avx512)];

const FORMS: [(&str, u8); 4] = [("general", GENERAL), ("racy", RACY), ("checked", CHECKED), ("proved", PROVED)];

/// The most that the processor and the user's settings allow.
#[derive(Clone, Copy)]
pub(crate) struct Allowed {
    pub instruction_set: InstructionSet,
    pub form: u8,
}

static ALLOWED: LazyLock<Result<Allowed>> = LazyLock::new(|| {
    let widest = settings::ISA.get().map_or(Ok(InstructionSet::Avx512), |value| value.one_of(&INSTRUCTION_SETS));
    let instruction_set = widest.map_err(Error::invalid)?.min(InstructionSet::of_processor());
    let form = settings::HOST_FORM.get().map_or(Ok(PROVED), |value| value.one_of(&FORMS)).map_err(Error::invalid)?;
    Ok(Allowed { instruction_set, form })
});

/// No space opens unless this passes.
pub(crate) fn check_settings() -> Result<()> {
    ALLOWED.clone().map(drop)
}

pub(crate) fn allowed() -> Allowed {
    *ALLOWED.as_ref().unwrap_or(&Allowed { instruction_set: InstructionSet::Baseline, form: GENERAL })
}

/// That of rustc's bodies. They have no form for AVX-512, under which rustc 1.95 and 1.96 miscompile shifts beside masks.
pub(crate) fn instruction_set() -> String {
    if cfg!(target_feature = "avx512f") {
        return "AVX-512, which this program's build turns on".to_owned();
    }
    allowed().instruction_set.min(InstructionSet::Avx2).to_string()
}

pub(crate) fn vector_instructions() -> InstructionSet {
    allowed().instruction_set
}

/// The name of the best form that is allowed, if the user has ruled some out.
pub(crate) fn host_form() -> Option<&'static str> {
    FORMS.iter().find(|&&(_, form)| form == allowed().form && form < PROVED).map(|&(name, _)| name)
}

/// The best form up to `cap` that is sound where `facts` hold. Each form up to `PROVED` assumes all that the one before
/// it does, but only `GENERAL` leaves open which dimension is the fastest.
pub(crate) fn capped(facts: u8, cap: u8) -> u8 {
    match facts {
        _ if cap == PROVED => facts,
        PROVED_LEFT => GENERAL,
        _ => facts.min(cap),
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
