//! Float arithmetic and functions, against std.

use crate::case::{Case, F64, I64, Need, case};
use crate::check::{all_agree, all_equal, evaluate, marked, noise, same, vector};
use einkorn::prelude::*;
use einkorn::{Complex, Result};

/// The steps from one value to another. NaNs are all alike, and the two zeros are one step apart.
fn ulps<T: Real>(a: T, b: T) -> u128 {
    let rank = |x: T| {
        let x: f64 = Number::cast(x);
        let bits = if size_of::<T>() == 4 { (x.abs() as f32).to_bits().into() } else { x.abs().to_bits() };
        if x.is_sign_negative() { -1 - i128::from(bits) } else { i128::from(bits) }
    };
    if a.is_nan() && b.is_nan() { 0 } else { rank(a).abs_diff(rank(b)) }
}

/// The error that an expression may have: 4, or OpenCL's bound where that is looser. `log` divides two `ln`s.
fn allowed_ulps(expression: &str) -> u128 {
    let bounds = [("powf", 16), ("atan2", 6), ("tan", 5), ("log(", 8)];
    bounds.iter().find(|(name, _)| expression.contains(name)).map_or(4, |&(_, bound)| bound)
}

/// Division and square roots are exact, unless the device's configuration says `within N ULP` of them.
fn declared_ulps(space: &Space, ty: &str) -> u128 {
    let configuration = space.configuration();
    let declaration = configuration.facts(true).find(|(key, _)| *key == format!("{ty} division and sqrt"));
    declaration.and_then(|(_, value)| value.strip_prefix("within ")?.strip_suffix(" ULP")?.parse().ok()).unwrap_or(0)
}

/// A fraction from 0 to 1.
fn fraction(seed: usize) -> f64 {
    (noise(seed) >> 11) as f64 / (1_u64 << 53) as f64
}

fn around_zero(seed: usize, radius: f64) -> f64 {
    radius * (2.0 * fraction(seed) - 1.0)
}

