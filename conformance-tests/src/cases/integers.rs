//! Integer operators, methods and casts, against std.

use crate::case::{Case, F64, I64, Need, case};
use crate::check::{all_equal, evaluate, noise};
use einkorn::Result;
use einkorn::prelude::*;

/// Every pair of edge values, and some noise. Each comes with a count that may exceed the width.
fn operands<T: Integer>() -> Vec<(T, T, u32)> {
    let small = [0, 1, 2, 3, 7, 10, 64, 100, -1, -2, -7].map(T::cast::<i32>);
    let edges = [&small[..], &[T::MIN, T::MIN + T::ONE, T::MAX, T::MAX - T::ONE, T::MAX >> 1]].concat();
    let pairs = edges.iter().flat_map(|&a| edges.iter().map(move |&b| (a, b)));
    let random = (0..101).map(|at| (T::cast(noise(at)), T::cast(noise(at + 999) >> (at % 64))));
    pairs.chain(random).zip(0..).map(|((a, b), at)| (a, b, at % 71)).collect()
}

macro_rules! methods {
    ($T:ident |$a:ident, $b:ident| $($own:expr,)*) => {
        Case::new(concat!("methods_of_", stringify!($T)), |space| {
            // A divisor with which nothing overflows.
            let divisor = |a: $T, b: $T| if a.checked_div(b).is_some() { b } else { 3 };
            let inputs = Vec::from_iter(operands().into_iter().map(|(a, b, n)| (a, b, divisor(a, b), n)));
            all_equal(evaluate!(space, inputs, |($a, $b, d, n)| -> $T {
                $a & $b, $a | $b, $a ^ $b, !$a, $a / d, $a % d, $a << (n % $T::BITS), $a >> (n % $T::BITS),
                $a < $b, $a >= $b, $a == $b, $a.min($b), $a.max($b), $a.clamp($b.min(d), $b.max(d)),
                $a.wrapping_add($b), $a.wrapping_sub($b), $a.wrapping_mul($b), $a.wrapping_neg(), $a.wrapping_pow(n),
                $a.wrapping_div($b | 1), $a.wrapping_rem($b | 1), $a.wrapping_shl(n), $a.wrapping_shr(n),
                $a.overflowing_add($b).1, $a.overflowing_sub($b).1, $a.overflowing_mul($b).1,
                $a.checked_add($b).unwrap_or(5), $a.checked_sub($b).unwrap_or(5), $a.checked_mul($b).unwrap_or(5),
                $a.checked_div($b).unwrap_or(5), $a.checked_rem($b).unwrap_or(5),
                $a.saturating_add($b), $a.saturating_sub($b), $a.saturating_mul($b),
                $a.abs_diff($b), $a.midpoint($b), $a.rem_euclid(d), $a.div_euclid(d), ($a & 3).pow(n % 5),
                ($a & $T::MAX).isqrt(), $a.max(1).ilog2(), $a.max(1).ilog10(), $a.max(1).ilog($b.max(2)),
                $a.count_ones(), $a.count_zeros(), $a.leading_zeros(), $a.trailing_zeros(),
                $a.leading_ones(), $a.trailing_ones(), $a.reverse_bits(), $a.swap_bytes(),
                $a.rotate_left(n), $a.rotate_right(n),
                $($own,)*
            }));
            Ok(())
        })
        .needs(Need::Type(stringify!($T)))
    };
}

macro_rules! signed {
    ($($T:ident)*) => {[$(methods!($T |a, b|
        a.wrapping_abs(), a.max(-$T::MAX).abs(), a.unsigned_abs() >> 1, a.cast_unsigned() >> 1,
        a.signum(), a.is_positive(), b.is_negative(),
    )),*]};
}

macro_rules! unsigned {
    ($($T:ident)*) => {[$(methods!($T |a, b|
        a.div_ceil(b.max(1)), (a >> 1).next_multiple_of((b >> 1).max(1)), a.is_multiple_of(b), a.is_power_of_two(),
        (a >> 1).next_power_of_two(), a.cast_signed() >> 1, a.wrapping_add_signed(b.cast_signed()),
    )),*]};
}

pub fn cases() -> Vec<Case> {
    let mut cases =
        vec![case!(operators_wrap), case!(narrow_casts), case!(narrow_negations_wrap), case!(wide_casts, F64, I64)];
    cases.extend(signed!(i8 i16 i32 i64 isize));
    cases.extend(unsigned!(u8 u16 u32 u64 usize));
    cases
}

