//! The methods and conversions that `half` gives the two types.

#![allow(clippy::wrong_self_convention)]

use super::bits::{self, SIGN};
pub use super::element::{Bf16Bits as _, F16Bits as _};
use crate::native::conventional::From as Conversion;
use einkorn_macros::kernel_library;
use half::{bf16, f16};
use std::cmp::Ordering;

macro_rules! methods {
    ($T:ident, $M:literal, $Methods:ident) => {
        #[kernel_library($Methods)]
        impl $T {
            fn from_f32(value: f32) -> $T {
                $T::from_bits(bits::narrowed::<$M>(value, 0))
            }

            fn from_f64(value: f64) -> $T {
                $T::from_bits(bits::from_f64::<$M>(value))
            }

            fn to_f32(self) -> f32 {
                bits::to_f32::<$M>(self.to_bits())
            }

            fn to_f64(self) -> f64 {
                bits::to_f64::<$M>(self.to_bits())
            }

            fn is_nan(self) -> bool {
                bits::is_nan::<$M>(self.to_bits())
            }

            fn is_infinite(self) -> bool {
                bits::magnitude(self.to_bits()) == bits::infinity::<$M>()
            }

            fn is_finite(self) -> bool {
                bits::magnitude(self.to_bits()) < bits::infinity::<$M>()
            }

            fn is_normal(self) -> bool {
                self.is_finite() && bits::magnitude(self.to_bits()) >= 1 << $M
            }

            fn is_sign_negative(self) -> bool {
                self.to_bits() >= SIGN
            }

            fn is_sign_positive(self) -> bool {
                self.to_bits() < SIGN
            }

            fn copysign(self, sign: $T) -> $T {
                $T::from_bits((self.to_bits() & !SIGN) | (sign.to_bits() & SIGN))
            }

            fn signum(self) -> $T {
                if self.is_nan() { self } else { $T::ONE.copysign(self) }
            }

            fn min(self, other: $T) -> $T {
                if other < self || self.is_nan() { other } else { self }
            }

            fn max(self, other: $T) -> $T {
                if self < other || self.is_nan() { other } else { self }
            }

            fn clamp(self, min: $T, max: $T) -> $T {
                assert!(min <= max, "`clamp` needs min <= max, but has {} and {}", min.to_f32(), max.to_f32());
                if self.is_nan() { self } else { self.max(min).min(max) }
            }

            fn total_cmp(&self, other: &$T) -> Ordering {
                bits::total_order(self.to_bits(), other.to_bits())
            }
        }

        methods!(@ value: $T => $T { value });
        methods!(@ value: $T => f32 { value.to_f32() });
        methods!(@ value: $T => f64 { value.to_f64() });
        methods!(@ value: u8 => $T { $T::from_f32(value as f32) });
        methods!(@ value: i8 => $T { $T::from_f32(value as f32) });
    };
    (@ $value:ident: $From:ident => $To:ident $body:tt) => {
        #[diagnostic::do_not_recommend]
        #[kernel_library]
        impl Conversion<$From> for $To {
            fn from($value: $From) -> Self $body
        }
    };
}
methods!(f16, 10, F16Methods);
methods!(bf16, 7, Bf16Methods);
