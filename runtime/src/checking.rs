//! Which launches get a trial, and what it looks for.

use crate::{Error, Result};
use einkorn_abi::settings;
use std::sync::LazyLock;

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) enum Checking {
    Off,
    FirstLaunch,
    /// Also in `as_disjoint()` views, and between two writes.
    EveryLaunch,
    EveryLaunchAndNan,
}

static CHECKING: LazyLock<Result<Checking>> = LazyLock::new(|| {
    let Some(value) = settings::CHECK.get() else { return Ok(Checking::FirstLaunch) };
    let switch = value.switch().map(|is_on| if is_on { Checking::EveryLaunch } else { Checking::Off });
    let chosen = switch.or_else(|_| value.one_of(&[("nan", Checking::EveryLaunchAndNan)]));
    chosen.map_err(|_| Error::invalid(value.invalid("`1`, `nan` or `0`")))
});

/// No space opens unless this passes.
pub(crate) fn check_settings() -> Result<()> {
    CHECKING.clone().map(drop)
}

#[inline]
pub(crate) fn chosen() -> Checking {
    *CHECKING.as_ref().unwrap_or(&Checking::FirstLaunch)
}
