//! The iterators over ranges, arrays and views.

use super::cells::Lender;
use super::steps::{IntoSteps, Steps};
use crate::native::places::{Indexed, IndexedMut};
use crate::{Element, Integer, Subview, View, ViewRef};
use einkorn_macros::kernel_library;
use std::ops::{Range, RangeFrom, RangeInclusive};

/// An unsigned range's positions are its own numbers, so that a proof sees them as it does a loop's index.
#[kernel_library]
impl<T: Integer> Steps for Range<T> {
    type Item = T;
    const HAS_GAPS: bool = false;
    const RUNS_CLOSURES: bool = false;
    const COUNTS: bool = false;

    fn __positions(&self) -> Range<usize> {
        if T::MIN == T::ZERO {
            usize::cast(self.start)..usize::cast(self.end)
        } else {
            0..usize::cast(self.end.max(self.start)) - usize::cast(self.start)
        }
    }

    fn __item(&self, position: usize) -> Option<T> {
        Some(if T::MIN == T::ZERO { T::cast(position) } else { self.start + T::cast(position) })
    }

    fn __is_done(&self) -> bool {
        false
    }
}

#[kernel_library]
impl<T: Integer> Steps for RangeInclusive<T> {
    type Item = T;
    const HAS_GAPS: bool = false;
    const RUNS_CLOSURES: bool = false;
    const COUNTS: bool = false;

    fn __positions(&self) -> Range<usize> {
        let (start, end) = self.ends();
        let is_filled = usize::from(start <= end);
        let steps = usize::cast(end.max(start)) - usize::cast(start);
        assert!(steps + 1 != 0, "an iterator cannot count every value of its type");
        0..steps + is_filled
    }

    fn __item(&self, position: usize) -> Option<T> {
        Some(self.ends().0 + T::cast(position))
    }

    fn __is_done(&self) -> bool {
        false
    }
}

/// It wraps, as in a release build.
#[kernel_library]
impl<T: Integer> Steps for RangeFrom<T> {
    type Item = T;
    const HAS_GAPS: bool = false;
    const RUNS_CLOSURES: bool = false;
    const COUNTS: bool = false;

    fn __positions(&self) -> Range<usize> {
        0..!0
    }

    fn __item(&self, position: usize) -> Option<T> {
        Some(self.start + T::cast(position))
    }

    fn __is_done(&self) -> bool {
        false
    }
}

#[must_use = "an iterator does nothing until a loop or a method such as `sum` takes its items"]
pub struct Items<'a, C: ?Sized>(Lender<'a, C>, usize);

#[must_use = "an iterator does nothing until a loop or a method such as `sum` takes its items"]
pub struct ItemsMut<'a, C: ?Sized>(Lender<'a, C>, usize);

#[must_use = "an iterator does nothing until a loop or a method such as `sum` takes its items"]
pub struct Owned<T, const N: usize>([T; N]);

#[kernel_library]
impl<'a, C: ?Sized> Items<'a, C> {
    pub(crate) fn new(items: &'a C, len: usize) -> Self {
        Items(Lender::shared(items), len)
    }
}

#[kernel_library]
impl<'a, C: ?Sized> ItemsMut<'a, C> {
    pub(crate) fn new(items: &'a mut C, len: usize) -> Self {
        ItemsMut(Lender::mutable(items), len)
    }
}

macro_rules! arrays {
    ($([$($generics:tt)*] $source:ty: $Item:ty, |$this:ident, $position:ident| $len:expr, $item:expr;)*) => {$(
        #[kernel_library]
        impl<$($generics)*> Steps for $source {
            type Item = $Item;
            const HAS_GAPS: bool = false;
            const RUNS_CLOSURES: bool = false;
            const COUNTS: bool = false;

            fn __positions(&$this) -> Range<usize> {
                0..$len
            }

            fn __item(&$this, $position: usize) -> Option<$Item> {
                Some($item)
            }

            fn __is_done(&$this) -> bool {
                false
            }
        }
    )*};
}

arrays! {
    ['a, C: Indexed<usize> + ?Sized] Items<'a, C>: &'a C::Output, |self, position| self.1, Lender::item(&self.0, position);
    ['a, C: IndexedMut<usize> + ?Sized] ItemsMut<'a, C>: &'a mut C::Output, |self, position| self.1, Lender::item_mut(&self.0, position);
    [T: Copy, const N: usize] Owned<T, N>: T, |self, position| N, self.0[position];
}

#[kernel_library]
impl<T: Copy, const N: usize> IntoSteps for [T; N] {
    type Steps = Owned<T, N>;

    fn into_iter(self) -> Owned<T, N> {
        Owned(self)
    }
}

pub struct Maybe<T>(Option<T>);

#[kernel_library]
impl<T: Copy> Steps for Maybe<T> {
    type Item = T;
    const HAS_GAPS: bool = true;
    const RUNS_CLOSURES: bool = false;
    const COUNTS: bool = false;

    fn __positions(&self) -> Range<usize> {
        0..1
    }

    fn __item(&self, _: usize) -> Option<T> {
        self.0
    }

    fn __is_done(&self) -> bool {
        false
    }
}

#[kernel_library]
impl<T: Copy> IntoSteps for Option<T> {
    type Steps = Maybe<T>;

    fn into_iter(self) -> Maybe<T> {
        Maybe(self)
    }
}

#[kernel_library]
impl<'a, T> IntoSteps for &'a Option<T> {
    type Steps = Maybe<&'a T>;

    fn into_iter(self) -> Maybe<&'a T> {
        Maybe(self.as_ref())
    }
}

macro_rules! references {
    ($([$($generics:tt)*] $container:ty => $items:ty;)*) => {$(
        #[kernel_library]
        impl<'a, $($generics)*> IntoSteps for &'a $container {
            type Steps = Items<'a, $items>;

            fn into_iter(self) -> Items<'a, $items> {
                self.iter()
            }
        }
    )*};
    (mut $([$($generics:tt)*] $container:ty => $items:ty;)*) => {$(
        references!([$($generics)*] $container => $items;);

        #[kernel_library]
        impl<'a, $($generics)*> IntoSteps for &'a mut $container {
            type Steps = ItemsMut<'a, $items>;

            fn into_iter(self) -> ItemsMut<'a, $items> {
                self.iter_mut()
            }
        }
    )*};
}

references! {
    mut
    [T] [T] => [T];
    [T, const N: usize] [T; N] => [T];
    [T] Vec<T> => [T];
    [T: Element] ViewRef<T, 1> => ViewRef<T, 1>;
    [T: Element] View<T, 1> => ViewRef<T, 1>;
}
references!([T: Element] Subview<'_, T, 1> => ViewRef<T, 1>;);
