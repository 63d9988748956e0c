//! Reads a matrix from a Matrix Market file, and solves `A x = 1` by a method that suits it.

use anyhow::{Result, bail, ensure};
use clap::Parser;
use einkorn::prelude::*;
use einkorn::{Complex, ErrorKind};
use einkorn_linalg::{Jacobi, MatrixMarket, Report, Scalar, SolveError, Solver, norm};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use std::path::PathBuf;
use std::process::ExitCode;

/// Each method aims this low, for the sake of the digits of `x`. Rounding may stop it before.
const AIM: f64 = 1e-11;

/// The numbers that GMRES may keep in its basis, unless that is fewer than its least restart length.
const BASIS_NUMBERS: usize = 1 << 24;

/// Solves A x = 1 for the matrix in a Matrix Market file
#[derive(Parser)]
#[command(name = "solve")]
struct Options {
    /// The .mtx file
    file: PathBuf,
    /// The greatest relative residual that counts as a solution
    #[arg(long, default_value_t = 1e-7)]
    tolerance: f64,
    /// The most iterations of each method that is tried
    #[arg(long, default_value_t = 20_000)]
    max_iterations: usize,
}

/// The methods to try, from the cheapest to the surest.
fn methods<'a, T: Scalar>(file: &MatrixMarket, jacobi: Option<&'a Jacobi<T>>) -> Vec<(String, Solver<'a, T>)> {
    let rows = file.extents()[0].max(1);
    let restart = (BASIS_NUMBERS / rows).clamp(30, 1000).min(rows);
    let gmres = (format!("GMRES({restart})"), Solver::gmres(restart));
    let Some(jacobi) = jacobi else { return vec![gmres] };
    let cg = file.is_hermitian().then(|| ("CG".to_owned(), Solver::cg()));
    let bicgstab = (restart < rows).then(|| ("BiCGStab".to_owned(), Solver::bicgstab()));
    let preconditioned = [cg, bicgstab, Some(gmres.clone())].into_iter().flatten();
    // Dividing by a small diagonal can do harm, so the last try does without.
    preconditioned.map(|(name, solver)| (name + " with Jacobi", solver.preconditioner(jacobi))).chain([gmres]).collect()
}

/// A bar that only a terminal shows.
fn progress() -> Result<ProgressBar> {
    let style = ProgressStyle::with_template("{bar:40} {msg}")?;
    Ok(ProgressBar::new(1000).with_style(style).with_finish(ProgressFinish::AndClear))
}

fn solve<T: Scalar>(space: &Space, file: &MatrixMarket, options: &Options) -> Result<()> {
    let (matrix, [rows, _]) = (file.to_csr::<T>(space)?, file.extents());
    println!("{rows} rows and {} entries, on {}", matrix.values().len(), space.backend());
    if let Some(row) = matrix.pattern().starts().to_vec()?.windows(2).position(|pair| pair[0] == pair[1]) {
        bail!("row {} has no entries, so A x = 1 has no solution", row + 1);
    }
    let jacobi = match Jacobi::new(space, &matrix) {
        Err(error) if error.kind() == ErrorKind::InvalidArgument => None,
        other => Some(other?),
    };
    let (mut b, mut x) = (View::<T, 1>::zeros(space, "b", [rows])?, View::<T, 1>::zeros(space, "x", [rows])?);
    b.fill(T::ONE)?;

    let (aim, mut failures) = (AIM.min(options.tolerance), Vec::new());
    for (name, solver) in methods(file, jacobi.as_ref()) {
        println!("Trying {name}");
        let bar = progress()?;
        let show = |report: Report| {
            bar.set_position((1000.0 * report.residual.log(aim)) as u64);
            bar.set_message(report.to_string());
        };
        let solver = solver.tolerance(aim).max_iterations(options.max_iterations).monitor(&show);
        x.fill(T::ZERO)?;
        let outcome = solver.solve(space, &matrix, &b, &mut x);
        bar.finish_and_clear();
        let Report { iterations, residual, .. } = match outcome {
            Ok(report) => report,
            Err(SolveError::Breakdown { report, .. } | SolveError::NotConverged { report, .. })
                if report.residual <= options.tolerance =>
            {
                report
            }
            Err(SolveError::Other(error)) => return Err(error.into()),
            Err(failure) => {
                failures.push(format!("{name}: {failure}"));
                continue;
            }
        };
        let length = f64::cast(norm(space, &x)?);
        let length = if (0.1..1e9).contains(&length) { format!("{length:.6}") } else { format!("{length:.6e}") };
        println!("iterations {iterations} residual {residual:.3e} norm {length}");
        return Ok(());
    }
    bail!("{}", failures.join(". Then "))
}

fn run(options: &Options) -> Result<()> {
    ensure!(0.0 < options.tolerance && options.tolerance < 1.0, "the tolerance must lie between 0 and 1");
    let file = MatrixMarket::open(&options.file)?;
    let [rows, columns] = file.extents();
    ensure!(rows == columns, "the matrix has {rows} rows and {columns} columns, and must be square");
    let solve = if file.is_complex() { solve::<Complex<f64>> } else { solve::<f64> };
    solve(&Space::auto()?, &file, options)
}

fn main() -> ExitCode {
    let Err(error) = run(&Options::parse()) else { return ExitCode::SUCCESS };
    eprintln!("error: {error:#}");
    ExitCode::FAILURE
}
