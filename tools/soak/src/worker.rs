//! One thread's share of the load, and the inputs and checks that its steps have in common.

use crate::sharing::Common;
use crate::{faults, launches, sharing, transfers};
use anyhow::{Context, Result, bail, ensure};
use einkorn::prelude::*;
use fastrand::Rng;
use std::fmt::Debug;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};

pub const THREADS: usize = 8;

/// A step checks its own results, and leaves no fault uncollected.
type Step = fn(&mut Worker) -> Result<()>;

pub const STEPS: [(&str, Step); 14] = [
    ("map", launches::map),
    ("grid", launches::grid),
    ("reduce", launches::reduce),
    ("scan", launches::scan),
    ("teams", launches::teams),
    ("copy", transfers::copy),
    ("allocate", transfers::allocate),
    ("count", sharing::count),
    ("hand over", sharing::hand_over),
    ("visit", sharing::visit),
    ("queued fault", faults::queued),
    ("awaited fault", faults::awaited),
    ("team fault", faults::in_a_team),
    ("refusal", faults::refused),
];

/// What the watchdog sees of a worker.
#[derive(Default)]
pub struct Progress {
    pub done: AtomicU64,
    /// The position in [`STEPS`].
    pub current: AtomicUsize,
}

pub struct Worker<'a> {
    pub common: &'a Common<'a>,
    pub number: usize,
    pub random: Rng,
    /// Instances of the device under test. Each call takes one at random, so views keep passing between them.
    spaces: Vec<Space>,
}

impl<'a> Worker<'a> {
    pub fn new(common: &'a Common<'a>, number: usize, random: Rng) -> Result<Self> {
        // Two workers have an instance to themselves. Each compiles its own kernels, so the rest share a third.
        let spaces = vec![common.space.clone(), common.space.instance(1 + number.min(2))?];
        Ok(Self { common, number, random, spaces })
    }

    /// However short the run, the workers together take each step once.
    pub fn work(mut self, progress: &Progress, stop: &AtomicBool) -> Result<()> {
        let mut due = (self.number..STEPS.len()).step_by(THREADS);
        while let Some(position) =
            due.next().or_else(|| (!stop.load(Relaxed)).then(|| self.random.usize(..STEPS.len())))
        {
            progress.current.store(position, Relaxed);
            let ((name, step), done) = (STEPS[position], progress.done.load(Relaxed));
            step(&mut self).with_context(|| format!("thread {}, step {done}, `{name}`", self.number))?;
            progress.done.store(done + 1, Relaxed);
        }
        self.spaces.iter().try_for_each(|space| faults::fence(space, self.number)).context("a fault was left over")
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

pub fn wrapping_sum<'a>(numbers: impl IntoIterator<Item = &'a u32>) -> u32 {
    numbers.into_iter().fold(0, |sum, &number| sum.wrapping_add(number))
}

/// Reports the first difference, and not two long lists.
pub fn same<T: PartialEq + Debug>(what: &str, found: &[T], expected: impl IntoIterator<Item = T>) -> Result<()> {
    let expected = Vec::from_iter(expected);
    ensure!(found.len() == expected.len(), "{what} has {} elements, and not {}", found.len(), expected.len());
    if let Some(at) = found.iter().zip(&expected).position(|(found, expected)| found != expected) {
        bail!("{what} has {:?} at {at} of {}, and not {:?}", found[at], found.len(), expected[at]);
    }
    Ok(())
}