macro_rules! float_cases {
    ($module:ident $T:ident) => {
        mod $module {
            use super::*;

            pub fn cases() -> [Case; 6] {
                let named = |name, run| Case::new(format!("{name}_{}", stringify!($T)), run);
                [
                    named("arithmetic", arithmetic),
                    named("special_values", special_values),
                    named("functions", functions),
                    named("rare_operands", rare_operands),
                    named("special_functions", special_functions),
                    named("complex", complex),
                ]
                .map(|case| case.needs(Need::Type(stringify!($T))))
            }

            fn arithmetic(space: &Space) -> Result<()> {
                let halves = [0.5, 1.5, 2.5, 3.0, 0.5 - $T::EPSILON / 4.0, 1.0 / $T::EPSILON + 1.0];
                let random = (0..300).map(|at| ((fraction(at) + 0.01) * 10_f64.powi(at as i32 % 7 - 3)) as $T);
                let values = Vec::from_iter(halves.into_iter().chain(random).flat_map(|x| [x, -x]));
                let pair = |at| (values[at], values[noise(at) as usize % values.len()]);
                let inputs = Vec::from_iter((0..values.len()).map(pair));
                let rows = evaluate!(space, inputs, |(a, b)| -> $T {
                    a + b, a - b, a * b, a / b, a % b, -a, a * b + a, a.mul_add(b, a), a.abs().sqrt(), a.recip(),
                    a.floor(), a.ceil(), a.trunc(), a.round(), a.round_ties_even(), a.fract(), a.signum(),
                    a.min(b), a.max(b), a.clamp(-1.0, 2.0), a.copysign(b), a.rem_euclid(b), a.div_euclid(0.25),
                    a.powi(2), a.to_radians(), $T::from_bits(a.to_bits() + 1),
                });
                let divides = |text: &str| ["/", "sqrt", "recip"].iter().any(|name| text.contains(name));
                let declared = declared_ulps(space, stringify!($T));
                let allowed = |text: &str| if divides(text) { declared } else { 0 };
                all_agree(rows, |text, found, expected| ulps(found, expected) <= allowed(text));
                Ok(())
            }

            fn special_values(space: &Space) -> Result<()> {
                let values = [0.0, -0.0, 1.0, -2.0, $T::MAX, $T::MIN_POSITIVE, $T::INFINITY, $T::NEG_INFINITY, $T::NAN];
                let inputs = Vec::from_iter(values.iter().flat_map(|&a| [(a, 3.0), (a, $T::NAN), (-3.0, a)]));
                let rows = evaluate!(space, inputs, |(a, b)| -> $T {
                    a.is_nan() as u8, a.is_infinite() as u8, a.is_finite() as u8, a.is_normal() as u8,
                    a.is_sign_negative() as u8, a.is_sign_positive() as u8,
                    a.min(b), a.max(b), a.abs(), -a, a.signum(), a.copysign(-1.0), a.clamp(-1.0, 1.0),
                    a.clamp(0.0, 1.0), if a < 1.0 { 1.0 } else { a }, if a > b { b } else { a },
                    if a < b.abs() { b.abs() } else { a },
                });
                all_agree(rows, |_, found, expected| ulps(found, expected) == 0);
                Ok(())
            }

            fn functions(space: &Space) -> Result<()> {
                // `x` has either sign, `p` is positive and `u` lies between -1 and 1.
                let sample =
                    |at| (around_zero(at, 4.0), around_zero(at + 1000, 10.0).exp(), around_zero(at + 2000, 1.0));
                let e = std::f64::consts::E;
                let chosen = [(1e-6, e, 0.5), (4.0, 1e6, -0.5), (-1e-3, 100.0, 1e-5), (1.0, 1.0, -1e-5)];
                let samples = chosen.into_iter().chain((0..500).map(sample));
                let inputs = Vec::from_iter(samples.map(|(x, p, u)| (x as $T, p as $T, u as $T)));
                // std computes the inverse hyperbolic functions by formulas that lose digits near 1.
                let rows = evaluate!(space, inputs, |(x, p, u)| -> $T {
                    x.exp(), (x * 16.0).exp(), x.exp2(), x.exp_m1(), p.ln(), p.log2(), p.log10(), u.ln_1p(), p.log(3.0),
                    x.sin(), x.cos(), x.tan(), p.sin(), p.cos(), x.sin_cos().1, u.asin(), u.acos(), x.atan(),
                    x.sinh(), x.cosh(), x.tanh(), p.tanh(), x.asinh(), (p + 2.0).acosh(), (u * 0.5).atanh(),
                    x.cbrt(), p.powf(x), x.atan2(u), x.hypot(p), x.powi(5), x.powi(-3), x.to_degrees(),
                });
                all_agree(rows, |text, found, expected| ulps(found, expected) <= allowed_ulps(text));
                Ok(())
            }

            /// Subnormal results are left out, as a device may flush them.
            fn rare_operands(space: &Space) -> Result<()> {
                let sizes = [0.0, 1.0, 3.0, 1e-20, 1e5, 3e9, 1e30, $T::MAX, $T::INFINITY, $T::NAN];
                let values = Vec::from_iter(sizes.into_iter().flat_map(|size| [size, -size]));
                let inputs = Vec::from_iter(values.iter().flat_map(|&a| [(a, 3.0), (a, -1.0), (-2.0, a), (a, a)]));
                let rows = evaluate!(space, inputs, |(a, b)| -> $T {
                    a.exp(), a.ln(), a.ln_1p(), a.sin(), a.tan(), a.tanh(), a.asin(), a.cbrt(), a.powf(b), a.atan2(b), a.hypot(b),
                });
                let flushed = |x: $T| if x.is_subnormal() { x * 0.0 } else { x };
                all_agree(rows, |text, found, expected| ulps(flushed(found), flushed(expected)) <= allowed_ulps(text));
                Ok(())
            }

            /// Every backend has Einkorn's own, which the host's `Real` has too.
            fn special_functions(space: &Space) -> Result<()> {
                let chosen = [0.0, 1.0, 2.0, 5.0, -3.0, 1e-30, 1e30, $T::INFINITY, $T::NAN];
                let inputs = Vec::from_iter(chosen.into_iter().chain((0..200).map(|at| around_zero(at, 9.0) as $T)));
                let (x, mut out) = (vector(space, "x", &inputs)?, View::zeros(space, "out", [inputs.len()])?);
                let each = kernel!(|i| out[i] = [x[i].erf(), x[i].erfc(), x[i].gamma(), x[i].ln_gamma()]);
                space.with_fast_math().parallel_for("special", 0..inputs.len(), each)?;
                for (x, found) in inputs.into_iter().zip(out.to_vec()?) {
                    let expected = [Real::erf(x), Real::erfc(x), Real::gamma(x), Real::ln_gamma(x)];
                    assert!((0..4).all(|at| ulps(found[at], expected[at]) <= 1), "{x} gives {found:?}, not {expected:?}");
                }
                Ok(())
            }

            fn complex(space: &Space) -> Result<()> {
                let number = |at| Complex::<$T>::from_polar(0.5 + fraction(at) as $T, around_zero(at + 99, 3.0) as $T);
                let inputs = Vec::from_iter((0..67).map(|at| (number(at), number(at + 100))));
                let rows = evaluate!(space, inputs, |(z, w)| -> $T {
                    (z + w).re, (z - w).im, (z * w).re, (z * w).im, (z / w).re, (z / w).im, (-z).im, (z * w.re).im,
                    z.conj().im, z.norm(), z.norm_sqr(), z.l1_norm(), z.arg(), z.inv().im, z.scale(3.0).re,
                    z.exp().re, z.ln().re, z.sqrt().re, z.sqrt().im, z.powi(-2).im, z.powu(3).re, z.powf(1.5).im,
                    (z == w) as u8, z.powc(w * 0.25).re, z.powc(w * 0.25).im, (z * 0.0).powc(w * 0.0).re,
                    z.sin().re, z.sin().im, z.cos().re, z.cos().im, (z * 0.5).tan().re, (z * 0.5).tan().im,
                    z.sinh().re, z.sinh().im, z.cosh().re, z.cosh().im, (z * 0.5).tanh().re, (z * 0.5).tanh().im,
                });
                // Parts can cancel, so the error is measured against the size of the operands.
                all_agree(rows, |_, found, expected| (found - expected).abs() <= 64.0 * $T::EPSILON);
                let extremes = [$T::MAX * 0.75, $T::MIN_POSITIVE * 4.0].map(|re| Complex::new(re, 0.0));
                let roots = evaluate!(space, extremes, |z| -> $T { z.sqrt().re, (-z).sqrt().im, });
                all_agree(roots, |_, found, expected| ulps(found, expected) <= 4);
                Ok(())
            }
        }
    };
}

