//! Every reducer, its identity, and the promise of the same bits on every run.

use crate::case::{Case, F64, I64, case};
use crate::check::{marked, noise, vector};
use einkorn::prelude::*;
use einkorn::{Complex, Result};

pub fn cases() -> Vec<Case> {
    vec![
        case!(logarithms_of_indices),
        case!(no_stale_result),
        case!(a_while_loop_keeps_to_the_range),
        case!(integers_and_bits),
        case!(float_identities_and_skipped_nan),
        case!(locations_and_ties),
        case!(arrays_structs_and_complex),
        case!(wide_types, F64, I64),
        case!(user_defined),
        case!(into_a_view),
        case!(same_bits_every_run),
    ]
}

/// A complex division scales its operands in such loops. The items of a group that lie past the range must not run them.
fn a_while_loop_keeps_to_the_range(space: &Space) -> Result<()> {
    let (values, two) = (vector(space, "values", &[Complex::new(2.0_f32, 0.0); 300])?, Complex::new(2.0, 0.0));
    let mut inverses = vector(space, "inverses", &[two; 300])?;
    let invert = kernel!(|i| {
        inverses[i] = Complex::new(1.0, 0.0) / values[i];
        i as u32
    });
    assert_eq!(space.parallel_reduce("invert", 0..30, Max, invert)?, 29);
    let expected = (0..300).map(|i| if i < 30 { Complex::new(0.5, 0.0) } else { two });
    assert_eq!(inverses.to_vec()?, Vec::from_iter(expected));
    Ok(())
}

fn no_stale_result(space: &Space) -> Result<()> {
    for (start, end, expected) in [(1, 1002, 501_501), (0, 0, 0), (1, 3, 3), (5, 5, 0), (1, 2, 1), (9, 3, 0)] {
        assert_eq!(space.parallel_reduce("sum", start..end, Sum, kernel!(|i: u32| i))?, expected, "{start}..{end}");
    }
    Ok(())
}

fn integers_and_bits(space: &Space) -> Result<()> {
    for n in [0, 1, 33, 1025, 200_003] {
        let values = Vec::from_iter((0..n).map(|at| noise(at) as i32 & !0x100 | 0x11));
        let (x, each) = (vector(space, "x", &values)?, values.iter().copied());
        let reducers = ((Sum, Prod, Min, Max), (BitAnd, BitOr, BitXor), (All, Any, Sum, Max));
        let (numbers, bits, narrow) = space.parallel_reduce(
            "all",
            0..n,
            reducers,
            kernel!(|i| {
                let v = x[i];
                ((v, v, v, v), (v, v, v), (i != 1000, i == 1024, v as u8, v as i16 | i16::MIN))
            }),
        )?;
        let fold = |identity, join: fn(i32, i32) -> i32| each.clone().fold(identity, join);
        let sum = fold(0, i32::wrapping_add);
        assert_eq!(numbers, (sum, fold(1, i32::wrapping_mul), fold(i32::MAX, i32::min), fold(i32::MIN, i32::max)));
        assert_eq!(bits, (fold(-1, |a, b| a & b), fold(0, |a, b| a | b), fold(0, |a, b| a ^ b)));
        assert_eq!(
            narrow,
            (n <= 1000, n > 1024, sum as u8, each.map(|v| v as i16 | i16::MIN).fold(i16::MIN, i16::max))
        );
    }
    Ok(())
}

fn float_identities_and_skipped_nan(space: &Space) -> Result<()> {
    let (infinity, nan) = (f32::INFINITY, f32::NAN);
    let negatives = Vec::from_iter((1..=19).map(|k| -k as f32));
    let rows: [(&[f32], _); 6] = [
        (&negatives, (-19.0, -1.0, Some((-1.0, 0)))),
        (&[infinity; 70], (infinity, infinity, Some((infinity, 0)))),
        (&[3.0, 1.0, 7.0, nan], (1.0, 7.0, Some((7.0, 2)))),
        (&[nan, 3.0, 1.0, 7.0], (1.0, 7.0, Some((7.0, 3)))),
        (&[nan; 3], (infinity, -infinity, None)),
        (&[], (infinity, -infinity, None)),
    ];
    for (values, expected) in rows {
        let x = vector(space, "x", values)?;
        let ends = (Min.skip_nan(), Max.skip_nan(), MaxLoc.skip_nan());
        let found = space.parallel_reduce("ends", 0..x.len(), ends, kernel!(|i| (x[i], x[i], x[i])))?;
        assert_eq!(found, expected, "{values:?}");
    }
    Ok(())
}

