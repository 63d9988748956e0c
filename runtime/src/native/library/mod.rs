//! The methods of std and `num_complex` that kernels have beyond the primitives.
//!
//! They are written in the kernel language, so their native code and their IR come from one text.

#![allow(clippy::wrong_self_convention)]

mod array;
mod complex;
mod conversions;
mod integer;
mod iterators;
mod option;
mod ordering;
mod quotient;
mod range;
mod real;
mod result;

use crate::Number;
use einkorn_macros::kernel_library;
pub use iterators::{IntoSteps, NoSource, Source, Steps};

/// Stands for the functions of std that kernels have.
pub struct Standard;

pub mod methods {
    pub use super::NumberMethods as _;
    pub use super::array::{ArrayMethods as _, SliceMethods as _};
    pub use super::complex::ComplexMethods as _;
    pub use super::integer::IntegerMethods as _;
    pub use super::iterators::{Adaptors as _, Consumers as _, IntoSteps as _, Steps as _};
    pub use super::option::{
        BoolMethods as _, OptionMethods as _, OptionReferenceMethods as _, OptionViewMethods as _,
    };
    pub use super::ordering::OrderingMethods as _;
    pub use super::range::{InclusiveMethods as _, RangeMethods as _};
    pub use super::real::RealMethods as _;
    pub use super::result::ResultMethods as _;
}

#[kernel_library(NumberMethods)]
impl<T: Number> T {
    fn zero() -> T {
        T::ZERO
    }

    fn one() -> T {
        T::ONE
    }

    fn midpoint(self, other: T) -> T {
        let two = T::ONE + T::ONE;
        if T::HAS_FLOAT {
            let sum = self + other;
            return if T::MIN <= sum && sum <= T::MAX { sum / two } else { self / two + other / two };
        }
        // The halves and their remainders cannot overflow. The result is then rounded towards zero.
        let (halves, rests) = (self / two + other / two, self % two + other % two);
        let is_opposed = (halves > T::ZERO && rests < T::ZERO) || (halves < T::ZERO && rests > T::ZERO);
        halves + if is_opposed && rests % two != T::ZERO { rests } else { rests / two }
    }

    fn clamp(self, min: T, max: T) -> T {
        assert!(min <= max, "`clamp` needs min <= max, but has {min} and {max}");
        // Proofs see through `min` and `max`, but those would lose a NaN, and may change the sign of a zero.
        if T::HAS_FLOAT {
            let raised = if self < min { min } else { self };
            if raised > max { max } else { raised }
        } else {
            self.max(min).min(max)
        }
    }
}
