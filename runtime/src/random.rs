//! Counter-based random numbers: Philox4x32-10, of Salmon, Moraes, Dror and Shaw (2011).

use crate::slots::intrinsics;
use crate::{Element, Integer, Real, kernel_fn};
use einkorn_front::Intrinsic;
use std::ops::Range;

/// The high word of a product, with no type wider than 32 bits.
#[kernel_fn]
fn high_word_by_halves(a: u32, b: u32) -> u32 {
    let (a_low, a_high, b_low, b_high) = (a & 0xffff, a >> 16, b & 0xffff, b >> 16);
    let first = a_high * b_low + ((a_low * b_low) >> 16);
    let second = a_low * b_high + (first & 0xffff);
    a_high * b_high + (first >> 16) + (second >> 16)
}

/// The high and low words of a product.
#[kernel_fn]
fn wide_product(a: u32, b: u32) -> (u32, u32) {
    // A `usize` has 32 bits exactly where the device lacks 64-bit integers. Its compiler keeps one branch.
    let has_64_bits = 1_usize << 16 << 16 != 0;
    (if has_64_bits { ((a as usize * b as usize) >> 16 >> 16) as u32 } else { high_word_by_halves(a, b) }, a * b)
}

/// A generator of random numbers, for kernels and the host alike.
///
/// Its numbers depend only on its seed, its [`stream`](Self::stream) and its [`step`](Self::step). So give each
/// iteration a stream, and the results depend on no backend, device or order of execution. A launch in which every
/// iteration would draw the same numbers is an error. It is not cryptographic.
///
/// ```
/// use einkorn::{Random, prelude::*};
///
/// let (space, random) = (Space::auto()?, Random::new(2024));
/// let hits = space.parallel_reduce("darts", 0..10_000, Sum, kernel!(|i| {
///     let mut own = random.stream(i);
///     let (x, y) = (own.uniform::<f32>(), own.uniform::<f32>());
///     u32::from(x * x + y * y < 1.0)
/// }))?;
/// assert!((7700..8000).contains(&hits));
/// # Ok::<(), einkorn::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Element)]
pub struct Random {
    origin: Origin,
    /// The number of the next block, low word first. Its high word adds to the step.
    block: (u32, u32),
    /// The first `left` of these are the rest of the last block.
    words: (u32, u32, u32, u32),
    left: u32,
}

/// What chooses a generator's numbers. No draw changes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Element)]
struct Origin {
    key: (u32, u32),
    step: u32,
    stream: (u32, u32),
    /// The key of the streams that are made from this generator.
    inner_key: (u32, u32),
    /// Clear only in a view of zeros.
    is_seeded: bool,
}

impl Origin {
    // Tells the elaborator of a draw, so that a launch can be refused if all its iterations would share it.
    intrinsics! { fn draws_from_marked_kernel_fn(self) -> () = Intrinsic::Draw => {} }
}

/// The key of the streams inside a stream: its number, enciphered by Philox2x32-10. So no two streams share one.
#[kernel_fn]
fn inner_key((mut low, mut high): (u32, u32), (mut key, mut other): (u32, u32)) -> (u32, u32) {
    for _ in 0..10 {
        let product = wide_product(0xd256_d193, low);
        (low, high, key, other) = (product.0 ^ high ^ key, product.1, other, key + 0x9e37_79b9);
    }
    (low, high)
}

impl Random {
    /// The start of step 0 of stream 0. Call this on the host, and let kernels capture the result.
    pub const fn new(seed: u64) -> Self {
        let key = (seed as u32, (seed >> 32) as u32);
        let origin = Origin { key, step: 0, stream: (0, 0), inner_key: key, is_seeded: true };
        Self { origin, block: (0, 0), words: (0, 0, 0, 0), left: 0 }
    }
}

#[kernel_fn]
impl Random {
    /// Philox4x32-10 itself: the four words for a counter and a key.
    pub fn philox(counter: [u32; 4], key: [u32; 2]) -> [u32; 4] {
        let ([mut a, mut b, mut c, mut d], [mut key_0, mut key_1]) = (counter, key);
        for _ in 0..10 {
            let (first, second) = (wide_product(0xd251_1f53, a), wide_product(0xcd9e_8d57, c));
            (a, b, c, d) = (second.0 ^ b ^ key_0, second.1, first.0 ^ d ^ key_1, first.1);
            (key_0, key_1) = (key_0 + 0x9e37_79b9, key_1 + 0xbb67_ae85);
        }
        [a, b, c, d]
    }

    /// The start of a stream, at this step. Streams never overlap.
    ///
    /// They nest: those of `random.stream(rank)` are new ones, which no other rank has.
    #[must_use]
    pub fn stream(self, index: usize) -> Random {
        let (key, stream) = (self.origin.inner_key, (index as u32, (index >> 16 >> 16) as u32));
        let step = self.origin.step + self.block.1;
        Random::start(Origin { key, step, stream, inner_key: inner_key(stream, key), is_seeded: true })
    }

