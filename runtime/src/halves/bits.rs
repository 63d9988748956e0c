//! Floats of 16 bits, of which `M` are the fraction's.
//!
//! Arithmetic is that of `f32`, rounded again. A device may flush a subnormal `f32`, and a small `bf16` would be one. So
//! operands are scaled by powers of two as they are widened, and the result is scaled back as it is rounded.

use crate::kernel_fn;
use std::cmp::Ordering;

pub const SIGN: u16 = 0x8000;

#[kernel_fn]
fn bias<const M: u32>() -> i32 {
    const { (1 << (14 - M)) - 1 }
}

#[kernel_fn]
pub fn infinity<const M: u32>() -> u32 {
    const { 0x7fff >> M << M }
}

/// The bits without the sign.
#[kernel_fn]
pub fn magnitude(bits: u16) -> u32 {
    (bits & !SIGN) as u32
}

#[kernel_fn]
pub fn is_nan<const M: u32>(bits: u16) -> bool {
    magnitude(bits) > infinity::<M>()
}

/// The number times `2^scale`, which must be a normal `f32` unless it is zero or not finite.
#[kernel_fn]
fn widened<const M: u32>(bits: u16, scale: i32) -> f32 {
    let (sign, size) = (((bits & SIGN) as u32) << 16, magnitude(bits));
    let normal = (size << (23 - M)) + (((127 - bias::<M>() + scale) as u32) << 23);
    let subnormal = (size as f32).to_bits() + (((1 - bias::<M>() - M as i32 + scale) as u32) << 23);
    let special = 0x7f80_0000 | (size << (23 - M)) | ((is_nan::<M>(bits) as u32) << 22);
    let small = if size == 0 { 0 } else { subnormal };
    let large = if size < infinity::<M>() { normal } else { special };
    f32::from_bits(sign | if size >> M == 0 { small } else { large })
}

/// The nearest to the number times `2^scale`, and of two the even one. A subnormal `value` cannot be scaled up.
#[kernel_fn]
pub fn narrowed<const M: u32>(value: f32, scale: i32) -> u16 {
    let (sign, size) = ((value.to_bits() >> 16) & SIGN as u32, value.to_bits() & 0x7fff_ffff);
    let field = (size >> 23).max(1);
    let (significand, exponent) = (size - ((field - 1) << 23), field as i32 - 127 + bias::<M>() + scale);
    let dropped = (23 - M + (1 - exponent).max(0) as u32).min(25);
    let kept = (significand + (1_u32 << (dropped - 1)) - 1 + ((significand >> dropped) & 1)) >> dropped;
    // A carry out of the fraction goes into the exponent.
    let finite = ((((exponent - 1).max(0) as u32) << M) + kept).min(infinity::<M>());
    let special = infinity::<M>() | ((size & 0x7f_ffff) >> (23 - M)) | (((size > 0x7f80_0000) as u32) << (M - 1));
    let rounded = if size < 0x7f80_0000 { finite } else { special };
    (sign | if size == 0 { 0 } else { rounded }) as u16
}

/// The scale that takes a `bf16` close to 1. An `f16` needs none, as its products and quotients are normal in `f32`.
#[kernel_fn]
fn levelling<const M: u32>(bits: u16) -> i32 {
    if const { M == 7 } { 127 - (magnitude(bits) >> M) as i32 } else { 0 }
}

/// Whether it is a `bf16` below `2^-64`.
#[kernel_fn]
fn is_tiny<const M: u32>(bits: u16) -> bool {
    (const { M == 7 }) && magnitude(bits) >> M < 63
}

#[kernel_fn]
pub fn to_f32<const M: u32>(bits: u16) -> f32 {
    if const { M == 7 } {
        f32::from_bits(((bits as u32) << 16) | ((is_nan::<M>(bits) as u32) << 22))
    } else {
        widened::<M>(bits, 0)
    }
}

