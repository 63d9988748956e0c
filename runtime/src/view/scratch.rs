//! Memory that each team has to itself.

use super::header::Header;
use super::reference::view_type;
use super::{IntoLayout, ViewRef};
use crate::Element;
use crate::allocation::Allocation;
use std::marker::PhantomData;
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

    fn at_level(large: bool, layout: impl IntoLayout<N>) -> Self {
        static MADE: AtomicUsize = AtomicUsize::new(0);
        // SAFETY: the allocation is scratch, and static.
        let header = unsafe { Header::new::<T>(Allocation::scratch(large).into(), layout.into_layout(false)) };
        // All scratch has one allocation, so offsets far apart tell one scratch from another.
        Self { header: Header { offset: MADE.fetch_add(1 << 27, Ordering::Relaxed), ..header }, marker: PhantomData }
    }

    /// The bytes that scratch of this layout takes from a team's limit. To align it, that includes one more element, or
    /// 8 bytes if that is more. Sizes saturate.
    #[inline]
    pub fn shmem_size(layout: impl IntoLayout<N>) -> usize {
        layout.into_layout(false).scratch_bytes::<T>()
    }
}
