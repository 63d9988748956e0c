//! Melts a Lennard-Jones crystal by molecular dynamics, and checks its first state and what the motion conserves.

mod cells;
mod dynamics;
mod neighbours;
mod periodic;
mod potential;
mod start;

use anyhow::Result;
use clap::{Parser, value_parser};
use common::report::{check, check_count, conclude, print_fingerprint, print_rate, progress};
use dynamics::{Atoms, Averages};
use einkorn::prelude::*;
use periodic::Periodic;
use potential::LennardJones;
use std::process::ExitCode;
use std::time::Instant;

const DENSITY: f64 = 0.8442;
const TEMPERATURE: f64 = 1.44;

/// Melts a Lennard-Jones crystal by molecular dynamics
#[derive(Parser)]
#[command(name = "md", allow_negative_numbers = true)]
struct Options {
    /// Unit cells of 4 atoms along the cube's side; 64 gives a million atoms
    #[arg(default_value_t = 6, value_parser = value_parser!(u32).range(4..=1000))]
    side: u32,
    /// Time steps
    #[arg(long, default_value_t = 100, value_parser = value_parser!(u32).range(1..=100_000))]
    steps: u32,
    /// Gives the same fingerprint on every backend
    #[arg(long)]
    reproducible: bool,
}

/// Every atom of the lattice has the same surroundings, so these answers hold at any size.
fn check_crystal(space: &Space, atoms: &Atoms<LennardJones>, averages: &Averages) -> Result<()> {
    let (lengths, forces) = (&atoms.neighbours.lengths, &atoms.forces);
    let survey = kernel!(|atom| (lengths[atom], lengths[atom], forces[atom].norm_squared()));
    let (fewest, most, squares) = space.parallel_reduce("survey", 0..forces.len(), (Min, Max, Sum), survey)?;
    check_count("fewest neighbours", fewest as usize, 78)?;
    check_count("most neighbours", most as usize, 78)?;
    check("root mean square force", (squares / forces.len() as f64).sqrt(), 0.0, 1e-10)?;
    check("potential energy of an atom", averages.potential, -6.773_368, 1e-6)?;
    check("temperature", averages.temperature, TEMPERATURE, 1e-10)
}

fn run(Options { side, steps, reproducible }: Options) -> Result<()> {
    let space = common::open_space(reproducible)?;
    let (count, spacing) = (4 * (side as usize).pow(3), (4.0 / DENSITY).cbrt());
    println!("A crystal of {count} atoms, on {}", space.backend());
    let positions = start::lattice(&space, side as usize, spacing)?;
    let velocities = start::thermal_velocities(&space, count, TEMPERATURE)?;
    let cube = Periodic { side: f64::from(side) * spacing };
    let mut atoms = Atoms::new(&space, cube, LennardJones, positions, velocities)?;
    let before = atoms.averages(&space)?;
    check_crystal(&space, &atoms, &before)?;

    let start = Instant::now();
    progress(steps.into()).wrap_iter(0..steps).try_for_each(|_| atoms.step(&space))?;
    space.fence()?;
    let seconds = start.elapsed().as_secs_f64();

    let after = atoms.averages(&space)?;
    println!("After {steps} steps and {} list rebuilds, at temperature {:.3}", atoms.rebuilds, after.temperature);
    // The steps are out by a bounded amount, and pairs that cross the cut-off add a slow random walk.
    let drift = 3e-3 + 1e-7 * f64::from(steps);
    check("change in an atom's energy", after.energy - before.energy, 0.0, drift)?;
    check("momentum of an atom", after.momentum.norm_squared().sqrt(), 0.0, 1e-12)?;
    atoms.neighbours.build(&space, &atoms.positions)?;
    check("energy that the last lists missed", atoms.averages(&space)?.potential - after.potential, 0.0, 1e-11)?;
    print_fingerprint(atoms.positions.to_vec()?.iter().flat_map(|position| position.0).chain([after.energy]));
    print_rate(count as f64 * f64::from(steps), "atom-steps", seconds);
    Ok(())
}

fn main() -> ExitCode {
    conclude(run(Options::parse()))
}
