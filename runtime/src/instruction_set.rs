//! The instructions that host kernels may use.

use crate::{Error, Result};
use einkorn_abi::settings;
use einkorn_cpu::InstructionSet;
use std::sync::LazyLock;

const NAMES: [(&str, InstructionSet); 3] =
    [("baseline", InstructionSet::Baseline), ("avx2", InstructionSet::Avx2), ("avx512", InstructionSet::Avx512)];

static ALLOWED: LazyLock<Result<InstructionSet>> = LazyLock::new(|| {
    let widest = settings::ISA.get().map_or(Ok(InstructionSet::Avx512), |value| value.one_of(&NAMES));
    Ok(widest.map_err(Error::invalid)?.min(InstructionSet::of_processor()))
});

/// No space opens unless this passes.
pub(crate) fn check_settings() -> Result<()> {
    ALLOWED.clone().map(drop)
}

/// The most that the processor and the user's setting allow.
pub(crate) fn allowed() -> InstructionSet {
    *ALLOWED.as_ref().unwrap_or(&InstructionSet::Baseline)
}

/// That of rustc's bodies. They have no form for AVX-512, under which rustc 1.95 and 1.96 miscompile shifts beside masks.
pub(crate) fn of_native_bodies() -> String {
    if cfg!(target_feature = "avx512f") {
        return "AVX-512, which this program's build turns on".to_owned();
    }
    allowed().min(InstructionSet::Avx2).to_string()
}
