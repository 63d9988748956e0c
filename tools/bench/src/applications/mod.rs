//! Kernels of the kinds that applications have, as a user would write them.

mod definitions;
mod grids;
mod matrices;
mod particles;
mod streams;
mod transfers;

pub use definitions::verify;

use crate::workload::{Outcome, Sizes, Workload};
use einkorn::Result;
use einkorn::prelude::*;

pub fn run(space: &Space, workload: Workload, sizes: &Sizes) -> Result<Outcome> {
    match workload {
        Workload::Box27 => grids::box27(space, sizes.box_side),
        Workload::Courant => grids::courant(space, sizes.box_side),
        Workload::Lattice => grids::lattice(space, sizes.lattice_side),
        Workload::Rates => streams::rates(space, sizes.cells),
        Workload::Lookup => streams::lookup(space, sizes.cells, sizes.table_points),
        Workload::Gups => streams::gups(space, sizes.cells),
        Workload::Escape => streams::escape(space, sizes.cells),
        Workload::Deposit => particles::deposit(space, sizes.particles, sizes.mesh_side),
        Workload::Form => matrices::form(space, sizes.form_side),
        Workload::Tiles => matrices::tiles(space, sizes.tiled_side),
        Workload::Steps => grids::steps(space, sizes.steps_side, false),
        Workload::StepsGraph => grids::steps(space, sizes.steps_side, true),
        Workload::Temporary => transfers::temporary(space, sizes.particles),
        Workload::RoundTrip => transfers::round_trip(space, sizes.particles),
        Workload::RoundTripPinned => transfers::pinned_round_trip(space, sizes.particles),
        _ => unreachable!("{workload} is a basic kernel"),
    }
}

fn outcome<T: Number, const N: usize>(micros: f64, view: &ViewRef<T, N>) -> Result<Outcome> {
    Ok(Outcome { micros, output: view.to_vec()?.into_iter().map(f64::cast).collect() })
}