fn operators_wrap(space: &Space) -> Result<()> {
    let inputs = crate::check::vector(space, "inputs", &operands::<i32>())?;
    let mut out = crate::check::filled(space, "out", [inputs.len()], [7; 9])?;
    space.parallel_for(
        "wrap",
        0..inputs.len(),
        kernel!(|i| {
            let (a, b, n) = inputs[i];
            let (byte, short) = (a as u8 + b as u8, a as i16 * b as i16);
            // C would promote the narrow values, and assume that `a + 1` does not overflow.
            out[i] =
                [a + b, a - b, a * b, -a, a << n, a >> n, (byte / 2) as i32, (short >> 1) as i32, (a + 1 > a) as i32];
        }),
    )?;
    let expected = operands::<i32>().into_iter().map(|(a, b, n)| {
        let (byte, short) = ((a as u8).wrapping_add(b as u8), (a as i16).wrapping_mul(b as i16));
        let (sum, difference, product) = (a.wrapping_add(b), a.wrapping_sub(b), a.wrapping_mul(b));
        let (left, right, grows) = (a.wrapping_shl(n), a.wrapping_shr(n), (a != i32::MAX).into());
        [sum, difference, product, a.wrapping_neg(), left, right, (byte / 2).into(), (short >> 1).into(), grows]
    });
    crate::check::same("wrapped", &out.to_vec()?, expected);
    Ok(())
}

/// Values at and beyond the ends of every integer type.
fn floats() -> impl Iterator<Item = f64> + Clone {
    let near_ends = [7, 8, 15, 16, 24, 31, 32, 53, 63, 64].into_iter().flat_map(|bits| {
        let end = 2.0_f64.powi(bits);
        [end - 1.0, end - 0.5, end, end + 1.0, end * 0.999_999]
    });
    near_ends.chain([0.0, 0.9, 1.5, 1e30, f64::INFINITY, f64::NAN]).flat_map(|x| [x, -x])
}

fn narrow_casts(space: &Space) -> Result<()> {
    let inputs = Vec::from_iter(operands::<i32>().into_iter().zip(floats().cycle()).map(|((a, ..), x)| (a, x as f32)));
    all_equal(evaluate!(space, inputs, |(a, x)| -> u32 {
        a as i8, a as u8, a as i16, a as u16, a as i8 as u16, a as u8 as i16, a as u16 as i8,
        (a as f32).to_bits(), (a as u32 as f32).to_bits(), (a as i8 as f32).to_bits(), (a > 0) as i8,
        x as i8, x as u8, x as i16, x as u16, x as i32, x, i32::from(a as i16), f32::from(a as u8).to_bits(),
    }));
    Ok(())
}

/// Each has a kernel of its own, so that a compiler is free to work on 16 bits.
fn narrow_negations_wrap(space: &Space) -> Result<()> {
    macro_rules! check {
        ($inputs:expr, |$x:ident| $($expression:expr),*) => {
            $(all_equal(evaluate!(space, $inputs, |$x| -> i32 { $expression, }));)*
        };
    }
    let shorts = [i16::MIN, -1, 0, i16::MAX];
    check!(shorts, |x| x.wrapping_neg(), x.wrapping_neg() < 0, x.wrapping_abs(), x.wrapping_mul(-1), (x as i32).abs());
    check!([0x8000_u16, 1, 0], |x| x.wrapping_neg() >= 0x8000, x.wrapping_neg() as i16);
    check!([i8::MIN, -1, i8::MAX], |x| x.wrapping_neg(), x.wrapping_neg() < 0, x.wrapping_abs());
    Ok(())
}

fn wide_casts(space: &Space) -> Result<()> {
    let inputs = Vec::from_iter(operands::<i64>().into_iter().zip(floats().cycle()).map(|((a, ..), x)| (a, x)));
    all_equal(evaluate!(space, inputs, |(a, x)| -> u64 {
        a as i8, a as u16, a as i32, a as u32, a as usize, a as isize,
        (a as f32).to_bits(), (a as u64 as f32).to_bits(), (a as f64).to_bits(), (a as u64 as f64).to_bits(),
        x as i8, x as u16, x as i32, x as u32, x as i64, x, x as isize, x as usize, x as f32 as i64, x as f32,
        (a as f64 as f32).to_bits(), f64::from(a as f32).to_bits(),
        (x * 3.0) as u64 as u32, (x * 5.0) as i64 as i32, (x * 7.0) as f32 as u64 as u32, (x * 9.0) as f32 as i64 as i32,
    }));
    Ok(())
}
