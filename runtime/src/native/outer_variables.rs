//! How a team's nested closure takes each outer variable. As with captures, method resolution chooses between these traits.

use super::captures::Writable;
use super::checks::Data;
use crate::{Element, SubviewMut, Value, ViewRef};

pub trait NestedCopy: Copy {
    #[inline(always)]
    fn __nested(self) -> Self {
        self
    }
}

impl<T: Copy> NestedCopy for T {}

/// A nested closure may write through a mutable reference only to a view.
pub trait NestedMut: Sized {
    #[inline(always)]
    fn __nested(self) -> Self {
        self
    }
}

impl<T: Writable + ?Sized> NestedMut for &mut T {}

/// A `mut` variable of plain data is copied.
pub trait NestedData: Sized {
    fn __nested_variable(&self) -> Self;
}

impl<T: Data> NestedData for T {
    #[inline(always)]
    fn __nested_variable(&self) -> T {
        // SAFETY: it is `Copy`, or a range of numbers.
        unsafe { std::ptr::read(self) }
    }
}

/// One that holds a slice is borrowed.
pub trait NestedOwned {
    type View: ?Sized;

    fn __nested_variable(&mut self) -> &mut Self::View;
}

impl<T: Element, const N: usize> NestedOwned for SubviewMut<'_, T, N> {
    type View = ViewRef<T, N>;

    #[inline(always)]
    fn __nested_variable(&mut self) -> &mut ViewRef<T, N> {
        self
    }
}

#[diagnostic::on_unimplemented(
    message = "a nested closure cannot call an outer closure that changes something",
    label = "the nested closure's iterations run at once",
    note = "write the outer closure's text here, or call a helper that takes the view; one that only reads can be an `impl Fn`"
)]
pub trait CalledWhenNested {}

/// Catches an `FnMut`, so that its bound can explain the error.
pub trait NestedClosure<Signature> {
    fn __nested_variable(&mut self) -> &mut Self
    where
        Self: CalledWhenNested,
    {
        self
    }
}

impl<F: FnMut() -> R, R> NestedClosure<fn() -> R> for F {}
impl<F: FnMut(A) -> R, A, R> NestedClosure<fn(A) -> R> for F {}
impl<F: FnMut(A, B) -> R, A, B, R> NestedClosure<fn(A, B) -> R> for F {}
impl<F: FnMut(A, B, C) -> R, A, B, C, R> NestedClosure<fn(A, B, C) -> R> for F {}

/// Through a mutable reference to a value, it may read.
pub trait NestedShared<'a, T> {
    fn __nested(self) -> &'a T;
}

impl<'a, T: Value> NestedShared<'a, T> for &'a mut T {
    #[inline(always)]
    fn __nested(self) -> &'a T {
        self
    }
}

#[diagnostic::on_unimplemented(
    message = "a nested closure cannot change an outer variable of type `{Self}`",
    label = "the closure's iterations run at once",
    note = "use `team.reduce`, write to scratch, or declare the variable inside the closure"
)]
pub trait ChangesWhenNested {}

/// Explains a nested closure's write to an outer value. The immutable stand-in is what forbids it.
pub trait OuterValue {
    fn __changed(&self)
    where
        Self: ChangesWhenNested,
    {
    }
}

impl<T: Value> OuterValue for T {}

/// Method resolution gets here only for what is no value, and so may lead to a view.
pub trait OuterView {
    #[inline(always)]
    fn __changed(&self) {}
}

impl<T> OuterView for &T {}
