//! Views that own their memory.

use super::header::Header;
use super::wrappers::view_type;
use super::{IntoLayout, Layout, ViewRef, deep_copy};
use crate::allocation::Allocation;
use crate::{Element, Error, ErrorKind, Result, Space};
use std::marker::PhantomData;
use std::ptr::NonNull;

/// An array of rank `N` (0 to 8) in the memory of a [`Space`], which owns its elements as a `Vec` does.
///
/// Most methods are on [`ViewRef`], to which it dereferences.
///
/// ```
/// use einkorn::prelude::*;
///
/// let space = Space::auto()?;
/// let matrix = View::from_slice(&space, "matrix", Layout::left([2, 3]), &[1, 2, 3, 4, 5, 6])?;
/// assert_eq!(matrix.index_axis(1, 2)?.to_vec()?, [3, 6]);
/// # Ok::<(), einkorn::Error>(())
/// ```
pub struct View<T, const N: usize> {
    pub(super) header: Header<N>,
    marker: PhantomData<T>,
}

view_type!(mut View);

impl<T: Element, const N: usize> View<T, N> {
    /// Allocates a view of zeros.
    pub fn zeros(space: &Space, label: &str, layout: impl IntoLayout<N>) -> Result<Self> {
        Self::allocate(space, label, layout.into_layout(space.device.capabilities.prefers_left))
    }

    /// Allocates a view and fills it from `elements`, which are in row-major order whatever the layout.
    pub fn from_slice(space: &Space, label: &str, layout: impl IntoLayout<N>, elements: &[T]) -> Result<Self> {
        let layout = layout.into_layout(space.device.capabilities.prefers_left);
        super::copy::check_len(label, &layout, elements.len())?;
        let mut view = Self::allocate(space, label, layout)?;
        view.copy_from_slice(elements)?;
        Ok(view)
    }

    pub(super) fn allocate(space: &Space, label: &str, layout: Layout<N>) -> Result<Self> {
        let allocation = layout
            .bytes::<T>()
            .ok_or_else(|| Error::new(ErrorKind::OutOfMemory, "its size in bytes overflows"))
            .and_then(|bytes| Allocation::allocate(space.device, label, bytes as u64))
            .map_err(|error| {
                error.during(format_args!("cannot allocate view `{label}` with extents {:?}", layout.extents))
            })?;
        // SAFETY: the allocation has the span's bytes.
        Ok(unsafe { Self::with_allocation(allocation.with_strictness(space.strictness), layout) })
    }

    /// # Safety
    ///
    /// The allocation holds the span, whose elements are valid.
    pub(super) unsafe fn with_allocation(allocation: Allocation, layout: Layout<N>) -> Self {
        // SAFETY: as the caller promises, and only this view's `drop` frees the allocation.
        let header = unsafe { Header::new::<T>(NonNull::from(Box::leak(Box::new(allocation))), layout) };
        Self { header, marker: PhantomData }
    }

    /// Gives the view new extents, or a new layout. Elements whose index is in both keep their value, and the others
    /// are zero. Bare extents keep the order of the dimensions. Nothing moves if nothing changes, and after an
    /// error the view is as it was.
    pub fn resize(&mut self, layout: impl IntoLayout<N>) -> Result<()> {
        let space = self.home()?;
        let layout = layout.replacing(&self.layout(), space.device.capabilities.prefers_left);
        if layout == self.layout() {
            return Ok(());
        }
        let mut resized = Self::allocate(&space, self.label(), layout)?;
        let kept: [_; N] = std::array::from_fn(|axis| 0..self.extent(axis).min(resized.extent(axis)));
        deep_copy(&mut *resized.subview_mut(kept.clone())?, &*self.subview(kept)?)?;
        *self = resized;
        Ok(())
    }
}

impl<T: Element, const N: usize> ViewRef<T, N> {
    /// A copy in the same [space](Self::space), with the same label and the same order in memory, but without gaps.
    #[doc(alias = "clone")]
    pub fn try_clone(&self) -> Result<View<T, N>> {
        let mut copy = View::allocate(&self.home()?, self.label(), self.layout().without_gaps())?;
        deep_copy(&mut copy, self)?;
        Ok(copy)
    }

    /// A copy in another space, or the same one, with the order that is best there.
    pub fn to_space(&self, space: &Space) -> Result<View<T, N>> {
        let mut copy = View::zeros(space, self.label(), self.extents())?;
        deep_copy(&mut copy, self)?;
        Ok(copy)
    }
}

impl<T, const N: usize> Drop for View<T, N> {
    fn drop(&mut self) {
        // SAFETY: `with_allocation` leaked this box, and every borrow of the view has ended.
        drop(unsafe { Box::from_raw(self.header.allocation.as_ptr()) });
    }
}
