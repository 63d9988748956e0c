//! The user's own code behind Einkorn's traits, which the IR would know nothing of.
use einkorn::prelude::*;
use einkorn::{Coordinate, Policy, Reducer, ViewIndex};

#[derive(Clone, Copy, Element)]
struct Mine(u8);

impl Reducer<Mine, usize> for (Sum,) {
    type Output = (usize,);

    fn identity(&self) -> (usize,) {
        (999,)
    }

    fn lift(&self, _: Mine, _: usize) -> (usize,) {
        (999,)
    }

    fn join(&self, earlier: (usize,), _: (usize,)) -> (usize,) {
        earlier
    }
}

impl ViewIndex<1> for Mine {}

impl Coordinate for Mine {}

/// Negative bounds for an unsigned index would pass every proof, but their type has no name.
impl Policy<usize> for Mine {}

#[derive(Clone, Copy)]
struct Dangling(&'static u8);

impl Element for Dangling {}

#[kernel_fn]
trait Place {
    fn at(&self) -> usize {
        0
    }
}

/// Kernels would still have the default method.
impl Place for Mine {
    fn at(&self) -> usize {
        999
    }
}

impl KernelFn<fn(usize) -> usize> for Mine {}

fn main() {}
