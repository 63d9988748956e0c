//! The steps of a plan: who does each, and in what order.

use super::bluestein::any_length;
use super::cufft::{self, CufftComplex, CufftReal};
use super::halved::Halved;
use super::host::{self, HostComplex, HostReal};
use super::lines::{ComplexStep, Direction, Flat, Lines, RealStep};
use einkorn::{Complex, Real, Result, Space, View, kernel};
use rustfft::FftNum;
use std::any::Any;
use std::collections::BTreeMap;

/// The library that a plan made on this space calls, `"cuFFT"` or `"rustfft"`, or `None` if it runs its own kernels.
pub fn fft_library(space: &Space) -> Option<&'static str> {
    if host::serves(space) { Some("rustfft") } else { cufft::serves(space).then_some("cuFFT") }
}

/// What a transform does along a dimension.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Batch,
    Complex,
    Real,
}

#[derive(Clone, Copy)]
pub(super) struct Dimension {
    pub axis: usize,
    pub extent: usize,
    pub role: Role,
}

/// Those of a packed view, from the slowest to the fastest.
type Dimensions = [Dimension];

struct RealStage<T> {
    lines: Lines,
    /// The extents of the slower axes that the step transforms too, and 1 for those that it lacks.
    joined: [usize; cufft::MAX_RANK - 1],
    step: Box<dyn RealStep<T>>,
}

pub(super) struct Sequence<T> {
    pub space: Space,
    /// What the address of a view must be a multiple of, if that matters.
    pub alignment: Option<usize>,
    real: Option<RealStage<T>>,
    complex: Vec<Box<dyn ComplexStep<T>>>,
    work: Vec<View<Complex<T>, 1>>,
}

// Not being generic, these two compile the steps and rustfft in this crate, and not again at each build of the user's.
#[inline(never)]
fn plan_f32(space: &Space, dimensions: &Dimensions) -> Result<Box<dyn Any>> {
    Ok(Box::new(plan::<f32>(space, dimensions)?))
}

#[inline(never)]
fn plan_f64(space: &Space, dimensions: &Dimensions) -> Result<Box<dyn Any>> {
    Ok(Box::new(plan::<f64>(space, dimensions)?))
}

/// The lines through `count` dimensions, from the one `at` on.
fn lines_of(dimensions: &Dimensions, at: usize, count: usize) -> Lines {
    let [outer, len, inner] = [&dimensions[..at], &dimensions[at..at + count], &dimensions[at + count..]]
        .map(|part| part.iter().map(|dimension| dimension.extent).product());
    Lines { outer, len, inner }
}

/// Leaves in `dimensions` the spectrum's extents, and the roles that remain for complex steps.
fn plan_real<T: Real + FftNum>(space: &Space, dimensions: &mut Dimensions, at: usize) -> Result<RealStage<T>> {
    let (lines, mut joined) = (lines_of(dimensions, at, 1), [1; cufft::MAX_RANK - 1]);
    let slower = dimensions[..at].iter().rev().take(joined.len());
    let count = slower.take_while(|dimension| dimension.role == Role::Complex && dimension.extent > 1).count();
    let lens = Vec::from_iter(dimensions[at - count..at].iter().map(|dimension| dimension.extent));
    let step: Box<dyn RealStep<T>> = match CufftReal::new::<T>(space, lines, &lens)? {
        Some(step) => {
            joined[..count].copy_from_slice(&lens);
            dimensions[at - count..at].iter_mut().for_each(|dimension| dimension.role = Role::Batch);
            Box::new(step)
        }
        None if host::serves(space) => Box::new(HostReal::new(lines)),
        None => Box::new(Halved::new(space, lines)?),
    };
    dimensions[at].extent = lines.halved().len;
    Ok(RealStage { lines, joined, step })
}

