//! Memory that each team has to itself.

use super::header::Header;
use super::wrappers::view_type;
use super::{IntoLayout, ViewRef};
use crate::Element;
use crate::allocation::{Allocation, Backing};
use std::marker::PhantomData;
use std::ptr::NonNull;
use std::sync::atomic::{AtomicUsize, Ordering};

/// A view of which each team of a launch gets its own, for as long as it runs. It starts as zeros in every team.
///
/// Making one allocates nothing. A launch adds up the [`shmem_size`](Self::shmem_size) of the scratch that its kernel
/// captures, and runs if that is within the space's [`Limits`](crate::Limits). Bare extents are row-major.
///
/// ```
/// use einkorn::prelude::*;
///
/// let space = Space::auto()?;
/// let mut squares = Scratch::<u32, 1>::new([4]);
/// let total = space.parallel_reduce("squares", Teams::new(10), Sum, kernel!(|team: Team| {
///     team.for_each(0..4, |i| squares[i] = (i * i) as u32);
///     squares[3] - squares[2]
/// }))?;
/// assert_eq!(total, 50);
/// # Ok::<(), einkorn::Error>(())
/// ```
pub struct Scratch<T, const N: usize> {
    header: Header<N>,
    marker: PhantomData<T>,
}

view_type!(mut Scratch);

impl<T: Element, const N: usize> Scratch<T, N> {
    /// Scratch on the chip: fast, and small.
    pub fn new(layout: impl IntoLayout<N>) -> Self {
        Self::at_level(false, layout)
    }

    /// Scratch in device memory: slower, and much larger.
    pub fn large(layout: impl IntoLayout<N>) -> Self {
        Self::at_level(true, layout)
    }

    /// Names the scratch in errors, as a view's label does.
    ///
    /// ```
    /// let tile = einkorn::Scratch::<f32, 2>::new([16, 16]).labelled("tile");
    /// assert_eq!(tile.label(), "tile");
    /// ```
    #[must_use]
    pub fn labelled(self, label: &str) -> Self {
        let large = matches!(self.header.allocation().backing, Backing::Scratch { large: true, .. });
        let allocation = NonNull::from(Box::leak(Box::new(Allocation::scratch(large, Some(label)))));
        Self { header: Header { allocation, ..self.header }, marker: PhantomData }
    }

    fn at_level(large: bool, layout: impl IntoLayout<N>) -> Self {
        static MADE: AtomicUsize = AtomicUsize::new(0);
        // SAFETY: the allocation is scratch, and static.
        let header =
            unsafe { Header::new::<T>(Allocation::unlabelled_scratch(large).into(), layout.into_layout(false)) };
        // Scratch has no buffer, so offsets far apart tell one scratch from another.
        Self { header: Header { offset: MADE.fetch_add(1 << 27, Ordering::Relaxed), ..header }, marker: PhantomData }
    }

    /// The bytes that scratch of this layout takes from a team's limit. To align it, that includes one more element, or
    /// 8 bytes if that is more. Sizes saturate.
    #[inline]
    pub fn shmem_size(layout: impl IntoLayout<N>) -> usize {
        layout.into_layout(false).scratch_bytes::<T>()
    }
}

impl<T, const N: usize> Drop for Scratch<T, N> {
    #[inline]
    fn drop(&mut self) {
        if let Backing::Scratch { is_labelled: true, .. } = self.header.allocation().backing {
            // SAFETY: `labelled` leaked this box for this view alone, and every borrow of the view has ended.
            drop(unsafe { Box::from_raw(self.header.allocation.as_ptr()) });
        }
    }
}
