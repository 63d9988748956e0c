//! Indexing in a native body.
//!
//! Another iteration may write the same element of a view, so a read takes a copy and an assignment goes through a
//! [`Cell`]. Only an explicit borrow refers to the element itself, and the launch then sees to it that none meets another.

#![allow(refining_impl_trait, reason = "an index has one marker, whatever its types")]

use super::cell::{ATOMIC, Cell, LOCAL, PLAIN};
use super::position::{ByCopy, ByReference, checked};
use crate::slots::{Called, Callee};
use crate::types::Primitive;
use crate::types::operators::Atomics;
use crate::view::KernelIndex;
use crate::{AtomicView, Element, Integer, ViewRef};

/// Derefs as `&T` does, so that arrays and views are indexed alike. Its name explains the error of a `&mut self` call.
pub struct ReadOnlyCopyOfElement<T>(T);

impl<T> std::ops::Deref for ReadOnlyCopyOfElement<T> {
    type Target = T;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn deref(&self) -> &T {
        &self.0
    }
}

/// The twin of `Index`.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot index `{Self}` by `{I}`",
    note = "an array takes an integer; put `#[kernel_fn]` on your own `impl Index`"
)]
pub trait Indexed<I> {
    type Output: ?Sized;

    fn __lend<'call>(&self, index: I) -> Called<impl Callee + use<'call, Self, I>, &Self::Output>
    where
        Self: 'call,
        I: 'call;

    #[track_caller]
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn __at<'call>(&self, index: I) -> Called<impl Callee + use<'call, Self, I>, &Self::Output>
    where
        Self: 'call,
        I: 'call,
    {
        self.__lend(index)
    }
}

/// The twin of `IndexMut`.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot change `{Self}` through an index of type `{I}`",
    note = "an array takes an integer; put `#[kernel_fn]` on your own `impl IndexMut`"
)]
pub trait IndexedMut<I>: Indexed<I> {
    fn __at_mut<'call>(&mut self, index: I) -> Called<impl Callee + use<'call, Self, I>, &mut Self::Output>
    where
        Self: 'call,
        I: 'call;

    #[track_caller]
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn __cell<'call>(&mut self, index: I) -> Called<impl Callee + use<'call, Self, I>, Cell<'_, Self::Output, LOCAL>>
    where
        Self: 'call,
        I: 'call,
        Self::Output: Sized,
    {
        self.__at_mut(index).map(|item| Cell::new(item, false, Atomics::NATIVE))
    }
}

macro_rules! arrays {
    ($([$($generics:tt)*] $array:ty;)*) => {$(
        impl<T, I: Integer, $($generics)*> Indexed<I> for $array {
            type Output = T;

            #[track_caller]
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn __lend<'call>(&self, index: I) -> Called<ByCopy, &T> where Self: 'call {
                Called::marked(&self[checked(index, self.len())])
            }
        }

        impl<T, I: Integer, $($generics)*> IndexedMut<I> for $array {
            #[track_caller]
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn __at_mut<'call>(&mut self, index: I) -> Called<ByCopy, &mut T> where Self: 'call {
                let position = checked(index, self.len());
                Called::marked(&mut self[position])
            }
        }
    )*};
}

// A `Vec` reaches these as a slice.
arrays!([] [T]; [const N: usize] [T; N];);

impl<T: Element, const N: usize, I: KernelIndex<N>> Indexed<I> for ViewRef<T, N> {
    type Output = T;

    #[track_caller]
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn __lend<'call>(&self, index: I) -> Called<ByReference<false>, &T>
    where
        Self: 'call,
    {
        // SAFETY: the element is valid. With this marker, one worker runs the launch unless no two iterations meet.
        Called::marked(unsafe { &*self.header.locate(index.coordinates()) })
    }
}

impl<T: Element, const N: usize, I: KernelIndex<N>> IndexedMut<I> for ViewRef<T, N> {
    #[track_caller]
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn __at_mut<'call>(&mut self, index: I) -> Called<ByReference<true>, &mut T>
    where
        Self: 'call,
    {
        // SAFETY: as in `__lend`.
        Called::marked(unsafe { &mut *self.header.locate(index.coordinates()) })
    }
}

/// These come before the traits' methods of the same names.
#[doc(hidden)]
impl<T: Element, const N: usize> ViewRef<T, N> {
    #[track_caller]
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn __at(&self, index: impl KernelIndex<N>) -> Called<ByCopy, ReadOnlyCopyOfElement<T>> {
        let cell =
            Cell::<T, PLAIN>::new(self.header.locate(index.coordinates()), self.header.access.relaxed, Atomics::NATIVE);
        Called::marked(ReadOnlyCopyOfElement(cell.get()))
    }

    #[track_caller]
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn __cell(&mut self, index: impl KernelIndex<N>) -> Called<ByCopy, Cell<'_, T, PLAIN>> {
        Called::marked(Cell::new(
            self.header.locate(index.coordinates()),
            self.header.access.relaxed,
            self.header.access.atomics,
        ))
    }
}

#[doc(hidden)]
impl<T: Element, const N: usize> AtomicView<'_, T, N> {
    #[track_caller]
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn __at(&self, index: impl KernelIndex<N>) -> Called<ByCopy, ReadOnlyCopyOfElement<T>> {
        Called::marked(ReadOnlyCopyOfElement(self.__cell(index).into_result().get()))
    }

    #[track_caller]
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn __cell(&self, index: impl KernelIndex<N>) -> Called<ByCopy, Cell<'_, T, ATOMIC>> {
        Called::marked(Cell::new(self.header.locate(index.coordinates()), true, self.header.access.atomics))
    }

    pub fn __at_mut<I: BorrowsAtomicElements>(&self, _: I) -> Called<ByCopy, &'static mut T> {
        unreachable!("no index has this bound")
    }
}

#[diagnostic::on_unimplemented(
    message = "a kernel cannot borrow an element of an atomic view mutably",
    note = "assign to it, use a method such as `fetch_add`, or use the view without `as_atomic()`"
)]
pub trait BorrowsAtomicElements {}

#[diagnostic::on_unimplemented(
    message = "a kernel cannot index `{Self}`",
    label = "this is one number",
    note = "a view takes all its indices at once, as in `v[[i, j]]`"
)]
pub trait Indexable {}

/// Catches the indexing of a number, so that its bound can explain the error.
pub trait NotIndexed {
    fn __at<I>(&self, _: I) -> Called<ByCopy, &Self>
    where
        Self: Indexable,
    {
        Called::marked(self)
    }

    fn __cell<I, C, T>(&self, _: I) -> Called<C, T>
    where
        Self: Indexable,
    {
        unreachable!("nothing meets the bound")
    }
}

impl<T: Primitive> NotIndexed for T {}
