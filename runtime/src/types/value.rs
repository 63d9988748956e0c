//! Plain data: what kernels compute with and what views hold.

use super::{Arguments, Capture, Kind, Mode, Type};
use std::mem::offset_of;

/// A type that kernels compute with: an [`Element`], or an `Option`, array or tuple of values.
///
/// # Safety
///
/// Only [`#[derive(Element)]`](macro@crate::Element) implements this.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot compute with `{Self}`",
    note = "kernels have numbers of up to 64 bits, `bool`, arrays, tuples, `Option`, `Complex`, and structs that derive `Element`",
    note = "a view is no value, so it cannot be in an array; give each view a variable, or use one view of a higher rank"
)]
pub unsafe trait Value: Capture + Copy + Send + 'static {
    #[doc(hidden)]
    const HAS_FLOAT: bool;

    /// Undoes [`Capture::gather`].
    #[doc(hidden)]
    fn from_words(words: &mut impl Iterator<Item = u64>) -> Self;

    /// Gives the address and the size of each scalar of an element.
    #[doc(hidden)]
    fn each_scalar(&self, visit: &mut impl FnMut(*const u8, usize));

    /// Reads scalar by scalar, where another thread may be writing.
    ///
    /// # Safety
    ///
    /// `from` is valid, and any concurrent access is atomic and of the same scalars.
    #[doc(hidden)]
    unsafe fn load_relaxed(from: *mut Self) -> Self;

    /// # Safety
    ///
    /// As for [`Self::load_relaxed`].
    #[doc(hidden)]
    unsafe fn store_relaxed(to: *mut Self, value: Self);
}

/// A type that views can hold: a number, `bool`, [`Complex`](crate::Complex), an array or tuple of elements, or a struct with
/// [`#[derive(Element)]`](macro@crate::Element).
///
/// # Safety
///
/// Only the derive implements this. Zeroed bytes are a valid element, as is any mix of the scalars of valid ones.
#[diagnostic::on_unimplemented(
    message = "a view cannot hold `{Self}`",
    note = "elements are numbers of up to 64 bits, `bool`, `Complex`, arrays, tuples, and structs that derive `Element`"
)]
pub unsafe trait Element: Value {}

#[doc(hidden)]
impl Type {
    pub fn of_element_field<S, F: Element>(_: fn(&S) -> &F) -> Self {
        F::ty()
    }
}

/// The value whose scalars are all 0.
#[inline(always)]
pub(crate) fn zeros<T: Value>() -> T {
    T::from_words(&mut std::iter::repeat(0))
}

// SAFETY: the items, in order.
unsafe impl<T: Value, const N: usize> Capture for [T; N] {
    type Storage = ();

    fn ty() -> Type {
        Type::Array { item: T::ty().into(), len: N }
    }

    #[inline]
    fn gather(&self, into: &mut Arguments) {
        self.iter().for_each(|item| item.gather(into));
    }
}

// SAFETY: the items, in order.
unsafe impl<T: Value, const N: usize> Value for [T; N] {
    const HAS_FLOAT: bool = T::HAS_FLOAT;

    #[inline]
    fn from_words(words: &mut impl Iterator<Item = u64>) -> Self {
        std::array::from_fn(|_| T::from_words(words))
    }

    #[inline(always)]
    fn each_scalar(&self, visit: &mut impl FnMut(*const u8, usize)) {
        self.iter().for_each(|item| item.each_scalar(visit));
    }

    #[inline(always)]
    unsafe fn load_relaxed(from: *mut Self) -> Self {
        // SAFETY: each item lies in the array.
        std::array::from_fn(|i| unsafe { T::load_relaxed(from.cast::<T>().add(i)) })
    }

    #[inline(always)]
    unsafe fn store_relaxed(to: *mut Self, value: Self) {
        // SAFETY: each item lies in the array.
        (0..N).for_each(|i| unsafe { T::store_relaxed(to.cast::<T>().add(i), value[i]) });
    }
}

// SAFETY: an array has only its items.
unsafe impl<T: Element, const N: usize> Element for [T; N] {}