float_cases!(single f32);
float_cases!(double f64);

pub fn cases() -> Vec<Case> {
    let mut cases = vec![
        case!(nothing_is_fused),
        Case::new("complex_quotients_f32", complex_quotients::<f32>),
        Case::new("complex_quotients_f64", complex_quotients::<f64>).needs(F64),
        case!(literals),
        case!(wide_literals, F64, I64),
        case!(low_bits_of_a_bounded_double, F64, I64),
    ];
    cases.extend(single::cases().into_iter().chain(double::cases()));
    cases
}

fn nothing_is_fused(space: &Space) -> Result<()> {
    let inputs = vector(space, "inputs", &[1.0 + 1.0 / 4096.0, 1.0_f32 + 1.0 / 2048.0])?;
    let mut out = marked::<f32, 1>(space, "out", [2])?;
    space.parallel_for(
        "fusion",
        0..1,
        kernel!(|_| {
            let (a, c) = (inputs[0], inputs[1]);
            out[0] = a * a - c;
            out[1] = a.mul_add(a, -c);
        }),
    )?;
    assert_eq!(out.to_vec()?, [0.0, 1.0 / 16_777_216.0]);
    Ok(())
}

fn literals(space: &Space) -> Result<()> {
    let floats = evaluate!(space, [0_u32], |_| -> f32 {
        f32::NEG_INFINITY, f32::NAN, -0.0_f32, 1e-16_f32, f32::MIN, f32::MIN_POSITIVE, 0.1_f32, 16_777_217_i32,
    });
    all_agree(floats, |_, found, expected| found.to_bits() == expected.to_bits());
    all_equal(evaluate!(space, [0_u32], |_| -> i32 {
        i32::MIN, -2_147_483_648_i32, u32::MAX, -128_i8, 0xffff_u16, b'a', true,
    }));
    Ok(())
}

