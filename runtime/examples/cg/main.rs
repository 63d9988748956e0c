//! Solves Poisson's equation by conjugate gradients, on a line and then in a cube, and checks both answers.

mod poisson;
mod solver;

use anyhow::Result;
use clap::{Parser, value_parser};
use common::report::{check, check_count, conclude, print_fingerprint, print_rate};
use einkorn::prelude::*;
use poisson::Poisson;
use solver::{Solution, TOLERANCE, solve};
use std::process::ExitCode;

/// Solves Poisson's equation by conjugate gradients, on a line and then in a cube
#[derive(Parser)]
#[command(name = "cg", allow_negative_numbers = true)]
struct Options {
    /// Points along the cube's side; 160 gives 4 million rows
    #[arg(default_value_t = 16, value_parser = value_parser!(u32).range(1..=800))]
    side: u32,
    /// Points on the line, whose solution takes half as many iterations
    #[arg(long, default_value_t = 100, value_parser = value_parser!(u32).range(1..=100_000))]
    line: u32,
    /// Gives the same fingerprint on every backend
    #[arg(long)]
    reproducible: bool,
}

fn solve_and_check(space: &Space, side: usize, axes: u32) -> Result<Solution> {
    let problem = Poisson::new(space, side, axes as usize)?;
    let (rows, entries) = (problem.matrix.rows(), problem.matrix.values.len());
    let links = axes as usize * side.pow(axes - 1) * (side - 1);
    check_count("rows", rows, side.pow(axes))?;
    check_count("entries", entries, rows + 2 * links)?;

    // The matrix's condition number is under `side` squared. Its root bounds the iterations, and it bounds the rounding.
    let (most_iterations, rounding) = (20 * side, f64::EPSILON * (side * side) as f64);
    let first = solve(space, &problem.matrix, &problem.b, most_iterations)?;
    check("relative error", problem.error(space, &first.x)?, 0.0, 2.0 * TOLERANCE + rounding)?;

    // A device has compiled its kernels by now, so this is also the solve to time.
    let second = solve(space, &problem.matrix, &problem.b, most_iterations)?;
    let differs = kernel!(|i| (first.x[i].to_bits() != second.x[i].to_bits()) as usize);
    check_count("values that a second solve changes", space.parallel_reduce("compare", 0..rows, Sum, differs)?, 0)?;
    Ok(second)
}

fn run(Options { side, line, reproducible }: Options) -> Result<()> {
    let space = common::open_space(reproducible)?;
    println!("A line of {line} points, on {}", space.backend());
    solve_and_check(&space, line as usize, 1)?;

    println!("A cube of {side} x {side} x {side} points");
    let Solution { x, iterations, seconds } = solve_and_check(&space, side as usize, 3)?;
    println!("Solved in {iterations} iterations");
    print_fingerprint(x.to_vec()?);
    print_rate((x.len() * iterations) as f64, "row-iterations", seconds);
    Ok(())
}

fn main() -> ExitCode {
    conclude(run(Options::parse()))
}
