//! The quotient of complex numbers, in which no step overflows or underflows unless the result does.
//!
//! It is always the textbook formula. Where a part is very large or very small, each number in it carries an exponent of
//! its own. That changes no rounding, as scaling is by powers of two.

use crate::native::ops::{Compound, Div, Operator};
use crate::slots::{Called, Callee};
use crate::{Real, kernel_fn};
use num_complex::Complex;

/// A power of two. Products and quotients of a few numbers between this and its inverse stay normal.
#[kernel_fn]
fn limit<T: Real>() -> T {
    T::of(const { f64::from_bits((1023 + if size_of::<T>() == 4 { 24 } else { 240 }) << 52) })
}

/// Moves `count` factors of the square of the limit into a number, or out of it if that is negative.
#[kernel_fn]
fn scaled<T: Real>(mut value: T, count: i32) -> T {
    let base = limit::<T>() * limit::<T>();
    // More would take any number past the type's range.
    for _ in 0..count.unsigned_abs().min(7) {
        value *= if count < 0 { T::ONE / base } else { base };
    }
    value
}

/// A finite number, as one within the limit and the count to scale that by. A zero's count loses to any other.
#[kernel_fn]
fn split<T: Real>(mut value: T) -> (T, i32) {
    let mut count = if value == T::ZERO { -100 } else { 0 };
    while value != T::ZERO && (value.abs() > limit::<T>() || value.abs() * limit::<T>() < T::ONE) {
        let step = if value.abs() > T::ONE { 1 } else { -1 };
        (value, count) = (scaled(value, -step), count + step);
    }
    (value, count)
}

/// `a * b + c * d`.
#[kernel_fn]
fn products<T: Real>(a: (T, i32), b: (T, i32), c: (T, i32), d: (T, i32)) -> (T, i32) {
    let count = (a.1 + b.1).max(c.1 + d.1);
    (scaled(a.0 * b.0, a.1 + b.1 - count) + scaled(c.0 * d.0, c.1 + d.1 - count), count)
}

/// Whether the textbook formula needs no help with this part.
#[kernel_fn]
fn is_moderate<T: Real>(part: T) -> bool {
    let base = limit::<T>() * limit::<T>();
    (part == T::ZERO) | ((part.abs() < base) & (part.abs() > T::ONE / base))
}

#[kernel_fn]
fn quotient<T: Real>(a: Complex<T>, b: Complex<T>) -> Complex<T> {
    if (is_moderate(a.re) & is_moderate(a.im) & is_moderate(b.re) & is_moderate(b.im))
        || !(a.is_finite() && b.is_finite())
    {
        let norm = b.re * b.re + b.im * b.im;
        return Complex::new((a.re * b.re + a.im * b.im) / norm, (a.im * b.re - a.re * b.im) / norm);
    }
    let (p, q, r, s) = (split(a.re), split(a.im), split(b.re), split(b.im));
    let (re, im, norm) = (products(p, r, q, s), products(q, r, (-p.0, p.1), s), products(r, r, s, s));
    Complex::new(scaled(re.0 / norm.0, re.1 - norm.1), scaled(im.0 / norm.0, im.1 - norm.1))
}

#[kernel_fn]
fn real_quotient<T: Real>(a: T, b: Complex<T>) -> Complex<T> {
    quotient(Complex::new(a, T::ZERO), b)
}

macro_rules! quotients {
    ($($L:ty: $function:ident;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T: Real> Operator<Div, Complex<T>> for $L {
            type Output = Complex<T>;

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn apply<'call>(self, divisor: Complex<T>) -> Called<impl Callee + use<'call, T>, Complex<T>> where Self: 'call {
                $function::__kernel_fn(self, divisor)
            }
        }
    )*};
}
quotients!(Complex<T>: quotient; T: real_quotient;);

#[diagnostic::do_not_recommend]
impl<T: Real> Compound<Div, Complex<T>> for Complex<T> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn assign<'call>(&mut self, divisor: Complex<T>) -> Called<impl Callee + use<'call, T>, ()>
    where
        Self: 'call,
    {
        quotient::__kernel_fn(*self, divisor).map(|result| *self = result)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    fn part() -> impl Strategy<Value = f32> {
        prop_oneof![9 => proptest::num::f32::NORMAL | proptest::num::f32::POSITIVE | proptest::num::f32::NEGATIVE, 1 => Just(0.0)]
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 20_000, rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn each_part_is_as_accurate_as_its_terms(a in part(), b in part(), c in part(), d in part()) {
            let found = quotient(Complex::new(a, b), Complex::new(c, d));
            let [a, b, c, d] = [a, b, c, d].map(f64::from);
            let norm = c * c + d * d;
            for (found, first, second) in [(found.re, a * c / norm, b * d / norm), (found.im, b * c / norm, -a * d / norm)] {
                let allowed = 4.0 * f64::from(f32::EPSILON) * (first.abs() + second.abs()) + 3e-45;
                let is_close = (f64::from(found) - (first + second)).abs() <= allowed;
                prop_assert!(is_close || found == (first + second) as f32 || norm == 0.0, "{found} for {}", first + second);
            }
        }
    }
}
