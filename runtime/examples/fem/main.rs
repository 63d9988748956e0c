//! Assembles the Laplacian's finite-element matrix on a regular mesh and then on a distorted one, and checks both.

mod assembly;
mod mesh;
mod patch;
mod pattern;

use anyhow::Result;
use assembly::{Laplacian, assemble};
use clap::{Parser, value_parser};
use common::report::{check, check_count, conclude, print_rate, progress};
use common::vector::Vector;
use einkorn::prelude::*;
use einkorn_linalg::{Csr, dot, norm_max};
use mesh::Mesh;
use std::process::ExitCode;
use std::time::Instant;

const GRADIENT: Vector = Vector([1.0, 2.0, 3.0]);

/// Assembles the Laplacian's finite-element matrix on the unit cube
#[derive(Parser)]
#[command(name = "fem", allow_negative_numbers = true)]
struct Options {
    /// Elements along the cube's side; 100 gives a million
    #[arg(default_value_t = 4, value_parser = value_parser!(u32).range(2..=500))]
    side: u32,
    /// How many assemblies to time
    #[arg(long, default_value_t = 10, value_parser = value_parser!(u32).range(1..))]
    repeats: u32,
}

/// On any mesh of the cube, a constant field has no energy, and a linear one has the square of its gradient.
fn check_any_mesh(space: &Space, mesh: &Mesh, matrix: &Csr<f64>, volume: f64) -> Result<()> {
    let zeros = |label| View::<f64, 1>::zeros(space, label, mesh.positions.extents());
    let (mut ones, mut forces, field) = (zeros("ones")?, zeros("forces")?, mesh.linear_field(space, GRADIENT)?);
    ones.fill(1.0)?;
    matrix.spmv(space, &ones, &mut forces)?;
    let row_sum = norm_max(space, &forces)?;
    matrix.spmv(space, &field, &mut forces)?;
    let energy = dot(space, &field, &forces)?;
    check("volume", volume, 1.0, 1e-10)?;
    check("largest row sum", row_sum, 0.0, 1e-14)?;
    check("energy of a linear field", energy, GRADIENT.norm_squared(), 1e-8)
}

fn check_inner_diagonal(space: &Space, mesh: &Mesh, matrix: &Csr<f64>, side: usize) -> Result<()> {
    let diagonal = matrix.diagonal(space)?;
    let twice = kernel!(|[z, y, x]| {
        let value = diagonal[mesh.grid.number([x, y, z])];
        (value, value)
    });
    let (least, greatest) = space.parallel_reduce("diagonal", [1..side, 1..side, 1..side], (Min, Max), twice)?;
    let expected = 8.0 / (3.0 * side as f64);
    check("least inner diagonal", least, expected, 1e-14)?;
    check("greatest inner diagonal", greatest, expected, 1e-14)
}

fn run(Options { side, repeats }: Options) -> Result<()> {
    let (space, side) = (Space::auto()?, side as usize);
    println!("The unit cube in {side} x {side} x {side} elements, on {}", space.backend());
    let mut mesh = Mesh::cube(&space, side)?;
    let mut matrix = pattern::zeros_on(&space, mesh.grid)?;
    check_count("rows", matrix.extents()[0], (side + 1).pow(3))?;
    check_count("entries", matrix.values().len(), (3 * side + 1).pow(3))?;
    let mut volume = assemble(&space, &mesh, &Laplacian, &mut matrix)?;
    check_any_mesh(&space, &mesh, &matrix, volume)?;
    check_inner_diagonal(&space, &mesh, &matrix, side)?;

    println!("The same cube, with distorted elements");
    mesh.distort(&space)?;
    space.fence()?;
    let start = Instant::now();
    for _ in progress(repeats.into()).wrap_iter(0..repeats) {
        volume = assemble(&space, &mesh, &Laplacian, &mut matrix)?;
    }
    let seconds = start.elapsed().as_secs_f64();
    check_any_mesh(&space, &mesh, &matrix, volume)?;
    check("error in the patch test", patch::error(&space, &mesh, &matrix, GRADIENT)?, 0.0, 1e-7)?;
    print_rate(side.pow(3) as f64 * f64::from(repeats), "elements", seconds);
    Ok(())
}

fn main() -> ExitCode {
    conclude(run(Options::parse()))
}
