//! Views whose every access is atomic.

use super::header::Header;
use super::wrappers::view_type;
use super::{ViewIndex, ViewRef};
use crate::types::operators::{self, AtomicOperator};
use crate::{Element, Number};
use std::marker::PhantomData;

/// A view borrowed by [`ViewRef::as_atomic`]. It is `Copy`, and a kernel writes it without `mut`.
///
/// In a kernel `a[i]` is an atomic load, and `a[i] = x`, `a[i] += x` and the other assigning operators are atomic.
/// Every operation is relaxed. An element with several scalars, such as a complex number, is atomic scalar by scalar.
/// Integers wrap, also in `MIN / -1`. Outside a kernel the methods work on a host view, and panic on any other.
///
/// ```
/// use einkorn::prelude::*;
///
/// let space = Space::auto()?;
/// let mut counts = View::<u32, 1>::zeros(&space, "counts", [2])?;
/// let bins = counts.as_atomic();
/// space.parallel_for("count", 0..9, kernel!(|i| bins[i % 2] += 1))?;
/// assert_eq!(counts.to_vec()?, [5, 4]);
/// # Ok::<(), einkorn::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct AtomicView<'a, T, const N: usize> {
    pub(crate) header: Header<N>,
    marker: PhantomData<&'a T>,
}

view_type!(AtomicView<'_>, atomic: true);

#[diagnostic::do_not_recommend]
impl<T: Element, const N: usize> crate::types::Chosen for AtomicView<'_, T, N> {}

impl<T: Element, const N: usize> ViewRef<T, N> {
    /// Borrows the view so that every access to it is atomic. Nothing is copied.
    pub fn as_atomic(&mut self) -> AtomicView<'_, T, N> {
        AtomicView { header: self.header, marker: PhantomData }
    }
}

macro_rules! fetches {
    ($($(#[$doc:meta])* $name:ident $op:ident,)*) => {$(
        $(#[$doc])*
        #[inline(always)]
        #[track_caller]
        pub fn $name(&self, index: impl ViewIndex<N>, value: T) -> T
        where
            operators::$op: AtomicOperator<T>,
        {
            // SAFETY: the element is valid, and only atomic operations reach it during the borrow.
            unsafe { operators::$op::fetch(self.header.locate(index.coordinates()), value, self.header.access.atomics) }
        }
    )*};
}

impl<T: Element, const N: usize> AtomicView<'_, T, N> {
    /// The length of each dimension.
    #[inline(always)]
    pub fn extents(&self) -> [usize; N] {
        self.header.layout.extents()
    }

    /// The length of one dimension. Panics unless `axis` is below the rank.
    #[inline(always)]
    pub fn extent(&self, axis: usize) -> usize {
        self.extents()[axis]
    }

    /// The number of elements.
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.header.layout.len()
    }

    /// Whether there are no elements.
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.header.layout.is_empty()
    }

    /// Reads an element.
    #[inline(always)]
    #[track_caller]
    pub fn load(&self, index: impl ViewIndex<N>) -> T {
        // SAFETY: the element is valid, and only atomic operations reach it during the borrow.
        unsafe { T::load_relaxed(self.header.locate(index.coordinates())) }
    }

    /// Writes an element.
    #[inline(always)]
    #[track_caller]
    pub fn store(&self, index: impl ViewIndex<N>, value: T) {
        // SAFETY: as in `load`.
        unsafe { T::store_relaxed(self.header.locate(index.coordinates()), value) }
    }

    /// Writes `new` if the element has the bits of `expected`. Returns the value it found, so that the write took
    /// place if that has those bits.
    #[inline(always)]
    #[track_caller]
    pub fn compare_exchange(&self, index: impl ViewIndex<N>, expected: T, new: T) -> T
    where
        T: Number,
    {
        // SAFETY: the element is valid, and only atomic operations reach it during the borrow.
        unsafe { T::exchange_if(self.header.locate(index.coordinates()), expected, new) }
    }

    fetches! {
        /// Writes a number, and returns the old one.
        swap Swap,
        /// Adds to a number or a complex number, and returns the old value.
        fetch_add Add,
        /// Subtracts from a number or a complex number, and returns the old value.
        fetch_sub Sub,
        /// Multiplies a number, and returns the old one.
        fetch_mul Mul,
        /// Divides a number, and returns the old one. An integer divisor of 0 is a fault.
        fetch_div Div,
        /// Keeps the lesser number, skipping NaN, and returns the old one.
        fetch_min Min,
        /// Keeps the greater number, skipping NaN, and returns the old one.
        fetch_max Max,
        /// Clears the bits that `value` lacks, and returns the old integer.
        fetch_and And,
        /// Sets the bits of `value`, and returns the old integer.
        fetch_or Or,
        /// Flips the bits of `value`, and returns the old integer.
        fetch_xor Xor,
    }
}

impl<T: Element, const N: usize> std::fmt::Debug for AtomicView<'_, T, N> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (label, layout) = (&self.header.allocation().label, &self.header.layout);
        f.debug_struct("AtomicView").field("label", label).field("layout", layout).finish_non_exhaustive()
    }
}
