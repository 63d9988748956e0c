//! Atomics under contention, as a matrix of operation, type, memory and route.

use crate::case::{Case, F64, Need, case};
use crate::check::{MARKER, fails, filled, marked, same, vector};
use einkorn::prelude::*;
use einkorn::{Complex, ErrorKind, Result};
use std::fmt::Debug;

const CONTENDERS: usize = 4099;
const TEAMS: usize = 3;

/// One cell for each operation. Neighbouring cells of a narrow type share a word.
const OPERATIONS: [&str; 13] = [
    "+=",
    "fetch_sub",
    "fetch_mul",
    "/=",
    "fetch_min",
    "fetch_max",
    "fetch_add",
    "compare_exchange",
    "swap",
    "store",
    "and",
    "or",
    "xor",
];
const START: [i32; 13] = [5, 5, 1, 96, 100, -100, 0, 0, 101, 21, -1, 0, 0];

/// Checks the cells, and what each contender got from `fetch_add`, `swap` and `load`.
fn check<T: Number + Debug>(cells: &[T], seen: &[[T; 3]], product: T, bits: [T; 3]) {
    let (n, of) = (CONTENDERS as i32, T::cast::<i32>);
    let greatest = if of(-100) > of(99) { of(-100) } else { of(99) };
    let totals = [of(5 + 2 * n), of(5 - n), product, of(3), of(3), greatest, of(n), of(n)];
    for (at, expected) in totals.into_iter().enumerate().chain((10..).zip(bits)) {
        assert_eq!(cells[at], expected, "{}", OPERATIONS[at]);
    }
    let sorted = |mut values: Vec<T>| {
        values.sort_by(|a, b| a.partial_cmp(b).expect("no value is NaN"));
        values
    };
    same("tickets", &sorted(seen.iter().map(|old| old[0]).collect()), sorted((0..n).map(of).collect()));
    let swapped_out = seen.iter().map(|old| old[1]).chain([cells[8]]).collect();
    same("swapped values", &sorted(swapped_out), sorted((0..n).map(|i| of(i % 100)).chain([of(101)]).collect()));
    let loaded = seen.iter().map(|old| old[2]).chain([cells[9]]);
    assert_eq!(loaded.into_iter().find(|&value| value != of(-86) && value != of(85)), None, "a load was torn");
}

macro_rules! matrix {
    (
        $module:ident $T:ident, factor $factor:expr, product $product:expr, bits $bits:expr,
        |$cells:ident, $i:ident| $more:block
    ) => {
        mod $module {
            use super::*;

            #[kernel_fn]
            fn contend($cells: AtomicView<'_, $T, 1>, $i: usize) -> [$T; 3] {
                $cells[0] += 2 as $T;
                $cells.fetch_sub(1, 1 as $T);
                $cells.fetch_mul(2, $factor);
                $cells[3] /= (1 + ($i % 1000 == 0) as u32) as $T;
                $cells.fetch_min(4, (3 + $i % 97) as $T);
                $cells.fetch_max(5, (3 + $i % 97) as $T);
                let mut expected = $cells.load(7);
                loop {
                    let found = $cells.compare_exchange(7, expected, expected + 1 as $T);
                    if found == expected {
                        break;
                    }
                    expected = found;
                }
                $cells.store(9, (if $i % 2 == 0 { -86_i32 } else { 85 }) as $T);
                $more;
                [$cells.fetch_add(6, 1 as $T), $cells.swap(8, ($i % 100) as $T), $cells[9]]
            }

            fn global(space: &Space) -> Result<()> {
                let mut counters = vector(space, "counters", &START.map(<$T as Number>::cast))?;
                let mut seen = filled(space, "seen", [CONTENDERS], [MARKER as $T; 3])?;
                let shared = counters.as_atomic();
                space.parallel_for("contend", 0..CONTENDERS, kernel!(|at| seen[at] = contend(shared, at)))?;
                check(&counters.to_vec()?, &seen.to_vec()?, $product, $bits);
                Ok(())
            }

            /// Each team then adds its first cell to a global one.
            fn scratch(space: &Space) -> Result<()> {
                let start = START.map(<$T as Number>::cast);
                let mut ends = marked::<$T, 2>(space, "ends", [TEAMS, start.len()])?;
                let mut seen = filled(space, "seen", [TEAMS, CONTENDERS], [MARKER as $T; 3])?;
                let mut counters = Scratch::<$T, 1>::new([start.len()]);
                let mut total = marked::<$T, 1>(space, "total", [1])?;
                let (shared, sum) = (counters.as_atomic(), total.as_atomic());
                space.parallel_for("contend", Teams::new(TEAMS), kernel!(|team: Team| {
                    team.for_each(0..shared.len(), |at| shared[at] = start[at]);
                    team.for_each(0..CONTENDERS, |at| seen[[team.index(), at]] = contend(shared, at));
                    team.for_each(0..shared.len(), |at| ends[[team.index(), at]] = shared[at]);
                    sum[0] += shared[0];
                }))?;
                for (ends, seen) in ends.to_vec()?.chunks(start.len()).zip(seen.to_vec()?.chunks(CONTENDERS)) {
                    check(ends, seen, $product, $bits);
                }
                assert_eq!(total.to_vec()?, [Number::cast(MARKER as usize + TEAMS * (5 + 2 * CONTENDERS))] as [$T; 1]);
                Ok(())
            }

            pub fn cases() -> [Case; 2] {
                let element = stringify!($T);
                let all_in = |memory| Need::Atomics { operation: None, element, memory };
                [
                    Case::new(format!("{element}_global"), global).needs(all_in("global")),
                    Case::new(format!("{element}_scratch"), scratch)
                        .needs(Need::atomic_add(element))
                        .needs(all_in("scratch")),
                ]
            }
        }
    };
}

