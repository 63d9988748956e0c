//! The place that an assignment with an index writes.

use super::exchange::exchange;
use super::position::{ByCopy, checked};
use crate::native::ops::Compound;
use crate::slots::{Called, Callee};
use crate::types::operators::{AtomicOperator, Atomics};
use crate::{Integer, Value};
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

/// Outside any view.
pub const LOCAL: u8 = 0;
/// In a view.
pub const PLAIN: u8 = 1;
/// In an atomic view.
pub const ATOMIC: u8 = 2;

/// A valid place to write, for the length of one assignment.
pub struct Cell<'a, T, const KIND: u8> {
    at: *mut T,
    relaxed: bool,
    atomics: Atomics,
    borrow: PhantomData<&'a mut T>,
}

impl<T, const KIND: u8> Cell<'_, T, KIND> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn new(at: *mut T, relaxed: bool, atomics: Atomics) -> Self {
        Self { at, relaxed, atomics, borrow: PhantomData }
    }
}

impl<T: Value, const KIND: u8> Cell<'_, T, KIND> {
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
}

impl<'a, T> Cell<'a, T, LOCAL> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn __field<F>(self, select: impl FnOnce(&mut T) -> &mut F) -> Cell<'a, F, LOCAL> {
        // SAFETY: the cell was made from a `&mut`.
        Cell::new(select(unsafe { &mut *self.at }), false, self.atomics)
    }

    #[track_caller]
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn update<'call, O, R: 'call>(self, value: R) -> Called<impl Callee + use<'call, T, O, R>, ()>
    where
        T: Compound<O, R> + 'call,
    {
        // SAFETY: the cell was made from a `&mut`.
        T::assign(unsafe { &mut *self.at }, value)
    }
}

macro_rules! in_views {
    ($($KIND:ident)*) => {$(
        impl<'a, T: Value> Cell<'a, T, $KIND> {
            /// The field's offset is read off a dummy, which the optimiser removes along with the check.
            #[cfg_attr(not(debug_assertions), inline(always))]
            pub fn __field<F: Value>(self, select: impl FnOnce(&mut T) -> &mut F) -> Cell<'a, F, $KIND> {
                let mut dummy = crate::types::zeros::<T>();
                let offset = std::ptr::from_mut(select(&mut dummy)).addr().wrapping_sub(std::ptr::from_ref(&dummy).addr());
                assert!(offset.checked_add(size_of::<F>()).is_some_and(|end| end <= size_of::<T>()));
                Cell::new(self.at.wrapping_byte_add(offset).cast(), self.relaxed, self.atomics)
            }
        }
    )*};
}
in_views!(PLAIN ATOMIC);

impl<T: Value> Cell<'_, T, PLAIN> {
    /// As [`Self::revise`]. A closure would lose the caller's line.
    #[track_caller]
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn update<'call, O, R: Copy + 'call>(self, value: R) -> Called<impl Callee + use<'call, T, O, R>, ()>
    where
        T: Compound<O, R>,
    {
        let (mut old, mut done) = (self.get(), 0);
        loop {
            let mut new = old;
            let called = new.assign(value);
            if !self.relaxed || self.atomics.private {
                self.set(new);
                return called;
            }
            // SAFETY: the place is valid, and is relaxed, so every other thread reaches it atomically too.
            let Some(changed) = (unsafe { exchange(self.at, old, new, done) }) else { return called };
            (old, done) = changed;
        }
    }
}

impl<T: Value> Cell<'_, T, ATOMIC> {
    #[track_caller]
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn update<O: AtomicOperator<T>, R: Same<T>>(self, value: R) -> Called<O, ()> {
        // SAFETY: the place is valid, and an atomic view allows only atomic access.
        unsafe { O::fetch(self.at, value.itself(), self.atomics) };
        Called::marked(())
    }
}

#[diagnostic::on_unimplemented(
    message = "an atomic view of `{T}` cannot be updated with `{Self}`",
    note = "convert it with `as`"
)]
pub trait Same<T> {
    fn itself(self) -> T;
}

impl<T> Same<T> for T {
    #[inline(always)]
    fn itself(self) -> T {
        self
    }
}

/// A cell that is indexed further. A cell itself has no `Deref`, as a method call on it would need its type to be known.
pub struct Items<'a, T, const KIND: u8>(Cell<'a, T, KIND>);

impl<'a, T, const KIND: u8> Cell<'a, T, KIND> {
    #[inline(always)]
    pub fn __items(self) -> Items<'a, T, KIND> {
        Items(self)
    }
}

impl<'a, T, const LEN: usize, const KIND: u8> Items<'a, [T; LEN], KIND> {
    #[track_caller]
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn __cell(self, index: impl Integer) -> Called<ByCopy, Cell<'a, T, KIND>> {
        let Cell { at, relaxed, atomics, .. } = self.0;
        Called::marked(Cell::new(at.cast::<T>().wrapping_add(checked(index, LEN)), relaxed, atomics))
    }
}

/// A further index goes on to a view, a list or a user's `IndexMut`. In a view only the last is possible, and the front end
/// counts that as a borrow of the element.
macro_rules! indexed_further {
    ($($KIND:ident)*) => {$(
        impl<T> Deref for Items<'_, T, $KIND> {
            type Target = T;

            #[inline(always)]
            fn deref(&self) -> &T {
                // SAFETY: as in `deref_mut`.
                unsafe { &*self.0.at }
            }
        }

        impl<T> DerefMut for Items<'_, T, $KIND> {
            #[inline(always)]
            fn deref_mut(&mut self) -> &mut T {
                // SAFETY: the place is valid, and one worker runs a launch in which a borrowed element may be met.
                unsafe { &mut *self.0.at }
            }
        }
    )*};
}
indexed_further!(LOCAL PLAIN);
