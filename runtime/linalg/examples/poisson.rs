//! Solves Poisson's equation on a periodic square by Fourier transforms, and compares with the exact solution.
//!
//! `cargo run --release -p einkorn-linalg --features fft --example poisson`

use einkorn::prelude::*;
use einkorn_linalg::{RealFft, wavenumber};
use std::f64::consts::TAU;

const ROWS: usize = 96;
const COLUMNS: usize = 75;

/// A solution, and its Laplacian, at a point of the grid. The square's side is 2π.
#[kernel_fn]
fn exact(i: usize, j: usize) -> (f64, f64) {
    let (x, y) = (TAU * i as f64 / ROWS as f64, TAU * j as f64 / COLUMNS as f64);
    let u = x.sin().exp() * (2.0 * y).cos();
    (u, (x.cos() * x.cos() - x.sin() - 4.0) * u)
}

fn main() -> einkorn::Result<()> {
    let space = Space::auto()?;
    let mut field = View::<f64, 2>::zeros(&space, "field", [ROWS, COLUMNS])?;
    space.parallel_for("source", [0..ROWS, 0..COLUMNS], kernel!(|[i, j]| field[[i, j]] = exact(i, j).1))?;

    let mut fft = RealFft::new(&space, &field, &[0, 1])?;
    let mut spectrum = fft.new_spectrum("spectrum")?;
    fft.forward(&field, &mut spectrum)?;
    // The Laplacian multiplies each wave by minus the square of its wavenumber. The solution's mean is taken to be 0.
    let modes = spectrum.extents().map(|extent| 0..extent);
    let divide = kernel!(|[i, j]| {
        let (kx, ky) = (wavenumber(i, ROWS) as f64, j as f64);
        spectrum[[i, j]] *= if i == 0 && j == 0 { 0.0 } else { -1.0 / (kx * kx + ky * ky) };
    });
    space.parallel_for("divide", modes, divide)?;
    fft.inverse(&spectrum, &mut field)?;

    let difference = kernel!(|[i, j]| (field[[i, j]] - exact(i, j).0).abs());
    let error = space.parallel_reduce("error", [0..ROWS, 0..COLUMNS], Max, difference)?;
    println!("the greatest error on a grid of {ROWS} by {COLUMNS} is {error:.1e}, on {}", space.backend());
    assert!(error < 1e-12, "a smooth solution should be right to rounding");
    Ok(())
}
