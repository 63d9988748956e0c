//! Prefix scans over a range.

use crate::case::{Case, F64, I64, case};
use crate::check::{MARKER, filled, marked, noise, same, vector};
use einkorn::Result;
use einkorn::prelude::*;

pub fn cases() -> Vec<Case> {
    vec![
        case!(lower_bound_and_empty_ranges),
        case!(awkward_lengths_in_place),
        case!(narrow_elements),
        case!(wide_tuples, F64, I64),
        case!(order_is_kept),
        case!(same_bits_every_run),
        case!(a_join_may_skip_nan),
        case!(no_value_is_joined_twice),
    ]
}

/// What comes before each value, and the total.
fn prefixes<T: Copy>(values: &[T], identity: T, join: impl Fn(T, T) -> T) -> (Vec<T>, T) {
    let mut total = identity;
    let advance = |&value: &T| {
        let before = total;
        total = join(total, value);
        before
    };
    (values.iter().map(advance).collect(), total)
}

fn lower_bound_and_empty_ranges(space: &Space) -> Result<()> {
    let mut out = marked::<u32, 1>(space, "out", [7])?;
    for (start, end, total) in [(2, 6, 14), (0, 0, 0), (5, 5, 0), (9, 3, 0)] {
        let found = space.parallel_scan("sums", start..end, Sum, kernel!(|i| i as u32, |i, before| out[i] = before))?;
        assert_eq!((found, out.to_vec()?), (total, vec![MARKER, MARKER, 0, 2, 5, 9, MARKER]));
    }
    Ok(())
}

fn awkward_lengths_in_place(space: &Space) -> Result<()> {
    for n in [1, 2, 63, 257, 1025, 4097, 65_537, 600_011] {
        let values = Vec::from_iter((0..n).map(|at| noise(at) as u32));
        let (mut x, mut visits) = (vector(space, "x", &values)?, marked::<u32, 1>(space, "visits", [n])?);
        let total = space.parallel_scan(
            "sums",
            0..n,
            Sum,
            kernel!(|i| x[i], |i, before, value| {
                x[i] = before;
                visits[i] += value;
            }),
        )?;
        let (before, sum) = prefixes(&values, 0, u32::wrapping_add);
        assert_eq!(total, sum, "{n} items");
        same("prefixes", &x.to_vec()?, before);
        same("visits", &visits.to_vec()?, values.iter().map(|value| value.wrapping_add(MARKER)));
    }
    Ok(())
}

fn narrow_elements(space: &Space) -> Result<()> {
    let mut out = marked::<i16, 1>(space, "out", [1000])?;
    assert_eq!(space.parallel_scan("ones", 0..=999, Sum, kernel!(|_| 1_i16, |i, before| out[i] = before))?, 1000);
    same("out", &out.to_vec()?, 0..1000);
    Ok(())
}

fn wide_tuples(space: &Space) -> Result<()> {
    let values = Vec::from_iter((0..5003).map(|at| (noise(at) >> 20, (noise(at) % 1000 + at as u64) as f64)));
    let (x, mut out) = (vector(space, "x", &values)?, filled(space, "out", [5003], (7_u64, 7.0_f64))?);
    let total = space.parallel_scan(
        "both",
        -3..5000,
        (Sum, Max),
        kernel!(|i: i64| x[(i + 3) as usize], |i: i64, before| out[(i + 3) as usize] = before),
    )?;
    let (before, expected) = prefixes(&values, (0, f64::NEG_INFINITY), |a, b| (a.0 + b.0, a.1.max(b.1)));
    assert_eq!(total, expected);
    same("out", &out.to_vec()?, before);
    Ok(())
}

/// Composing the maps `x -> a * x + b` is associative, and not commutative.
fn order_is_kept(space: &Space) -> Result<()> {
    let compose = reducer!((1_u32, 0_u32), |f, g| (g.0 * f.0, g.0 * f.1 + g.1));
    let on_host = |f: (u32, u32), g: (u32, u32)| (g.0.wrapping_mul(f.0), g.0.wrapping_mul(f.1).wrapping_add(g.1));
    for n in [3, 1031, 70_001] {
        let maps = Vec::from_iter((0..n).map(|at| (noise(at) as u32 | 1, at as u32)));
        let (x, (before, total)) = (vector(space, "maps", &maps)?, prefixes(&maps, (1, 0), on_host));
        let mut out = filled(space, "out", [n], (7_u32, 7_u32))?;
        assert_eq!(space.parallel_scan("maps", 0..n, compose, kernel!(|i| x[i], |i, before| out[i] = before))?, total);
        same("in a launch", &out.to_vec()?, before.iter().copied());

        out.fill((7, 7))?;
        space.parallel_for(
            "team maps",
            Teams::new(1),
            kernel!(|team: Team| {
                team.scan(0..n, compose, |i| x[i], |i, before| out[i] = before);
            }),
        )?;
        same("in a team", &out.to_vec()?, before);
    }
    Ok(())
}

fn same_bits_every_run(space: &Space) -> Result<()> {
    let values = Vec::from_iter((0..150_001).map(|at| (noise(at) % 1009) as f32 / 977.0));
    let x = vector(space, "x", &values)?;
    let scan = || {
        let mut out = marked::<f32, 1>(space, "out", [x.len()])?;
        space.parallel_scan("sums", 0..x.len(), Sum, kernel!(|i| x[i], |i, before| out[i] = before))?;
        out.to_vec()
    };
    let (first, exact) = (scan()?, values[..150_000].iter().copied().map(f64::from).sum::<f64>());
    assert!((f64::from(first[150_000]) / exact - 1.0).abs() < 1e-4);
    for _ in 0..5 {
        same("another run", &scan()?, first.iter().copied());
    }
    Ok(())
}

fn a_join_may_skip_nan(space: &Space) -> Result<()> {
    let values = Vec::from_iter((0..300).map(|i| if i % 3 == 2 { f32::NAN } else { i as f32 }));
    let mut x = View::from_slice(space, "x", [values.len()], &values)?;
    let greatest = reducer!(f32::NEG_INFINITY, |a, b| if b > a { b } else { a });
    let total =
        space.parallel_scan("peaks", 0..values.len(), greatest, kernel!(|i| x[i], |i, before| x[i] = before))?;
    assert_eq!((x.to_vec()?, total), prefixes(&values, f32::NEG_INFINITY, f32::max));
    Ok(())
}

/// The sum overflows if the large value is counted again, even in a result that is thrown away.
fn no_value_is_joined_twice(space: &Space) -> Result<()> {
    for place in [0, 1, 37, 299] {
        let values = Vec::from_iter((0..300).map(|i| if i == place { 3_000_000_000_u32 } else { 1 }));
        let mut x = View::from_slice(space, "x", [values.len()], &values)?;
        let checked = reducer!(0_u32, |a, b| a.checked_add(b).unwrap());
        let total =
            space.parallel_scan("sums", 0..values.len(), checked, kernel!(|i| x[i], |i, before| x[i] = before))?;
        assert_eq!((x.to_vec()?, total), prefixes(&values, 0, |a, b| a + b));
    }
    Ok(())
}
