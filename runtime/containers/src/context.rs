//! Errors that say what the user had asked for.

use einkorn::Error;

/// Puts `task` and the name of its view before an error's message.
pub(crate) fn cannot(task: &str, label: &str, error: Error) -> Error {
    Error::new(error.kind(), format_args!("cannot {task} view `{label}`: {error}"))
}
