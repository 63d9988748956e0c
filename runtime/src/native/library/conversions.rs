//! std's `From`, other than between numbers.

use crate::native::conventional::From as Conversion;
use crate::{Real, Value};
use einkorn_macros::kernel_library;
use num_complex::Complex;

#[diagnostic::do_not_recommend]
#[kernel_library]
impl<T: Real> Conversion<T> for Complex<T> {
    fn from(real: T) -> Self {
        Complex::new(real, T::ZERO)
    }
}

#[diagnostic::do_not_recommend]
#[kernel_library]
impl<T: Value> Conversion<T> for Option<T> {
    fn from(value: T) -> Self {
        Some(value)
    }
}
