//! Independent iterations that compute, search, scatter or loop.

use super::outcome;
use crate::inputs::{mix, unit};
use crate::timing::application_micros;
use crate::workload::Outcome;
use einkorn::Result;
use einkorn::prelude::*;

pub fn rates(space: &Space, n: usize) -> Result<Outcome> {
    let (mut t, mut rate) = (View::<f64, 1>::zeros(space, "t", [n])?, View::<f64, 1>::zeros(space, "rate", [n])?);
    space.parallel_for("heat", 0..n, kernel!(|i| t[i] = 300.0 + 2000.0 * unit(i)))?;
    let micros = application_micros(space, || {
        space.parallel_for(
            "rates",
            0..n,
            kernel!(|i| {
                let (mut s, log_t) = (0.0, t[i].ln());
                for r in 1..=4 {
                    s += (0.3 * r as f64 * log_t - 900.0 * r as f64 / t[i]).exp();
                }
                rate[i] = s * (0.001 * t[i]).cos();
            }),
        )
    })?;
    outcome(micros, &rate)
}

pub fn lookup(space: &Space, n: usize, points: usize) -> Result<Outcome> {
    let (mut grid, mut rate) =
        (View::<f64, 1>::zeros(space, "grid", [points])?, View::<f64, 1>::zeros(space, "rate", [n / 4])?);
    let mut table = View::<f64, 2>::zeros(space, "table", Layout::right([points, 5]))?;
    space.parallel_for(
        "table",
        0..points,
        kernel!(|i| {
            grid[i] = (i as f64 + 0.5 * unit(i)) / points as f64;
            for c in 0..5 {
                table[[i, c]] = unit(5 * i + c);
            }
        }),
    )?;
    let micros = application_micros(space, || {
        space.parallel_for(
            "lookup",
            0..n / 4,
            kernel!(|i| {
                let (e, mut s, mut low, mut high) = (unit(i), 0.0, 0, points - 1);
                while high - low > 1 {
                    let mid = (low + high) / 2;
                    if grid[mid] > e { high = mid } else { low = mid }
                }
                let part = (e - grid[low]) / (grid[high] - grid[low]);
                for c in 0..5 {
                    s += table[[low, c]] + part * (table[[high, c]] - table[[low, c]]);
                }
                rate[i] = s;
            }),
        )
    })?;
    outcome(micros, &rate)
}

pub fn gups(space: &Space, n: usize) -> Result<Outcome> {
    let (mut words, len) = (View::<u64, 1>::zeros(space, "words", [2 * n])?, 2 * n as u32);
    let shared = words.as_atomic();
    let micros = application_micros(space, || {
        space.parallel_for("gups", 0..n / 2, kernel!(|i| shared[(mix(i) % len) as usize] ^= i as u64))
    })?;
    outcome(micros, &words)
}

pub fn escape(space: &Space, n: usize) -> Result<Outcome> {
    let mut rounds = View::<f32, 1>::zeros(space, "rounds", [n / 4])?;
    let micros = application_micros(space, || {
        space.parallel_for(
            "escape",
            0..n / 4,
            kernel!(|i| {
                let (a, b) = (-2.0 + 2.5 * (i % 2048) as f32 / 2048.0, 1.2 * (i / 2048) as f32 / (n / 8192) as f32);
                let (mut x, mut y, mut k) = (0.0_f32, 0.0_f32, 0);
                while k < 200 && x * x + y * y < 4.0 {
                    let z = x * x - y * y + a;
                    y = 2.0 * x * y + b;
                    x = z;
                    k += 1;
                }
                rounds[i] = k as f32;
            }),
        )
    })?;
    outcome(micros, &rounds)
}
