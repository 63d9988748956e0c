//! The first positions and velocities.

use common::grid::Grid;
use common::vector::Vector;
use einkorn::prelude::*;
use einkorn::{Random, Result};
use std::array;

const SEED: u64 = 1;

/// A face-centred cubic lattice of `side` unit cells each way, with four atoms in each.
pub fn lattice(space: &Space, side: usize, spacing: f64) -> Result<View<Vector, 1>> {
    let grid = Grid { sides: [side; 3] };
    let basis = [[0.25, 0.25, 0.25], [0.75, 0.75, 0.25], [0.75, 0.25, 0.75], [0.25, 0.75, 0.75]].map(Vector);
    let mut positions = View::zeros(space, "positions", [4 * grid.points()])?;
    let atoms = positions.len();
    let place = kernel!(|atom| positions[atom] = spacing * (Vector::from(grid.point(atom / 4)) + basis[atom % 4]));
    space.parallel_for("lattice", 0..atoms, place)?;
    Ok(positions)
}

/// Maxwell's velocities with no total momentum, at exactly this temperature.
pub fn thermal_velocities(space: &Space, atoms: usize, temperature: f64) -> Result<View<Vector, 1>> {
    let mut velocities = View::zeros(space, "velocities", [atoms])?;
    let random = Random::new(SEED);
    let draw = kernel!(|atom| {
        let mut own = random.stream(atom);
        let velocity = Vector(array::from_fn(|_| own.normal::<f64>()));
        velocities[atom] = velocity;
        (velocity, velocity.norm_squared())
    });
    let (momentum, squares) = space.parallel_reduce("draw velocities", 0..atoms, (Sum, Sum), draw)?;

    let drift = 1.0 / atoms as f64 * momentum;
    let drawn_temperature = (squares / atoms as f64 - drift.norm_squared()) / 3.0;
    let factor = (temperature / drawn_temperature).sqrt();
    let adjust = kernel!(|atom| velocities[atom] = factor * (velocities[atom] - drift));
    space.parallel_for("set temperature", 0..atoms, adjust)?;
    Ok(velocities)
}
