//! Solves Euler's equations by finite volumes, for two equations of state, and checks the results against exact ones.

mod exact;
mod fluid;
mod flux;
mod gas;
mod state;

use anyhow::Result;
use clap::{Parser, value_parser};
use common::report::{check, conclude, print_fingerprint, print_rate};
use einkorn::prelude::*;
use exact::ShockTube;
use fluid::{Axis, Boundary, Fluid, Tube};
use gas::{EquationOfState, IdealGas, StiffenedGas};
use state::Primitive;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Instant;

const AIR: IdealGas = IdealGas { gamma: 1.4 };
const STIFF: StiffenedGas = StiffenedGas { gamma: 2.0, stiffness: 0.1 };
/// The two halves of Sod's tube.
const SOD: [Primitive; 2] = [
    Primitive { density: 1.0, velocity: [0.0; 2], pressure: 1.0 },
    Primitive { density: 0.125, velocity: [0.0; 2], pressure: 0.1 },
];

/// Solves Sod's shock tube by finite volumes
#[derive(Parser)]
#[command(name = "hydro", allow_negative_numbers = true)]
struct Options {
    /// Cells along the tube
    #[arg(default_value_t = 400, value_parser = value_parser!(u32).range(64..=16_384))]
    length: u32,
    /// Cells across the tube; 2048 each way gives 4 million
    #[arg(long, default_value_t = 4, value_parser = value_parser!(u32).range(2..=16_384))]
    width: u32,
    /// Gives the same fingerprint on every backend
    #[arg(long)]
    reproducible: bool,
    /// Writes the tube's last density, velocity and pressure for ParaView
    #[arg(long, value_name = "FILE.vti")]
    vtk: Option<PathBuf>,
}

fn sod<G: EquationOfState + Capture>(space: &Space, tube: Tube, gas: G) -> Result<Fluid<G>> {
    Ok(Fluid::new(space, tube, gas, kernel!(|x: f64| if x < 0.5 { SOD[0] } else { SOD[1] }))?)
}

/// Gives the steps and the seconds that they took.
fn check_shock_tube<G>(space: &Space, tube: Tube, gas: G, time: f64, vtk: Option<&Path>) -> Result<(usize, f64)>
where
    G: EquationOfState + Capture + Copy + Into<StiffenedGas>,
{
    let exact = ShockTube::new(gas.into(), SOD);
    let density = |x| exact.density((x - 0.5) / time);
    // This run also has a device compile its kernels.
    let coarse_tube = Tube { length: tube.length / 4, width: 2, ..tube };
    let mut coarse = sod(space, coarse_tube, gas)?;
    coarse.run(space, time)?;

    let mut fluid = sod(space, tube, gas)?;
    space.fence()?;
    let start = Instant::now();
    let steps = fluid.run(space, time)?;
    space.fence()?;
    let seconds = start.elapsed().as_secs_f64();
    if let Some(path) = vtk {
        fluid.save(space, path, time)?;
    }

    let (error, length) = (fluid.density_error(space, density)?, tube.length as f64);
    let order = (coarse.density_error(space, density)? / error).log(length / coarse_tube.length as f64);
    check("mean error in density", error, 0.0, 0.3 * length.powf(-0.85))?;
    // The error falls at an order between a contact's 2/3 and a shock's 1, and varies with where each is in its cell.
    check("order of convergence", order, 0.9, 0.3)?;
    let impulse = (SOD[0].pressure - SOD[1].pressure) * time;
    check("momentum", fluid.mean(space)?.momentum[0], impulse, 1e-6)?;
    print_fingerprint(fluid.densities()?.into_iter().chain([error]));
    Ok((steps, seconds))
}

/// Walls keep the mass and the energy in, while they reflect the shock and the rarefaction.
fn check_closed_tube(space: &Space) -> Result<()> {
    let tube = Tube { axis: Axis::X, length: 16, width: 2, ends: [Boundary::Wall; 2], sides: Boundary::Wall };
    let mut fluid = sod(space, tube, AIR)?;
    let before = fluid.mean(space)?;
    fluid.run(space, 0.6)?;
    let change = fluid.mean(space)? - before;
    check("change in mass", change.mass, 0.0, 1e-13)?;
    check("change in energy", change.energy, 0.0, 1e-13)
}

/// A smooth bump in the density, which repeats with a period of 1.
#[kernel_fn]
fn bump(x: f64) -> f64 {
    let x = x - x.floor();
    1.0 + 8.0 * (x * (1.0 - x)).powi(2)
}

/// A steady wind carries the bump along, and without a jump the scheme shows its full order.
fn check_smooth_flow(space: &Space) -> Result<()> {
    let error = |length| {
        let tube = Tube { axis: Axis::X, length, width: 2, ends: [Boundary::Periodic; 2], sides: Boundary::Periodic };
        let start = kernel!(|x: f64| Primitive { density: bump(x), velocity: [1.0, 0.5], pressure: 1.0 });
        let mut fluid = Fluid::new(space, tube, AIR, start)?;
        fluid.run(space, 0.125)?;
        fluid.density_error(space, |x| bump(x - 0.125))
    };
    check("order of convergence", (error(32)? / error(64)?).log2(), 2.0, 0.2)
}

fn run(Options { length, width, reproducible, vtk }: Options) -> Result<()> {
    let (space, length, width) = (common::open_space(reproducible)?, length as usize, width as usize);
    println!("Sod's tube in {length} x {width} cells, on {}", space.backend());
    let exact = ShockTube::new(AIR.into(), SOD);
    check("exact pressure at the contact", exact.pressure, 0.303_13, 1e-5)?;
    check("exact speed of the contact", exact.contact_speed(), 0.927_45, 1e-5)?;
    let tube = Tube { axis: Axis::X, length, width, ends: [Boundary::Outflow; 2], sides: Boundary::Wall };
    let (steps, seconds) = check_shock_tube(&space, tube, AIR, 0.2, vtk.as_deref())?;

    println!("A stiffened gas in a small tube along the other axis");
    let tube =
        Tube { axis: Axis::Y, length: 64, width: 2, ends: SOD.map(Boundary::Reservoir), sides: Boundary::Periodic };
    check_shock_tube(&space, tube, STIFF, 0.15, None)?;
    println!("A closed tube");
    check_closed_tube(&space)?;
    println!("A smooth flow");
    check_smooth_flow(&space)?;
    print_rate((length * width * steps) as f64, "cell-steps", seconds);
    Ok(())
}

fn main() -> ExitCode {
    conclude(run(Options::parse()))
}
