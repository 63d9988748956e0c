//! The workloads as hand-written rayon loops over slices: what a Rust programmer would otherwise write.

use crate::inputs::{HostMatrix, mix, unit, unit_f32};
use crate::timing::median_micros;
use crate::workload::{CG_ITERATIONS, HISTOGRAM_BINS, SCATTER_BINS};
use crate::workload::{LATENCY_BATCH, LATENCY_ITEMS, LATENCY_TOTAL, Outcome, Sizes, Workload};
use einkorn::Result;
use rayon::prelude::*;

/// The items of one task, where a loop is split by hand.
const CHUNK: usize = 1 << 14;

pub fn run(workload: Workload, sizes: &Sizes) -> Result<Outcome> {
    let n = sizes.stream;
    match workload {
        Workload::Copy => {
            let b = units(n, 0);
            time(1, n, |a| a.par_chunks_mut(CHUNK).zip(b.par_chunks(CHUNK)).for_each(|(a, b)| a.copy_from_slice(b)))
        }
        Workload::Triad => {
            let (b, c) = (units(n, 0), units(n, n));
            time(1, n, |a| (a, &b, &c).into_par_iter().for_each(|(a, b, c)| *a = b + 0.4 * c))
        }
        Workload::Dot => {
            let (b, c) = (units(n, 0), units(n, n));
            time(1, 1, |result| result[0] = dot(&b, &c))
        }
        Workload::Scan => scan(n),
        Workload::Histogram => {
            let keys = tabulate(n, mix);
            time(1, HISTOGRAM_BINS, |bins| accumulate::<HISTOGRAM_BINS, u32>(bins, &keys, |_| 1))
        }
        Workload::Scatter => {
            let (keys, b) = (tabulate(n, mix), units(n, 0));
            time(1, SCATTER_BINS, |bins| accumulate::<SCATTER_BINS, f64>(bins, &keys, |i| b[i]))
        }
        Workload::Stencil => stencil(sizes.stencil_side),
        Workload::Transpose => transpose(sizes.transpose_side),
        Workload::Spmv => {
            let (matrix, x) = (HostMatrix::poisson(sizes.spmv_side), units(sizes.spmv_side.pow(3), 0));
            time(1, x.len(), |y| multiply(&matrix, &x, y))
        }
        Workload::Cg => cg(sizes.cg_side),
        Workload::Elements => elements(sizes.elements, sizes.element_order),
        Workload::Nbody => nbody(sizes.bodies, sizes.sources),
        Workload::Launch | Workload::LaunchFence => {
            time(LATENCY_BATCH, LATENCY_ITEMS, |a| a.par_iter_mut().for_each(|a| *a += 1.0))
        }
        Workload::ReduceSmall => {
            let a = vec![LATENCY_TOTAL; LATENCY_ITEMS];
            time(LATENCY_BATCH, 1, |result| result[0] = a.par_iter().sum())
        }
        _ => unreachable!("only the basic kernels are written by hand"),
    }
}

/// Times `run`, which writes an output of `len` values that starts as zeros.
fn time(batch: usize, len: usize, mut run: impl FnMut(&mut [f64])) -> Result<Outcome> {
    let mut output = vec![0.0; len];
    let micros = time_alone(batch, || run(&mut output))?;
    Ok(Outcome { micros, output })
}

fn time_alone(batch: usize, mut run: impl FnMut()) -> Result<f64> {
    let infallible = || {
        run();
        Ok(())
    };
    median_micros(batch, || Ok(()), infallible)
}

fn tabulate<T: Send>(n: usize, element: impl Fn(usize) -> T + Send + Sync) -> Vec<T> {
    (0..n).into_par_iter().map(element).collect()
}

fn units(n: usize, first: usize) -> Vec<f64> {
    tabulate(n, |i| unit(first + i))
}

fn dot(x: &[f64], y: &[f64]) -> f64 {
    (x, y).into_par_iter().map(|(x, y)| x * y).sum()
}

fn scan(n: usize) -> Result<Outcome> {
    let counts = tabulate(n, |i| i64::from(mix(i) % 16));
    let (mut offsets, mut total) = (vec![0; n], 0);
    let micros = time_alone(1, || {
        let mut starts: Vec<i64> = counts.par_chunks(CHUNK).map(|chunk| chunk.iter().sum()).collect();
        total = 0;
        for start in &mut starts {
            (*start, total) = (total, total + *start);
        }
        let chunks = (offsets.par_chunks_mut(CHUNK), counts.par_chunks(CHUNK), starts);
        chunks.into_par_iter().for_each(|(offsets, counts, mut before)| {
            for (offset, count) in offsets.iter_mut().zip(counts) {
                *offset = before;
                before += count;
            }
        });
    })?;
    Ok(Outcome { micros, output: offsets.into_iter().chain([total]).map(|sum| sum as f64).collect() })
}

