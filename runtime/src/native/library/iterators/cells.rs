//! What lets an iterator change things through `&self`. To the IR it is then a constant, which proofs can see into.

use crate::native::places::{Indexed, IndexedMut};
use crate::slots::intrinsics;
use einkorn_front::Intrinsic;
use std::cell::{Cell, UnsafeCell};
use std::marker::PhantomData;

pub struct Counter(Cell<usize>);

impl Counter {
    intrinsics! {
        pub fn new_marked_kernel_fn() -> Self = Intrinsic::Counter => { Self(Cell::new(0)) }
        pub fn __add_marked_kernel_fn(&self, step: usize) -> usize = Intrinsic::Count => { self.0.replace(self.0.get().wrapping_add(step)) }
    }
}

pub struct Callable<F>(UnsafeCell<F>);

impl<F> Callable<F> {
    intrinsics! {
        pub fn new_marked_kernel_fn(closure: F) -> Self = Intrinsic::Wrap => { Self(UnsafeCell::new(closure)) }
        pub fn call_marked_kernel_fn[A, R](&self, argument: A) -> R where [F: FnMut(A) -> R] = Intrinsic::Call => {
            // SAFETY: a closure cannot reach the iterator that holds it, so no other call is in progress.
            (unsafe { &mut *self.0.get() })(argument)
        }
    }
}

/// A borrow of an array or a view, which gives each item for the whole of its length.
pub struct Lender<'a, C: ?Sized>(*mut C, PhantomData<&'a mut C>);

impl<'a, C: ?Sized> Lender<'a, C> {
    intrinsics! {
        pub fn shared_marked_kernel_fn(items: &'a C) -> Self = Intrinsic::Wrap => { Self(std::ptr::from_ref(items).cast_mut(), PhantomData) }
        pub fn mutable_marked_kernel_fn(items: &'a mut C) -> Self = Intrinsic::Wrap => { Self(items, PhantomData) }
        pub fn item_marked_kernel_fn(this: &Self, position: usize) -> &'a C::Output where [C: Indexed<usize>] = Intrinsic::Borrow { mutable: false } => {
            // SAFETY: the items are borrowed for `'a`.
            unsafe { &*this.0 }.__lend(position).into_result()
        }
        pub fn item_mut_marked_kernel_fn(this: &Self, position: usize) -> &'a mut C::Output where [C: IndexedMut<usize>] = Intrinsic::Borrow { mutable: true } => {
            // SAFETY: only a lender from `mutable` is asked, and at most once for each position.
            unsafe { &mut *this.0 }.__at_mut(position).into_result()
        }
    }
}