fn wide_literals(space: &Space) -> Result<()> {
    let floats = evaluate!(space, [0_u32], |_| -> f64 {
        f64::NEG_INFINITY, f64::NAN, -0.0_f64, 1e-16_f64, f64::MIN, 1e-300_f64, 0.1_f64, std::f64::consts::PI,
    });
    all_agree(floats, |_, found, expected| found.to_bits() == expected.to_bits());
    all_equal(evaluate!(space, [0_u32], |_| -> u64 {
        u64::MAX, i64::MIN, 0x1_0000_0001_u64, -1_i32, usize::MAX,
    }));
    Ok(())
}

/// A compiler that works on each half of an `f64` may drop the unused high half, which the comparison still needs.
fn low_bits_of_a_bounded_double(space: &Space) -> Result<()> {
    let inputs = Vec::from_iter((0..64).map(|at| around_zero(at, 4.0_f64.powi(at as i32 % 10 - 3))));
    macro_rules! check {
        (|$x:ident| $($bounded:expr),*) => {$(
            all_equal(evaluate!(space, inputs.clone(), |$x| -> u8 { $bounded.to_bits(), }));
            let mut out = marked::<u32, 1>(space, "out", [256])?;
            for &$x in &inputs[..10] {
                space.parallel_for("bounded", 0..256, kernel!(|i| {
                    let bounded: f64 = if $x.abs() < 0.0625 { 0.75 } else { $bounded };
                    out[i] = (bounded.to_bits() as u8 == i as u8) as u32;
                }))?;
                let bounded: f64 = if $x.abs() < 0.0625 { 0.75 } else { $bounded };
                same(stringify!($bounded), &out.to_vec()?, (0..=255).map(|i| u32::from(bounded.to_bits() as u8 == i)));
            }
        )*};
    }
    check!(|x| x.min(1024.0), x.max(-1024.0), x.clamp(-1024.0, 1024.0), if x < 1024.0 { x } else { 1024.0 });
    Ok(())
}

/// Powers of two scale each operand, and so the quotient, which is 2 + i for 5 + 10i over 4 + 3i.
fn complex_quotients<T: Real>(space: &Space) -> Result<()> {
    let (huge, tiny) = (T::MAX.log2().round() - T::of(6.0), T::MIN_POSITIVE.log2().round() + T::of(2.0));
    let (half, one) = (T::of(0.5), T::ONE);
    let scales =
        [(huge, huge), (tiny, tiny), (huge, one), (tiny, -one), (one, huge * half + huge / T::of(4.0)), (-one, tiny)];
    let number = |re: f64, im: f64, scale: T| Complex::new(T::of(re), T::of(im)) * scale.exp2();
    let mut rows =
        Vec::from_iter(scales.map(|(a, b)| (number(5.0, 10.0, a), number(4.0, 3.0, b), number(2.0, 1.0, a - b))));
    // The parts of one number are far apart.
    let (big, small) = (huge.exp2(), tiny.exp2());
    rows.push((Complex::new(big, small), Complex::new(one, T::ZERO), Complex::new(big, small)));
    let (inputs, mut out) = (vector(space, "inputs", &rows)?, View::zeros(space, "out", [rows.len()])?);
    let divide = kernel!(|i| {
        let (a, b, _) = inputs[i];
        let mut same = b;
        same /= b;
        out[i] = [a / b, same, b.inv() * b, T::ONE / b * b];
    });
    space.parallel_for("divide", 0..rows.len(), divide)?;
    for ((a, b, quotient), found) in rows.into_iter().zip(out.to_vec()?) {
        let is_close = |found: T, exact: T| ulps(found, exact) <= 4;
        let is_one = |z: &Complex<T>| (z.re - one).abs() + z.im.abs() <= T::of(8.0) * T::EPSILON;
        let is_right = is_close(found[0].re, quotient.re) && is_close(found[0].im, quotient.im);
        assert!(is_right && found[1..].iter().all(is_one), "{a:?} and {b:?} give {found:?}");
    }
    Ok(())
}
