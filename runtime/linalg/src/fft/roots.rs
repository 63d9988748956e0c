//! Tables of roots of unity.

use einkorn::{Complex, Real, Result, Space, View, kernel_fn};
use std::f64::consts::FRAC_PI_2;

/// Marked, so that it has Einkorn's own maths functions, whose bits are the same on every host.
#[kernel_fn]
fn cosine_and_sine(angle: f64) -> (f64, f64) {
    (angle.cos(), angle.sin())
}

/// `exp(-2πi k / n)`. Whole quarter turns are taken out in integers, so the error does not grow with the angle.
pub(super) fn root<T: Real>(k: usize, n: usize) -> Complex<T> {
    let quarters = (4 * k + n / 2) / n;
    let rest = (4 * k).wrapping_sub(quarters * n) as isize;
    let (cosine, sine) = cosine_and_sine(rest as f64 / n as f64 * FRAC_PI_2);
    let (re, im) = [(cosine, -sine), (-sine, -cosine), (-cosine, sine), (sine, cosine)][quarters % 4];
    Complex::new(T::of(re), T::of(im))
}

pub(super) fn table<T: Real>(space: &Space, entries: impl Iterator<Item = Complex<T>>) -> Result<View<Complex<T>, 1>> {
    let entries = Vec::from_iter(entries);
    View::from_slice(space, "fft: table", [entries.len()], &entries)
}
