//! The places in a kernel that can fault, and their messages.

use crate::fault;
use einkorn_ir::{MAX_RANK, Scalar};

pub(crate) enum Site {
    Index { view: usize, rank: usize },
    Message { pieces: Vec<String>, types: Vec<Scalar> },
}

impl Site {
    /// The message that the native body would give. `view` finds a view's label and extents.
    pub fn message<'a>(
        &self,
        values: &[u64],
        view: impl Fn(usize) -> Option<(&'a str, &'a [u64; MAX_RANK])>,
    ) -> String {
        match self {
            &Self::Index { view: position, rank } => {
                let (label, extents) = view(position).unwrap_or(("?", &[0; MAX_RANK]));
                fault::out_of_bounds(label, &values[..rank], &extents[..rank])
            }
            Self::Message { pieces, types } => {
                fault::interleave(pieces, types.iter().copied().zip(values.iter().copied()))
            }
        }
    }
}
