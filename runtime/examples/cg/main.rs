//! Solves Poisson's equation by conjugate gradients, on a line and then in a cube, and checks both answers.

mod poisson;

use anyhow::Result;
use clap::{Parser, value_parser};
use common::report::{check, check_count, conclude, print_fingerprint, print_rate, progress};
use einkorn::prelude::*;
use einkorn_linalg::{Chebyshev, Report, Solver};
use poisson::Poisson;
use std::process::ExitCode;
use std::time::Instant;

/// The solver stops when the residual has shrunk by this factor, or by what rounding allows.
const TOLERANCE: f64 = 1e-10;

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
    /// Preconditions with a Chebyshev polynomial of this degree
    #[arg(long, value_name = "DEGREE", value_parser = value_parser!(u32).range(0..=1000))]
    chebyshev: Option<u32>,
    /// Gives the same fingerprint on every backend
    #[arg(long)]
    reproducible: bool,
}

struct Solution {
    x: View<f64, 1>,
    iterations: usize,
    seconds: f64,
}

fn solve(space: &Space, solver: Solver<f64>, problem: &Poisson) -> Result<Solution> {
    let (mut x, bar) = (View::zeros(space, "x", problem.b.extents())?, progress(1000));
    let show = |report: Report| bar.set_position((1000.0 * report.residual.log(TOLERANCE)) as u64);
    let start = Instant::now();
    let Report { iterations, .. } = solver.monitor(&show).solve(space, &problem.matrix, &problem.b, &mut x)?;
    Ok(Solution { x, iterations, seconds: start.elapsed().as_secs_f64() })
}

fn solve_and_check(space: &Space, side: usize, axes: u32, degree: Option<u32>) -> Result<Solution> {
    let problem = Poisson::new(space, side, axes as usize)?;
    let (rows, entries) = (problem.matrix.extents()[0], problem.matrix.values().len());
    let links = axes as usize * side.pow(axes - 1) * (side - 1);
    check_count("rows", rows, side.pow(axes))?;
    check_count("entries", entries, rows + 2 * links)?;

    // The matrix's condition number is under `side` squared. Its root bounds the iterations, and it bounds the rounding.
    let (most_iterations, rounding) = (20 * side, f64::EPSILON * (side * side) as f64);
    let chebyshev = degree.map(|degree| Chebyshev::new(space, &problem.matrix, degree as usize)).transpose()?;
    let solver = Solver::cg().tolerance(TOLERANCE.max(rounding)).max_iterations(most_iterations);
    let solver = chebyshev.as_ref().map_or(solver, |chebyshev| solver.preconditioner(chebyshev));
    let first = solve(space, solver, &problem)?;
    check("relative error", problem.error(space, &first.x)?, 0.0, 2.0 * TOLERANCE + rounding)?;

    // A device has compiled its kernels by now, so this is also the solve to time.
    let second = solve(space, solver, &problem)?;
    let differs = kernel!(|i| (first.x[i].to_bits() != second.x[i].to_bits()) as usize);
    check_count("values that a second solve changes", space.parallel_reduce("compare", 0..rows, Sum, differs)?, 0)?;
    Ok(second)
}

fn run(Options { side, line, chebyshev, reproducible }: Options) -> Result<()> {
    let space = common::open_space(reproducible)?;
    println!("A line of {line} points, on {}", space.backend());
    solve_and_check(&space, line as usize, 1, chebyshev)?;

    println!("A cube of {side} x {side} x {side} points");
    let Solution { x, iterations, seconds } = solve_and_check(&space, side as usize, 3, chebyshev)?;
    println!("Solved in {iterations} iterations");
    print_fingerprint(x.to_vec()?);
    print_rate((x.len() * iterations) as f64, "row-iterations", seconds);
    Ok(())
}

fn main() -> ExitCode {
    conclude(run(Options::parse()))
}