macro_rules! types {
    (integers: $($integers:ident $I:ident),*; floats: $($floats:ident $F:ident),*) => {
        $(matrix!(
            $integers $I,
            factor 3,
            product <$I>::wrapping_pow(3, CONTENDERS as u32),
            bits [1, !1, (0..CONTENDERS).fold(0, |bits, i| bits ^ (i * i * 31) as $I)],
            |cells, i| {
                let bit = (2 as $I) << (i as u32 % ($I::BITS - 1));
                cells.fetch_and(10, !bit);
                cells[11] |= bit;
                cells.fetch_xor(12, (i * i * 31) as $I);
            }
        );)*
        $(matrix!($floats $F, factor -1.0, product -1.0, bits [-1.0, 0.0, 0.0], |cells, i| {});)*

        fn matrix() -> impl Iterator<Item = Case> {
            [$($integers::cases(),)* $($floats::cases(),)*].into_iter().flatten()
        }
    };
}

types! {
    integers: of_i8 i8, of_u8 u8, of_i16 i16, of_u16 u16, of_i32 i32, of_u32 u32, of_i64 i64, of_u64 u64,
        of_isize isize, of_usize usize;
    floats: of_f32 f32, of_f64 f64
}

pub fn cases() -> Vec<Case> {
    let on_both_routes = || {
        matrix().chain([
            case!(nan_and_neighbours, Need::atomic_add("u8"), Need::atomic_add("f32")),
            case!(complex, F64, Need::atomic_add("f64")),
            case!(histogram, Need::atomic_add("u32"), Need::atomic_add("f32")),
        ])
    };
    let rerouted = on_both_routes().map(|mut case| {
        case.name += "_by_fallback";
        case.with_atomic_rules("fallback")
    });
    let refusal = case!(unsupported_route_is_refused).with_atomic_rules("xor.u32=unsupported");
    on_both_routes().chain(rerouted).chain([refusal]).collect()
}

/// A loop that compared values, and not bits, would never end on a NaN.
fn nan_and_neighbours(space: &Space) -> Result<()> {
    let (mut floats, mut bytes) =
        (vector(space, "floats", &[f32::NAN, f32::NAN, 4.0])?, marked::<u8, 1>(space, "bytes", [6])?);
    let mut inner = bytes.subview_mut((1..5,))?;
    let (float, byte) = (floats.as_atomic(), inner.as_atomic());
    space.parallel_for(
        "emulated",
        0..200,
        kernel!(|i| {
            byte[i % 4] += 1;
            if i < 64 {
                float[0] += 1.0;
                float.fetch_max(1, i as f32);
                float.fetch_min(2, f32::NAN);
            }
        }),
    )?;
    let floats = floats.to_vec()?;
    assert!(floats[0].is_nan() && floats[1..] == [63.0, 4.0], "{floats:?}");
    assert_eq!(bytes.to_vec()?, [113, 163, 163, 163, 163, 113]);
    Ok(())
}

fn complex(space: &Space) -> Result<()> {
    let mut sums = vector(space, "sums", &[Complex::new(0.0_f64, 0.0); 2])?;
    let sum = sums.as_atomic();
    space.parallel_for(
        "complex",
        0..1001,
        kernel!(|i| {
            if i < 2 {
                sum[0] += Complex::new(1.0, 0.0);
            }
            sum.fetch_sub(1, Complex::new(1.0, -2.0));
        }),
    )?;
    assert_eq!(sums.to_vec()?, [Complex::new(2.0, 0.0), Complex::new(-1001.0, 2002.0)]);
    Ok(())
}

/// Updates whose results are unused may be gathered privately, which a long range invites.
fn histogram(space: &Space) -> Result<()> {
    for (n, width) in [(150_001, 37), (150_001, 9001), (1001, 3)] {
        let mut counts = marked::<u32, 2>(space, "counts", Layout::strided([width, 2], [3, 1])?)?;
        let mut weights = marked::<f32, 1>(space, "weights", [width])?;
        let (count, weight) = (counts.as_atomic(), weights.as_atomic());
        space.parallel_for(
            "bin",
            0..n,
            kernel!(|i| {
                count[[i % width, 1]] += 1;
                weight[i % width] -= 0.5;
            }),
        )?;
        let hits = (0..width).map(|bin| (n - bin).div_ceil(width) as u32);
        same("counts", &counts.to_vec()?, hits.clone().flat_map(|hits| [MARKER, MARKER + hits]));
        same("weights", &weights.to_vec()?, hits.map(|hits| MARKER as f32 - 0.5 * hits as f32));
    }
    Ok(())
}

fn unsupported_route_is_refused(space: &Space) -> Result<()> {
    let mut cells = marked::<u32, 1>(space, "cells", [1])?;
    let cell = cells.as_atomic();
    let refused = space.parallel_for("flip", 0..3, kernel!(|_| cell[0] ^= 1));
    fails(refused, ErrorKind::Unsupported, &["`flip`", "xor", "u32", "EINKORN_ATOMICS"]);
    space.parallel_for("add", 0..3, kernel!(|_| cell[0] += 1))?;
    assert_eq!(cells.to_vec()?, [MARKER + 3]);
    Ok(())
}
