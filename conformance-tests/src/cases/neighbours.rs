//! Neighbouring iterations that update one element or load the same ones, which a backend may do once for them all.

use crate::case::{Case, F64, case};
use crate::check::{noise, same, vector};
use einkorn::prelude::*;
use einkorn::{DeviceKind, Result};

pub fn cases() -> Vec<Case> {
    vec![
        case!(runs_of_updates),
        case!(runs_of_doubles, F64),
        case!(sweep_of_colours),
        case!(wide_stencil),
        case!(repeated_scatters),
    ]
}

const BINS: usize = 50_000;

/// Runs of every length up to 70, in bins that earlier runs have had too.
fn keys() -> Vec<u32> {
    (0..150).flat_map(|run| vec![(noise(run) % 40 * 1000) as u32; run % 70 + 1]).collect()
}

/// Some lanes skip each update, which breaks their runs.
fn runs_of_updates(space: &Space) -> Result<()> {
    let (plain, bins) = (keys(), |label| View::<i32, 1>::zeros(space, label, [BINS]));
    let (keys, mut sums, mut most, mut bits) =
        (vector(space, "keys", &plain)?, bins("sums")?, bins("most")?, bins("bits")?);
    let (mut bytes, mut floats) =
        (View::<i8, 1>::zeros(space, "bytes", [BINS])?, View::<f32, 1>::zeros(space, "floats", [BINS])?);
    let shared_most = most.as_atomic();
    space.parallel_for(
        "update",
        0..plain.len(),
        kernel!(|i| {
            let (key, value) = (keys[i] as usize, (i * 37 % 101) as i32);
            for round in 0..i % 4 {
                sums[key + round] += value;
            }
            if value % 7 != 0 {
                sums[key] -= 3;
                shared_most.fetch_max(key, value);
            }
            bits[key] ^= value;
            bytes[key] -= value as i8;
            floats[key] += value as f32;
        }),
    )?;
    let mut expected = vec![[0_i32; 4]; BINS];
    for (i, &key) in plain.iter().enumerate() {
        let (key, value) = (key as usize, (i * 37 % 101) as i32);
        (0..i % 4).for_each(|round| expected[key + round][0] += value);
        let [sum, most, bits, total] = &mut expected[key];
        (*bits, *total) = (*bits ^ value, *total + value);
        if value % 7 != 0 {
            (*sum, *most) = (*sum - 3, value.max(*most));
        }
    }
    for (column, view) in [&sums, &most, &bits].into_iter().enumerate() {
        same(view.label(), &view.to_vec()?, expected.iter().map(|row| row[column]));
    }
    same("bytes", &bytes.to_vec()?, expected.iter().map(|row| -row[3] as i8));
    same("floats", &floats.to_vec()?, expected.iter().map(|row| row[3] as f32));
    Ok(())
}

fn runs_of_doubles(space: &Space) -> Result<()> {
    let (plain, mut expected) = (keys(), vec![[0.0; 2]; BINS]);
    let (keys, mut sums) = (vector(space, "keys", &plain)?, View::<[f64; 2], 1>::zeros(space, "sums", [BINS])?);
    space.parallel_for(
        "add",
        Teams::new(plain.len().div_ceil(100)),
        kernel!(|team: Team| {
            team.for_each(100 * team.index()..keys.len().min(100 * team.index() + 100), |i| {
                sums[keys[i] as usize][i / 3 % 2] += i as f64
            });
            sums[1][0] -= 1.0;
        }),
    )?;
    plain.iter().enumerate().for_each(|(i, &key)| expected[key as usize][i / 3 % 2] += i as f64);
    expected[1][0] = -(plain.len().div_ceil(100) as f64);
    same("sums", &sums.to_vec()?, expected);
    Ok(())
}

/// The range follows the memory in either layout, and the short loop's loads overlap.
fn sweep_of_colours(space: &Space) -> Result<()> {
    let n = 22;
    let start = Vec::from_iter((0..n * n).map(|at| noise(at) as u32 % 1000));
    for layout in [Layout::right([n, n]), Layout::left([n, n])] {
        let (from, mut to) =
            (View::from_slice(space, "from", layout, &start)?, View::<u32, 2>::zeros(space, "to", layout)?);
        space.parallel_for(
            "red",
            [1..n - 1, 0..n / 2 - 1],
            kernel!(|[i, half]| {
                let j = 2 * half + 1 + (i + 1) % 2;
                for d in 0..3 {
                    to[[i, j]] += from[[i + d - 1, j]] + from[[i, j + 1 - d]];
                }
            }),
        )?;
        let is_red = |at: usize| {
            [at / n, at % n].iter().all(|own| (1..n - 1).contains(own)) && (at / n + at % n).is_multiple_of(2)
        };
        let cross = |at: usize| [at - n, at, at + n, at - 1, at, at + 1].map(|at| start[at]).iter().sum();
        same("to", &to.to_vec()?, (0..n * n).map(|at| if is_red(at) { cross(at) } else { 0 }));
    }
    Ok(())
}

/// The box fills the device, and no side is a multiple of the items that a work-item takes along it.
fn wide_stencil(space: &Space) -> Result<()> {
    let [l, m, n] = if space.device_kind() == DeviceKind::Gpu { [161, 133, 109] } else { [41, 29, 25] };
    let start = Vec::from_iter((0..l * m * n).map(|at| noise(at) as u32 % 1000));
    let around = |at: usize| (0..27).map(|d| start[at + (d / 9 * m + d / 3 % 3) * n + d % 3]).sum();
    let is_inside = |at: usize| at / (m * n) < l - 2 && at / n % m < m - 2 && at % n < n - 2;
    let from = View::from_slice(space, "from", [l, m, n], &start)?;
    let mut to = View::<u32, 3>::zeros(space, "to", [l, m, n])?;
    let sum = kernel!(|[i, j, k]| {
        let mut sum = 0;
        for a in 0..3 {
            for b in 0..3 {
                sum += from[[i + a, j + b, k]] + from[[i + a, j + b, k + 1]] + from[[i + a, j + b, k + 2]];
            }
        }
        to[[i, j, k]] += sum;
    });
    space.parallel_for("box", [0..l - 2, 0..m - 2, 0..n - 2], sum)?;
    same("to", &to.to_vec()?, (0..l * m * n).map(|at| if is_inside(at) { around(at) } else { 0 }));
    Ok(())
}

/// A backend's private copies start afresh at each launch, after a fault too.
fn repeated_scatters(space: &Space) -> Result<()> {
    for (len, step) in [(100, 1), (100, 2), (99, 3), (100, 4), (60, 0), (100, 5)] {
        let mut sums = View::<u32, 1>::zeros(space, "sums", [len])?;
        let bins = if step == 3 { 100 } else { len };
        let launched = space.parallel_for("scatter", 0..bins * 50, kernel!(|i| sums[i % bins] += step));
        match launched.and_then(|()| sums.to_vec()) {
            Ok(found) => same("sums", &found, vec![50 * step; bins]),
            Err(error) => assert_eq!(step, 3, "{error}"),
        }
    }
    Ok(())
}
