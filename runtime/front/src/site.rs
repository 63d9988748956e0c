//! The places in a kernel that can fault, and the messages that the host's code shares with them.

use einkorn_ir::{MAX_RANK, Scalar};
use std::fmt::{Debug, Display, Write};
use std::sync::Arc;

pub const DIVISION_BY_ZERO: &str = "an integer was divided by zero";
pub const DIVISION_OVERFLOW: [&str; 2] = ["dividing ", " by -1 overflows"];
pub const ARRAY_INDEX: [&str; 3] = ["index ", " is out of bounds for an array or a list of length ", ""];
pub const AXIS: [&str; 3] = ["axis ", " is out of bounds for a view of rank ", ""];
pub const ZERO_STEP: &str = "`step_by` was given a step of 0";
pub const ENDLESS_RANGE: &str = "a nested range cannot include its type's greatest value";
pub const UNCOUNTABLE_RANGE: &str =
    "a nested range has too many indices to count; look for an end that has wrapped, as `0 - 1` does";

/// The most values in a message.
pub const MAX_VALUES: usize = einkorn_ir::MAX_FAULT_VALUES;

/// What a message has in the place of anything but a number.
pub const NOT_SHOWN: &str = "..";

/// The user's file and line.
pub type Source = (Arc<str>, u32);

/// A place that can fault.
#[derive(Clone)]
pub struct Site {
    pub check: Check,
    pub source: Option<Source>,
}

/// What is checked, which says what a fault's numbers are.
#[derive(Clone)]
pub enum Check {
    /// The coordinates of an element.
    Index { view: usize, rank: usize },
    /// The coordinates of an element that is reached through a slice, which has the whole of these dimensions and no other.
    WholeSliceIndex { view: usize, kept: Vec<usize> },
    /// A coordinate in a slice of the view, and the slice's extent.
    SliceIndex { view: usize, axis: usize },
    /// The start and the end of a range that slices the view or a slice of it, and the extent.
    SliceRange { view: usize, axis: usize },
    /// The message has one more piece than there are numbers.
    Message { pieces: Vec<String>, types: Vec<Scalar> },
}

impl Site {
    /// The message that the host's code would give. `view` finds a view's label and extents.
    ///
    /// Without a `wide_usize` the device's indices have 32 bits, and one of 2^31 or more has wrapped below 0.
    pub fn message<'a>(
        &self,
        values: &[u64],
        wide_usize: bool,
        view: impl Fn(usize) -> Option<(&'a str, &'a [u64; MAX_RANK])>,
    ) -> String {
        let view = |position| view(position).unwrap_or(("?", &[0; MAX_RANK]));
        let index = |at: usize| if wide_usize { values[at] } else { values[at] as i32 as u64 };
        let message = match self.check {
            Check::Index { view: position, rank } => {
                let (label, extents) = view(position);
                out_of_bounds(label, &Vec::from_iter((0..rank).map(index)), &extents[..rank])
            }
            Check::WholeSliceIndex { view: position, ref kept } => {
                let (label, extents) = view(position);
                let axis = kept.iter().position(|&axis| values[axis] >= extents[axis]).unwrap_or(0);
                outside_slice(label, axis, index(kept[axis]), extents[kept[axis]])
            }
            Check::SliceIndex { view: position, axis } => outside_slice(view(position).0, axis, index(0), values[1]),
            Check::SliceRange { view: position, axis } => {
                bad_slice_range(view(position).0, axis, index(0), index(1), values[2])
            }
            Check::Message { ref pieces, ref types } => {
                interleave(pieces, types.iter().copied().zip(values.iter().copied()))
            }
        };
        match &self.source {
            Some((file, line)) => located(message, file, *line),
            None => message,
        }
    }
}

pub fn located(message: impl Display, file: &str, line: u32) -> String {
    format!("{message} (at {file}:{line})")
}

pub fn interleave(pieces: &[impl AsRef<str>], values: impl IntoIterator<Item = (Scalar, u64)>) -> String {
    let mut values = values.into_iter().map(|(ty, word)| ty.show(word));
    pieces.iter().fold(String::new(), |mut message, piece| {
        _ = write!(message, "{}{}", piece.as_ref(), values.next().unwrap_or_default());
        message
    })
}

/// Indices are shown as signed, as one of 2^63 or more has wrapped below 0.
pub fn out_of_bounds(label: &str, index: &[u64], extents: &[impl Debug]) -> String {
    let index = Vec::from_iter(index.iter().map(|coordinate| coordinate.cast_signed()));
    format!("index {index:?} is out of bounds for view `{label}` with extents {extents:?}")
}

pub fn outside_slice(label: &str, axis: usize, index: u64, extent: u64) -> String {
    let index = index.cast_signed();
    format!("index {index} is out of bounds for a slice of view `{label}`, whose dimension {axis} has extent {extent}")
}

pub fn bad_slice_range(label: &str, axis: usize, start: u64, end: u64, extent: u64) -> String {
    let (start, end) = (start.cast_signed(), end.cast_signed());
    format!("view `{label}` cannot be sliced by {start}..{end} in dimension {axis}, which has extent {extent}")
}
