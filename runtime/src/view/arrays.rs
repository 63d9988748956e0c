//! Conversions to and from ndarray's arrays, for ranks up to 6.

use super::unmanaged::check_host;
use super::{Layout, Unmanaged, UnmanagedMut, View, ViewRef};
use crate::{Element, Error, Result, Space};
use ndarray::{Array, ArrayRef, ArrayView, ArrayViewMut, Dim, Dimension, IntoDimension, ShapeBuilder, StrideShape};

impl<T: Element, const N: usize> ViewRef<T, N>
where
    Dim<[usize; N]>: Dimension,
{
    /// The elements of a host view as an array, without a copy.
    ///
    /// ```
    /// use einkorn::prelude::*;
    ///
    /// let host = Space::open("threads")?;
    /// let table = View::from_ndarray(&host, "table", &ndarray::array![[1, 2], [3, 4]])?;
    /// assert_eq!(table.as_ndarray()?.column(1).sum(), 6);
    /// # Ok::<(), einkorn::Error>(())
    /// ```
    pub fn as_ndarray(&self) -> Result<ArrayView<'_, T, Dim<[usize; N]>>> {
        // SAFETY: each index of the shape is an element of this view, which is borrowed as long as the array.
        self.host_shape().map(|shape| unsafe { ArrayView::from_shape_ptr(shape, self.header.data.cast()) })
    }

    /// As [`Self::as_ndarray`], for writing.
    pub fn as_ndarray_mut(&mut self) -> Result<ArrayViewMut<'_, T, Dim<[usize; N]>>> {
        // SAFETY: as in `as_ndarray`, and no two indices share an element.
        self.host_shape().map(|shape| unsafe { ArrayViewMut::from_shape_ptr(shape, self.header.data.cast()) })
    }

    /// A copy of a view in any space.
    pub fn to_ndarray(&self) -> Result<Array<T, Dim<[usize; N]>>> {
        Array::from_shape_vec(dimension(self.extents()), self.to_vec()?).map_err(|error| self.no_array(error))
    }

    fn host_shape(&self) -> Result<StrideShape<Dim<[usize; N]>>> {
        let (device, Layout { extents, strides }) = (self.header.allocation().device()?, self.layout());
        if !device.capabilities.host_memory {
            return Err(self.no_array(format_args!("it is in the memory of {device}; copy it with `to_ndarray`")));
        }
        if self.is_empty() {
            // Even an empty array's extents must have a product that fits.
            ArrayView::<T, _>::from_shape(dimension(extents), &[]).map_err(|error| self.no_array(error))?;
            return Ok(dimension(extents).into());
        }
        // The stride of a single element is never taken, and may be more than ndarray can hold.
        let strides = std::array::from_fn(|axis| if extents[axis] == 1 { 1 } else { strides[axis] });
        Ok(dimension(extents).strides(dimension(strides)))
    }

    fn no_array(&self, reason: impl std::fmt::Display) -> Error {
        Error::invalid(format_args!("view `{}` cannot be an array: {reason}", self.label()))
    }
}

impl<T: Element, const N: usize> View<T, N>
where
    Dim<[usize; N]>: Dimension,
{
    /// Copies an array of any strides into a space, in the order that is best there.
    pub fn from_ndarray(space: &Space, label: &str, array: &ArrayRef<T, Dim<[usize; N]>>) -> Result<Self> {
        let rows = array.as_standard_layout();
        Self::from_slice(space, label, extents(array), rows.as_slice().expect("a standard layout is one slice"))
    }
}

impl<'a, T: Element, const N: usize> Unmanaged<'a, T, N>
where
    Dim<[usize; N]>: Dimension,
{
    /// Views an array without a copy. The space must be on the host, and no axis may be reversed or broadcast.
    pub fn from_ndarray(space: &Space, label: &str, array: &'a ArrayRef<T, Dim<[usize; N]>>) -> Result<Self> {
        // SAFETY: the layout is the array's, which is in host memory and borrowed for `'a`.
        unsafe { Self::from_ptr(space, label, host_layout(space, label, array)?, array.as_ptr()) }
    }
}

impl<'a, T: Element, const N: usize> UnmanagedMut<'a, T, N>
where
    Dim<[usize; N]>: Dimension,
{
    /// As [`Unmanaged::from_ndarray`], for writing.
    pub fn from_ndarray(space: &Space, label: &str, array: &'a mut ArrayRef<T, Dim<[usize; N]>>) -> Result<Self> {
        // SAFETY: the layout is the array's, which is in host memory and borrowed mutably for `'a`.
        unsafe { Self::from_ptr(space, label, host_layout(space, label, array)?, array.as_mut_ptr()) }
    }
}

fn dimension<const N: usize>(values: [usize; N]) -> Dim<[usize; N]>
where
    Dim<[usize; N]>: Dimension,
{
    let mut dimension = Dim::<[usize; N]>::zeros(N);
    dimension.as_array_view_mut().iter_mut().zip(values).for_each(|(slot, value)| *slot = value);
    dimension.into_dimension()
}

fn extents<T, const N: usize>(array: &ArrayRef<T, Dim<[usize; N]>>) -> [usize; N]
where
    Dim<[usize; N]>: Dimension,
{
    std::array::from_fn(|axis| array.shape()[axis])
}

fn host_layout<T, const N: usize>(space: &Space, label: &str, array: &ArrayRef<T, Dim<[usize; N]>>) -> Result<Layout<N>>
where
    Dim<[usize; N]>: Dimension,
{
    check_host(space, label)?;
    // A negative stride becomes 0, which overlaps wherever it is taken.
    let strides = std::array::from_fn(|axis| usize::try_from(array.strides()[axis]).unwrap_or(0));
    Layout::strided(extents(array), strides).map_err(|_| {
        Error::invalid(format_args!(
            "view `{label}` cannot have the strides {:?}, which run backwards or interleave; copy the array with \
             `View::from_ndarray`",
            array.strides()
        ))
    })
}
