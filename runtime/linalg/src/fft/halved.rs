//! The portable transform of real lines.
//!
//! A line of even length is *paired*: it becomes a complex line of half that length, whose spectrum is then parted into
//! those of the even and the odd elements. A line of odd length becomes a complex one as it is.

use super::bluestein::any_length;
use super::lines::{ComplexStep, Direction, Flat, Lines, RealStep, Work};
use super::roots::{root, table};
use einkorn::{Complex, Real, Result, Space, View, kernel, kernel_fn};

pub(super) struct Halved<T> {
    real: Lines,
    complex: Lines,
    is_paired: bool,
    transform: Box<dyn ComplexStep<T>>,
    twiddles: View<Complex<T>, 1>,
}

impl<T: Real> Halved<T> {
    pub fn new(space: &Space, real: Lines) -> Result<Self> {
        let is_paired = real.len.is_multiple_of(2);
        let complex = if is_paired { Lines { len: real.len / 2, ..real } } else { real };
        let twiddles = table(space, (0..if is_paired { real.halved().len } else { 1 }).map(|k| root(k, real.len)))?;
        Ok(Self { real, complex, is_paired, transform: any_length(space, complex)?, twiddles })
    }
}

/// Twice the even part of a spectrum, plus twice its odd part times `factor`.
#[kernel_fn]
fn recombined<T: Real>(value: Complex<T>, mirror: Complex<T>, factor: Complex<T>) -> Complex<T> {
    (value + mirror.conj()) + (value - mirror.conj()) * factor
}

impl<T: Real> RealStep<T> for Halved<T> {
    fn work_lens(&self) -> Vec<usize> {
        [vec![self.complex.elements()], self.transform.work_lens()].concat()
    }

    fn forward(
        &self,
        space: &Space,
        signal: &Flat<T>,
        spectrum: &mut Flat<Complex<T>>,
        work: &mut Work<T>,
    ) -> Result<()> {
        let (&Self { real, complex, is_paired, ref twiddles, .. }, halved) = (self, self.real.halved());
        let (packed, work) = work.split_first_mut().expect("it asks for a buffer");
        let mut packed = packed.subview_mut((..complex.elements(),))?;
        let pack = kernel!(|position| {
            let (outer, j, inner) = complex.split(position);
            packed[position] = if is_paired {
                Complex::new(signal[real.position(outer, 2 * j, inner)], signal[real.position(outer, 2 * j + 1, inner)])
            } else {
                Complex::new(signal[position], T::ZERO)
            };
        });
        space.parallel_for("fft: pack the signal", 0..complex.elements(), pack)?;
        self.transform.run(space, Direction::Forward, &mut packed, work)?;
        let unpack = kernel!(|position| {
            let (outer, k, inner) = halved.split(position);
            let value = packed[complex.position(outer, k % complex.len, inner)];
            spectrum[position] = if is_paired {
                let mirror = packed[complex.position(outer, (complex.len - k) % complex.len, inner)];
                recombined(value, mirror, Complex::new(twiddles[k].im, -twiddles[k].re)) * T::of(0.5)
            } else {
                value
            };
        });
        space.parallel_for("fft: unpack the spectrum", 0..halved.elements(), unpack)
    }

    fn inverse(
        &self,
        space: &Space,
        spectrum: &mut Flat<Complex<T>>,
        signal: &mut Flat<T>,
        work: &mut Work<T>,
    ) -> Result<()> {
        let (&Self { real, complex, is_paired, ref twiddles, .. }, halved) = (self, self.real.halved());
        let (packed, work) = work.split_first_mut().expect("it asks for a buffer");
        let mut packed = packed.subview_mut((..complex.elements(),))?;
        let pack = kernel!(|position| {
            let (outer, k, inner) = complex.split(position);
            let at = |k: usize| spectrum[halved.position(outer, k, inner)];
            packed[position] = if is_paired {
                recombined(at(k), at(complex.len - k), Complex::new(twiddles[k].im, twiddles[k].re))
            } else if k < halved.len {
                at(k)
            } else {
                at(complex.len - k).conj()
            };
        });
        space.parallel_for("fft: pack the spectrum", 0..complex.elements(), pack)?;
        self.transform.run(space, Direction::Inverse, &mut packed, work)?;
        let unpack = kernel!(|position| {
            let (outer, j, inner) = real.split(position);
            let value = if is_paired { packed[complex.position(outer, j / 2, inner)] } else { packed[position] };
            signal[position] = if is_paired && j % 2 == 1 { value.im } else { value.re };
        });
        space.parallel_for("fft: unpack the signal", 0..real.elements(), unpack)
    }
}
