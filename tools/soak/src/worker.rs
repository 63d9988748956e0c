//! One thread's state, and the random inputs of its steps.

use crate::common::Common;
use anyhow::Result;
use einkorn::prelude::*;
use fastrand::Rng;

pub struct Worker<'a> {
    pub common: &'a Common<'a>,
    pub number: usize,
    pub random: Rng,
    /// Instances of the device under test. Each call takes one at random, so views keep passing between them.
    pub spaces: Vec<Space>,
}

impl<'a> Worker<'a> {
    pub fn new(common: &'a Common<'a>, number: usize, random: Rng) -> Result<Self> {
        // Two workers have an instance to themselves. Each compiles its own kernels, so the rest share a third.
        let spaces = vec![common.space.clone(), common.space.instance(1 + number.min(2))?];
        Ok(Self { common, number, random, spaces })
    }

    pub fn space(&mut self) -> Space {
        self.spaces[self.random.usize(..self.spaces.len())].clone()
    }

    /// From 1 to `2^bits`, with each order of magnitude equally likely.
    pub fn len(&mut self, bits: u32) -> usize {
        let most = 1 << self.random.u32(0..=bits);
        self.random.usize(1..=most)
    }

    pub fn numbers(&mut self, len: usize) -> Vec<u32> {
        (0..len).map(|_| self.random.u32(..)).collect()
    }

    /// Random numbers on the device, and the same on the host.
    pub fn input(&mut self, bits: u32) -> Result<(View<u32, 1>, Vec<u32>)> {
        let len = self.len(bits);
        let numbers = self.numbers(len);
        Ok((View::from_slice(&self.space(), "input", [len], &numbers)?, numbers))
    }

    pub fn layout(&mut self, [rows, columns]: [usize; 2]) -> Result<Layout<2>> {
        Ok(match self.random.u8(..3) {
            0 => Layout::left([rows, columns]),
            1 => Layout::right([rows, columns]),
            _ => Layout::strided([rows, columns], [2 * columns + 1, 2])?,
        })
    }
}
