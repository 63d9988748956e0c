//! The portable transform of lengths whose prime factors are small.
//!
//! Each pass joins transforms of some length, its *span*, into ones that are `RADIX` times as long. It goes from one
//! buffer to another, which lets it leave them in order. A thread does one butterfly in its registers, and neighbouring
//! threads read neighbouring elements along any axis.

use super::lines::{ComplexStep, Direction, Flat, Lines, Work, flipped};
use super::roots::{root, table};
use einkorn::{Complex, Real, Result, Space, View, deep_copy, kernel, kernel_fn};
use std::array;

pub(super) struct Stockham<T> {
    lines: Lines,
    /// The span and the radix of each pass.
    passes: Vec<(usize, usize)>,
    /// A pass finds the factor for element `k` of its transform `r` at `r * span + k`, which no other pass uses.
    twiddles: View<Complex<T>, 1>,
}

/// The fewest radices that multiply to `len`, if there are any.
fn radices(len: usize) -> Option<Vec<usize>> {
    let (twos, mut rest) = (len.trailing_zeros(), len >> len.trailing_zeros());
    let passes = twos.div_ceil(4);
    let mut radices = Vec::from_iter((0..passes).map(|pass| 1 << ((twos + pass) / passes)));
    for prime in [3, 5, 7] {
        while rest.is_multiple_of(prime) {
            rest /= prime;
            radices.push(prime);
        }
    }
    (rest == 1).then_some(radices)
}

pub(super) fn takes(len: usize) -> bool {
    radices(len).is_some()
}

impl<T: Real> Stockham<T> {
    /// The length is one that it [`takes`].
    pub fn new(space: &Space, lines: Lines) -> Result<Self> {
        let radices = radices(lines.len).expect("the length has only small factors");
        let spans = radices.iter().scan(1, |span, radix| Some(std::mem::replace(span, *span * radix)));
        let passes = Vec::from_iter(spans.zip(radices.iter().copied()));
        let twiddles = passes.iter().flat_map(|&(span, radix)| {
            (span..span * radix).map(move |position| root(position / span * (position % span), span * radix))
        });
        let twiddles = table(space, std::iter::once(root(0, 1)).chain(twiddles))?;
        Ok(Self { lines, passes, twiddles })
    }

    /// Transforms the lines in `from`, which may be fewer than were planned. Gives the buffer that has the result, and the other.
    pub fn alternate<'a>(
        &self,
        space: &Space,
        direction: Direction,
        lines: Lines,
        mut from: &'a mut Flat<Complex<T>>,
        mut to: &'a mut Flat<Complex<T>>,
    ) -> Result<[&'a mut Flat<Complex<T>>; 2]> {
        for &(span, radix) in &self.passes {
            let pass = match radix {
                2 => pass::<T, 2>,
                3 => pass::<T, 3>,
                4 => pass::<T, 4>,
                5 => pass::<T, 5>,
                7 => pass::<T, 7>,
                8 => pass::<T, 8>,
                _ => pass::<T, 16>,
            };
            pass(space, direction.flip(), lines, span, &self.twiddles, from, to)?;
            (from, to) = (to, from);
        }
        Ok([from, to])
    }
}

impl<T: Real> ComplexStep<T> for Stockham<T> {
    fn work_lens(&self) -> Vec<usize> {
        vec![self.lines.elements()]
    }

    fn run(&self, space: &Space, direction: Direction, data: &mut Flat<Complex<T>>, work: &mut Work<T>) -> Result<()> {
        let mut spare = work[0].subview_mut((..data.len(),))?;
        let [result, other] = self.alternate(space, direction, self.lines, data, &mut spare)?;
        if self.passes.len() % 2 == 1 { deep_copy(other, result) } else { Ok(()) }
    }
}

fn pass<T: Real, const RADIX: usize>(
    space: &Space,
    flip: T,
    lines: Lines,
    span: usize,
    twiddles: &Flat<Complex<T>>,
    from: &Flat<Complex<T>>,
    to: &mut Flat<Complex<T>>,
) -> Result<()> {
    let roots: [Complex<T>; RADIX] = array::from_fn(|k| root(k, RADIX));
    // The distances between a butterfly's inputs, and between its outputs.
    let (inner, reading, writing) = (lines.inner, lines.len / RADIX * lines.inner, span * lines.inner);
    let pass = kernel!(|number| {
        // A constant that a kernel only names is captured as any number is, and its loop is not unrolled.
        let radix = const { RADIX };
        let source = number / reading * reading * radix + number % reading;
        let target = number / writing * writing * radix + number % writing;
        let k = number % writing / inner;
        let values = array::from_fn(|r| {
            let value = flipped(from[source + r * reading], flip);
            if r == 0 { value } else { value * twiddles[r * span + k] }
        });
        let values = if const { RADIX.is_power_of_two() } { by_halves(values, roots) } else { directly(values, roots) };
        for r in 0..radix {
            to[target + r * writing] = flipped(values[r], flip);
        }
    });
    space.parallel_for("fft: pass", 0..lines.elements() / RADIX, pass)
}

#[kernel_fn]
fn turned<T: Real, const N: usize>(value: Complex<T>, roots: [Complex<T>; N], power: usize) -> Complex<T> {
    if power == 0 { value } else { value * roots[power] }
}

#[kernel_fn]
fn directly<T: Real, const N: usize>(values: [Complex<T>; N], roots: [Complex<T>; N]) -> [Complex<T>; N] {
    array::from_fn(|k| (1..N).fold(values[0], |sum, j| sum + turned(values[j], roots, j * k % N)))
}

/// Pease's form, whose stages all move their values alike, and leave them with the bits of their indices reversed.
#[kernel_fn]
fn by_halves<T: Real, const N: usize>(mut values: [Complex<T>; N], roots: [Complex<T>; N]) -> [Complex<T>; N] {
    for stage in 0..const { N.ilog2() } {
        let old = values;
        for j in 0..const { N / 2 } {
            let (low, high) = (old[j], old[j + N / 2]);
            values[2 * j] = low + high;
            values[2 * j + 1] = turned(low - high, roots, j & (N - (1 << stage)));
        }
    }
    array::from_fn(|k| values[((k as u32).reverse_bits() >> const { 32 - N.ilog2() }) as usize])
}
