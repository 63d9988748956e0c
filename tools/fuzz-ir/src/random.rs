//! Random numbers that never change, so that a seed names the same kernels for good.

/// SplitMix64.
pub struct Random(u64);

const STEP: u64 = 0x9e37_79b9_7f4a_7c15;

impl Random {
    /// The sequence of a list of numbers, such as a seed and a kernel's number.
    pub fn of(key: &[u64]) -> Self {
        Self(key.iter().fold(0, |state, part| Self(state ^ part).word()))
    }

    pub fn word(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(STEP);
        let word = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let word = (word ^ word >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        word ^ word >> 31
    }

    pub fn below(&mut self, end: usize) -> usize {
        ((u128::from(self.word()) * end as u128) >> 64) as usize
    }

    pub fn one_in(&mut self, odds: usize) -> bool {
        self.below(odds) == 0
    }

    pub fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }

    /// One of the items, if there are any. The later ones are likelier.
    pub fn recent<T: Copy>(&mut self, items: &[T]) -> Option<T> {
        let back = if self.one_in(3) { self.below(items.len()) } else { self.word().trailing_zeros() as usize };
        items.iter().rev().nth(back).or(items.last()).copied()
    }
}
