//! Lennard-Jones forces and velocity Verlet steps, in units where an atom's mass, size and well depth are 1.

use crate::neighbours::Neighbours;
use crate::periodic::Periodic;
use common::vector::{Vector, add, dot, scaled};
use einkorn::Result;
use einkorn::prelude::*;

const CUTOFF: f64 = 2.5;
/// Lists reach this far past the cut-off, so they hold until some atom has moved half as far.
const SKIN: f64 = 0.3;
const TIME_STEP: f64 = 0.005;

pub struct Atoms {
    pub positions: View<Vector, 1>,
    velocities: View<Vector, 1>,
    pub forces: View<Vector, 1>,
    pub neighbours: Neighbours,
    pub rebuilds: usize,
    cube: Periodic,
}

/// Averages over the atoms.
pub struct Averages {
    pub potential: f64,
    pub temperature: f64,
    /// The total energy, with the potential shifted to be 0 at the cut-off. That is what the motion conserves.
    pub energy: f64,
    pub momentum: Vector,
}

#[kernel_fn]
fn pair_energy(squared_distance: f64) -> f64 {
    let inverse_sixth = squared_distance.recip().powi(3);
    4.0 * inverse_sixth * (inverse_sixth - 1.0)
}

/// The force on an atom from one that is `apart` behind it.
#[kernel_fn]
fn pair_force(apart: Vector) -> Vector {
    let squared_distance = dot(apart, apart);
    // A factor of 0 or 1 costs less than a branch that goes either way at random.
    let is_near = squared_distance < CUTOFF * CUTOFF;
    let inverse_square = squared_distance.recip() * (is_near as u32 as f64);
    let inverse_sixth = inverse_square * inverse_square * inverse_square;
    scaled(48.0 * inverse_sixth * (inverse_sixth - 0.5) * inverse_square, apart)
}

impl Atoms {
    pub fn new(space: &Space, cube: Periodic, positions: View<Vector, 1>, velocities: View<Vector, 1>) -> Result<Self> {
        let neighbours = Neighbours::new(space, &positions, cube, CUTOFF + SKIN)?;
        let forces = View::zeros(space, "forces", [positions.len()])?;
        let mut atoms = Self { positions, velocities, forces, neighbours, rebuilds: 0, cube };
        // A step of no time finds the first forces, and has a device compile its kernels.
        atoms.advance(space, 0.0)?;
        Ok(atoms)
    }

    pub fn step(&mut self, space: &Space) -> Result<()> {
        self.advance(space, TIME_STEP)
    }

    fn advance(&mut self, space: &Space, time: f64) -> Result<()> {
        let (cube, atoms) = (self.cube, self.positions.len());
        let Self { positions, velocities, forces, neighbours, .. } = self;
        let kick_and_drift = kernel!(|atom| {
            velocities[atom] = add(velocities[atom], scaled(0.5 * time, forces[atom]));
            positions[atom] = cube.wrap(add(positions[atom], scaled(time, velocities[atom])));
            let moved = cube.separation(positions[atom], neighbours.origins[atom]);
            dot(moved, moved)
        });
        if space.parallel_reduce("kick and drift", 0..atoms, Max, kick_and_drift)?.sqrt() > 0.5 * SKIN {
            neighbours.build(space, positions)?;
            self.rebuilds += 1;
        }

        // Each pair is computed from both ends, so no atom writes another's force.
        let force_and_kick = kernel!(|atom| {
            let (position, mut force) = (positions[atom], [0.0; 3]);
            for slot in 0..neighbours.lengths[atom] as usize {
                let other = positions[neighbours.lists[[atom, slot]] as usize];
                force = add(force, pair_force(cube.separation(position, other)));
            }
            forces[atom] = force;
            velocities[atom] = add(velocities[atom], scaled(0.5 * time, force));
        });
        space.parallel_for("force and kick", 0..atoms, force_and_kick)
    }

    pub fn averages(&self, space: &Space) -> Result<Averages> {
        let Self { positions, velocities, neighbours, .. } = self;
        let measure = kernel!(|atom| {
            let (mut potential, mut pairs) = (0.0, 0.0);
            for slot in 0..neighbours.lengths[atom] as usize {
                let apart = self.cube.separation(positions[atom], positions[neighbours.lists[[atom, slot]] as usize]);
                if dot(apart, apart) < CUTOFF * CUTOFF {
                    potential += 0.5 * pair_energy(dot(apart, apart));
                    pairs += 0.5;
                }
            }
            let velocity = velocities[atom];
            ([potential, pairs, 0.5 * dot(velocity, velocity)], velocity)
        });
        let (sums, momentum) = space.parallel_reduce("measure", 0..positions.len(), (Sum, Sum), measure)?;
        let share = 1.0 / positions.len() as f64;
        let [potential, pairs, kinetic] = scaled(share, sums);
        Ok(Averages {
            potential,
            temperature: kinetic / 1.5,
            energy: kinetic + potential - pairs * pair_energy(CUTOFF * CUTOFF),
            momentum: scaled(share, momentum),
        })
    }
}
