//! The twins of std's `Clone`, `Default`, `From`, `Into`, `PartialOrd` and `Ord`.

use super::checks::Data;
use crate::slots::{Called, Callee, intrinsics};
use crate::types::{DerivedOrd, Primitive};
use crate::{Capture, Number, Value};
use einkorn_front::Intrinsic;
use std::cmp::Ordering;

pub trait Clone: Data + Capture {
    intrinsics! {
        fn clone_marked_kernel_fn(&self) -> Self = Intrinsic::Copy => {
            // SAFETY: it is `Copy`, or a range of numbers.
            unsafe { std::ptr::read(self) }
        }
    }
}

impl<T: Data + Capture> Clone for T {}

pub trait Default: Value + std::default::Default {
    #[inline(always)]
    fn default_marked_kernel_fn() -> Called<impl Callee, Self> {
        Self::kernel_default()
    }
}

impl<T: Value + std::default::Default> Default for T {}

#[diagnostic::on_unimplemented(
    message = "a kernel cannot make `{Self}` from `{S}`",
    note = "put `#[kernel_fn]` on the `impl From`, or convert a number with `as`"
)]
pub trait From<S>: Sized {
    fn from_marked_kernel_fn<'call>(value: S) -> Called<impl Callee + use<'call, Self, S>, Self>
    where
        Self: 'call,
        S: 'call;
}

#[diagnostic::do_not_recommend]
impl<S: Primitive, T: Number + std::convert::From<S>> From<S> for T {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn from_marked_kernel_fn<'call>(value: S) -> Called<impl Callee + use<'call, T, S>, T>
    where
        Self: 'call,
    {
        // A user's own `From` between two numbers cannot exist, and std's are casts.
        Called::intrinsic(std::convert::From::from(value), || Intrinsic::Cast(T::SCALAR))
    }
}

/// The marker of a conversion to the same type.
pub struct Itself;

impl Callee for Itself {
    fn fact() -> einkorn_front::Fact {
        einkorn_front::Fact::Intrinsic(Intrinsic::Copy)
    }
}

#[inline(always)]
pub fn itself<T: Value>(value: T) -> Called<Itself, T> {
    Called::marked(value)
}

pub trait Into<T>: Sized {
    fn into_marked_kernel_fn<'call>(self) -> Called<impl Callee + use<'call, Self, T>, T>
    where
        Self: 'call,
        T: 'call;
}

/// The IR gives a method a copy of its receiver.
impl<S: Copy, T: From<S>> Into<T> for S {
    #[track_caller]
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn into_marked_kernel_fn<'call>(self) -> Called<impl Callee + use<'call, S, T>, T>
    where
        Self: 'call,
        T: 'call,
    {
        T::from_marked_kernel_fn(self)
    }
}

pub trait PartialOrd: Value + std::cmp::PartialOrd {
    #[inline(always)]
    fn partial_cmp_marked_kernel_fn(&self, other: &Self) -> Called<impl Callee + use<Self>, Option<Ordering>> {
        Self::kernel_partial_cmp(*self, *other)
    }
}

impl<T: Value + std::cmp::PartialOrd> PartialOrd for T {}

pub trait Ord: Value + std::cmp::Ord {
    #[inline(always)]
    fn cmp_marked_kernel_fn(&self, other: &Self) -> Called<DerivedOrd<Self>, Ordering> {
        Called::marked(self.order(other).unwrap_or(Ordering::Equal))
    }
}

impl<T: Value + std::cmp::Ord> Ord for T {}