/// Adds each item's weight to the bin of its key, through one private set of bins for each thread.
fn accumulate<const BINS: usize, T>(bins: &mut [f64], keys: &[u32], weight: impl Fn(usize) -> T + Sync)
where
    T: Copy + Default + std::ops::AddAssign + Into<f64> + Send + Sync,
{
    let share = keys.len().div_ceil(rayon::current_num_threads());
    let count = |(part, keys): (usize, &[u32])| {
        let mut own = vec![T::default(); BINS];
        for (i, &key) in keys.iter().enumerate() {
            own[key as usize % BINS] += weight(part * share + i);
        }
        own
    };
    let parts: Vec<_> = keys.par_chunks(share).enumerate().map(count).collect();
    bins.par_iter_mut().enumerate().for_each(|(bin, sum)| *sum = parts.iter().map(|own| own[bin].into()).sum());
}

fn stencil(m: usize) -> Result<Outcome> {
    let u = units(m.pow(3), 0);
    let line = |i: usize, j: usize| &u[(i * m + j) * m..][..m];
    time(1, u.len(), |v| {
        v.par_chunks_mut(m * m).enumerate().take(m - 1).skip(1).for_each(|(i, plane)| {
            for j in 1..m - 1 {
                let (out, here) = (&mut plane[j * m..][..m], line(i, j));
                let (below, above, south, north) = (line(i - 1, j), line(i + 1, j), line(i, j - 1), line(i, j + 1));
                for k in 1..m - 1 {
                    out[k] =
                        0.4 * here[k] + 0.1 * (below[k] + above[k] + south[k] + north[k] + here[k - 1] + here[k + 1]);
                }
            }
        });
    })
}

fn transpose(m: usize) -> Result<Outcome> {
    const BAND: usize = 8;
    let right = units(m * m, 0);
    let Outcome { micros, output: left } = time(1, m * m, |left| {
        left.par_chunks_mut(BAND * m).enumerate().for_each(|(band, columns)| {
            for i in 0..m {
                for (column, &value) in columns.chunks_exact_mut(m).zip(&right[i * m + band * BAND..]) {
                    column[i] = value;
                }
            }
        });
    })?;
    Ok(Outcome { micros, output: tabulate(m * m, |at| left[at % m * m + at / m]) })
}

fn multiply(matrix: &HostMatrix, x: &[f64], y: &mut [f64]) {
    y.par_iter_mut().zip(matrix.starts.par_windows(2)).with_min_len(512).for_each(|(y, ends)| {
        let entries = ends[0] as usize..ends[1] as usize;
        let row = matrix.values[entries.clone()].iter().zip(&matrix.columns[entries]);
        *y = row.map(|(value, &column)| value * x[column as usize]).sum();
    });
}

fn cg(side: usize) -> Result<Outcome> {
    let (matrix, n) = (HostMatrix::poisson(side), side.pow(3));
    let (mut r, mut p, mut q) = (vec![0.0; n], vec![0.0; n], vec![0.0; n]);
    time(1, n, |x| {
        let start = (&mut *x, &mut r, &mut p).into_par_iter().enumerate().map(|(i, (x, r, p))| {
            (*x, *r, *p) = (0.0, unit(i), unit(i));
            *r * *r
        });
        let mut residual: f64 = start.sum();
        for _ in 0..CG_ITERATIONS {
            multiply(&matrix, &p, &mut q);
            let alpha = residual / dot(&p, &q);
            let step = (&mut *x, &mut r, &p, &q).into_par_iter().map(|(x, r, p, q)| {
                *x += alpha * p;
                *r -= alpha * q;
                *r * *r
            });
            let next: f64 = step.sum();
            let beta = next / residual;
            residual = next;
            (&mut p, &r).into_par_iter().for_each(|(p, r)| *p = r + beta * *p);
        }
    })
}

fn elements(count: usize, p: usize) -> Result<Outcome> {
    let (u, d) = (units(count * p * p, 0), units(p * p, 7));
    time(1, u.len(), |out| {
        out.par_chunks_mut(p * p).zip(u.par_chunks(p * p)).for_each(|(out, u)| {
            for (out_row, d_row) in out.chunks_exact_mut(p).zip(d.chunks_exact(p)) {
                out_row.fill(0.0);
                for (d, u_row) in d_row.iter().zip(u.chunks_exact(p)) {
                    out_row.iter_mut().zip(u_row).for_each(|(out, u)| *out += d * u);
                }
            }
        });
    })
}

fn nbody(n: usize, sources: usize) -> Result<Outcome> {
    let [x, y, z] = [0, n, 2 * n].map(|first| tabulate(n, |i| unit_f32(first + i)));
    time(1, n, |potential| {
        potential.par_iter_mut().enumerate().for_each(|(i, potential)| {
            let terms = x[..sources].iter().zip(&y).zip(&z).map(|((xj, yj), zj)| {
                let (dx, dy, dz) = (xj - x[i], yj - y[i], zj - z[i]);
                1.0 / (dx * dx + dy * dy + dz * dz + 0.01).sqrt()
            });
            *potential = terms.sum::<f32>().into();
        });
    })
}