fn plan<T: Real + FftNum>(space: &Space, dimensions: &Dimensions) -> Result<Sequence<T>> {
    let is_empty = dimensions.iter().any(|dimension| dimension.extent == 0);
    let mut dimensions = if is_empty { Vec::new() } else { dimensions.to_vec() };
    let at = dimensions.iter().position(|dimension| dimension.role == Role::Real);
    let real = at.map(|at| plan_real::<T>(space, &mut dimensions, at)).transpose()?;

    dimensions.retain(|dimension| dimension.extent > 1);
    let (mut complex, mut next) = (BTreeMap::new(), 0);
    while let Some(at) = (next..dimensions.len()).find(|&at| dimensions[at].role == Role::Complex) {
        let adjacent =
            dimensions[at..].iter().take(cufft::MAX_RANK).take_while(|dimension| dimension.role == Role::Complex);
        let (lens, lines) = (Vec::from_iter(adjacent.map(|dimension| dimension.extent)), lines_of(&dimensions, at, 1));
        let together = CufftComplex::new::<T>(space, lines_of(&dimensions, at, lens.len()), &lens)?;
        next = at + if together.is_some() { lens.len() } else { 1 };
        let step: Box<dyn ComplexStep<T>> = match together {
            Some(step) => Box::new(step),
            None if host::serves(space) => Box::new(HostComplex::new(lines)),
            None => any_length(space, lines)?,
        };
        complex.insert(dimensions[at].axis, step);
    }
    // In the order of the axes, so that the layout cannot show in a reproducible result.
    let complex = Vec::from_iter(complex.into_values());

    let needs = complex.iter().map(|step| step.work_lens()).chain(real.iter().map(|real| real.step.work_lens()));
    let needs = Vec::from_iter(needs);
    let lens = (0..).map_while(|buffer| needs.iter().filter_map(|lens| lens.get(buffer)).max());
    let work = lens.map(|&len| View::zeros(space, "fft: work", [len])).collect::<Result<_>>()?;
    let alignment = cufft::serves(space).then_some(size_of::<Complex<T>>());
    Ok(Sequence { space: space.clone(), alignment, real, complex, work })
}

impl<T: Real> Sequence<T> {
    pub fn new(space: &Space, dimensions: &Dimensions) -> Result<Self> {
        let sequence = if size_of::<T>() == 4 { plan_f32(space, dimensions) } else { plan_f64(space, dimensions) }?;
        Ok(*sequence.downcast().expect("`Real` is sealed"))
    }

    /// Runs the complex steps, and then multiplies by a factor.
    pub fn transform(&mut self, direction: Direction, data: &mut Flat<Complex<T>>, factor: T) -> Result<()> {
        self.complex.iter().try_for_each(|step| step.run(&self.space, direction, data, &mut self.work))?;
        if factor == T::ONE {
            return Ok(());
        }
        self.space.parallel_for("fft: scale", 0..data.len(), kernel!(|i| data[i] *= factor))
    }

    pub fn real_forward(&mut self, signal: &Flat<T>, spectrum: &mut Flat<Complex<T>>, factor: T) -> Result<()> {
        let Some(RealStage { step, .. }) = &self.real else { return Ok(()) };
        step.forward(&self.space, signal, spectrum, &mut self.work)?;
        self.transform(Direction::Forward, spectrum, factor)
    }

    /// The steps overwrite their input, so they get a copy of the spectrum.
    pub fn real_inverse(
        &mut self,
        spectrum: &Flat<Complex<T>>,
        copy: &mut Flat<Complex<T>>,
        signal: &mut Flat<T>,
        factor: T,
    ) -> Result<()> {
        self.space.parallel_for("fft: copy", 0..copy.len(), kernel!(|i| copy[i] = spectrum[i] * factor))?;
        self.transform(Direction::Inverse, copy, T::ONE)?;
        let Some(RealStage { lines, joined, step }) = &self.real else { return Ok(()) };
        make_symmetric(&self.space, *lines, *joined, copy)?;
        step.inverse(&self.space, copy, signal, &mut self.work)
    }
}

/// In a real signal's spectrum, the first element of a line is the conjugate of that of the line with the opposite
/// wavenumbers, and so is the last if the length is even. NumPy ignores what differs, and cuFFT's result would be undefined.
fn make_symmetric<T: Real>(
    space: &Space,
    lines: Lines,
    [rows, columns]: [usize; 2],
    spectrum: &mut Flat<Complex<T>>,
) -> Result<()> {
    let (halved, ends) = (lines.halved(), if lines.len.is_multiple_of(2) { 2 } else { 1 });
    let mut spectrum = spectrum.as_disjoint();
    let mirror = kernel!(|task| {
        let (line, at) = (task / ends, task % ends * (halved.len - 1));
        let (outer, inner) = (line / halved.inner, line % halved.inner);
        let (slab, row, column) = (outer / columns / rows, outer / columns % rows, outer % columns);
        let opposite = (slab * rows + (rows - row) % rows) * columns + (columns - column) % columns;
        let (own, other) = (halved.position(outer, at, inner), halved.position(opposite, at, inner));
        if own == other {
            spectrum[own].im = T::ZERO;
        } else if own < other {
            let mean = spectrum[own] * T::of(0.5) + spectrum[other].conj() * T::of(0.5);
            spectrum[own] = mean;
            spectrum[other] = mean.conj();
        }
    });
    space.parallel_for("fft: make symmetric", 0..lines.count() * ends, mirror)
}
