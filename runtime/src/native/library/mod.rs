//! The methods of std and `num_complex` that kernels have beyond the primitives.
//!
//! They are written in the kernel language, so their native code and their IR come from one text.

#![allow(clippy::wrong_self_convention)]

mod complex;
mod integer;
mod option;
mod range;
mod real;

use crate::Number;
pub use complex::ComplexMethods;
use einkorn_macros::kernel_extension;
pub use integer::IntegerMethods;
pub use option::{BoolMethods, OptionMethods};
pub use range::{InclusiveMethods, RangeMethods};
pub use real::RealMethods;

#[kernel_extension(NumberMethods)]
impl<T: Number> T {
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
