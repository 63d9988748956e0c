//! The value of an index.

use crate::slots::Callee;
use crate::types::shown;
use crate::{Integer, Number, Value, fault};
use einkorn_front::{Fact, Intrinsic, site};

/// An index, which becomes a `usize` if its type is still open. Method resolution tries the impls in their order here.
pub struct Hint<I>(pub I);

impl Hint<usize> {
    #[inline(always)]
    pub fn index(self) -> usize {
        self.0
    }
}

pub trait ArrayHint<I> {
    fn index(self) -> I;
}

impl<const N: usize> ArrayHint<[usize; N]> for Hint<[usize; N]> {
    #[inline(always)]
    fn index(self) -> [usize; N] {
        self.0
    }
}

pub trait AnyHint<I> {
    fn index(&self) -> I;
}

impl<I: Copy> AnyHint<I> for Hint<I> {
    #[inline(always)]
    fn index(&self) -> I {
        self.0
    }
}

#[inline(always)]
pub fn coordinate(index: impl Integer) -> usize {
    usize::cast(index)
}

#[inline(always)]
pub fn same_index<I: Value>(one: I, other: I) -> bool {
    one.same(&other)
}

/// An index into an array.
#[track_caller]
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn checked(index: impl Integer, len: usize) -> usize {
    let index = usize::cast(index);
    if index < len { index } else { fault::fail(&site::ARRAY_INDEX, &[shown(index.cast_signed()), shown(len)]) }
}

/// The marker of an index into an array, or to a copy of an element.
pub struct ByCopy;

impl Callee for ByCopy {
    fn fact() -> Fact {
        Fact::Intrinsic(Intrinsic::Index)
    }
}

/// The marker of an index that gives a reference into a view.
pub struct ByReference<const MUTABLE: bool>;

impl<const MUTABLE: bool> Callee for ByReference<MUTABLE> {
    fn fact() -> Fact {
        Fact::Intrinsic(Intrinsic::Borrow { mutable: MUTABLE })
    }
}
