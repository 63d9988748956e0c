//! Copies from one part of a view to another.

use super::{Ranges, Subview, SubviewMut, ViewIndex, ViewRef, deep_copy};
use crate::{Element, Result};
use std::marker::PhantomData;

impl<T: Element, const N: usize> ViewRef<T, N> {
    /// Copies the elements within a range in each dimension, so that the first of them lands at the index `to`.
    ///
    /// The two parts may overlap, and the result is then as if all were read before any is written. That takes a
    /// temporary of the part's size. On a device the copy is queued.
    pub fn copy_within(&mut self, from: impl Ranges<N>, to: impl ViewIndex<N>) -> Result<()> {
        let (start, extents) = self.header.corner_and_extents(from.bounds())?;
        let to = to.coordinates();
        let part = |first: [usize; N]| {
            let ranges: [_; N] = std::array::from_fn(|axis| first[axis]..first[axis].saturating_add(extents[axis]));
            self.header.window::<T>(ranges.bounds())
        };
        let source = Subview::<T, N> { header: part(start)?, marker: PhantomData };
        let mut target = SubviewMut::<T, N> { header: part(to)?, marker: PhantomData };
        // Parts that are apart in one dimension have distinct indices, so by the layout's invariant distinct elements.
        if (0..N).any(|axis| start[axis].abs_diff(to[axis]) >= extents[axis]) {
            deep_copy(&mut target, &source)
        } else {
            source.try_clone().and_then(|copy| deep_copy(&mut target, &copy))
        }
    }
}
