//! Solves the heat equation on a square plate with every available backend, and compares each result with serial's.
//!
//! `cargo xtask demo [SIDE [STEPS]] [--png FILE]` builds the plugins and runs this.

use anyhow::{Context, Result};
use clap::{Parser, value_parser};
use einkorn::prelude::*;
use einkorn_files::{npy, vtk};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Instant;

/// The diffusion number. Above 0.25 the scheme is unstable.
const RATE: f32 = 0.2;
/// How far, in degrees, a device that rounds differently may stray from serial.
const TOLERANCE: f32 = 1e-3;
const COLD: f32 = 20.0;
const HOT: f32 = 100.0;

/// Solves the heat equation on a square plate with every available backend
#[derive(Parser)]
#[command(name = "heat", allow_negative_numbers = true)]
struct Options {
    /// Cells along the plate's side
    #[arg(default_value_t = 2048, value_parser = value_parser!(u32).range(3..))]
    side: u32,
    /// Time steps
    #[arg(default_value_t = 100, value_parser = value_parser!(u32).range(1..))]
    steps: u32,
    /// Writes the final temperatures as a picture, from dark blue for cold to pale yellow for hot
    #[arg(long, value_name = "FILE")]
    png: Option<PathBuf>,
    /// Writes the final temperatures for NumPy
    #[arg(long, value_name = "FILE")]
    npy: Option<PathBuf>,
    /// Writes the final temperatures for ParaView
    #[arg(long, value_name = "FILE.vti")]
    vtk: Option<PathBuf>,
}

struct Plate {
    now: View<f32, 2>,
    next: View<f32, 2>,
}

impl Plate {
    /// A chessboard of hot and cold squares, whose edge keeps its temperature.
    fn new(space: &Space, side: usize) -> einkorn::Result<Self> {
        let mut now = View::<f32, 2>::zeros(space, "now", [side, side])?;
        let square = side.div_ceil(8);
        let chessboard = kernel!(|[i, j]| now[[i, j]] = if (i / square + j / square) & 1 == 0 { HOT } else { COLD });
        space.parallel_for("chessboard", [0..side, 0..side], chessboard)?;
        Ok(Self { next: now.to_space(space)?, now })
    }

    fn step(&mut self, space: &Space) -> einkorn::Result<()> {
        let (u, next) = (&self.now, &mut self.next);
        let inside = u.extents().map(|extent| 1..extent - 1);
        let diffuse = kernel!(|[i, j]| {
            let neighbours = u[[i - 1, j]] + u[[i + 1, j]] + u[[i, j - 1]] + u[[i, j + 1]];
            next[[i, j]] = u[[i, j]] + RATE * (neighbours - 4.0 * u[[i, j]]);
        });
        space.parallel_for("diffuse", inside, diffuse)?;
        std::mem::swap(&mut self.now, &mut self.next);
        Ok(())
    }
}

/// The final temperatures, and the seconds that the steps took.
fn solve(space: &Space, side: usize, steps: usize) -> einkorn::Result<(View<f32, 2>, f64)> {
    // A device compiles a kernel at its first launch, which is kept out of the timing.
    Plate::new(space, side)?.step(space)?;
    let mut plate = Plate::new(space, side)?;
    space.fence()?;
    let start = Instant::now();
    for _ in 0..steps {
        plate.step(space)?;
    }
    space.fence()?;
    let seconds = start.elapsed().as_secs_f64();
    Ok((plate.now, seconds))
}

/// Each colour is lighter than the last, so the picture also reads in grey.
fn colour(temperature: f32) -> [u8; 3] {
    let stops = [[12.0, 16.0, 72.0], [140.0, 36.0, 120.0], [236.0, 112.0, 44.0], [252.0, 244.0, 176.0]];
    let place = 3.0 * (temperature - COLD) / (HOT - COLD);
    let below = (place as usize).min(2);
    let (from, to): ([f32; 3], [f32; 3]) = (stops[below], stops[below + 1]);
    [0, 1, 2].map(|channel| (from[channel] + (place - below as f32) * (to[channel] - from[channel])).round() as u8)
}

fn write_png(path: &Path, field: &ViewRef<f32, 2>, side: u32) -> Result<()> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, side, side);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&Vec::from_iter(field.iter().copied().flat_map(colour)))?;
    writer.finish()?;
    Ok(std::fs::write(path, bytes)?)
}

fn write_files(options: &Options, field: &ViewRef<f32, 2>) -> Result<()> {
    if let Some(path) = &options.png {
        write_png(path, field, options.side).with_context(|| format!("cannot write {}", path.display()))?;
    }
    if let Some(path) = &options.npy {
        npy::save(path, field)?;
    }
    if let Some(path) = &options.vtk {
        vtk::Image::new([1.0 / f64::from(options.side); 2]).cell_field("temperature", field).save(path)?;
    }
    Ok(())
}

fn main() -> Result<ExitCode> {
    let options = Options::parse();
    let (side, steps) = (options.side as usize, options.steps as usize);
    println!("Heat on a plate of {side} x {side} cells, {steps} steps\n");
    let (reference, _) = solve(&Space::open("serial")?, side, steps)?;
    write_files(&options, &reference)?;
    let reference = reference.as_slice()?;
    // A step reads and writes each cell once.
    let gigabytes = (2 * size_of_val(reference)) as f64 * steps as f64 / 1e9;

    let found = einkorn::discover();
    let devices = found.backends.iter().filter_map(|backend| backend.devices.first());
    let width = devices.map(|device| device.name.len()).max().unwrap_or(0);
    println!("{:8} {:width$} {:>10} {:>9}  against serial", "backend", "device", "ms", "GB/s");
    let mut all_agree = true;
    for backend in &found.backends {
        let (name, device) = (backend.name, backend.devices.first().map_or("", |device| &device.name));
        let fetch = |(field, seconds): (View<f32, 2>, f64)| Ok((field.to_vec()?, seconds));
        match backend.space.as_ref().map(|space| solve(space, side, steps).and_then(fetch)) {
            Ok(Ok((field, seconds))) => {
                let differences = field.iter().zip(reference).map(|(ours, theirs)| (ours - theirs).abs());
                let worst = differences.max_by(f32::total_cmp).unwrap_or(0.0);
                let verdict = match worst {
                    0.0 => "identical".to_owned(),
                    ..=TOLERANCE => format!("within {worst:.1e}"),
                    _ => format!("WRONG by {worst:.1e}"),
                };
                all_agree &= worst <= TOLERANCE;
                println!("{name:8} {device:width$} {:10.1} {:9.1}  {verdict}", seconds * 1e3, gigabytes / seconds);
            }
            Ok(Err(error)) => {
                all_agree = false;
                println!("{name:8} failed: {error}");
            }
            Err(reason) => println!("{name:8} unavailable: {reason}"),
        }
    }
    for file in &found.rejected {
        println!("Rejected {}: {}", file.path.display(), file.reason);
    }
    Ok(if all_agree { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
