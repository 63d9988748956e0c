//! This crate's errors, which are Einkorn's.

use einkorn::{Error, ErrorKind};
use std::fmt::Display;
use std::path::Path;

pub fn bad_file(cause: impl Display) -> Error {
    Error::new(ErrorKind::File, cause)
}

pub fn invalid(cause: impl Display) -> Error {
    Error::new(ErrorKind::InvalidArgument, cause)
}

/// Says which file an error is about.
pub fn cannot(verb: &str, path: &Path, error: Error) -> Error {
    Error::new(error.kind(), format_args!("cannot {verb} `{}`: {error}", path.display()))
}
