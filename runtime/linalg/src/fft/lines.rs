//! The lines of a packed view along one axis, and the steps that transform them.

use einkorn::{Complex, Element, Real, Result, Space, View, ViewRef, kernel_fn};

/// A packed view's elements, in the order of its memory.
pub(super) type Flat<T> = ViewRef<T, 1>;

/// The buffers that a plan's steps share. They are not parts of one view, as a device compiles a kernel anew for an offset.
pub(super) type Work<T> = [View<Complex<T>, 1>];

/// A packed view as three dimensions, of which the middle one is transformed and the last is the fastest.
#[derive(Clone, Copy, Element)]
pub(super) struct Lines {
    pub outer: usize,
    pub len: usize,
    pub inner: usize,
}

impl Lines {
    pub fn count(self) -> usize {
        self.outer * self.inner
    }

    pub fn elements(self) -> usize {
        self.count().saturating_mul(self.len)
    }

    /// Those of the spectrum of real lines, without the half that mirrors the other.
    pub fn halved(self) -> Self {
        Self { len: self.len / 2 + 1, ..self }
    }
}

#[kernel_fn]
impl Lines {
    /// A position's three indices.
    pub fn split(self, position: usize) -> (usize, usize, usize) {
        let row = position / self.inner;
        (row / self.len, row % self.len, position % self.inner)
    }

    pub fn position(self, outer: usize, along: usize, inner: usize) -> usize {
        (outer * self.len + along) * self.inner + inner
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Direction {
    Forward,
    Inverse,
}

impl Direction {
    /// An inverse transform is a forward one between two conjugations. This is their factor for imaginary parts.
    pub fn flip<T: Real>(self) -> T {
        if self == Self::Forward { T::ONE } else { -T::ONE }
    }
}

#[kernel_fn]
pub(super) fn flipped<T: Real>(value: Complex<T>, flip: T) -> Complex<T> {
    Complex::new(value.re, value.im * flip)
}

/// A transform in place, with no scaling.
pub(super) trait ComplexStep<T: Real>: Send {
    /// The least length of each buffer that it needs.
    fn work_lens(&self) -> Vec<usize>;

    fn run(&self, space: &Space, direction: Direction, data: &mut Flat<Complex<T>>, work: &mut Work<T>) -> Result<()>;
}

/// A transform between real lines and their halved spectra, with no scaling.
pub(super) trait RealStep<T: Real>: Send {
    /// The least length of each buffer that it needs.
    fn work_lens(&self) -> Vec<usize>;

    fn forward(
        &self,
        space: &Space,
        signal: &Flat<T>,
        spectrum: &mut Flat<Complex<T>>,
        work: &mut Work<T>,
    ) -> Result<()>;

    /// It may overwrite the spectrum, whose elements that mirror themselves must be real.
    fn inverse(
        &self,
        space: &Space,
        spectrum: &mut Flat<Complex<T>>,
        signal: &mut Flat<T>,
        work: &mut Work<T>,
    ) -> Result<()>;
}
