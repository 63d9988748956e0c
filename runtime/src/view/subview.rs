//! Views of part of a view.

use super::header::{Access, Header};
use super::wrappers::view_type;
use super::{Layout, ViewRef};
use crate::{Element, Error, Result};
use std::marker::PhantomData;
use std::ops::{Bound, RangeBounds};

/// Part of a view, borrowed for reading. It dereferences to [`ViewRef`].
#[derive(Clone, Copy)]
pub struct Subview<'a, T, const N: usize> {
    pub(super) header: Header<N>,
    pub(super) marker: PhantomData<&'a T>,
}

/// Part of a view, borrowed for writing. It dereferences to [`ViewRef`].
///
/// ```
/// use einkorn::prelude::*;
///
/// let space = Space::auto()?;
/// let mut table = View::<u8, 2>::zeros(&space, "table", [2, 3])?;
/// table.subview_mut((.., 1..))?.fill(7)?;
/// assert_eq!(table.index_axis(0, 1)?.to_vec()?, [0, 7, 7]);
/// # Ok::<(), einkorn::Error>(())
/// ```
pub struct SubviewMut<'a, T, const N: usize> {
    pub(super) header: Header<N>,
    pub(super) marker: PhantomData<&'a mut T>,
}

view_type!(Subview<'_>);
view_type!(mut SubviewMut<'_>);

type Bounds = (Bound<usize>, Bound<usize>);

/// A range for each of `N` dimensions: an array such as `[1..3, 0..4]`, or a tuple of mixed ones such as `(1.., ..)`.
#[diagnostic::on_unimplemented(message = "`{Self}` is not a range for each of {N} dimensions")]
pub trait Ranges<const N: usize>: sealed::Sealed {
    #[doc(hidden)]
    fn bounds(&self) -> [Bounds; N];
}

fn bounds(range: &impl RangeBounds<usize>) -> Bounds {
    (range.start_bound().cloned(), range.end_bound().cloned())
}

impl<R: RangeBounds<usize>, const N: usize> Ranges<N> for [R; N] {
    fn bounds(&self) -> [Bounds; N] {
        self.each_ref().map(bounds)
    }
}

macro_rules! tuple {
    () => {};
    ($($R:ident $_:ident $i:tt),*) => {
        impl<$($R),*> sealed::Sealed for ($($R,)*) {}

        impl<$($R: RangeBounds<usize>),*> Ranges<{ [$($i),*].len() }> for ($($R,)*) {
            fn bounds(&self) -> [Bounds; [$($i),*].len()] {
                [$(bounds(&self.$i)),*]
            }
        }
    };
}
crate::types::for_tuples!(tuple);

/// A rank as a type, for [`OneLess`].
pub struct Rank<const N: usize>;

/// Holds where `M` is one less than this rank.
#[diagnostic::on_unimplemented(message = "fixing one index of a view of `{Self}` does not leave rank {M}")]
pub trait OneLess<const M: usize>: sealed::Sealed {}

mod sealed {
    pub trait Sealed {}

    impl<const N: usize> Sealed for super::Rank<N> {}
    impl<R, const N: usize> Sealed for [R; N] {}
}

macro_rules! ranks {
    ($($n:literal)*) => {$(impl OneLess<{ $n - 1 }> for Rank<$n> {})*};
}
ranks!(1 2 3 4 5 6 7 8);

impl<const N: usize> Header<N> {
    pub(super) fn refuse(&self, request: std::fmt::Arguments) -> Error {
        Error::invalid(format_args!(
            "view `{}` with extents {:?} has no {request}",
            self.allocation().label,
            self.layout.extents
        ))
    }

    pub(super) fn corner_and_extents(&self, bounds: [Bounds; N]) -> Result<([usize; N], [usize; N])> {
        let (mut first, mut extents) = ([0; N], [0; N]);
        for (axis, (start, end)) in bounds.into_iter().enumerate() {
            let extent = self.layout.extents[axis] as u128;
            let edge = |bound, open, past_if_included: bool| match bound {
                Bound::Included(at) => at as u128 + u128::from(past_if_included),
                Bound::Excluded(at) => at as u128 + u128::from(!past_if_included),
                Bound::Unbounded => open,
            };
            let (start, end) = (edge(start, 0, false), edge(end, extent, true));
            if start > end || end > extent {
                return Err(self.refuse(format_args!("range {start}..{end} in dimension {axis}")));
            }
            (first[axis], extents[axis]) = (start as usize, (end - start) as usize);
        }
        Ok((first, extents))
    }

    pub(super) fn window<T>(&self, bounds: [Bounds; N]) -> Result<Self> {
        let (first, extents) = self.corner_and_extents(bounds)?;
        Ok(self.part::<T, N>(first, Layout { extents, ..self.layout }))
    }

    fn stepped<T>(&self, bounds: [Bounds; N], steps: [usize; N]) -> Result<Self> {
        if let Some(axis) = steps.iter().position(|&step| step == 0) {
            return Err(self.refuse(format_args!("step of 0 in dimension {axis}")));
        }
        self.window::<T>(bounds).map(|window| Self { layout: window.layout.stepped(steps), ..window })
    }

    fn slab<T, const M: usize>(&self, axis: usize, index: usize) -> Result<Header<M>> {
        let extent = self.layout.extents.get(axis).ok_or_else(|| self.refuse(format_args!("dimension {axis}")))?;
        if index >= *extent {
            return Err(self.refuse(format_args!("index {index} in dimension {axis}")));
        }
        let without = |values: [usize; N]| std::array::from_fn(|d| values[d + usize::from(d >= axis)]);
        let layout = Layout { extents: without(self.layout.extents), strides: without(self.layout.strides) };
        Ok(self.part::<T, M>(std::array::from_fn(|d| if d == axis { index } else { 0 }), layout))
    }

    fn halves<T>(&self, axis: usize, index: usize) -> Result<[Self; 2]> {
        if axis >= N {
            return Err(self.refuse(format_args!("dimension {axis}")));
        }
        let half =
            |range: Bounds| self.window::<T>(std::array::from_fn(|d| if d == axis { range } else { bounds(&..) }));
        Ok([half(bounds(&..index))?, half(bounds(&(index..)))?])
    }
}

impl<T: Element, const N: usize> ViewRef<T, N> {
    /// Borrows the view for a kernel in which no two iterations update the same element, so that its updates are never
    /// made atomic. If two do meet, the element's value is unspecified, and nothing worse happens.
    ///
    /// ```
    /// use einkorn::prelude::*;
    ///
    /// let space = Space::auto()?;
    /// let order = View::from_slice(&space, "order", [3], &[2_u32, 0, 1])?;
    /// let mut y = View::from_slice(&space, "y", [3], &[10, 20, 30])?;
    /// let mut each = y.as_disjoint();
    /// space.parallel_for("add", 0..3, kernel!(|i| each[order[i] as usize] += i as i32))?;
    /// assert_eq!(y.to_vec()?, [11, 22, 30]);
    /// # Ok::<(), einkorn::Error>(())
    /// ```
    pub fn as_disjoint(&mut self) -> SubviewMut<'_, T, N> {
        let access = Access { disjoint: true, ..self.header.access };
        SubviewMut { header: Header { access, ..self.header }, marker: PhantomData }
    }

    /// The elements within a range in each dimension, indexed from 0.
    pub fn subview(&self, ranges: impl Ranges<N>) -> Result<Subview<'_, T, N>> {
        Ok(Subview { header: self.header.window::<T>(ranges.bounds())?, marker: PhantomData })
    }

    /// As [`Self::subview`], for writing.
    pub fn subview_mut(&mut self, ranges: impl Ranges<N>) -> Result<SubviewMut<'_, T, N>> {
        Ok(SubviewMut { header: self.header.window::<T>(ranges.bounds())?, marker: PhantomData })
    }

    /// As [`Self::subview`], but each range goes in steps, as with `step_by`. Nothing is copied.
    #[doc(alias = "step_by")]
    pub fn stepped(&self, ranges: impl Ranges<N>, steps: [usize; N]) -> Result<Subview<'_, T, N>> {
        Ok(Subview { header: self.header.stepped::<T>(ranges.bounds(), steps)?, marker: PhantomData })
    }

    /// As [`Self::stepped`], for writing.
    pub fn stepped_mut(&mut self, ranges: impl Ranges<N>, steps: [usize; N]) -> Result<SubviewMut<'_, T, N>> {
        Ok(SubviewMut { header: self.header.stepped::<T>(ranges.bounds(), steps)?, marker: PhantomData })
    }

    /// The elements whose coordinate in the dimension `axis` is `index`, as a view of one rank less.
    pub fn index_axis<const M: usize>(&self, axis: usize, index: usize) -> Result<Subview<'_, T, M>>
    where
        Rank<N>: OneLess<M>,
    {
        Ok(Subview { header: self.header.slab::<T, M>(axis, index)?, marker: PhantomData })
    }

    /// As [`Self::index_axis`], for writing.
    pub fn index_axis_mut<const M: usize>(&mut self, axis: usize, index: usize) -> Result<SubviewMut<'_, T, M>>
    where
        Rank<N>: OneLess<M>,
    {
        Ok(SubviewMut { header: self.header.slab::<T, M>(axis, index)?, marker: PhantomData })
    }

    /// Splits the view in two before `index` in the dimension `axis`. One kernel can write both parts.
    pub fn split_at_mut(&mut self, axis: usize, index: usize) -> Result<(SubviewMut<'_, T, N>, SubviewMut<'_, T, N>)> {
        // The parts have distinct indices, so by the layout's invariant distinct elements.
        Ok(self.header.halves::<T>(axis, index)?.map(|header| SubviewMut { header, marker: PhantomData }).into())
    }
}

/// These borrow the original view, so a chain of calls can outlive its temporaries.
impl<'a, T: Element, const N: usize> Subview<'a, T, N> {
    /// See [`ViewRef::subview`].
    pub fn subview(&self, ranges: impl Ranges<N>) -> Result<Subview<'a, T, N>> {
        Ok(Subview { header: self.header.window::<T>(ranges.bounds())?, marker: PhantomData })
    }

    /// See [`ViewRef::stepped`].
    pub fn stepped(&self, ranges: impl Ranges<N>, steps: [usize; N]) -> Result<Subview<'a, T, N>> {
        Ok(Subview { header: self.header.stepped::<T>(ranges.bounds(), steps)?, marker: PhantomData })
    }

    /// See [`ViewRef::index_axis`].
    pub fn index_axis<const M: usize>(&self, axis: usize, index: usize) -> Result<Subview<'a, T, M>>
    where
        Rank<N>: OneLess<M>,
    {
        Ok(Subview { header: self.header.slab::<T, M>(axis, index)?, marker: PhantomData })
    }
}
