//! The plans that users make.

use super::lines::Direction;
use super::packing::{Packing, order_of};
use super::sequence::{Dimension, Role, Sequence};
use crate::error::invalid;
use einkorn::{Complex, Element, Real, Result, Space, View, ViewRef, kernel_fn, profile};

/// Which transform is divided by the number of points, as with NumPy's `norm`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Normalization {
    /// The inverse one.
    #[default]
    Backward,
    /// Each is divided by the square root, and so keeps the Euclidean length.
    Ortho,
    /// The forward one.
    Forward,
}

/// The whole number of waves that index `k` stands for along an axis of length `len`, as in NumPy's `fftfreq(len) * len`.
#[kernel_fn]
pub fn wavenumber(k: usize, len: usize) -> isize {
    if k < len - len / 2 { k as isize } else { k as isize - len as isize }
}

struct Scaling {
    points: f64,
    normalization: Normalization,
}

impl Scaling {
    fn factor<T: Real>(&self, direction: Direction) -> T {
        T::of(match (self.normalization, direction) {
            (Normalization::Ortho, _) => self.points.sqrt().recip(),
            (Normalization::Backward, Direction::Inverse) | (Normalization::Forward, Direction::Forward) => {
                self.points.recip()
            }
            _ => 1.0,
        })
    }
}

/// Checks the axes and plans their steps. The last of them has `last_role`.
fn plan<T: Real, E: Element, const N: usize>(
    space: &Space,
    like: &ViewRef<E, N>,
    axes: &[usize],
    last_role: Role,
) -> Result<(Sequence<T>, Packing<E, N>, Scaling)> {
    let (label, extents, mut roles) = (like.label(), like.extents(), [Role::Batch; N]);
    let refuse = |cause: &str| {
        invalid(format_args!("fft: view `{label}` with extents {extents:?} cannot take the axes {axes:?}: {cause}"))
    };
    for &axis in axes {
        match roles.get_mut(axis) {
            None => return Err(refuse(&format!("it has no axis {axis}"))),
            Some(_) if extents[axis] == 0 => return Err(refuse(&format!("axis {axis} is empty"))),
            Some(role @ Role::Batch) => *role = Role::Complex,
            Some(_) => return Err(refuse(&format!("axis {axis} comes twice"))),
        }
    }
    roles[*axes.last().ok_or_else(|| refuse("there must be at least one"))?] = last_role;
    let order = order_of(like.layout());
    let sequence =
        Sequence::new(space, &order.map(|axis| Dimension { axis, extent: extents[axis], role: roles[axis] }))?;
    let packing = Packing::new(space, extents, order, sequence.alignment)?;
    let points = axes.iter().map(|&axis| extents[axis] as f64).product();
    Ok((sequence, packing, Scaling { points, normalization: Normalization::default() }))
}

/// A plan for transforms of complex views in place, as NumPy's `fftn` and `ifftn` define them.
///
/// It holds its tables and working memory, so make it once and keep it.
pub struct Fft<T, const N: usize> {
    sequence: Sequence<T>,
    data: Packing<Complex<T>, N>,
    scaling: Scaling,
}

impl<T: Real, const N: usize> Fft<T, N> {
    /// Plans transforms along `axes` of views with the extents of `like`, whose elements it does not touch.
    ///
    /// A view that has gaps, or another order in memory than `like`, is transformed through a copy.
    pub fn new(space: &Space, like: &ViewRef<Complex<T>, N>, axes: &[usize]) -> Result<Self> {
        let (sequence, data, scaling) = plan(space, like, axes, Role::Complex)?;
        Ok(Self { sequence, data, scaling })
    }

    /// The same plan with another scaling.
    #[must_use]
    pub fn with_normalization(mut self, normalization: Normalization) -> Self {
        self.scaling.normalization = normalization;
        self
    }