fn locations_and_ties(space: &Space) -> Result<()> {
    let mut values = vec![0_i32; 301 * 263];
    for (i, j, value) in [(7, 200, -5), (8, 3, -5), (300, 1, -5), (150, 262, 9), (299, 2, 9), (0, 0, 99)] {
        values[263 * i + j] = value;
    }
    for layout in [Layout::right([301, 263]), Layout::left([301, 263])] {
        let x = View::from_slice(space, "x", layout, &values)?;
        let found = space.parallel_reduce(
            "where",
            [1..301, 1..263],
            (MinLoc, MaxLoc),
            kernel!(|[i, j]| { (x[[i, j]], x[[i, j]]) }),
        )?;
        assert_eq!(found, (Some((-5, [7, 200])), Some((9, [150, 262]))), "{layout:?}");
    }
    Ok(())
}

#[derive(Clone, Copy, Debug, PartialEq, Element)]
struct Moments {
    count: u32,
    total: f32,
}

fn arrays_structs_and_complex(space: &Space) -> Result<()> {
    let (bins, moments, turned) = space.parallel_reduce(
        "parts",
        0..1003,
        (Sum, Sum, Prod),
        kernel!(|i| {
            let mut bins = [0_u32; 5];
            bins[i % 5] = 1;
            (bins, Moments { count: 1, total: i as f32 }, Complex::new(0.0_f32, 1.0))
        }),
    )?;
    assert_eq!(bins, [201, 201, 201, 200, 200]);
    assert_eq!((moments, turned), (Moments { count: 1003, total: 502_503.0 }, Complex::new(0.0, -1.0)));
    Ok(())
}

fn wide_types(space: &Space) -> Result<()> {
    let found = space.parallel_reduce(
        "wide",
        -70_000..=70_001,
        (Sum, Min, Sum, MinLoc),
        kernel!(|i: i64| { (i * i, i << 40, i as f64 + 0.5, (i as f64 + 9.25).abs()) }),
    )?;
    assert_eq!(found, ((-70_000..=70_001).map(|i| i * i).sum(), -70_000 << 40, 140_002.0, Some((0.25, -9))));
    Ok(())
}

fn user_defined(space: &Space) -> Result<()> {
    let gcd = reducer!(0_u32, |a, b| {
        let (mut a, mut b) = (a, b);
        while b != 0 {
            (a, b) = (b, a % b);
        }
        a
    });
    let hull = reducer!((i32::MAX, i32::MIN), |a, b| (a.0.min(b.0), a.1.max(b.1))).commutative();
    for (n, expected) in [(70_001, (42, (-9, 69_991))), (1, (84, (-9, -9))), (0, (0, (i32::MAX, i32::MIN)))] {
        let found = space.parallel_reduce(
            "own",
            0..n,
            (gcd, hull),
            kernel!(|i: i32| { (42 * (i as u32 + 2), (i - 9, i - 9)) }),
        )?;
        assert_eq!(found, expected);
    }
    Ok(())
}

fn into_a_view(space: &Space) -> Result<()> {
    let mut totals = marked::<u32, 1>(space, "totals", [4])?;
    for (slot, n) in [(0, 70_001), (1, 0), (3, 5)] {
        let mut total = totals.index_axis_mut::<0>(0, slot)?;
        space.parallel_reduce_into("count", 0..n, Sum, &mut total, kernel!(|i| i as u32 % 2))?;
    }
    assert_eq!(space.parallel_reduce("use", 0..4, Sum, kernel!(|i| totals[i]))?, 35_115);
    assert_eq!(totals.to_vec()?, [35_000, 0, 113, 2]);
    Ok(())
}

fn same_bits_every_run(space: &Space) -> Result<()> {
    for n in [1021, 250_007] {
        let values = Vec::from_iter((0..n).map(|at| (noise(at) % 100_003) as f32 / 977.0));
        let (x, exact) = (vector(space, "x", &values)?, values.iter().copied().map(f64::from).sum::<f64>());
        let sum = || space.parallel_reduce("sum", 0..n, Sum, kernel!(|i| x[i]));
        let first = sum()?;
        assert!((f64::from(first) / exact - 1.0).abs() < 1e-4, "{first} is not {exact}");
        for _ in 0..12 {
            assert_eq!(sum()?.to_bits(), first.to_bits());
        }
    }
    Ok(())
}

/// An index has 32 bits on a device without 64-bit integers.
fn logarithms_of_indices(space: &Space) -> Result<()> {
    let total = space.parallel_reduce("logarithms", 1..70_000, Sum, kernel!(|i: usize| i.ilog2() as usize))?;
    assert_eq!(total, (1..70_000_usize).map(|i| i.ilog2() as usize).sum::<usize>());
    Ok(())
}
