//! The host's access to elements, one at a time.

use super::header::Header;
use super::{Layout, Subview, SubviewMut, ViewIndex, ViewRef};
use crate::{Element, Result};
use std::marker::PhantomData;

impl<const N: usize> Header<N> {
    fn point<T>(&self, index: [usize; N]) -> Result<Header<0>> {
        if (0..N).any(|axis| index[axis] >= self.layout.extents[axis]) {
            return Err(self.refuse(format_args!("element {index:?}")));
        }
        Ok(self.part::<T, 0>(index, Layout::right([])))
    }
}

/// The index at a position in row-major order. The position is below the number of elements.
#[inline]
fn index_at<const N: usize>(mut position: usize, extents: [usize; N]) -> [usize; N] {
    let mut index = [0; N];
    for axis in (0..N).rev() {
        (position, index[axis]) =
            if axis == 0 { (0, position) } else { (position / extents[axis], position % extents[axis]) };
    }
    index
}

impl<T: Element, const N: usize> ViewRef<T, N> {
    /// One element of a view in any space. On a device each call waits for the queue, so read many with [`Self::to_vec`].
    #[doc(alias = "get")]
    pub fn read(&self, index: impl ViewIndex<N>) -> Result<T> {
        let element = Subview::<T, 0> { header: self.header.point::<T>(index.coordinates())?, marker: PhantomData };
        Ok(if self.header.access.reachable { element[[0_usize; 0]] } else { element.to_vec()?[0] })
    }

    /// Sets one element of a view in any space. On a device each call is a copy, so write many with
    /// [`Self::copy_from_slice`].
    #[doc(alias = "set")]
    pub fn write(&mut self, index: impl ViewIndex<N>, value: T) -> Result<()> {
        let header = self.header.point::<T>(index.coordinates())?;
        let mut element = SubviewMut::<T, 0> { header, marker: PhantomData };
        if !header.access.reachable {
            return element.copy_from_slice(&[value]);
        }
        element[[0_usize; 0]] = value;
        Ok(())
    }

    /// The elements of a host view in row-major order, whatever the layout. A kernel can call it on a view of rank 1.
    ///
    /// # Panics
    ///
    /// Outside a kernel, as indexing does if the view is on a device.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &T> + ExactSizeIterator {
        (0..self.len()).map(|position| &self[index_at(position, self.extents())])
    }

    /// As [`Self::iter`], for writing.
    pub fn iter_mut(&mut self) -> impl DoubleEndedIterator<Item = &mut T> + ExactSizeIterator {
        let header = &self.header;
        // SAFETY: the view is borrowed mutably, each position comes once, and distinct indices have distinct elements.
        (0..self.len()).map(move |position| unsafe { &mut *header.locate(index_at(position, header.layout.extents)) })
    }
}
