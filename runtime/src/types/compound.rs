//! Arrays, options and tuples.

use super::capture::is_copied;
use super::{
    Arguments, Capture, Chosen, Comparer, Element, Exchange, HoldsViews, Kind, Mode, OnlyNumbers, Survey, Type, Value,
    total_words,
};
use std::cmp::Ordering;
use std::mem::{MaybeUninit, offset_of};

// SAFETY: the items, in order.
unsafe impl<T: Capture, const N: usize> Capture for [T; N] {
    const WORDS: Option<usize> = if let Some(words) = T::WORDS { Some(words.saturating_mul(N)) } else { None };
    type Storage = [T::Storage; N];

    fn ty() -> Type {
        Type::Array { item: T::ty().into(), len: N }
    }

    #[inline]
    fn gather(&self, into: &mut Arguments) {
        self.iter().for_each(|item| item.gather(into));
    }

    #[inline]
    fn shape(&self, into: &mut Vec<usize>) {
        if Self::WORDS.is_none() {
            self.iter().for_each(|item| item.shape(into));
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn localize(&self, storage: *mut Self::Storage, mode: &mut Mode) -> Self {
        // SAFETY: each item gets its own part of the storage and of the copy, which is never dropped.
        unsafe {
            if const { is_copied::<T>() } {
                return std::ptr::read(self);
            }
            let mut copy = MaybeUninit::<Self>::uninit();
            for (position, item) in self.iter().enumerate() {
                let item = item.localize(storage.cast::<T::Storage>().add(position), mode);
                copy.as_mut_ptr().cast::<T>().add(position).write(item);
            }
            copy.assume_init()
        }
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
    fn blank() -> Self {
        [T::blank(); N]
    }

    fn comparer(survey: &mut Survey) -> Comparer {
        Comparer::of_parts(vec![T::comparer(survey)])
    }

    #[inline(always)]
    fn same(&self, other: &Self) -> bool {
        (0..N).all(|i| self[i].same(&other[i]))
    }

    #[inline(always)]
    fn order(&self, other: &Self) -> Option<Ordering> {
        let mut orders = self.iter().zip(other).map(|(a, b)| a.order(b));
        orders.find(|&order| order != Some(Ordering::Equal)).unwrap_or(Some(Ordering::Equal))
    }

    #[inline(always)]
    fn each_part(&self, visit: &mut impl FnMut(*const u8, Exchange)) {
        self.iter().for_each(|item| item.each_part(visit));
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

// SAFETY: as above.
unsafe impl<T: OnlyNumbers, const N: usize> OnlyNumbers for [T; N] {}

// SAFETY: without views, a flag and then as many words as `T` has. With them, the shape says whether there is a `T`.
unsafe impl<T: Capture> Capture for Option<T> {
    const WORDS: Option<usize> = total_words(&[Some(1), T::WORDS]);
    type Storage = T::Storage;

    fn ty() -> Type {
        match Self::WORDS {
            Some(_) => Type::record::<Self>(Kind::Option, [(0, Type::Scalar(einkorn_ir::Scalar::Bool)), (0, T::ty())]),
            None => Type::Variants(Kind::Option, vec![Type::tuple([]), T::ty()]),
        }
    }

    fn gather(&self, into: &mut Arguments) {
        if Self::WORDS.is_some() {
            into.push(self.is_some().into());
        }
        match self {
            Some(value) => value.gather(into),
            None => into.push_zeros(T::WORDS),
        }
    }

    #[inline]
    fn shape(&self, into: &mut Vec<usize>) {
        if Self::WORDS.is_none() {
            into.push(self.is_some().into());
            self.iter().for_each(|value| value.shape(into));
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn localize(&self, storage: *mut Self::Storage, mode: &mut Mode) -> Self {
        // SAFETY: the caller's promises carry over.
        Some(unsafe { self.as_ref()?.localize(storage, mode) })
    }
}

// SAFETY: it is no element, so it is never shared between threads while written.
unsafe impl<T: Value> Value for Option<T> {
    const HAS_FLOAT: bool = T::HAS_FLOAT;

    #[inline]
    fn from_words(words: &mut impl Iterator<Item = u64>) -> Self {
        let is_some = words.next() == Some(1);
        is_some.then_some(T::from_words(words))
    }

    fn comparer(survey: &mut Survey) -> Comparer {
        Comparer::of_parts(vec![Comparer::Scalars, T::comparer(survey)])
    }

    #[inline(always)]
    fn same(&self, other: &Self) -> bool {
        match (self, other) {
            (Some(a), Some(b)) => a.same(b),
            _ => self.is_none() & other.is_none(),
        }
    }

    #[inline(always)]
    fn order(&self, other: &Self) -> Option<Ordering> {
        match (self, other) {
            (Some(a), Some(b)) => a.order(b),
            _ => self.is_some().order(&other.is_some()),
        }
    }
}

#[diagnostic::do_not_recommend]
impl<T: Chosen, const N: usize> Chosen for [T; N] {}
#[diagnostic::do_not_recommend]
impl<T: Chosen> Chosen for Option<T> {}
#[diagnostic::do_not_recommend]
impl<T: HoldsViews, const N: usize> HoldsViews for [T; N] {}
#[diagnostic::do_not_recommend]
impl<T: HoldsViews> HoldsViews for Option<T> {}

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
            const WORDS: Option<usize> = total_words(&[$($T::WORDS),*]);
            type Storage = ($($T::Storage,)*);

            fn ty() -> Type {
                Type::record::<Self>(Kind::Tuple, [$((offset_of!(Self, $i), $T::ty())),*])
            }

            #[inline]
            fn gather(&self, into: &mut Arguments) {
                $(self.$i.gather(into);)*
            }

            #[inline]
            fn shape(&self, into: &mut Vec<usize>) {
                $(self.$i.shape(into);)*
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
            fn blank() -> Self {
                ($($T::blank(),)*)
            }

            fn comparer(survey: &mut Survey) -> Comparer {
                Comparer::of_parts(vec![$($T::comparer(survey)),*])
            }

            #[inline(always)]
            fn same(&self, other: &Self) -> bool {
                true $(&& self.$i.same(&other.$i))*
            }

            #[inline(always)]
            fn order(&self, other: &Self) -> Option<Ordering> {
                $(if let order @ (Ordering::Less | Ordering::Greater) = self.$i.order(&other.$i)? {
                    return Some(order);
                })*
                Some(Ordering::Equal)
            }

            #[inline(always)]
            fn each_part(&self, visit: &mut impl FnMut(*const u8, Exchange)) {
                $(self.$i.each_part(visit);)*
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

        #[diagnostic::do_not_recommend]
        impl<$($T: Chosen),*> Chosen for ($($T,)*) {}

        // SAFETY: a tuple has only its fields.
        unsafe impl<$($T: Element),*> Element for ($($T,)*) {}

        // SAFETY: as above.
        unsafe impl<$($T: OnlyNumbers),*> OnlyNumbers for ($($T,)*) {}
    };
}
for_tuples!(tuple);
