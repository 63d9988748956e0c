//! The portable transform of any length, as a convolution with a chirp, which is done at a length that is a power of two.

use super::lines::{ComplexStep, Direction, Flat, Lines, Work, flipped};
use super::roots::{root, table};
use super::stockham::{self, Stockham};
use einkorn::{Complex, Real, Result, Space, View, kernel};

struct Bluestein<T> {
    lines: Lines,
    padded: Lines,
    transform: Stockham<T>,
    /// `exp(-πi j² / len)`.
    chirp: View<Complex<T>, 1>,
    /// The spectrum of the chirp's conjugate, with the scaling of the convolution.
    filter: View<Complex<T>, 1>,
}

/// The portable step for lines of any length.
pub(super) fn any_length<T: Real>(space: &Space, lines: Lines) -> Result<Box<dyn ComplexStep<T>>> {
    Ok(if stockham::takes(lines.len) {
        Box::new(Stockham::new(space, lines)?)
    } else {
        Box::new(Bluestein::new(space, lines)?)
    })
}

impl<T: Real> Bluestein<T> {
    fn new(space: &Space, lines: Lines) -> Result<Self> {
        let (len, padded_len) = (lines.len, (2 * lines.len - 1).next_power_of_two());
        let padded = Lines { len: padded_len, ..lines };
        let mut spare = View::zeros(space, "fft: table", [padded_len])?;
        let transform = Stockham::new(space, padded)?;
        // The square is reduced in integers, as its angle would lose digits.
        let chirp = Vec::from_iter((0..len as u128).map(|j| root::<T>((j * j % (2 * len as u128)) as usize, 2 * len)));
        let response = (0..padded_len).map(|j| match chirp.get(j.min(padded_len - j)) {
            Some(factor) => factor.conj() / T::cast(padded_len),
            None => Complex::new(T::ZERO, T::ZERO),
        });
        let (mut response, one_line) = (table(space, response)?, Lines { outer: 1, len: padded_len, inner: 1 });
        let [filter, _] = transform.alternate(space, Direction::Forward, one_line, &mut response, &mut spare)?;
        Ok(Self { lines, padded, filter: filter.try_clone()?, transform, chirp: table(space, chirp.into_iter())? })
    }
}

impl<T: Real> ComplexStep<T> for Bluestein<T> {
    fn work_lens(&self) -> Vec<usize> {
        vec![self.padded.elements(); 2]
    }

    fn run(&self, space: &Space, direction: Direction, data: &mut Flat<Complex<T>>, work: &mut Work<T>) -> Result<()> {
        let (&Self { lines, padded, .. }, flip) = (self, direction.flip());
        let [first, second, ..] = work else { unreachable!("it asks for two buffers") };
        multiply(space, [flip, T::ONE], &self.chirp, (lines, data), (padded, first))?;
        let [spectrum, product] = self.transform.alternate(space, Direction::Forward, padded, first, second)?;
        multiply(space, [T::ONE; 2], &self.filter, (padded, spectrum), (padded, product))?;
        let [convolution, _] = self.transform.alternate(space, Direction::Inverse, padded, product, spectrum)?;
        multiply(space, [T::ONE, flip], &self.chirp, (padded, convolution), (lines, data))
    }
}

/// Multiplies each line by the factors, between two flips. Past the last factor the new lines have zeros.
fn multiply<T: Real>(
    space: &Space,
    [before, after]: [T; 2],
    factors: &Flat<Complex<T>>,
    (old_lines, from): (Lines, &Flat<Complex<T>>),
    (new_lines, to): (Lines, &mut Flat<Complex<T>>),
) -> Result<()> {
    let multiply = kernel!(|position| {
        let (outer, j, inner) = new_lines.split(position);
        to[position] = if j < factors.len() {
            flipped(flipped(from[old_lines.position(outer, j, inner)], before) * factors[j], after)
        } else {
            Complex::new(T::ZERO, T::ZERO)
        };
    });
    space.parallel_for("fft: chirp", 0..new_lines.elements(), multiply)
}
