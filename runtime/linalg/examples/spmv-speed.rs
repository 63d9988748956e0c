//! Times `spmv` on two stencils' matrices and on two whose row lengths follow a power law.
//!
//! `tools/bench/peers/cusparse_spmv.cu` times cuSPARSE on the same matrices. Their numbers are multiples of 1/8, so
//! sums are exact in any order, and the two programs print the same check values.

use anyhow::{Result, ensure};
use clap::{Parser, value_parser};
use einkorn::prelude::*;
use einkorn_linalg::Csr;
use std::time::Instant;

const WARM_UPS: usize = 3;
const RUNS: usize = 21;
const PRODUCTS_IN_A_RUN: u32 = 10;

/// Times products of sparse matrices with a vector
#[derive(Parser)]
#[command(name = "spmv-speed")]
struct Options {
    /// Each matrix has the cube of this many rows
    #[arg(default_value_t = 160, value_parser = value_parser!(u32).range(2..=400))]
    side: u32,
}

fn mix(mut x: u32) -> u32 {
    x = (x ^ x >> 16).wrapping_mul(0x7feb_352d);
    x = (x ^ x >> 15).wrapping_mul(0x846c_a68b);
    x ^ x >> 16
}

fn eighths(seed: usize) -> f64 {
    f64::from(mix(seed as u32) % 16) / 8.0 - 0.875
}

/// The neighbours of a point that differ from it along at most `axes` axes.
fn stencil_row(side: u32, axes: usize, row: u32, columns: &mut Vec<u32>) {
    for which in 0..27 {
        let steps = [which % 3, which / 3 % 3, which / 9];
        let [x, y, z] = [0, 1, 2].map(|axis| (row / side.pow(axis) % side + steps[axis as usize]).wrapping_sub(1));
        if x.max(y).max(z) < side && steps.iter().filter(|&&step| step != 1).count() <= axes {
            columns.push(x + side * (y + side * z));
        }
    }
}

/// One row in `k` has over `2 k` entries. They are scattered over `reach` columns near the diagonal, or more if need be.
fn power_law_row(rows: u32, reach: u32, row: u32, columns: &mut Vec<u32>) {
    let len = ((1_u64 << 33) / (u64::from(mix(row)) + 1)).min((rows / 4).into()) as u32;
    let gap = (reach / len).max(1);
    let first = row.saturating_sub(len * gap / 2).min(rows - len * gap);
    columns.extend((0..len).map(|k| first + k * gap + mix(mix(row).wrapping_add(k)) % gap));
}

fn time(space: &Space, name: &str, rows: u32, list_row: &dyn Fn(u32, &mut Vec<u32>)) -> Result<()> {
    let (mut starts, mut columns) = (vec![0], Vec::new());
    for row in 0..rows {
        list_row(row, &mut columns);
        starts.push(u32::try_from(columns.len())?);
    }
    let (rows, entries) = (rows as usize, columns.len());
    let (values, x) = (Vec::from_iter((0..entries).map(eighths)), Vec::from_iter((0..rows).map(eighths)));
    let row_sum = |pair: &[u32]| (pair[0] as usize..pair[1] as usize).map(|k| values[k] * x[columns[k] as usize]).sum();
    let expected: Vec<f64> = starts.windows(2).map(row_sum).collect();

    let starts = View::from_slice(space, "starts", [rows + 1], &starts)?;
    let columns = View::from_slice(space, "columns", [entries], &columns)?;
    let values = View::from_slice(space, "values", [entries], &values)?;
    let matrix = Csr::from_arrays(space, [rows; 2], starts, columns, values)?;
    let (x, mut y) = (View::from_slice(space, "x", [rows], &x)?, View::zeros(space, "y", [rows])?);
    let mut times = Vec::new();
    for _ in 0..WARM_UPS + RUNS {
        space.fence()?;
        let start = Instant::now();
        (0..PRODUCTS_IN_A_RUN).try_for_each(|_| matrix.spmv(space, &x, &mut y))?;
        space.fence()?;
        times.push(start.elapsed() / PRODUCTS_IN_A_RUN);
    }
    ensure!(y.to_vec()? == expected, "wrong answer for {name}");

    times[WARM_UPS..].sort();
    let micros = 1e6 * times[WARM_UPS + RUNS / 2].as_secs_f64();
    let rate = (12 * entries + 20 * rows) as f64 / micros / 1e3;
    let check: f64 = expected.iter().enumerate().map(|(row, sum)| (row % 7 + 1) as f64 * sum).sum();
    println!("{name:16} {entries:11} entries {micros:10.1} us {rate:7.1} GB/s check {check:.6}");
    Ok(())
}

fn main() -> Result<()> {
    let (Options { side }, space) = (Options::parse(), Space::auto()?);
    let rows = side.pow(3);
    println!("{rows} rows, on {}", space.backend());
    time(&space, "stencil-7", rows, &|row, columns| stencil_row(side, 1, row, columns))?;
    time(&space, "stencil-27", rows, &|row, columns| stencil_row(side, 3, row, columns))?;
    time(&space, "power-law", rows, &|row, columns| power_law_row(rows, rows, row, columns))?;
    time(&space, "power-law-banded", rows, &|row, columns| power_law_row(rows, rows.min(1024), row, columns))
}
