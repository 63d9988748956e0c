//! Keeps the reading of nested blocks within the stack.

use crate::MAX_DEPTH;
use serde::de::{Deserialize, Deserializer, Error};
use std::cell::Cell;

pub(crate) const TOO_DEEP: &str = "its blocks are nested too deeply";

thread_local! {
    /// The blocks that are being read. After a failure, those that were when it happened.
    pub(crate) static DEPTH: Cell<usize> = const { Cell::new(0) };
}

/// Reads a block, unless that could exhaust the stack.
pub(crate) fn nested_block<'de, D: Deserializer<'de>, B: Deserialize<'de>>(from: D) -> Result<B, D::Error> {
    let outer = DEPTH.replace(DEPTH.get() + 1);
    if outer >= MAX_DEPTH {
        return Err(D::Error::custom(TOO_DEEP));
    }
    B::deserialize(from).inspect(|_| DEPTH.set(outer))
}
