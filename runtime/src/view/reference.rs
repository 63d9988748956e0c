//! The borrowed form of every view.

use super::Layout;
use super::header::Header;
use crate::types::{Arguments, Chosen, HoldsViews, Integer, Mode, Type};
use crate::{Capture, Element, Error, Result, Space};
use std::fmt;
use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

/// The elements of a view, as a slice is those of a `Vec`. Functions and helpers take `&ViewRef` or `&mut ViewRef`.
///
/// [`View`](crate::View), [`Subview`](crate::Subview), [`SubviewMut`](crate::SubviewMut) and
/// [`Scratch`](crate::Scratch) all dereference to it. It is unsized, so that two cannot be swapped, which would give a
/// borrower the owner's memory.
///
/// Outside a kernel only a host view can be indexed; indexing any other panics.
#[repr(C)]
pub struct ViewRef<T, const N: usize> {
    pub(crate) header: Header<N>,
    element: PhantomData<T>,
    unsized_marker: [()],
}

/// The index of an element: `[usize; N]`, or a `usize` if `N` is 1.
#[diagnostic::on_unimplemented(
    message = "a view of rank {N} cannot be indexed by `{Self}`",
    note = "write `v[i]` or `v[[i, j]]` with a `usize` for each dimension"
)]
pub trait ViewIndex<const N: usize>: KernelIndex<N> {}

impl ViewIndex<1> for usize {}
impl<const N: usize> ViewIndex<N> for [usize; N] {}

/// In a kernel any integer is a coordinate. Users cannot name this trait, which seals [`ViewIndex`].
#[diagnostic::on_unimplemented(
    message = "a view of rank {N} cannot be indexed by `{Self}`",
    note = "write `v[i]` or `v[[i, j]]` with an integer for each dimension"
)]
pub trait KernelIndex<const N: usize>: crate::Value {
    /// A negative one becomes too large for any view.
    #[doc(hidden)]
    fn coordinates(self) -> [usize; N];
}

#[diagnostic::do_not_recommend]
impl<I: Integer> KernelIndex<1> for I {
    #[inline(always)]
    fn coordinates(self) -> [usize; 1] {
        [crate::Number::cast(self)]
    }
}

#[diagnostic::do_not_recommend]
impl<I: Integer, const N: usize> KernelIndex<N> for [I; N] {
    #[inline(always)]
    fn coordinates(self) -> [usize; N] {
        let mut coordinates = [0; N];
        (0..N).for_each(|axis| coordinates[axis] = crate::Number::cast(self[axis]));
        coordinates
    }
}

impl<T: Element, const N: usize> ViewRef<T, N> {
    /// # Safety
    ///
    /// The header is of elements of `T`, which nothing writes during the borrow.
    #[inline(always)]
    pub(super) unsafe fn from_header(header: &Header<N>) -> &Self {
        // SAFETY: `Self` is `repr(C)`, and its other fields are empty.
        unsafe { &*(std::ptr::slice_from_raw_parts(header, 0) as *const Self) }
    }

    /// # Safety
    ///
    /// The header is of elements of `T`, which nothing else uses during the borrow.
    #[inline(always)]
    pub(super) unsafe fn from_header_mut(header: &mut Header<N>) -> &mut Self {
        // SAFETY: as in `from_header`.
        unsafe { &mut *(std::ptr::slice_from_raw_parts_mut(header, 0) as *mut Self) }
    }

    /// The name that errors give this view.
    pub fn label(&self) -> &str {
        &self.header.allocation().label
    }

    /// The handle through which the view was made: the same [instance](Space::instance), and
    /// [reproducible](Space::reproducible) or with [fast maths](Space::with_fast_math) if that was. So a library that
    /// launches there keeps its caller's choice.
    ///
    /// # Panics
    ///
    /// If the view is scratch, which is in no space.
    #[track_caller]
    pub fn space(&self) -> Space {
        match self.home() {
            Ok(space) => space,
            Err(error) => panic!("{error}, so it has no space"),
        }
    }

    pub(super) fn home(&self) -> Result<Space> {
        let allocation = self.header.allocation();
        Ok(Space { device: allocation.device()?, strictness: allocation.strictness })
    }

    /// The extents and strides.
    pub fn layout(&self) -> Layout<N> {
        self.header.layout
    }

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

