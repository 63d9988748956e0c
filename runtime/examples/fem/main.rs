//! Assembles the Laplacian's finite-element matrix on a regular mesh and then on a distorted one, and checks both.

mod assembly;
mod mesh;

use anyhow::Result;
use assembly::{Laplacian, assemble, find_entry};
use clap::{Parser, value_parser};
use common::report::{check, check_count, conclude, print_rate, progress};
use common::sparse::Matrix;
use common::vector::Vector;
use einkorn::prelude::*;
use mesh::Mesh;
use std::process::ExitCode;
use std::time::Instant;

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
fn check_any_mesh(space: &Space, mesh: &Mesh, matrix: &Matrix, volume: f64) -> Result<()> {
    let (rows, gradient) = (matrix.rows(), Vector([1.0, 2.0, 3.0]));
    let mut field = View::<f64, 1>::zeros(space, "field", [rows])?;
    space.parallel_for("linear field", 0..rows, kernel!(|node| field[node] = gradient.dot(mesh.positions[node])))?;
    let apply = kernel!(|row| {
        let sum: f64 = matrix.values.slice((matrix.pattern.entries(row),)).iter().sum();
        (sum.abs(), field[row] * matrix.row_times(row, &field))
    });
    let (row_sum, energy) = space.parallel_reduce("apply", 0..rows, (Max, Sum), apply)?;
    check("volume", volume, 1.0, 1e-10)?;
    check("largest row sum", row_sum, 0.0, 1e-14)?;
    check("energy of a linear field", energy, gradient.norm_squared(), 1e-8)
}

fn check_inner_diagonal(space: &Space, mesh: &Mesh, matrix: &Matrix, side: usize) -> Result<()> {
    let diagonal = kernel!(|[z, y, x]| {
        let node = mesh.grid.number([x, y, z]);
        let value = matrix.values[find_entry(&matrix.pattern, node, node as u32)];
        (value, value)
    });
    let (least, greatest) = space.parallel_reduce("diagonal", [1..side, 1..side, 1..side], (Min, Max), diagonal)?;
    let expected = 8.0 / (3.0 * side as f64);
    check("least inner diagonal", least, expected, 1e-14)?;
    check("greatest inner diagonal", greatest, expected, 1e-14)
}

fn run(Options { side, repeats }: Options) -> Result<()> {
    let (space, side) = (Space::auto()?, side as usize);
    println!("The unit cube in {side} x {side} x {side} elements, on {}", space.backend());
    let mut mesh = Mesh::cube(&space, side)?;
    let mut matrix = Matrix::on_grid(&space, mesh.grid, 3)?;
    check_count("rows", matrix.rows(), (side + 1).pow(3))?;
    check_count("entries", matrix.values.len(), (3 * side + 1).pow(3))?;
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
    print_rate(side.pow(3) as f64 * f64::from(repeats), "elements", seconds);
    Ok(())
}

fn main() -> ExitCode {
    conclude(run(Options::parse()))
}
