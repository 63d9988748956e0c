//! Operations on vectors. A view of 1 to 6 dimensions counts as the vector of all its elements.

use crate::Scalar;
use crate::error::check_extents;
use einkorn::{Max, Real, Result, Space, Sum, ViewRef, kernel, kernel_fn};
use std::ops::Range;

fn indices<T: Scalar, const N: usize>(x: &ViewRef<T, N>) -> [Range<usize>; N] {
    x.extents().map(|extent| 0..extent)
}

/// Adds `a * x` to `y`.
pub fn axpy<T: Scalar, const N: usize>(space: &Space, a: T, x: &ViewRef<T, N>, y: &mut ViewRef<T, N>) -> Result<()> {
    check_extents("axpy", y, x.extents())?;
    space.parallel_for("axpy", indices(x), kernel!(|i: [usize; N]| y[i] += a * x[i]))
}

/// Multiplies `x` by `a`.
pub fn scale<T: Scalar, const N: usize>(space: &Space, a: T, x: &mut ViewRef<T, N>) -> Result<()> {
    space.parallel_for("scale", indices(x), kernel!(|i: [usize; N]| x[i] *= a))
}

/// The inner product, in which `x` is conjugated.
pub fn dot<T: Scalar, const N: usize>(space: &Space, x: &ViewRef<T, N>, y: &ViewRef<T, N>) -> Result<T> {
    check_extents("dot", y, x.extents())?;
    space.parallel_reduce("dot", indices(x), Sum, kernel!(|i: [usize; N]| x[i].conjugate() * y[i]))
}

/// The Euclidean length. It takes one pass, and overflows or underflows only if the length itself does.
pub fn norm<T: Scalar, const N: usize>(space: &Space, x: &ViewRef<T, N>) -> Result<T::Real> {
    squares(space, x).map(root_of_squares)
}

/// The sum of the elements' magnitudes.
pub fn norm_l1<T: Scalar, const N: usize>(space: &Space, x: &ViewRef<T, N>) -> Result<T::Real> {
    space.parallel_reduce("norm_l1", indices(x), Sum, kernel!(|i: [usize; N]| x[i].magnitude()))
}

/// The greatest of the elements' magnitudes, or NaN if one is NaN.
pub fn norm_max<T: Scalar, const N: usize>(space: &Space, x: &ViewRef<T, N>) -> Result<T::Real> {
    let greatest = space.parallel_reduce("norm_max", indices(x), Max, kernel!(|i: [usize; N]| x[i].magnitude()))?;
    Ok(if x.is_empty() { Real::of(0.0) } else { greatest })
}

/// Powers of two: the greatest number that is squared as it is, and the factor that brings a greater one into range.
/// Their reciprocals serve for small numbers. The sums of 2^32 squares stay finite, and no square is subnormal.
fn bound_and_factor<R: Real>() -> (R, R) {
    let power = |exponent: u64| R::of(f64::from_bits((1023 + exponent) << 52));
    if size_of::<R>() == 4 { (power(40), power(87)) } else { (power(400), power(600)) }
}

/// The sums of the squares of the small, the middling and the large parts, each on its own scale, as in Blue's method.
/// Those of several vectors can be added.
pub(crate) fn squares<T: Scalar, const N: usize>(space: &Space, x: &ViewRef<T, N>) -> Result<[T::Real; 3]> {
    let (bound, factor) = bound_and_factor::<T::Real>();
    let (bounds, factors) = (with_reciprocal(bound), with_reciprocal(factor));
    let classify = kernel!(|i: [usize; N]| {
        let value = x[i];
        let real = square_by_size(value.real(), bounds, factors);
        if T::IS_COMPLEX {
            let imaginary = square_by_size(value.imaginary(), bounds, factors);
            [real[0] + imaginary[0], real[1] + imaginary[1], real[2] + imaginary[2]]
        } else {
            real
        }
    });
    space.parallel_reduce("norm", indices(x), Sum, classify)
}

fn with_reciprocal<R: Real>(value: R) -> (R, R) {
    (value.recip(), value)
}

#[kernel_fn]
fn square_by_size<R: Real>(part: R, (low, high): (R, R), (down, up): (R, R)) -> [R; 3] {
    let size = part.abs();
    let (is_small, is_large) = (size < low, size > high);
    let factor = if is_large { down } else { R::ONE };
    let scaled = size * if is_small { up } else { factor };
    let (square, zero) = (scaled * scaled, R::ZERO);
    [
        if is_small { square } else { zero },
        if is_small | is_large { zero } else { square },
        if is_large { square } else { zero },
    ]
}

pub(crate) fn root_of_squares<R: Real>([small, middling, large]: [R; 3]) -> R {
    let (_, factor) = bound_and_factor::<R>();

    let [small, middling, large] = [small.sqrt() / factor, middling.sqrt(), large.sqrt() * factor];
    // `hypot` would let an infinity hide a NaN.
    if (small + middling + large).is_nan() { R::NAN } else { large.hypot(middling).hypot(small) }
}
