//! Velocity Verlet steps, under any pair potential.

use crate::neighbours::Neighbours;
use crate::periodic::Periodic;
use crate::potential::Potential;
use common::vector::Vector;
use einkorn::Result;
use einkorn::prelude::*;

/// Lists reach this far past the cut-off, so they hold until some atom has moved half as far.
const SKIN: f64 = 0.3;
const TIME_STEP: f64 = 0.005;

pub struct Atoms<P> {
    pub positions: View<Vector, 1>,
    velocities: View<Vector, 1>,
    pub forces: View<Vector, 1>,
    pub neighbours: Neighbours,
    pub rebuilds: usize,
    cube: Periodic,
    potential: P,
}

/// Averages over the atoms.
pub struct Averages {
    pub potential: f64,
    pub temperature: f64,
    /// The total energy, with the potential shifted to be 0 at the cut-off. That is what the motion conserves.
    pub energy: f64,
    pub momentum: Vector,
}

impl<P: Potential + Capture> Atoms<P> {
    pub fn new(
        space: &Space,
        cube: Periodic,
        potential: P,
        positions: View<Vector, 1>,
        velocities: View<Vector, 1>,
    ) -> Result<Self> {
        let neighbours = Neighbours::new(space, &positions, cube, P::CUTOFF + SKIN)?;
        let forces = View::zeros(space, "forces", [positions.len()])?;
        let mut atoms = Self { positions, velocities, forces, neighbours, rebuilds: 0, cube, potential };
        // A step of no time finds the first forces, and has a device compile its kernels.
        atoms.advance(space, 0.0)?;
        Ok(atoms)
    }

    pub fn step(&mut self, space: &Space) -> Result<()> {
        self.advance(space, TIME_STEP)
    }

    fn advance(&mut self, space: &Space, time: f64) -> Result<()> {
        let (cube, atoms) = (self.cube, self.positions.len());
        let Self { positions, velocities, forces, neighbours, potential, .. } = self;
        let kick_and_drift = kernel!(|atom| {
            velocities[atom] += 0.5 * time * forces[atom];
            positions[atom] = cube.wrap(positions[atom] + time * velocities[atom]);
            cube.separation(positions[atom], neighbours.origins[atom]).norm_squared()
        });
        if space.parallel_reduce("kick and drift", 0..atoms, Max, kick_and_drift)?.sqrt() > 0.5 * SKIN {
            neighbours.build(space, positions)?;
            self.rebuilds += 1;
        }

        // Each pair is computed from both ends, so no atom writes another's force.
        let force_and_kick = kernel!(|atom| {
            let position = positions[atom];
            let force = neighbours
                .of(atom)
                .iter()
                .map(|&other| potential.force(cube.separation(position, positions[other])))
                .fold(Vector::default(), |sum, force| sum + force);
            forces[atom] = force;
            velocities[atom] += 0.5 * time * force;
        });
        space.parallel_for("force and kick", 0..atoms, force_and_kick)
    }

    pub fn averages(&self, space: &Space) -> Result<Averages> {
        let Self { positions, velocities, neighbours, .. } = self;
        let measure = kernel!(|atom| {
            let (potential, pairs) = neighbours
                .of(atom)
                .iter()
                .map(|&other| self.cube.separation(positions[atom], positions[other]).norm_squared())
                .filter(|&squared| self.potential.reaches(squared))
                .fold((0.0, 0.0), |(sum, pairs), squared| (sum + 0.5 * self.potential.energy(squared), pairs + 0.5));
            let velocity = velocities[atom];
            ([potential, pairs, 0.5 * velocity.norm_squared()], velocity)
        });
        let (sums, momentum) = space.parallel_reduce("measure", 0..positions.len(), (Sum, Sum), measure)?;
        let share = 1.0 / positions.len() as f64;
        let [potential, pairs, kinetic] = sums.map(|sum| share * sum);
        Ok(Averages {
            potential,
            temperature: kinetic / 1.5,
            energy: kinetic + potential - pairs * self.potential.energy(P::CUTOFF * P::CUTOFF),
            momentum: share * momentum,
        })
    }
}