#[kernel_fn]
pub fn to_f64<const M: u32>(bits: u16) -> f64 {
    let (scale, size) = (levelling::<M>(bits), magnitude(bits));
    let rebased = if size < infinity::<M>() { 1023 - 127 - scale } else { 2047 - 255 };
    let wide = (((widened::<M>(bits, scale).to_bits() & 0x7fff_ffff) as u64) << 29) + ((rebased as u64) << 52);
    f64::from_bits((((bits & SIGN) as u64) << 48) | if size == 0 { 0 } else { wide })
}

/// As in `half` on x86-64, an `f16` is rounded twice, and a `bf16` ignores the low 32 bits.
#[kernel_fn]
pub fn from_f64<const M: u32>(value: f64) -> u16 {
    if const { M != 7 } {
        return narrowed::<M>(value as f32, 0);
    }
    let high = (value.to_bits() >> 32) as u32;
    let exponent = if value.is_finite() { 0x3f80_0000 } else { 0x7f80_0000 | value.is_nan() as u32 };
    let level = f32::from_bits((high & 0x8000_0000) | exponent | ((high & 0xf_ffff) << 3));
    narrowed::<M>(level, ((high >> 20) & 0x7ff) as i32 - 1023)
}

#[kernel_fn]
pub fn sum<const M: u32>(a: u16, b: u16) -> u16 {
    // Beside a number that is not tiny, a subnormal one changes nothing.
    let scale = if is_tiny::<M>(a) && is_tiny::<M>(b) { 64 } else { 0 };
    let [x, y] = if scale == 0 { [to_f32::<M>(a), to_f32::<M>(b)] } else { [widened::<M>(a, 64), widened::<M>(b, 64)] };
    narrowed::<M>(x + y, -scale)
}

#[kernel_fn]
pub fn difference<const M: u32>(a: u16, b: u16) -> u16 {
    sum::<M>(a, b ^ SIGN)
}

#[kernel_fn]
pub fn product<const M: u32>(a: u16, b: u16) -> u16 {
    let (left, right) = (levelling::<M>(a), levelling::<M>(b));
    narrowed::<M>(widened::<M>(a, left) * widened::<M>(b, right), -left - right)
}

#[kernel_fn]
pub fn quotient<const M: u32>(a: u16, b: u16) -> u16 {
    let (left, right) = (levelling::<M>(a), levelling::<M>(b));
    narrowed::<M>(widened::<M>(a, left) / widened::<M>(b, right), right - left)
}

#[kernel_fn]
pub fn remainder<const M: u32>(a: u16, b: u16) -> u16 {
    if magnitude(a) < magnitude(b) && !is_nan::<M>(b) {
        return a;
    }
    if !is_tiny::<M>(b) {
        return narrowed::<M>(to_f32::<M>(a) % to_f32::<M>(b), 0);
    }
    // A large dividend would overflow if it were scaled, so multiples of the scaled divisor come off first.
    let (divisor, factor) = (widened::<M>(b, 64), f32::from_bits((127 + 64) << 23));
    let dividend = if is_tiny::<M>(a) { widened::<M>(a, 64) } else { to_f32::<M>(a) % divisor * factor };
    narrowed::<M>(dividend % divisor, -64)
}

/// An integer that is ordered as the numbers are, with one for both zeros.
#[kernel_fn]
fn rank(bits: u16) -> i32 {
    if bits & SIGN == 0 { magnitude(bits) as i32 } else { -(magnitude(bits) as i32) }
}

#[kernel_fn]
pub fn are_equal<const M: u32>(a: u16, b: u16) -> bool {
    rank(a) == rank(b) && !is_nan::<M>(a)
}

#[kernel_fn]
pub fn order<const M: u32>(a: u16, b: u16) -> Option<Ordering> {
    (!is_nan::<M>(a) && !is_nan::<M>(b)).then_some(rank(a).cmp(&rank(b)))
}

#[kernel_fn]
pub fn total_order(a: u16, b: u16) -> Ordering {
    (rank(a) - (a >> 15) as i32).cmp(&(rank(b) - (b >> 15) as i32))
}
