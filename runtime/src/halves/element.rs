//! The two types as plain data.

use super::bits;
use crate::slots::intrinsics;
use crate::types::{Arguments, Chosen, Comparer, Exchange, Kind, OnlyNumbers, Survey, Type};
use crate::{Capture, Element, Value, kernel_fn};
use einkorn_front::Intrinsic;
use half::{bf16, f16};
use std::cmp::Ordering;

macro_rules! element {
    ($T:ident, $fraction_bits:literal, $Bits:ident, $equal:ident, $order:ident) => {
        pub trait $Bits: Into<$T> + Copy {
            intrinsics! {
                fn to_bits_marked_kernel_fn(self) -> u16 = Intrinsic::Unwrap => { Into::<$T>::into(self).to_bits() }
                fn from_bits_marked_kernel_fn(bits: u16) -> $T = Intrinsic::Wrap => { $T::from_bits(bits) }
            }
        }

        impl $Bits for $T {}

        #[kernel_fn]
        fn $equal(a: $T, b: $T) -> bool {
            bits::are_equal::<$fraction_bits>(a.to_bits(), b.to_bits())
        }

        #[kernel_fn]
        fn $order(a: $T, b: $T) -> Option<Ordering> {
            bits::order::<$fraction_bits>(a.to_bits(), b.to_bits())
        }

        #[diagnostic::do_not_recommend]
        // SAFETY: its bits are its only field.
        unsafe impl Capture for $T {
            const WORDS: Option<usize> = Some(1);
            type Storage = ();

            fn ty() -> Type {
                Type::record::<Self>(Kind::Tuple, [(0, u16::ty())])
            }

            #[inline]
            fn gather(&self, into: &mut Arguments) {
                self.to_bits().gather(into);
            }
        }

        #[diagnostic::do_not_recommend]
        // SAFETY: it is a `repr(transparent)` wrapper of a `u16`.
        unsafe impl Value for $T {
            const HAS_FLOAT: bool = true;

            #[inline]
            fn from_words(words: &mut impl Iterator<Item = u64>) -> Self {
                Self::from_bits(u16::from_words(words))
            }

            fn comparer(survey: &mut Survey) -> Comparer {
                survey.own(|x: Self| ($equal::__kernel_fn(x, x), $order::__kernel_fn(x, x)), |_| Comparer::Scalars)
            }

            #[inline(always)]
            fn same(&self, other: &Self) -> bool {
                $equal(*self, *other)
            }

            #[inline(always)]
            fn order(&self, other: &Self) -> Option<Ordering> {
                $order(*self, *other)
            }

            #[inline(always)]
            fn each_part(&self, visit: &mut impl FnMut(*const u8, Exchange)) {
                // SAFETY: the layouts agree.
                unsafe { &*std::ptr::from_ref(self).cast::<u16>() }.each_part(visit);
            }

            #[inline(always)]
            unsafe fn load_relaxed(from: *mut Self) -> Self {
                // SAFETY: the layouts agree.
                Self::from_bits(unsafe { u16::load_relaxed(from.cast()) })
            }

            #[inline(always)]
            unsafe fn store_relaxed(to: *mut Self, value: Self) {
                // SAFETY: the layouts agree.
                unsafe { u16::store_relaxed(to.cast(), value.to_bits()) }
            }
        }

        #[diagnostic::do_not_recommend]
        // SAFETY: any bits are a value.
        unsafe impl Element for $T {}

        #[diagnostic::do_not_recommend]
        // SAFETY: as above.
        unsafe impl OnlyNumbers for $T {}

        #[diagnostic::do_not_recommend]
        impl Chosen for $T {}
    };
}
element!(f16, 10, F16Bits, f16_equal, f16_order);
element!(bf16, 7, Bf16Bits, bf16_equal, bf16_order);
