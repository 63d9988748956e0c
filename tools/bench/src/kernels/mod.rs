//! The workloads, written with Einkorn.

mod dense;
mod latency;
mod sparse;
mod streams;

use crate::inputs::unit;
use crate::timing::median_micros;
use crate::workload::{Outcome, Sizes, Workload};
use einkorn::Result;
use einkorn::prelude::*;

pub fn run(space: &Space, workload: Workload, sizes: &Sizes) -> Result<Outcome> {
    match workload {
        Workload::Copy => streams::copy(space, sizes.stream),
        Workload::Triad => streams::triad(space, sizes.stream),
        Workload::Dot => streams::dot(space, sizes.stream),
        Workload::Scan => streams::scan(space, sizes.stream),
        Workload::Histogram => streams::histogram(space, sizes.stream),
        Workload::Scatter => streams::scatter(space, sizes.stream),
        Workload::Stencil => dense::stencil(space, sizes.stencil_side),
        Workload::Transpose => dense::transpose(space, sizes.transpose_side),
        Workload::Spmv => sparse::spmv(space, sizes.spmv_side),
        Workload::Cg => sparse::cg(space, sizes.cg_side),
        Workload::Elements => dense::elements(space, sizes.elements, sizes.element_order),
        Workload::Nbody => dense::nbody(space, sizes.bodies, sizes.sources),
        Workload::Launch => latency::launch(space),
        Workload::LaunchFence => latency::launch_fence(space),
        Workload::ReduceSmall => latency::reduce_small(space),
        _ => crate::applications::run(space, workload, sizes),
    }
}

fn time(space: &Space, run: impl FnMut() -> Result<()>) -> Result<f64> {
    median_micros(1, || space.fence(), run)
}

/// A view of `unit(first)`, `unit(first + 1)` and so on.
fn units(space: &Space, label: &str, n: usize, first: usize) -> Result<View<f64, 1>> {
    let mut view = View::<f64, 1>::zeros(space, label, [n])?;
    space.parallel_for("units", 0..n, kernel!(|i| view[i] = unit(first + i)))?;
    Ok(view)
}
