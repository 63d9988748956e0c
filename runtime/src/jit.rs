//! Whether host kernels run as vector code, and the LLVM that compiles it.

use crate::{Error, Result};
use einkorn_abi::settings;
use einkorn_cpu::Llvm;
use std::sync::LazyLock;

static LLVM: LazyLock<Result<Option<&Llvm>>> = LazyLock::new(|| {
    if !settings::JIT.get().map_or(Ok(false), |value| value.switch()).map_err(Error::invalid)? {
        return Ok(None);
    }
    // SAFETY: the file is the toolchain's LLVM or the one that the user has named, and only this opens it.
    let opened = Llvm::path().and_then(|path| unsafe { Llvm::open(&path) });
    opened.map(Some).map_err(|reason| {
        Error::invalid(format_args!("{} is on, but {reason}; set {} to a libLLVM file", settings::JIT, settings::LLVM))
    })
});

/// No space opens unless this passes.
pub(crate) fn check_settings() -> Result<()> {
    LLVM.clone().map(drop)
}

/// None if vector code is off.
#[inline]
pub(crate) fn llvm() -> Option<&'static Llvm> {
    *LLVM.as_ref().ok()?
}
