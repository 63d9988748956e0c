//! Checks every value of an output against its definition, computed on the host with no views or launches.

use crate::compare::{EXACT, REORDERED, compare};
use crate::inputs::{for_each_neighbour, mix, unit, unit_f32};
use crate::workload::{CG_ITERATIONS, HISTOGRAM_BINS, LATENCY_ITEMS, LATENCY_TOTAL, SCATTER_BINS, Sizes, Workload};
use anyhow::Result;
use rayon::prelude::*;

pub fn verify(workload: Workload, sizes: &Sizes, output: &[f64]) -> Result<()> {
    let n = sizes.stream;
    let against = |expected: &[f64], tolerance| compare(output, expected.len(), tolerance, |i| expected[i]);
    match workload {
        Workload::Copy => compare(output, n, EXACT, unit),
        Workload::Triad => compare(output, n, REORDERED, |i| unit(i) + 0.4 * unit(i + n)),
        Workload::Dot => against(&[(0..n).into_par_iter().map(|i| unit(i) * unit(i + n)).sum()], REORDERED),
        // By induction, every offset is right if each follows from the one before.
        Workload::Scan => {
            compare(output, n + 1, EXACT, |i| if i == 0 { 0.0 } else { output[i - 1] + f64::from(mix(i - 1) % 16) })
        }
        Workload::Histogram => against(&binned::<HISTOGRAM_BINS>(n, |_| 1.0), EXACT),
        Workload::Scatter => against(&binned::<SCATTER_BINS>(n, unit), REORDERED),
        Workload::Stencil => compare(output, sizes.stencil_side.pow(3), REORDERED, |i| smoothed(sizes.stencil_side, i)),
        Workload::Transpose => compare(output, sizes.transpose_side.pow(2), EXACT, unit),
        Workload::Spmv => compare(output, sizes.spmv_side.pow(3), REORDERED, |i| laplacian(sizes.spmv_side, i, unit)),
        Workload::Cg => against(&conjugate_gradients(sizes.cg_side), workload.check_tolerance()),
        Workload::Elements => {
            let p = sizes.element_order;
            compare(output, sizes.elements * p * p, REORDERED, |i| {
                let (first, row, column) = (i - i % (p * p), i / p % p, i % p);
                (0..p).map(|k| unit(row * p + k + 7) * unit(first + k * p + column)).sum()
            })
        }
        Workload::Nbody => against(&potentials(sizes.bodies, sizes.sources), workload.check_tolerance()),
        Workload::Launch | Workload::LaunchFence => against(&[LATENCY_TOTAL / 2.0; LATENCY_ITEMS], EXACT),
        Workload::ReduceSmall => against(&[LATENCY_TOTAL * LATENCY_ITEMS as f64], EXACT),
        _ => crate::applications::verify(workload, sizes, output),
    }
}

fn binned<const BINS: usize>(n: usize, weight: impl Fn(usize) -> f64) -> Vec<f64> {
    let mut bins = vec![0.0; BINS];
    (0..n).for_each(|i| bins[mix(i) as usize % BINS] += weight(i));
    bins
}

fn smoothed(side: usize, point: usize) -> f64 {
    let strides = [side * side, side, 1];
    if strides.iter().any(|stride| [0, side - 1].contains(&(point / stride % side))) {
        return 0.0;
    }
    0.4 * unit(point) + 0.1 * strides.iter().map(|stride| unit(point - stride) + unit(point + stride)).sum::<f64>()
}

fn laplacian(side: usize, point: usize, x: impl Fn(usize) -> f64) -> f64 {
    let mut sum = 27.0 * x(point);
    for_each_neighbour(side, point, |neighbour| sum -= x(neighbour));
    sum
}

fn conjugate_gradients(side: usize) -> Vec<f64> {
    let n = side.pow(3);
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    let mut r: Vec<_> = (0..n).map(unit).collect();
    let (mut x, mut p) = (vec![0.0; n], r.clone());
    for _ in 0..CG_ITERATIONS {
        let q: Vec<_> = (0..n).into_par_iter().map(|i| laplacian(side, i, |j| p[j])).collect();
        let residual = dot(&r, &r);
        let alpha = residual / dot(&p, &q);
        x.iter_mut().zip(&p).for_each(|(x, p)| *x += alpha * p);
        r.iter_mut().zip(&q).for_each(|(r, q)| *r -= alpha * q);
        let beta = dot(&r, &r) / residual;
        p.iter_mut().zip(&r).for_each(|(p, r)| *p = r + beta * *p);
    }
    x
}

fn potentials(n: usize, sources: usize) -> Vec<f64> {
    let position = |i: usize| [0, n, 2 * n].map(|first| f64::from(unit_f32(first + i)));
    let sources: Vec<_> = (0..sources).map(position).collect();
    let potential = |[x, y, z]: [f64; 3]| {
        let distances = sources.iter().map(|[a, b, c]| (a - x).powi(2) + (b - y).powi(2) + (c - z).powi(2) + 0.01);
        distances.map(|squared| squared.sqrt().recip()).sum()
    };
    (0..n).into_par_iter().map(position).map(potential).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::workload::Group;
    use crate::{baseline, kernels};
    use clap::ValueEnum;

    const TINY: Sizes = Sizes {
        stream: 20_011,
        stencil_side: 7,
        transpose_side: 19,
        spmv_side: 9,
        cg_side: 6,
        elements: 5,
        element_order: 3,
        bodies: 41,
        sources: 17,
        box_side: 6,
        lattice_side: 5,
        cells: 8192,
        table_points: 100,
        particles: 500,
        mesh_side: 3,
        form_side: 11,
        tiled_side: 32,
        steps_side: 5,
    };

    #[test]
    fn right_outputs_pass_and_one_wrong_value_fails() {
        let space = einkorn::Space::open("threads").unwrap();
        // The latency workloads have no smaller size, and take too long without optimisation.
        for &workload in Workload::value_variants()
            .iter()
            .filter(|workload| !matches!(workload, Workload::Launch | Workload::LaunchFence | Workload::ReduceSmall))
        {
            let by_hand = (workload.group() == Group::Basic).then(|| baseline::run(workload, &TINY));
            for outcome in by_hand.into_iter().chain([kernels::run(&space, workload, &TINY)]) {
                let mut output = outcome.unwrap().output;
                verify(workload, &TINY, &output).unwrap_or_else(|error| panic!("{workload}: {error}"));
                let middle = output.len() / 2;
                output[middle] += 1.0;
                assert!(verify(workload, &TINY, &output).is_err(), "{workload} accepts a wrong value");
            }
        }
    }
}