    /// Replaces each line `x` along each axis by the sums of `x[j] * exp(-2πi j k / len)`.
    pub fn forward(&mut self, data: &mut ViewRef<Complex<T>, N>) -> Result<()> {
        self.transform(Direction::Forward, data)
    }

    /// Undoes [`Self::forward`].
    pub fn inverse(&mut self, data: &mut ViewRef<Complex<T>, N>) -> Result<()> {
        self.transform(Direction::Inverse, data)
    }

    fn transform(&mut self, direction: Direction, data: &mut ViewRef<Complex<T>, N>) -> Result<()> {
        let _region = profile::region("fft");
        self.data.check(data)?;
        self.data.write(data, true, |data| self.sequence.transform(direction, data, self.scaling.factor(direction)))
    }
}

/// A plan for transforms between real views and their spectra, as NumPy's `rfftn` and `irfftn` define them.
///
/// Half of such a spectrum mirrors the rest. So along the last of the plan's axes, it keeps only the first `len / 2 + 1` elements.
pub struct RealFft<T, const N: usize> {
    sequence: Sequence<T>,
    signal: Packing<T, N>,
    spectrum: Packing<Complex<T>, N>,
    scaling: Scaling,
    /// What an inverse transform works on. The first one allocates it.
    copy: Option<View<Complex<T>, 1>>,
}

impl<T: Real, const N: usize> RealFft<T, N> {
    /// Plans transforms along `axes` of signals with the extents of `like`, whose elements it does not touch.
    ///
    /// A view that has gaps, or another order in memory than `like`, is transformed through a copy.
    pub fn new(space: &Space, like: &ViewRef<T, N>, axes: &[usize]) -> Result<Self> {
        let (sequence, signal, scaling) = plan(space, like, axes, Role::Real)?;
        let mut extents = like.extents();
        axes.last().into_iter().for_each(|&axis| extents[axis] = extents[axis] / 2 + 1);
        let spectrum = Packing::new(space, extents, order_of(like.layout()), sequence.alignment)?;
        Ok(Self { sequence, signal, spectrum, scaling, copy: None })
    }

    /// The same plan with another scaling.
    #[must_use]
    pub fn with_normalization(mut self, normalization: Normalization) -> Self {
        self.scaling.normalization = normalization;
        self
    }

    /// Allocates a spectrum of zeros, with the extents and the order that the plan works in.
    pub fn new_spectrum(&self, label: &str) -> Result<View<Complex<T>, N>> {
        View::zeros(&self.sequence.space, label, self.spectrum.layout)
    }

    /// Sets `spectrum` to the transform of `signal`.
    pub fn forward(&mut self, signal: &ViewRef<T, N>, spectrum: &mut ViewRef<Complex<T>, N>) -> Result<()> {
        let (_region, factor) = (profile::region("fft"), self.scaling.factor(Direction::Forward));
        self.signal.check(signal).and_then(|()| self.spectrum.check(spectrum))?;
        self.signal.read(signal, |signal| {
            self.spectrum.write(spectrum, false, |spectrum| self.sequence.real_forward(signal, spectrum, factor))
        })
    }

    /// Sets `signal` to the one that has this `spectrum`. Whatever in it no real signal could have is ignored.
    pub fn inverse(&mut self, spectrum: &ViewRef<Complex<T>, N>, signal: &mut ViewRef<T, N>) -> Result<()> {
        let (_region, factor) = (profile::region("fft"), self.scaling.factor(Direction::Inverse));
        self.signal.check(signal).and_then(|()| self.spectrum.check(spectrum))?;
        let copy =
            self.copy.take().map_or_else(|| View::zeros(&self.sequence.space, "fft: copy", [spectrum.len()]), Ok);
        let copy = self.copy.insert(copy?);
        self.spectrum.read(spectrum, |spectrum| {
            self.signal.write(signal, false, |signal| self.sequence.real_inverse(spectrum, copy, signal, factor))
        })
    }
}
