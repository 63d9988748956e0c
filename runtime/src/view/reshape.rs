//! The same elements under other indices.

use super::header::Header;
use super::wrappers::view_type;
use super::{Layout, Subview, SubviewMut, View, ViewRef, deep_copy};
use crate::{Element, Error, Result};
use std::marker::PhantomData;

/// What [`ViewRef::reshape`] gives: a view's own elements if its layout allows that, and else a copy of them. It
/// dereferences to [`ViewRef`].
pub struct Reshaped<'a, T, const N: usize> {
    header: Header<N>,
    /// The owner of the elements, unless they are borrowed.
    _copy: Option<View<T, N>>,
    marker: PhantomData<&'a T>,
}

view_type!(Reshaped<'_>, owner: _copy);

impl<const N: usize> Header<N> {
    /// None if no strides give these elements in the same row-major order.
    fn reshaped<T, const M: usize>(&self, extents: [usize; M]) -> Result<Option<Header<M>>> {
        let (len, wanted) = (self.layout.len(), Layout::right(extents).len());
        // Counts that overflow are equal, as they saturate.
        if len != wanted || len == usize::MAX {
            return Err(Error::invalid(format_args!(
                "view `{}` with extents {:?} has {len} elements, so it cannot take the extents {extents:?}",
                self.allocation().label,
                self.layout.extents
            )));
        }
        Ok(self.layout.reshaped(extents).map(|layout| self.part::<T, M>([0; N], layout)))
    }

    fn permuted(&self, axes: [usize; N]) -> Result<Self> {
        if !(0..N).all(|axis| axes.contains(&axis)) {
            return Err(self.refuse(format_args!("order {axes:?}; list each of its {N} dimensions once")));
        }
        let [extents, strides] = [self.layout.extents, self.layout.strides].map(|old| axes.map(|axis| old[axis]));
        Ok(Self { layout: Layout { extents, strides }, ..*self })
    }
}

impl<T: Element, const N: usize> ViewRef<T, N> {
    /// The same elements in the same row-major order, under other extents of any rank, for reading.
    ///
    /// They are borrowed if the layout allows it, as [`Layout::right`] always does, and else copied within the space.
    pub fn reshape<const M: usize>(&self, extents: [usize; M]) -> Result<Reshaped<'_, T, M>> {
        if let Some(header) = self.header.reshaped::<T, M>(extents)? {
            return Ok(Reshaped { header, _copy: None, marker: PhantomData });
        }
        let mut copy = View::allocate(&self.home()?, self.label(), Layout::right(extents))?;
        deep_copy(&mut *copy.reshape_mut(self.extents())?, self)?;
        Ok(Reshaped { header: copy.header, _copy: Some(copy), marker: PhantomData })
    }

    /// As [`Self::reshape`], for writing, so it is an error where that would copy. Bare extents give a GPU's views a layout
    /// whose dimensions cannot be merged, so allocate the view with [`Layout::right`].
    pub fn reshape_mut<const M: usize>(&mut self, extents: [usize; M]) -> Result<SubviewMut<'_, T, M>> {
        match self.header.reshaped::<T, M>(extents)? {
            Some(header) => Ok(SubviewMut { header, marker: PhantomData }),
            None => Err(Error::invalid(format_args!(
                "view `{}` with {:?} cannot take the extents {extents:?} in place; allocate it with `Layout::right`, or read it \
                 through `reshape`",
                self.label(),
                self.layout()
            ))),
        }
    }

    /// The view whose dimension `d` is the dimension `axes[d]` of this one, so `[1, 0]` transposes. Nothing is copied.
    #[doc(alias = "transpose")]
    pub fn permuted_axes(&self, axes: [usize; N]) -> Result<Subview<'_, T, N>> {
        Ok(Subview { header: self.header.permuted(axes)?, marker: PhantomData })
    }

    /// As [`Self::permuted_axes`], for writing.
    pub fn permuted_axes_mut(&mut self, axes: [usize; N]) -> Result<SubviewMut<'_, T, N>> {
        Ok(SubviewMut { header: self.header.permuted(axes)?, marker: PhantomData })
    }
}

impl<'a, T: Element, const N: usize> Subview<'a, T, N> {
    /// See [`ViewRef::permuted_axes`]. This borrows the original view, so a chain of calls can outlive its temporaries.
    pub fn permuted_axes(&self, axes: [usize; N]) -> Result<Subview<'a, T, N>> {
        Ok(Subview { header: self.header.permuted(axes)?, marker: PhantomData })
    }
}
