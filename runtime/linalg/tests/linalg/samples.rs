//! Seeded inputs, and comparisons on the host.

use einkorn::{Number, Real, Result, Space, View};
use einkorn_linalg::Scalar;
use fastrand::Rng;

pub fn number<T: Scalar>(real: f64, imaginary: f64) -> T {
    T::from_parts(Real::of(real), Real::of(imaginary))
}

/// Numbers with small whole parts, whose sums and products are exact in any order.
pub fn whole_numbers<T: Scalar>(random: &mut Rng, len: usize) -> Vec<T> {
    (0..len).map(|_| number(random.i8(-4..=4).into(), random.i8(-4..=4).into())).collect()
}

pub fn vector<T: einkorn::Element>(space: &Space, elements: &[T]) -> Result<View<T, 1>> {
    View::from_slice(space, "sample", [elements.len()], elements)
}

pub fn length<T: Scalar>(elements: impl IntoIterator<Item = T>) -> f64 {
    elements.into_iter().map(|element| f64::cast(element.magnitude())).fold(0.0, f64::hypot)
}

#[track_caller]
pub fn assert_near(found: impl Number, expected: f64, tolerance: f64) {
    let found = f64::cast(found);
    assert!((found - expected).abs() <= tolerance * expected.abs(), "{found:e} should be {expected:e}");
}

#[track_caller]
pub fn assert_refused<T, E: std::fmt::Display>(outcome: Result<T, E>, cause: &str) {
    let Err(error) = outcome else { panic!("there should be an error that says `{cause}`") };
    assert!(error.to_string().contains(cause), "`{error}` should say `{cause}`");
}
