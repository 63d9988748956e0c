//! `Result`, parts of arrays and conversions, against the same text in plain Rust.

use crate::case::{Case, I64, case};
use crate::check::{faults, same, vector};
use einkorn::prelude::*;

pub fn cases() -> Vec<Case> {
    vec![
        case!(results_and_options),
        case!(parts_of_arrays, I64),
        case!(flattened_chains, I64),
        case!(conversions_and_midpoints),
    ]
}

#[derive(Clone, Copy, Debug, PartialEq, Capture)]
enum Failure {
    Odd,
    Large(i32),
}

/// Defines the functions twice: for kernels, and in a module that knows nothing of them.
macro_rules! twice {
    ($($function:item)*) => {
        $(#[kernel_fn] $function)*

        mod plain {
            use super::Failure;
            $($function)*
        }
    };
}

twice! {
    pub fn half(n: i32) -> Result<i32, Failure> {
        if n > 20 {
            return Err(Failure::Large(n));
        }
        (n % 2 == 0).then_some(n / 2).ok_or(Failure::Odd)
    }

    pub fn quarter(n: i32) -> Result<[i32; 2], Failure> {
        let once = half(n)?;
        Ok([once, half(once)?])
    }

    pub fn next_of(n: Option<i32>) -> Option<i32> {
        Some(n? + 1)
    }

    pub fn outcomes(n: i32) -> [i32; 6] {
        let code = match quarter(n) {
            Ok([once, twice]) => 100 * once + twice,
            Err(Failure::Large(size)) => -size,
            Err(_) => -1,
        };
        let (mut held, kept);
        held = next_of(None);
        kept = held.replace(n).or_else(|| half(n).ok()).map_or_else(|| 7, |value| value + 1);
        let chained = half(n).and_then(|once| half(once + 1)).map(|value| value + 1).map_err(|_| 3_u8);
        let flags = [half(n).is_ok(), half(n).is_err(), half(n).err() == Some(Failure::Odd), held.is_none_or(|n| n > 9)];
        let bits = flags.iter().fold(0, |bits, &flag| 2 * bits + i32::from(flag));
        let taken = held.take().unwrap_or(0) + held.unwrap_or(50);
        [code, kept, chained.unwrap_or_else(|error| -i32::from(error)), bits, taken, half(2 * (n % 5)).expect("small")]
    }

    pub fn parts(n: usize) -> [i32; 6] {
        let mut row = [5, -2, 9, 4, 4, -7, 1];
        for item in &mut row[n / 2..=n] {
            *item *= n as i32;
        }
        let dot = row[n..].iter().zip(&row[..7 - n]).map(|(a, b)| a * b).sum();
        let weighed = row[1..n + 1].iter().zip(1..).map(|(item, weight)| item * weight).sum();
        let (mut keyed, mut sorted) = (row.map(|item| (item.abs() % 3, item)), [0; 7]);
        keyed.sort_by(|a, b| b.0.cmp(&a.0).then((a.1 < 0).cmp(&(b.1 < 0))));
        sorted.copy_from_slice(&row);
        sorted.sort();
        let first = (3..).filter(|k| k % (n + 2) == 0).nth(1).unwrap_or(0) as i32;
        [dot, weighed, keyed[n].1, sorted[n], first, keyed.iter().max().map_or(0, |best| best.1)]
    }

    pub fn flattened(n: i32) -> [i32; 6] {
        let mut trace = 0;
        'cells: for (a, b) in (0..4).flat_map(|a| (a..4).map(move |b| (a, b))).filter(|&(_, b)| b != n) {
            if a == b {
                continue 'cells;
            }
            if a + b == n + 1 {
                break;
            }
            trace = 5 * trace + b - a;
        }
        let near = (-1..=1).flat_map(|a| (-1..=1).flat_map(move |b| (-1..=n).map(move |c| a * a + b * b + c * c))).filter(|&square| square <= n).count();
        let mut table = [[1, 2, 3], [n, 5, 6]];
        table.iter_mut().flatten().for_each(|item| *item *= *item - 3);
        let mut maybe = [Some(n), None, Some(3).zip(Some(n)).map(|(a, b)| a * b)];
        *maybe[n as usize % 3].get_or_insert(40) += 1;
        [
            trace,
            near as i32,
            table.iter().flatten().fold(0, |digits, item| 3 * digits + item),
            table.into_iter().flatten().max_by_key(|item| item % 4).unwrap_or(0),
            maybe.iter().flatten().sum(),
            (0..n).flat_map(|a| 0..a).find(|b| b * b > n).unwrap_or(-1),
        ]
    }

    pub fn conversions(a: i32, b: i32) -> [i32; 6] {
        let narrow: Option<i8> = (a as u32).try_into().ok();
        [
            u8::try_from(a).map(i32::from).unwrap_or(-1),
            narrow.map_or(-1, i32::from),
            (a as u32).checked_add_signed(b).map_or(-1, |sum| (sum >> 1) as i32),
            a.midpoint(b),
            (a as u32).midpoint(b as u32) as i32,
            ((a as f32 * 1.5e29).midpoint(b as f32 * 1.5e29) / 1e36) as i32,
        ]
    }
}

fn results_and_options(space: &Space) -> einkorn::Result<()> {
    let mut results = View::<[i32; 6], 1>::zeros(space, "results", [30])?;
    let given = [half(4), half(22)];
    space.parallel_for(
        "outcomes",
        0..30,
        kernel!(|n: i32| {
            assert!(given[0].unwrap() == 2 && given[1] == Err(Failure::Large(22)));
            results[n] = outcomes(n);
        }),
    )?;
    same("results", &results.to_vec()?, (0..30).map(plain::outcomes));
    assert_eq!(
        space.parallel_reduce(
            "last",
            0..30,
            reducer!(Ok(0), |a, b| a.and_then(|_| b)),
            kernel!(|n: i32| half(2 * n))
        )?,
        Err(Failure::Large(22))
    );
    Ok(())
}

fn parts_of_arrays(space: &Space) -> einkorn::Result<()> {
    let mut results = View::<[i32; 6], 1>::zeros(space, "results", [8])?;
    let mut run = |end: usize| space.parallel_for("parts", 0..end, kernel!(|n| results[n] = parts(n)));
    run(1)?;
    faults(space, run(8), &["3..8", "length of 7"]);
    run(7)?;
    same("results", &results.to_vec()?[..7], (0..7).map(plain::parts));
    Ok(())
}

fn flattened_chains(space: &Space) -> einkorn::Result<()> {
    let mut results = View::<[i32; 6], 1>::zeros(space, "results", [7])?;
    space.parallel_for("flattened", 0..7, kernel!(|n: i32| results[n] = flattened(n)))?;
    same("results", &results.to_vec()?, (0..7).map(plain::flattened));
    Ok(())
}

fn conversions_and_midpoints(space: &Space) -> einkorn::Result<()> {
    const NUMBERS: [i32; 12] = [i32::MIN, i32::MIN + 1, -200, -3, -2, -1, 0, 1, 3, 128, 256, i32::MAX];
    let (numbers, mut results) = (vector(space, "numbers", &NUMBERS)?, View::zeros(space, "results", [12, 12])?);
    let convert = kernel!(|[i, j]| results[[i, j]] = conversions(numbers[i], numbers[j]));
    space.parallel_for("conversions", [0..12, 0..12], convert)?;
    same("results", &results.to_vec()?, NUMBERS.iter().flat_map(|&a| NUMBERS.map(|b| plain::conversions(a, b))));
    Ok(())
}
