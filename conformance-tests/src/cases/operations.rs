//! Each cast, comparison and atomic operation of each type, on its awkward values and with no contention.

use crate::case::{Case, F64, I64, Need};
use crate::check::{all_equal, evaluate, same, vector};
use einkorn::prelude::*;
use einkorn::{Number, Result};

/// Of every type's ends, and of numbers that two roundings would get wrong.
const INTEGERS: [i128; 12] =
    [0, 1, -1, 3, -7, 100, -128, 32_767, -2_147_483_648, 1 << 63, (1 << 60) + (1 << 36) + 1, 40_000];
const FLOATS: [f64; 11] = [0.0, 1.0, -1.5, 3.25, -7.0, 300.7, -40_000.5, 5e9, -1e30, f64::INFINITY, f64::NAN];

fn pairs<T: Copy>(values: &[T]) -> Vec<(T, T)> {
    values.iter().flat_map(|&a| values.iter().map(move |&b| (a, b))).collect()
}

/// Every NaN counts as one.
fn agrees<T: Number + std::fmt::Debug>(what: &str, found: &[T], expected: impl IntoIterator<Item = T>) {
    let text = |number: T| format!("{:?}", number + T::ZERO);
    same(what, &Vec::from_iter(found.iter().copied().map(text)), expected.into_iter().map(text));
}

macro_rules! casts {
    ($T:ty, $values:expr) => {
        |space| {
            all_equal(evaluate!(space, $values.map(|x| x as $T), |x| -> u64 {
                x as i8, x as i16, x as i32, x as i64, x as isize, x as u8, x as u16, x as u32, x as u64, x as usize,
                (x as f32).max(-2e30).to_bits(), (x as f64).max(-2e30).to_bits(),
            }));
            Ok(())
        }
    };
}

/// Each column of a row starts as a pair's first number. It gets one operation with the second, and the next column gets what that found.
macro_rules! atomics {
    ($T:ty, $pairs:expr, |$a:ident, $b:ident| $($method:ident => $expected:expr),*; $($op:tt => $assigned:expr),*) => {
        |space| {
            let pairs: Vec<($T, $T)> = $pairs;
            let expected = |&($a, $b): &($T, $T)| [$($expected, $a,)* $($assigned),*];
            let width = expected(&pairs[0]).len();
            let mut cells = vector(space, "cells", &Vec::from_iter(pairs.iter().flat_map(|&(a, _)| vec![a; width])))?;
            let (operands, row) = (vector(space, "operands", &pairs)?, cells.as_atomic());
            space.parallel_for("operate", 0..pairs.len(), kernel!(|i| {
                let (mut at, b) = (i * width, operands[i].1);
                $(row.store(at + 1, row.$method(at, b)); at += 2;)*
                $(row[at] $op b; at += 1;)*
                assert!(at == (i + 1) * width);
            }))?;
            agrees("cells", &cells.to_vec()?, pairs.iter().flat_map(expected));
            Ok(())
        }
    };
}

macro_rules! integer {
    ($T:ty) => {
        [
            Case::new(concat!("casts_of_", stringify!($T)), casts!($T, INTEGERS)).needs(I64).needs(F64),
            Case::new(concat!("atomics_of_", stringify!($T)), atomics!(
                $T, pairs(&INTEGERS.map(|x| x as $T)).into_iter().filter(|&(a, b)| a.checked_div(b).is_some()).collect(), |a, b|
                fetch_sub => a.wrapping_sub(b), fetch_mul => a.wrapping_mul(b), fetch_div => a / b, fetch_min => a.min(b),
                fetch_max => a.max(b), fetch_and => a & b, fetch_or => a | b, fetch_xor => a ^ b;
                %= => a % b, <<= => a.wrapping_shl(b as u32), >>= => a.wrapping_shr(b as u32)
            ))
            .needs(Need::Atomics { operation: None, element: stringify!($T), memory: "global" }),
        ]
    };
}

macro_rules! float {
    ($T:ty) => {
        [
            Case::new(concat!("casts_of_", stringify!($T)), casts!($T, FLOATS)).needs(I64).needs(F64),
            Case::new(concat!("atomics_of_", stringify!($T)), atomics!(
                $T, pairs(&[1.0, -8.0, 0.5, 4.0, <$T>::NAN]), |a, b|
                fetch_sub => a - b, fetch_mul => a * b, fetch_div => a / b, fetch_min => a.min(b), fetch_max => a.max(b);
                %= => a % b
            ))
            .needs(Need::Atomics { operation: None, element: stringify!($T), memory: "global" }),
            Case::new(concat!("comparisons_of_", stringify!($T)), |space| {
                all_equal(evaluate!(space, pairs(&FLOATS.map(|x| x as $T)), |(a, b)| -> u32 { a == b, a != b, a < b, a <= b, (a < b) ^ (b < a), }));
                Ok(())
            })
            .needs(Need::Type(stringify!($T))),
            Case::new(concat!("exchanges_compare_bits_of_", stringify!($T)), |space| {
                let (mut cells, expected) = (vector::<$T>(space, "cells", &[0.0, <$T>::NAN])?, vector::<$T>(space, "expected", &[-0.0, <$T>::NAN])?);
                let shared = cells.as_atomic();
                space.parallel_for("exchange", 0..2, kernel!(|i| _ = shared.compare_exchange(i, expected[i], 7.0)))?;
                same("cells", &cells.to_vec()?, [0.0, 7.0]);
                Ok(())
            })
            .needs(Need::Atomics { operation: None, element: stringify!($T), memory: "global" }),
        ]
    };
}

fn negations(space: &Space) -> Result<()> {
    let inputs = [0_i64, 5, -100];
    all_equal(evaluate!(space, inputs, |x| -> i64 { -(x as i8), -(x as i16), -x, }));
    Ok(())
}

#[allow(clippy::unnecessary_cast, reason = "each type is cast to all")]
pub fn cases() -> Vec<Case> {
    let signed = [integer!(i8), integer!(i16), integer!(i32), integer!(i64), integer!(isize)];
    let unsigned = [integer!(u8), integer!(u16), integer!(u32), integer!(u64), integer!(usize)];
    let (integers, floats) =
        (signed.into_iter().chain(unsigned).flatten(), [float!(f32), float!(f64)].into_iter().flatten());
    integers.chain(floats).chain([Case::new("negations", negations).needs(I64)]).collect()
}
