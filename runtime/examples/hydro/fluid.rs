//! A rectangle of square cells, advanced one axis at a time.

use crate::flux::face_flux;
use crate::gas::EquationOfState;
use crate::state::{Conserved, Primitive};
use common::report::progress;
use einkorn::Result;
use einkorn::prelude::*;
use einkorn_files::vtk::Image;
use std::array;
use std::path::Path;

/// The cells that the fastest signal crosses in a step. A jump's first waves can be twice as fast as any cell's signal.
const COURANT: f64 = 0.5;

#[derive(Clone, Copy, Capture)]
pub enum Axis {
    X,
    Y,
}

#[kernel_fn]
impl Axis {
    /// Turns an x and a y into what is along this axis and what is across it, or back.
    pub fn orient<T: Element>(self, [a, b]: [T; 2]) -> [T; 2] {
        match self {
            Axis::X => [a, b],
            Axis::Y => [b, a],
        }
    }
}

/// What lies beyond a side.
#[derive(Clone, Copy, Capture)]
pub enum Boundary {
    Periodic,
    Outflow,
    Wall,
    /// A fixed state, whose first velocity is along the axis.
    Reservoir(Primitive),
}

#[derive(Capture)]
struct Field<G> {
    gas: G,
    cells: View<Conserved, 2>,
}

#[kernel_fn]
impl<G: EquationOfState + Capture> Field<G> {
    /// The state in a line of cells along `axis`, with that velocity first. `place` may be 2 cells beyond an end.
    fn state(&self, axis: Axis, [low, high]: [Boundary; 2], place: isize, line: usize) -> Primitive {
        let length = axis.orient(self.cells.extents())[0] as isize;
        let nearest = place.clamp(0, length - 1);
        let outward = (place - nearest).signum();
        let (source, sign) = match if outward < 0 { low } else { high } {
            _ if outward == 0 => (place, 1.0),
            Boundary::Periodic => (place - outward * length, 1.0),
            Boundary::Outflow => (nearest, 1.0),
            Boundary::Wall => (2 * nearest + outward - place, -1.0),
            Boundary::Reservoir(state) => return state,
        };
        let state = self.cells[axis.orient([source as usize, line])].primitive(&self.gas);
        let [along, across] = axis.orient(state.velocity);
        Primitive { velocity: [sign * along, across], ..state }
    }
}

/// A tube of length 1 that lies along `axis`. It has at least 2 cells each way.
#[derive(Clone, Copy)]
pub struct Tube {
    pub axis: Axis,
    pub length: usize,
    pub width: usize,
    pub ends: [Boundary; 2],
    pub sides: Boundary,
}

pub struct Fluid<G> {
    tube: Tube,
    field: Field<G>,
    /// Through each cell's lower face, on the axis that is being swept.
    fluxes: View<Conserved, 2>,
}

impl<G: EquationOfState + Capture> Fluid<G> {
    /// `start` gives the state at a distance along the tube, with the velocity along the tube first.
    pub fn new(space: &Space, tube: Tube, gas: G, start: impl KernelFn<fn(f64) -> Primitive>) -> Result<Self> {
        let Tube { axis, length, width, .. } = tube;
        let [nx, ny] = axis.orient([length, width]);
        let mut cells = View::<Conserved, 2>::zeros(space, "cells", [nx, ny])?;
        let fill = kernel!(|[x, y]| {
            // Two samples give the right mean to a cell that a jump cuts in half.
            let sample = |offset: f64| start.call((axis.orient([x, y])[0] as f64 + offset) / length as f64);
            let mean = 0.5 * (sample(0.25).conserved(&gas) + sample(0.75).conserved(&gas));
            cells[[x, y]] = Conserved { momentum: axis.orient(mean.momentum), ..mean };
        });
        space.parallel_for("start", [0..nx, 0..ny], fill)?;
        Ok(Self { tube, field: Field { gas, cells }, fluxes: View::zeros(space, "fluxes", [nx + 1, ny + 1])? })
    }

    /// Advances by `duration`, and gives the number of steps.
    pub fn run(&mut self, space: &Space, duration: f64) -> Result<usize> {
        let Tube { axis, length, ends, sides, .. } = self.tube;
        let across = if matches!(axis, Axis::X) { Axis::Y } else { Axis::X };
        let mut sweeps = [(axis, ends), (across, [sides; 2])];
        let (mut left, mut steps, bar) = (duration, 0, progress(1000));
        while left > 0.0 {
            let time = left.min(COURANT / (length as f64 * self.fastest_signal(space)?));
            for (axis, boundaries) in sweeps {
                self.sweep(space, axis, boundaries, time * length as f64)?;
            }
            // Taking turns to go first keeps the splitting accurate to second order.
            sweeps.reverse();
            (left, steps) = (left - time, steps + 1);
            bar.set_position((1000.0 * (1.0 - left / duration)) as u64);
        }
        Ok(steps)
    }

