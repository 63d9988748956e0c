//! Views as text, in the form that ndarray gives its arrays.

use super::{Layout, View, ViewRef, deep_copy};
use crate::device::peeking;
use crate::space::{Strictness, staging_device};
use crate::{Element, Result, Space};
use std::array::from_fn;
use std::fmt::{self, Display, Formatter};

/// A view with fewer elements is shown whole.
const LARGE: usize = 500;

/// How many items are shown at each end of a dimension, unless all are.
type Ends = Option<usize>;

impl<T: Element, const N: usize> ViewRef<T, N> {
    fn ends(&self, axis: usize) -> Ends {
        let most = if axis + 2 >= N { 11 } else { 6 };
        (self.len() >= LARGE && self.extent(axis) > most).then_some(most / 2)
    }

    /// Brings only the elements that are shown to the host, one corner at a time.
    fn corners(&self, ends: [Ends; N]) -> Result<View<T, N>> {
        let host = Space { device: staging_device()?, strictness: Strictness::Ordinary };
        let extents: [_; N] = from_fn(|axis| ends[axis].map_or(self.extent(axis), |end| 2 * end));
        let mut shown = View::zeros(&host, self.label(), Layout::right(extents))?;
        let is_far = |corner: usize, axis: usize| corner >> axis & 1 == 1;
        for corner in (0..1 << N).filter(|&corner| (0..N).all(|axis| ends[axis].is_some() || !is_far(corner, axis))) {
            let ranges = |extents: [usize; N]| -> [_; N] {
                from_fn(|axis| match ends[axis] {
                    Some(end) if is_far(corner, axis) => extents[axis] - end..extents[axis],
                    end => 0..end.unwrap_or(extents[axis]),
                })
            };
            deep_copy(&mut *shown.subview_mut(ranges(extents))?, &*self.subview(ranges(self.extents()))?)?;
        }
        Ok(shown)
    }
}

/// Writes the row-major `elements` of the last dimensions of a view of rank `rank`.
fn write_nested<T: Display>(f: &mut Formatter, elements: &[T], rank: usize, axes: &[(usize, Ends)]) -> fmt::Result {
    let Some((&(extent, ends), inner)) = axes.split_first() else { return elements[0].fmt(f) };
    let indent = if inner.is_empty() { 1 } else { rank - inner.len() };
    let separator = format!(",{}{:indent$}", "\n".repeat(inner.len()), "");
    for (position, item) in elements.chunks(elements.len() / extent).enumerate() {
        f.write_str(if position == 0 { "[" } else { &separator })?;
        if ends == Some(position) {
            write!(f, "...{separator}")?;
        }
        write_nested(f, item, rank, inner)?;
    }
    f.write_str("]")
}

/// Shows a view in any space. A width or a precision applies to each element. From 500 elements on, the middle of each long
/// dimension is left out, unless the format is `{:#}`.
///
/// If the elements cannot be read, the error is shown in their place. A kernel's fault is then still returned by the next
/// call that waits.
impl<T: Element + Display, const N: usize> Display for ViewRef<T, N> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if self.is_empty() {
            return write!(f, "{}{}", "[".repeat(N), "]".repeat(N));
        }
        let ends: [_; N] = from_fn(|axis| self.ends(axis).filter(|_| !f.alternate()));
        match peeking(|| self.corners(ends)) {
            Ok(shown) => {
                let axes: [_; N] = from_fn(|axis| (shown.extent(axis), ends[axis]));
                write_nested(f, shown.as_slice().expect("a new host view has no gaps"), N, &axes)
            }
            Err(error) => write!(f, "<cannot show view `{}`: {error}>", self.label()),
        }
    }
}