    /// The elements in the order they have in memory, without a copy. The view must be on the host and have no gaps.
    pub fn as_slice(&self) -> Result<&[T]> {
        // SAFETY: the elements fill this run, and are borrowed as long as `self`.
        self.host_run().map(|run| unsafe { &*run })
    }

    /// As [`Self::as_slice`], for writing.
    pub fn as_mut_slice(&mut self) -> Result<&mut [T]> {
        // SAFETY: the elements fill this run, and are borrowed mutably as long as `self`.
        self.host_run().map(|run| unsafe { &mut *run })
    }

    fn host_run(&self) -> Result<*mut [T]> {
        let (label, device, layout) = (self.label(), self.header.allocation().device()?, self.layout());
        if !device.capabilities.host_memory {
            Err(Error::invalid(format_args!("view `{label}` is in the memory of {device}; copy it with `to_vec`")))
        } else if !layout.is_contiguous() {
            Err(Error::invalid(format_args!("view `{label}` has gaps ({layout:?}); copy it with `to_vec`")))
        } else {
            Ok(std::ptr::slice_from_raw_parts_mut(self.header.data.cast(), layout.len()))
        }
    }
}

impl<T: Element, const N: usize, I: ViewIndex<N>> Index<I> for ViewRef<T, N> {
    type Output = T;

    #[inline]
    #[track_caller]
    fn index(&self, index: I) -> &T {
        // SAFETY: the element is valid, and borrowed as long as `self`. Kernels never come this way.
        unsafe { &*self.header.locate(index.coordinates()) }
    }
}

impl<T: Element, const N: usize, I: ViewIndex<N>> IndexMut<I> for ViewRef<T, N> {
    #[inline]
    #[track_caller]
    fn index_mut(&mut self, index: I) -> &mut T {
        // SAFETY: as in `index`.
        unsafe { &mut *self.header.locate(index.coordinates()) }
    }
}

impl<T: Element, const N: usize> fmt::Debug for ViewRef<T, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("View").field("label", &self.label()).field("layout", &self.layout()).finish_non_exhaustive()
    }
}

#[diagnostic::do_not_recommend]
impl<T: Element, const N: usize> HoldsViews for ViewRef<T, N> {}
#[diagnostic::do_not_recommend]
impl<T: Element, const N: usize> Chosen for &ViewRef<T, N> {}
#[diagnostic::do_not_recommend]
impl<T: Element, const N: usize> Chosen for &mut ViewRef<T, N> {}

// SAFETY: one view, which the kernel can only read.
unsafe impl<T: Element, const N: usize> Capture for &ViewRef<T, N> {
    const WORDS: Option<usize> = None;
    type Storage = HeaderStorage<N>;

    fn ty() -> Type {
        Type::Reference { target: Header::<N>::ty::<T>(false).into(), mutable: false }
    }

    #[inline]
    fn gather(&self, into: &mut Arguments) {
        self.header.gather::<T>(into);
    }

    #[inline(always)]
    unsafe fn localize(&self, storage: *mut HeaderStorage<N>, mode: &mut Mode) -> Self {
        // SAFETY: the storage outlives the copy, which stands for this borrow.
        unsafe {
            let header = mode.shared(
                #[inline(always)]
                |mode| self.header.localize::<T>(mode, false),
            );
            ViewRef::from_header(&*mode.place(&raw mut (*storage).0, header))
        }
    }
}

// SAFETY: one view.
unsafe impl<T: Element, const N: usize> Capture for &mut ViewRef<T, N> {
    const WORDS: Option<usize> = None;
    type Storage = HeaderStorage<N>;

    fn ty() -> Type {
        Type::Reference { target: Header::<N>::ty::<T>(false).into(), mutable: true }
    }

    #[inline]
    fn gather(&self, into: &mut Arguments) {
        self.header.gather::<T>(into);
    }

    #[inline(always)]
    unsafe fn localize(&self, storage: *mut HeaderStorage<N>, mode: &mut Mode) -> Self {
        // SAFETY: the storage outlives the copy. The chunks' copies share elements only where `mode` makes access atomic.
        unsafe {
            let header = self.header.localize::<T>(mode, false);
            ViewRef::from_header_mut(&mut *mode.place(&raw mut (*storage).0, header))
        }
    }
}

/// Keeps the private header out of a public trait.
pub struct HeaderStorage<const N: usize>(crate::types::Aligned<Header<N>>);
