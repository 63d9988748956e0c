//! A kernel is a closure, and a launch is a `for` loop.

use super::Result;
use std::iter::StepBy;
use std::ops::{Range, RangeInclusive};

macro_rules! kernel {
    ($($closure:tt)*) => { $($closure)* };
}
pub(crate) use kernel;

pub trait Returns {
    type Output;
}

impl<T> Returns for fn(usize) -> T {
    type Output = T;
}

pub trait KernelFn<Signature: Returns> {
    fn call(&mut self, argument: usize) -> Signature::Output;
}

impl<T, F: FnMut(usize) -> T> KernelFn<fn(usize) -> T> for F {
    fn call(&mut self, argument: usize) -> T {
        self(argument)
    }
}

pub trait Indices {
    type Index;

    fn indices(self) -> Vec<Self::Index>;
}

macro_rules! ranges {
    ($($range:ty: $Index:ty),*) => {$(
        impl Indices for $range {
            type Index = $Index;

            fn indices(self) -> Vec<$Index> {
                self.collect()
            }
        }
    )*};
}

ranges!(Range<usize>: usize, StepBy<Range<usize>>: usize, RangeInclusive<i32>: i32, StepBy<RangeInclusive<i32>>: i32);

impl<R: Indices<Index = usize>> Indices for [R; 2] {
    type Index = [usize; 2];

    fn indices(self) -> Vec<[usize; 2]> {
        let [rows, columns] = self.map(R::indices);
        rows.iter().flat_map(|&row| columns.iter().map(move |&column| [row, column])).collect()
    }
}

pub struct Space;

impl Space {
    pub fn parallel_for<I>(&self, _label: &str, range: impl Indices<Index = I>, kernel: impl FnMut(I)) -> Result<()> {
        range.indices().into_iter().for_each(kernel);
        Ok(())
    }
}
