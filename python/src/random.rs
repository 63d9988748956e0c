//! Einkorn's generator, which host code and kernels share.

use crate::errors::{Result, bad_value};
use einkorn::__dynamic::words_of;
use einkorn::{Capture, Random as Generator, kernel};
use einkorn_front::{Description, Kind, Type};
use parking_lot::Mutex;
use pyo3::prelude::*;

/// Counter-based random numbers, which are the same on every backend.
///
/// A kernel gives each iteration its own numbers with `stream(i)`, and each launch with `step(t)`.
#[pyclass(frozen, module = "einkorn")]
pub struct Random(Mutex<Generator>);

#[pymethods]
impl Random {
    #[new]
    fn new(seed: u64) -> Self {
        Self(Generator::new(seed).into())
    }

    /// An independent generator for an iteration, a particle or the like.
    fn stream(&self, index: isize) -> Self {
        Self(self.0.lock().stream(index.cast_unsigned()).into())
    }

    /// An independent generator for a step of time.
    fn step(&self, step: u32) -> Self {
        Self(self.0.lock().step(step).into())
    }

    /// A float from 0 up to 1.
    fn uniform(&self) -> f64 {
        self.0.lock().uniform()
    }

    /// A float with the mean 0 and the variance 1.
    fn normal(&self) -> f64 {
        self.0.lock().normal()
    }

    /// An integer from `start` up to `end`.
    fn integer(&self, start: isize, end: isize) -> Result<isize> {
        if start >= end {
            return bad_value(format_args!("a random integer cannot come from the empty range {start}..{end}"));
        }
        Ok(self.0.lock().range(start..end))
    }
}

impl Random {
    pub fn words(&self) -> Vec<u64> {
        words_of(&*self.0.lock())
    }
}

pub fn ty() -> Type {
    Generator::ty()
}

fn description<K: Capture>(_: K) -> Option<Description> {
    if let Type::Record { kind: Kind::Function(describe), .. } = K::ty() { Some(describe()) } else { None }
}

/// A method as a helper. It takes a tuple of the generator and the arguments, and gives the result and the generator after.
pub fn method(name: &str) -> Option<Description> {
    match name {
        "stream" => description(kernel!(|given: (Generator, isize)| (given.0.stream(given.1 as usize), given.0))),
        "step" => description(kernel!(|given: (Generator, isize)| (given.0.step(given.1 as u32), given.0))),
        "uniform" => description(kernel!(|given: (Generator,)| {
            let mut random = given.0;
            (random.uniform::<f64>(), random)
        })),
        "normal" => description(kernel!(|given: (Generator,)| {
            let mut random = given.0;
            (random.normal::<f64>(), random)
        })),
        "integer" => description(kernel!(|given: (Generator, isize, isize)| {
            let mut random = given.0;
            (random.range(given.1..given.2), random)
        })),
        _ => None,
    }
}
