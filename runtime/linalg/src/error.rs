//! Refusals. They are Einkorn's own errors, so one `?` serves for this crate's calls and for launches.

use einkorn::{Element, Error, ErrorKind, Result, ViewRef};
use std::fmt::Display;

pub(crate) fn invalid(message: impl Display) -> Error {
    Error::new(ErrorKind::InvalidArgument, message)
}

/// Refuses a view whose extents are not those that `task` needs.
pub(crate) fn check_extents<T: Element, const N: usize>(
    task: &str,
    view: &ViewRef<T, N>,
    needed: [usize; N],
) -> Result<()> {
    let (label, extents) = (view.label(), view.extents());
    if extents == needed {
        return Ok(());
    }
    Err(invalid(format_args!("{task}: view `{label}` has the extents {extents:?}, and must have {needed:?}")))
}
