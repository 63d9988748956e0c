//! Literals have the types and the values that rustc gives them.

use crate::case::{Case, I64, case};
use crate::check::{all_equal, evaluate, same, vector};
use einkorn::Result;
use einkorn::prelude::*;

pub fn cases() -> Vec<Case> {
    vec![
        case!(under_casts, I64),
        case!(rounded_once_or_twice),
        case!(in_patterns),
        case!(as_an_index),
        case!(a_bool_becomes_a_float_by_its_value),
        case!(a_lone_variant_keeps_its_whole_discriminant),
    ]
}

type Same<T> = T;

fn under_casts(space: &Space) -> Result<()> {
    all_equal(evaluate!(space, [3_u64], |x| -> u64 {
        !0xFFFF_FFFF as u64,
        !!0x8000_0000 as u64,
        -(-0x1_0000_0000) as i64,
        !0 as u8,
        { 0x1_0000_0000 } as u64,
        { let _unused = x; 0x1_0000_0000 } as u64,
        const { 0x1_0000_0000 } as u64,
        -1_i8 as u64,
        300.7 as u8,
        b'a' as u64 + true as u64 + x,
    }));
    Ok(())
}

/// As an `f32` this is 16777218, and by way of an `f64` it is 16777216.
macro_rules! halfway_and_more {
    ($space:expr, $infer:ty) => {
        evaluate!($space, [0_u8], |_unused| -> f32 {
            16777217.000000000001 as f32,
            16777217.000000000001 as Same<f32>,
            16777217.000000000001_f64 as f32,
            { let f: f32 = 16777217.000000000001 as _; f },
            { let f: f32 = 16777217.000000000001 as (_); f },
            { let f: f32 = 16777217.000000000001 as $infer; f },
            { let f: f32 = 16777217.000000000001 as Same<_>; f },
            { let f: f32 = -16777217.000000000001 as Same<_>; f },
        })
    };
}

#[allow(unused_parens, clippy::excessive_precision)]
fn rounded_once_or_twice(space: &Space) -> Result<()> {
    all_equal(halfway_and_more!(space, _));
    Ok(())
}

#[allow(clippy::excessive_precision)]
fn in_patterns(space: &Space) -> Result<()> {
    all_equal(
        evaluate!(space, [(16777218.0_f32, -128_i8, u32::MAX), (16777216.0, 127, 97), (-0.1, 0, 0)], |(f, i, u)| -> u8 {
            matches!(f, 16777217.000000000001),
            matches!(f, -0.1..0.1),
            matches!(i, -128 | 127),
            matches!(u, 0xFFFF_FFFF),
            matches!(u as u8, b'a'..=b'f'),
            matches!((i < 0, u), (true, 1..)),
        }),
    );
    Ok(())
}

/// The index is 0 or 999, and the proof and the code must agree on which.
#[allow(unused_parens, clippy::excessive_precision)]
fn as_an_index(space: &Space) -> Result<()> {
    let (x, mut y) = (vector(space, "x", &[7_u8; 256])?, vector(space, "y", &[0_u8])?);
    let read = kernel!(|i| {
        let f: f32 = 16777217.000000000001 as (_);
        y[i] = x[(0x4b80_0001 - f.to_bits()) as usize * 999];
    });
    let outcome = space.parallel_for("read", 0..1, read).and_then(|()| space.fence());
    let f: f32 = 16777217.000000000001 as (_);
    assert_eq!(outcome.is_ok(), f.to_bits() == 0x4b80_0001, "{outcome:?}");
    if outcome.is_ok() {
        same("y", &y.to_vec()?, [7]);
    }
    Ok(())
}

fn a_bool_becomes_a_float_by_its_value(space: &Space) -> Result<()> {
    all_equal(evaluate!(space, [0_u32, 1], |n| -> u32 {
        f32::from(n == 0).to_bits(),
        f32::from(true).to_bits(),
    }));
    Ok(())
}

fn a_lone_variant_keeps_its_whole_discriminant(space: &Space) -> Result<()> {
    #[derive(Clone, Copy, Capture)]
    #[allow(clippy::enum_clike_unportable_variant)]
    enum Lone {
        Large = 1 << 40,
    }
    assert_eq!(space.parallel_reduce("lone", 0..1, Sum, kernel!(|_| (Lone::Large as u64 >> 32) as u32))?, 256);
    Ok(())
}
