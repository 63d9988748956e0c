//! Where each element lies. The `unsafe` code of views rests on two invariants kept here:
//!
//! 1. Distinct indices within the extents have distinct offsets.
//! 2. Every such offset is below the span, unless the span is `usize::MAX`, which no allocation has.

use crate::{Error, Result};
use einkorn_ir::MAX_RANK;

/// The extents of a view, and the distance in elements between neighbours along each dimension.
///
/// No two indices share an element. Sizes that overflow saturate, so that allocating fails.
///
/// ```
/// use einkorn::Layout;
///
/// assert_eq!(Layout::right([2, 3]).strides(), [3, 1]);
/// assert_eq!(Layout::left([2, 3]).strides(), [1, 2]);
/// assert_eq!(Layout::strided([2, 3], [8, 1])?.span(), 11);
/// # Ok::<(), einkorn::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Layout<const N: usize> {
    pub(super) extents: [usize; N],
    pub(super) strides: [usize; N],
}

impl<const N: usize> Layout<N> {
    /// Row-major, as in C: the last index is the fastest.
    pub fn right(extents: [usize; N]) -> Self {
        Self::packed(extents, (0..N).rev())
    }

    /// Column-major, as in Fortran: the first index is the fastest.
    pub fn left(extents: [usize; N]) -> Self {
        Self::packed(extents, 0..N)
    }

    /// A layout without gaps, whose `order` lists the dimensions from the fastest to the slowest.
    pub fn ordered(extents: [usize; N], order: [usize; N]) -> Result<Self> {
        if (0..N).all(|axis| order.contains(&axis)) {
            Ok(Self::packed(extents, order))
        } else {
            Err(Error::invalid(format_args!(
                "the order {order:?} must list each of the {N} dimensions of {extents:?} once"
            )))
        }
    }

    /// A layout that may have gaps. Each stride must step past everything that the smaller ones reach.
    pub fn strided(extents: [usize; N], strides: [usize; N]) -> Result<Self> {
        let layout = Self { extents, strides };
        let mut reach = 0_usize;
        for axis in layout.order().into_iter().filter(|&axis| extents[axis] > 1 && !layout.is_empty()) {
            if strides[axis] <= reach {
                return Err(Error::invalid(format_args!(
                    "with extents {extents:?}, the strides {strides:?} overlap: dimension {axis} needs a stride above {reach}"
                )));
            }
            reach = reach.saturating_add(strides[axis].saturating_mul(extents[axis] - 1));
        }
        Ok(layout)
    }

    fn packed(extents: [usize; N], order: impl IntoIterator<Item = usize>) -> Self {
        const { assert!(N <= MAX_RANK, "a view has at most 8 dimensions") };
        let (mut strides, mut stride) = ([0; N], 1_usize);
        for axis in order {
            strides[axis] = stride;
            stride = stride.saturating_mul(extents[axis].max(1));
        }
        Self { extents, strides }
    }

    /// The length of each dimension.
    #[inline(always)]
    pub fn extents(&self) -> [usize; N] {
        self.extents
    }

    /// The distance in elements between neighbours along each dimension.
    pub fn strides(&self) -> [usize; N] {
        self.strides
    }

