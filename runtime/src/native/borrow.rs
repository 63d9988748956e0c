//! How a kernel takes each capture, and a nested closure each outer variable.
//!
//! The macro sees no types, so it calls a method and lets method resolution choose between these traits.

use crate::{AtomicView, Capture, Element, Value, ViewRef};

#[inline(always)]
pub fn shared<T: Capture>(capture: &T) -> &T {
    capture
}

#[inline(always)]
pub fn copied<T: Copy>(capture: &T) -> T {
    *capture
}

/// A view, or a struct of views.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot change the captured `{Self}`",
    label = "its iterations run at once, and can write only to views",
    note = "write to a `View`, copy the value to a local variable with `let mut`, or use `parallel_reduce`"
)]
pub trait Writable {}

#[diagnostic::do_not_recommend]
impl<T: Element, const N: usize> Writable for ViewRef<T, N> {}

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
    fn __written<'a>(&self) -> &'a mut Self
    where
        Self: Writable,
    {
        unreachable!("no value or slice is writable")
    }
}

impl<T: Value> NotWritten for T {}
impl<T> NotWritten for [T] {}

pub trait PassedCopy: Copy {
    #[inline(always)]
    fn __passed(self) -> Self
    where
        Self: Capture,
    {
        self
    }
}

impl<T: Copy> PassedCopy for T {}

pub trait PassedMut: Sized {
    #[inline(always)]
    fn __passed(self) -> Self
    where
        Self: Capture,
    {
        self
    }
}

impl<T: Writable + ?Sized> PassedMut for &mut T {}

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

/// Through one to a value, it may read.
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
