//! Einkorn's views across MPI ranks: messages, collectives and halo exchange.
//!
//! A view may have any layout, space and element type, and two ranks need agree only on its extents and element type.
//! Data passes through host memory, so MPI needs no support for GPUs.
//!
//! ```no_run
//! use einkorn::prelude::*;
//!
//! // Under `mpirun -n 4`.
//! einkorn_mpi::run(|ranks| {
//!     let space = Space::auto()?;
//!     let mut tally = View::from_slice(&space, "tally", [2], &[1, ranks.rank()])?;
//!     ranks.all_reduce(&mut tally, Sum)?;
//!     assert_eq!(tally.to_vec()?, [4, 6]);
//!     Ok(())
//! });
//! ```

#![warn(missing_docs)]

mod batch;
mod channel;
mod collectives;
mod encoding;
mod grid;
mod halo;
mod pieces;
mod ranks;
mod reduce;
mod transfer;

pub use grid::Grid;
/// The version of the `mpi` crate whose communicators [`Ranks::new`] takes.
pub use mpi;
pub use ranks::{Ranks, run};

use einkorn::{Error, ErrorKind};
use std::fmt::Display;

fn invalid(message: impl Display) -> Error {
    Error::new(ErrorKind::InvalidArgument, message)
}

/// Says what was being done.
fn during(task: impl Display, error: Error) -> Error {
    Error::new(error.kind(), format_args!("{task}: {error}"))
}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/mpi.md")]
mod manual {}
