//! How a kernel takes each capture.
//!
//! The macro sees no types, so it calls a method and lets method resolution choose between these traits.

use crate::types::HoldsViews;
use crate::{AtomicView, Element, Number, Value, ViewRef};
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