    fn fastest_signal(&self, space: &Space) -> Result<f64> {
        let Field { gas, cells } = &self.field;
        let signal = kernel!(|[x, y]| {
            let Primitive { density, velocity, pressure } = cells[[x, y]].primitive(gas);
            let sound = gas.sound_speed(density, pressure);
            assert!(density > 0.0 && sound > 0.0, "cell ({x}, {y}) has density {density} and pressure {pressure}");
            sound + velocity.into_iter().map(f64::abs).fold(0.0, f64::max)
        });
        space.parallel_reduce("fastest signal", cells.extents().map(|extent| 0..extent), Max, signal)
    }

    /// `ratio` is the time step over a cell's width.
    fn sweep(&mut self, space: &Space, axis: Axis, boundaries: [Boundary; 2], ratio: f64) -> Result<()> {
        let Self { field, fluxes, .. } = self;
        let ([nx, ny], [dx, dy]) = (field.cells.extents(), axis.orient([1_usize, 0]));
        let find = kernel!(|[x, y]| {
            let [face, line] = axis.orient([x, y]);
            let states = array::from_fn(|k| field.state(axis, boundaries, (face + k) as isize - 2, line));
            let flux = face_flux(&field.gas, states, ratio);
            fluxes[[x, y]] = Conserved { momentum: axis.orient(flux.momentum), ..flux };
        });
        space.parallel_for("find fluxes", [0..nx + dx, 0..ny + dy], find)?;
        let cells = &mut field.cells;
        let apply = kernel!(|[x, y]| {
            let gain = ratio * (fluxes[[x, y]] - fluxes[[x + dx, y + dy]]);
            cells[[x, y]] = cells[[x, y]] + gain;
        });
        space.parallel_for("apply fluxes", [0..nx, 0..ny], apply)
    }

    /// Writes the state for ParaView.
    pub fn save(&self, space: &Space, path: &Path, time: f64) -> Result<()> {
        let Field { gas, cells } = &self.field;
        let mut density = View::<f64, 2>::zeros(space, "density", cells.extents())?;
        let mut velocity = View::<[f64; 2], 2>::zeros(space, "velocity", cells.extents())?;
        let mut pressure = View::<f64, 2>::zeros(space, "pressure", cells.extents())?;
        let split = kernel!(|[x, y]| {
            let state = cells[[x, y]].primitive(gas);
            density[[x, y]] = state.density;
            velocity[[x, y]] = state.velocity;
            pressure[[x, y]] = state.pressure;
        });
        space.parallel_for("split", cells.extents().map(|extent| 0..extent), split)?;
        let image = Image::new([1.0 / self.tube.length as f64; 2]).time(time).cell_field("density", &density);
        image.cell_field("velocity", &velocity).cell_field("pressure", &pressure).save(path)
    }

    pub fn densities(&self) -> Result<Vec<f64>> {
        Ok(self.field.cells.to_vec()?.iter().map(|cell| cell.mass).collect())
    }

    /// The mean of the cells, with the momentum along the tube first.
    pub fn mean(&self, space: &Space) -> Result<Conserved> {
        let cells = &self.field.cells;
        let all = cells.extents().map(|extent| 0..extent);
        let sum = space.parallel_reduce("mean", all, Sum, kernel!(|[x, y]| cells[[x, y]]))?;
        Ok(1.0 / cells.len() as f64 * Conserved { momentum: self.tube.axis.orient(sum.momentum), ..sum })
    }

    /// The mean distance of a cell's density from the mean there of `exact`, a function of the distance along the tube.
    pub fn density_error(&self, space: &Space, exact: impl Fn(f64) -> f64) -> Result<f64> {
        const SAMPLES: usize = 64;
        let (Tube { axis, length, .. }, cells) = (self.tube, &self.field.cells);
        let sample = |number: usize| exact((number as f64 + 0.5) / (SAMPLES * length) as f64) / SAMPLES as f64;
        let means: Vec<f64> = (0..length).map(|cell| (SAMPLES * cell..).take(SAMPLES).map(sample).sum()).collect();
        let means = View::from_slice(space, "exact densities", [length], &means)?;
        let error = kernel!(|[x, y]| (cells[[x, y]].mass - means[axis.orient([x, y])[0]]).abs());
        Ok(space.parallel_reduce("error", cells.extents().map(|extent| 0..extent), Sum, error)? / cells.len() as f64)
    }
}