    /// The start of another step, such as a time step, with this seed and stream. A step lasts for 2^34 words, and
    /// then runs on into the next.
    #[must_use]
    pub fn step(self, step: u32) -> Random {
        Random::start(Origin { step, ..self.origin })
    }

    fn start(origin: Origin) -> Random {
        Random { origin, block: (0, 0), words: (0, 0, 0, 0), left: 0 }
    }

    /// The next word.
    pub fn next_u32(&mut self) -> u32 {
        self.origin.draws_from();
        if self.left == 0 {
            let Origin { key, step, stream, is_seeded, .. } = self.origin;
            assert!(
                is_seeded,
                "a random generator is all zeros, as in a new view, so every iteration would draw the same numbers; store `random.stream(i)` in each element first"
            );
            let [a, b, c, d] = Random::philox([self.block.0, step + self.block.1, stream.0, stream.1], [key.0, key.1]);
            (self.words, self.left) = ((a, b, c, d), 4);
            self.block.0 += 1;
            self.block.1 += u32::from(self.block.0 == 0);
        }
        let (word, second, third, fourth) = self.words;
        self.words = (second, third, fourth, 0);
        self.left -= 1;
        word
    }

    /// The next two words, the low one first.
    pub fn next_u64(&mut self) -> u64 {
        u64::from(self.next_u32()) | u64::from(self.next_u32()) << 32
    }

    /// An integer from a range, each as likely as any other. An empty range panics, or faults in a kernel.
    pub fn range<T: Integer>(&mut self, range: Range<T>) -> T {
        assert!(
            range.start < range.end,
            "a random integer cannot come from the empty range {}..{}",
            range.start,
            range.end
        );
        let last = (range.end - range.start - T::ONE).cast_unsigned();
        // The method depends on the range's length and not on its type, as a `usize` differs between devices.
        let (last_low, last_high) =
            (u32::cast(last), if const { size_of::<T>() == 8 } { u32::cast(last >> 16 >> 16) } else { 0 });
        if last_high == 0 {
            return range.start + T::cast(self.at_most(last_low));
        }
        loop {
            let (high, low) = (self.at_most(last_high), self.next_u32());
            if high < last_high || low <= last_low {
                return range.start + (T::cast(high) << 16 << 16 | T::cast(low));
            }
        }
    }

    /// Scales a word, and rejects the few that would make some results likelier (Lemire's method).
    fn at_most(&mut self, last: u32) -> u32 {
        loop {
            let word = self.next_u32();
            if last == u32::MAX {
                return word;
            }
            let count = last + 1;
            let (scaled, fraction) = wide_product(word, count);
            if fraction >= count || fraction >= count.wrapping_neg() % count {
                return scaled;
            }
        }
    }

    /// A number from 0 up to but not including 1: a multiple of 2^-24 from one word, or for `f64` of 2^-53 from two.
    pub fn uniform<T: Real>(&mut self) -> T {
        let coarse = T::cast(self.next_u32() >> 8) * T::of(const { 1.0 / (1 << 24) as f64 });
        if const { size_of::<T>() == 4 } {
            coarse
        } else {
            coarse + T::cast(self.next_u32() >> 3) * T::of(const { 1.0 / (1_u64 << 53) as f64 })
        }
    }

    /// A normal number with mean 0 and variance 1, from two uniform ones (Box and Muller's method).
    ///
    /// Its magnitude is at most 5.8, or for `f64` 8.6. Its last bits depend on the backend's `ln` and `cos`.
    pub fn normal<T: Real>(&mut self) -> T {
        let radius = (T::of(-2.0) * (T::ONE - self.uniform::<T>()).ln()).sqrt();
        radius * (T::of(2.0) * T::PI * self.uniform::<T>()).cos()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn halves_give_the_high_word() {
        let mut random = Random::new(1);
        let edges = [0, 1, 0xffff, 0x1_0000, 0xffff_0000, u32::MAX];
        let words = Vec::from_iter(edges.into_iter().chain((0..100).map(|_| random.next_u32())));
        for (&a, &b) in words.iter().flat_map(|a| words.iter().map(move |b| (a, b))) {
            assert_eq!(u64::from(high_word_by_halves(a, b)), (u64::from(a) * u64::from(b)) >> 32, "{a} * {b}");
        }
    }

    #[test]
    fn a_step_runs_on_into_the_next() {
        let mut random = Random { block: (u32::MAX, 0), ..Random::new(1).step(6) };
        (0..4).for_each(|_| _ = random.next_u32());
        assert_eq!(random.next_u32(), Random::new(1).step(7).next_u32());
    }
}
