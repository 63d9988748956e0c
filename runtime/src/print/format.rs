//! Turns a print's numbers into text.

use super::Stream;
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

/// A `Display` of the user's, or a width over 65,535, can panic. None of its text is then kept.
pub(crate) fn append(text: &mut String, write: impl FnOnce(&mut dyn fmt::Write) -> fmt::Result) -> Result<(), String> {
    let len = text.len();
    if matches!(catch_unwind(AssertUnwindSafe(|| write(text))), Ok(Ok(()))) {
        return Ok(());
    }
    text.truncate(len);
    Err("formatting failed".to_owned())
}

/// A print's `write!`, whose arguments come as a word for each scalar.
type ErasedWriter = dyn Fn(&[u64], &mut dyn fmt::Write) -> fmt::Result + Send + Sync;

/// What turns the numbers of one print into its text.
#[derive(Clone)]
pub struct Format {
    pub(crate) stream: Stream,
    pub(crate) write: Arc<ErasedWriter>,
}