    /// The number of elements.
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.extents.iter().fold(1, |len, &extent| len.saturating_mul(extent))
    }

    /// Whether an extent is 0.
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.extents.contains(&0)
    }

    /// The number of elements from the first to the last, gaps included.
    pub fn span(&self) -> usize {
        let reach = |axis: usize| self.strides[axis].saturating_mul(self.extents[axis] - 1);
        if self.is_empty() { 0 } else { (0..N).map(reach).fold(1, usize::saturating_add) }
    }

    /// See `Scratch::shmem_size`.
    #[inline]
    pub(super) fn scratch_bytes<T>(&self) -> usize {
        let padding = size_of::<T>().max(align_of::<T>()).max(8);
        self.span().saturating_mul(size_of::<T>()).saturating_add(padding)
    }

    /// The bytes of the span, unless that is more than any allocation can have.
    pub(super) fn bytes<T>(&self) -> Option<usize> {
        self.span().checked_mul(size_of::<T>()).filter(|&bytes| bytes <= isize::MAX as usize)
    }

    /// Whether there are no gaps, in whatever order the elements lie.
    pub fn is_contiguous(&self) -> bool {
        self.span() == self.len()
    }

    /// The same extents and order.
    pub(super) fn without_gaps(self) -> Self {
        if self.is_contiguous() { self } else { Self::packed(self.extents, self.order()) }
    }

    /// The layout that has the same offsets in the same row-major order, if there is one. `extents` have as many elements.
    pub(super) fn reshaped<const M: usize>(&self, extents: [usize; M]) -> Option<Layout<M>> {
        let mut layout = Layout::right(extents);
        if self.is_empty() {
            return Some(layout);
        }
        let mut old_axes = self.extents.into_iter().zip(self.strides).rev().filter(|&(extent, _)| extent > 1);
        // New dimensions are cut from a run of evenly spaced offsets, which grows by the old ones that continue it.
        let (mut run, mut stride) = (1_usize, 1_usize);
        for axis in (0..M).rev() {
            while !run.is_multiple_of(extents[axis]) {
                let (old_extent, old_stride) = old_axes.next()?;
                if run == 1 {
                    stride = old_stride;
                } else if stride.checked_mul(run) != Some(old_stride) {
                    return None;
                }
                run *= old_extent;
            }
            layout.strides[axis] = stride;
            (run, stride) = (run / extents[axis], stride.saturating_mul(extents[axis]));
        }
        Some(layout)
    }

    /// Keeps the first index in every `steps`, none of which is 0.
    pub(super) fn stepped(mut self, steps: [usize; N]) -> Self {
        for (axis, step) in steps.into_iter().enumerate() {
            self.extents[axis] = self.extents[axis].div_ceil(step);
            // A step that is never taken may be of any size.
            if self.extents[axis] > 1 {
                self.strides[axis] = self.strides[axis].saturating_mul(step);
            }
        }
        self
    }

    /// The dimensions from the fastest to the slowest.
    pub(super) fn order(&self) -> [usize; N] {
        let mut order = std::array::from_fn(|axis| axis);
        order.sort_by_key(|&axis| (self.strides[axis], self.extents[axis]));
        order
    }
}

/// A [`Layout`], or bare extents, which take the order that is best in the space: right on CPUs and left on GPUs.
pub trait IntoLayout<const N: usize>: sealed::Sealed {
    #[doc(hidden)]
    fn into_layout(self, prefers_left: bool) -> Layout<N>;

    /// The layout of a view that had `old`.
    #[doc(hidden)]
    fn replacing(self, old: &Layout<N>, prefers_left: bool) -> Layout<N>;
}

mod sealed {
    pub trait Sealed {}

    impl<const N: usize> Sealed for super::Layout<N> {}
    impl<const N: usize> Sealed for [usize; N] {}
}

impl<const N: usize> IntoLayout<N> for Layout<N> {
    fn into_layout(self, _: bool) -> Self {
        self
    }

    fn replacing(self, _: &Self, _: bool) -> Self {
        self
    }
}

impl<const N: usize> IntoLayout<N> for [usize; N] {
    fn into_layout(self, prefers_left: bool) -> Layout<N> {
        if prefers_left { Layout::left(self) } else { Layout::right(self) }
    }

    fn replacing(self, old: &Layout<N>, prefers_left: bool) -> Layout<N> {
        if self == old.extents {
            return *old;
        }
        // With short dimensions several orders give the same strides, and the space's own is then the likeliest.
        let usual = [prefers_left, !prefers_left].into_iter().find(|&left| old.extents.into_layout(left) == *old);
        usual.map_or_else(|| Layout::packed(self, old.order()), |left| self.into_layout(left))
    }
}
