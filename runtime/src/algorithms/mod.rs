//! Sorting and filtering, written in the kernel language.

mod copy_if;
mod device;
mod digits;
mod host;
mod nibbles;
mod pass;
mod sort;
mod tiles;

pub use copy_if::copy_if;
pub use sort::{sort, sort_by_key};

use crate::{Element, Result, Space, ViewRef};

/// A launch checks this too, but a short or sorted input may need no launch that touches the view.
fn check_space<T: Element>(space: &Space, view: &ViewRef<T, 1>) -> Result<()> {
    view.header.allocation().check_reach(space.device)
}
