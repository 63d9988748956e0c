//! Indexing in a native body.
//!
//! A kernel never holds a reference to a view's element, as another iteration may write it. It reads a copy, and writes
//! through a [`Cell`].

use super::exchange::exchange;
use super::ops::{AtomicOperator, Atomics, Operator};
use crate::fault;
use crate::types::{Primitive, shown};
use crate::{AtomicView, Element, Value, ViewIndex, ViewRef};
use std::marker::PhantomData;

/// Derefs as `&T` does, so that arrays and views are indexed alike. Its name explains the error of a `&mut self` call.
pub struct ReadOnlyCopyOfElement<T>(T);

impl<T> std::ops::Deref for ReadOnlyCopyOfElement<T> {
    type Target = T;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn deref(&self) -> &T {
        &self.0
    }
}

/// A valid place to write, for the length of one assignment.
pub struct Cell<'a, T, const ATOMIC: bool> {
    at: *mut T,
    relaxed: bool,
    atomics: Atomics,
    borrow: PhantomData<&'a mut T>,
}

impl<'a, T: Value, const ATOMIC: bool> Cell<'a, T, ATOMIC> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn new(at: *mut T, relaxed: bool, atomics: Atomics) -> Self {
        Self { at, relaxed, atomics, borrow: PhantomData }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn get(&self) -> T {
        // SAFETY: the place is valid, and `relaxed` is set wherever it may be shared.
        unsafe { if self.relaxed { T::load_relaxed(self.at) } else { *self.at } }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn set(self, value: T) {
        // SAFETY: as in `get`.
        unsafe { if self.relaxed { T::store_relaxed(self.at, value) } else { *self.at = value } }
    }

    /// Stores the formula's value for `old`. If that was read from this `same` place, and another thread has changed the
    /// place since, the formula gets the newer value.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn revise(self, same: bool, mut old: T, mut formula: impl FnMut(T) -> T) {
        let mut done = 0;
        loop {
            let new = formula(old);
            if !(same && self.relaxed && !self.atomics.private) {
                return self.set(new);
            }
            // SAFETY: the place is valid, and is relaxed, so every other thread reaches it atomically too.
            let Some(changed) = (unsafe { exchange(self.at, old, new, done) }) else { return };
            (old, done) = changed;
        }
    }

    /// The field's offset is read off a dummy, which the optimiser removes along with the check.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn field<F: Value>(self, select: impl FnOnce(&T) -> &F) -> Cell<'a, F, ATOMIC> {
        let dummy = crate::types::zeros::<T>();
        let offset = std::ptr::from_ref(select(&dummy)).addr().wrapping_sub(std::ptr::from_ref(&dummy).addr());
        assert!(offset.checked_add(size_of::<F>()).is_some_and(|end| end <= size_of::<T>()));
        Cell::new(self.at.wrapping_byte_add(offset).cast(), self.relaxed, self.atomics)
    }
}

impl<T: Value> Cell<'_, T, false> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn update<O: Operator<T, R, Output = T>, R: Copy>(self, _: O, value: R) {
        let old = self.get();
        self.revise(
            true,
            old,
            #[cfg_attr(not(debug_assertions), inline(always))]
            |old| O::apply(old, value),
        );
    }
}

impl<T: Value> Cell<'_, T, true> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn update<O: AtomicOperator<T>>(self, _: O, value: T) {
        // SAFETY: the place is valid, and an atomic view allows only atomic access.
        unsafe { O::fetch(self.at, value, self.atomics) };
    }
}

impl<'a, T: Value, const LEN: usize, const ATOMIC: bool> Cell<'a, [T; LEN], ATOMIC> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn item(self, index: usize) -> Cell<'a, T, ATOMIC> {
        Cell::new(self.at.cast::<T>().wrapping_add(checked(index, LEN)), self.relaxed, self.atomics)
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn checked(index: usize, len: usize) -> usize {
    if index < len { index } else { fault::fail(&fault::ARRAY_INDEX, &[shown(index), shown(len)]) }
}

#[diagnostic::on_unimplemented(
    message = "a kernel cannot borrow an element of a view mutably",
    note = "copy the element to a local variable and store it back, or pass the view and the index"
)]
pub trait BorrowsElements {}

#[doc(hidden)]
impl<T: Element, const N: usize> ViewRef<T, N> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn __at(&self, index: impl ViewIndex<N>) -> ReadOnlyCopyOfElement<T> {
        ReadOnlyCopyOfElement(
            Cell::<T, false>::new(self.header.locate(index.coordinates()), self.header.access.relaxed, Atomics::NATIVE)
                .get(),
        )
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn __cell(&mut self, index: impl ViewIndex<N>) -> Cell<'_, T, false> {
        Cell::new(self.header.locate(index.coordinates()), self.header.access.relaxed, self.header.access.atomics)
    }

    pub fn __at_mut<I: ViewIndex<N> + BorrowsElements>(&mut self, _: I) -> &mut T {
        unreachable!("no index has this bound")
    }
}

#[doc(hidden)]
impl<T: Element, const N: usize> AtomicView<'_, T, N> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn __at(&self, index: impl ViewIndex<N>) -> ReadOnlyCopyOfElement<T> {
        ReadOnlyCopyOfElement(self.__cell(index).get())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn __cell(&self, index: impl ViewIndex<N>) -> Cell<'_, T, true> {
        Cell::new(self.header.locate(index.coordinates()), true, self.header.access.atomics)
    }
}

/// Arrays reach this as slices. So does a captured `Vec`, which leaves the error about its capture as the only one.
pub trait ArrayPlace<T> {
    fn __at(&self, index: usize) -> &T;
    fn __at_mut(&mut self, index: usize) -> &mut T;
    fn __cell(&mut self, index: usize) -> Cell<'_, T, false>
    where
        T: Value;
}

impl<T> ArrayPlace<T> for [T] {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn __at(&self, index: usize) -> &T {
        &self[checked(index, self.len())]
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn __at_mut(&mut self, index: usize) -> &mut T {
        &mut self[checked(index, self.len())]
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn __cell(&mut self, index: usize) -> Cell<'_, T, false>
    where
        T: Value,
    {
        Cell::new(self.__at_mut(index), false, Atomics::NATIVE)
    }
}

#[diagnostic::on_unimplemented(
    message = "a kernel cannot index `{Self}`",
    label = "this is one number",
    note = "a view takes all its indices at once, as in `v[[i, j]]`"
)]
pub trait Indexable {}

/// Catches the indexing of a number, so that its bound can explain the error.
pub trait NotIndexed {
    fn __at<I>(&self, _: I) -> &Self
    where
        Self: Indexable,
    {
        self
    }
}

impl<T: Primitive> NotIndexed for T {}
