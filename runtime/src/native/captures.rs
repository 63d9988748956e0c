//! How a kernel takes each capture, and a nested closure each outer variable.
//!
//! The macro sees no types, so it calls a method and lets method resolution choose between these traits.

use super::checks::Data;
use crate::types::HoldsViews;
use crate::{AtomicView, Element, Number, SubviewMut, Value, ViewRef};
use std::ops::{Range, RangeInclusive};

#[inline(always)]
pub fn copied<T: Copy>(capture: &T) -> T {
    *capture
}

/// A view, or something that holds views.
pub trait Writable {}

impl<T: Element, const N: usize> Writable for ViewRef<T, N> {}
impl<T: HoldsViews> Writable for Vec<T> {}
impl<T: HoldsViews> Writable for [T] {}
impl<T: HoldsViews, const N: usize> Writable for [T; N] {}
impl<T: HoldsViews> Writable for Option<T> {}

#[diagnostic::on_unimplemented(
    message = "a kernel cannot change the captured `{Self}`",
    label = "its iterations run at once, and can write only to views",
    note = "write to a `View`, copy the value to a local variable with `let mut`, or use `parallel_reduce`"
)]
pub trait ChangesWhenCaptured {}

/// The receiver of a method, borrowed as the method takes it.
pub struct Received<R>(pub R);

impl<T: Value> Received<&mut T> {
    pub fn captured<Open>(self) -> Open
    where
        T: ChangesWhenCaptured,
    {
        unreachable!("nothing meets the bound")
    }
}

pub trait AnyReceived<R> {
    fn captured(self) -> R;
}

impl<R> AnyReceived<R> for Received<R> {
    #[inline(always)]
    fn captured(self) -> R {
        self.0
    }
}

pub trait Written {
    #[inline(always)]
    fn __written(&mut self) -> &mut Self {
        self
    }
}

impl<T: Writable + ?Sized> Written for T {}

impl<T: Element, const N: usize> AtomicView<'_, T, N> {
    #[doc(hidden)]
    #[inline(always)]
    pub fn __written(&self) -> Self {
        *self
    }
}

/// Catches a write to anything else, so that its bound can explain the error.
pub trait NotWritten {
    fn __written<Open>(&self) -> Open
    where
        Self: ChangesWhenCaptured,
    {
        unreachable!("no value or slice is writable")
    }
}

impl<T: Value> NotWritten for T {}
impl<T> NotWritten for [T] {}

pub trait PassedCopy: Copy {
    #[inline(always)]
    fn __passed(self) -> Self {
        self
    }
}

impl<T: Copy> PassedCopy for T {}

pub trait PassedMut: Sized {
    #[inline(always)]
    fn __passed(self) -> Self {
        self
    }
}

/// A generic type may hold views. The launch refuses a change to anything else.
impl<T: ?Sized> PassedMut for &mut T {}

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

/// A capture or a field that a `for` loop runs over.
pub trait ReusedCopy: Copy {
    #[inline(always)]
    fn __reused(&self) -> Self {
        *self
    }
}

impl<T: Copy> ReusedCopy for T {}

pub trait ReusedRange: Clone {
    #[inline(always)]
    fn __reused(&self) -> Self {
        self.clone()
    }
}

impl<T: Number> ReusedRange for Range<T> {}
impl<T: Number> ReusedRange for RangeInclusive<T> {}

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

/// A value, or a reference to it. A trait's method that has a number's name takes its `self` by reference in kernels.
pub trait Receiver<'a, T> {
    fn of(value: &'a mut Option<T>) -> Option<Self>
    where
        Self: Sized;
}

impl<T> Receiver<'_, T> for T {
    #[inline(always)]
    fn of(value: &mut Option<T>) -> Option<T> {
        value.take()
    }
}

impl<'a, T> Receiver<'a, T> for &'a T {
    #[inline(always)]
    fn of(value: &'a mut Option<T>) -> Option<&'a T> {
        value.as_ref()
    }
}

/// The first argument of a call such as `T::sin(x)`, as the callee takes it.
#[inline(always)]
pub fn receiver<'a, T, R: Receiver<'a, T>>(value: &'a mut Option<T>) -> R {
    R::of(value).expect("the macro gives it a value")
}