// SAFETY: a flag, then as many words as `T` has, whichever variant it is.
unsafe impl<T: Value> Capture for Option<T> {
    type Storage = ();

    fn ty() -> Type {
        Type::record::<Self>(Kind::Option, [(0, bool::ty()), (0, T::ty())])
    }

    fn gather(&self, into: &mut Arguments) {
        (self.is_some(), self.unwrap_or_else(zeros)).gather(into);
    }
}

// SAFETY: it is no element, so it is never shared between threads while written.
unsafe impl<T: Value> Value for Option<T> {
    const HAS_FLOAT: bool = T::HAS_FLOAT;

    #[inline]
    fn from_words(words: &mut impl Iterator<Item = u64>) -> Self {
        let (is_some, value) = Value::from_words(words);
        bool::then_some(is_some, value)
    }

    fn each_scalar(&self, _: &mut impl FnMut(*const u8, usize)) {
        unreachable!("an `Option` is no element")
    }

    unsafe fn load_relaxed(from: *mut Self) -> Self {
        // SAFETY: `from` is valid.
        unsafe { *from }
    }

    unsafe fn store_relaxed(to: *mut Self, value: Self) {
        // SAFETY: `to` is valid.
        unsafe { *to = value }
    }
}

/// Calls a macro for each size of tuple, with two type names and the position of each field.
macro_rules! for_tuples {
    ($each:ident) => {
        $each!();
        $each!(A P 0);
        $each!(A P 0, B Q 1);
        $each!(A P 0, B Q 1, C R 2);
        $each!(A P 0, B Q 1, C R 2, D S 3);
        $each!(A P 0, B Q 1, C R 2, D S 3, E T 4);
        $each!(A P 0, B Q 1, C R 2, D S 3, E T 4, F U 5);
        $each!(A P 0, B Q 1, C R 2, D S 3, E T 4, F U 5, G V 6);
        $each!(A P 0, B Q 1, C R 2, D S 3, E T 4, F U 5, G V 6, H W 7);
    };
}
pub(crate) use for_tuples;

macro_rules! tuple {
    ($($T:ident $_:ident $i:tt),*) => {
        #[allow(unused, clippy::unused_unit)]
        // SAFETY: the fields, in order.
        unsafe impl<$($T: Capture),*> Capture for ($($T,)*) {
            type Storage = ($($T::Storage,)*);

            fn ty() -> Type {
                Type::record::<Self>(Kind::Tuple, [$((offset_of!(Self, $i), $T::ty())),*])
            }

            #[inline]
            fn gather(&self, into: &mut Arguments) {
                $(self.$i.gather(into);)*
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            unsafe fn localize(&self, storage: *mut Self::Storage, mode: &mut Mode) -> Self {
                // SAFETY: each field gets its own part of the storage.
                unsafe { ($(self.$i.localize(&raw mut (*storage).$i, mode),)*) }
            }
        }

        #[allow(unused, clippy::unused_unit)]
        // SAFETY: the fields, in order.
        unsafe impl<$($T: Value),*> Value for ($($T,)*) {
            const HAS_FLOAT: bool = false $(|| $T::HAS_FLOAT)*;

            #[inline]
            fn from_words(words: &mut impl Iterator<Item = u64>) -> Self {
                ($($T::from_words(words),)*)
            }

            #[inline(always)]
            fn each_scalar(&self, visit: &mut impl FnMut(*const u8, usize)) {
                $(self.$i.each_scalar(visit);)*
            }

            #[inline(always)]
            unsafe fn load_relaxed(from: *mut Self) -> Self {
                // SAFETY: each field lies in the tuple.
                unsafe { ($($T::load_relaxed(&raw mut (*from).$i),)*) }
            }

            #[inline(always)]
            unsafe fn store_relaxed(to: *mut Self, value: Self) {
                // SAFETY: each field lies in the tuple.
                unsafe { $($T::store_relaxed(&raw mut (*to).$i, value.$i);)* }
            }
        }

        // SAFETY: a tuple has only its fields.
        unsafe impl<$($T: Element),*> Element for ($($T,)*) {}
    };
}
for_tuples!(tuple);
