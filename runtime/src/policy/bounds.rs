//! A policy as numbers.

use super::MAX_DIMENSIONS;

/// The range of a launch, and the hints for teams.
#[derive(Default)]
pub struct Bounds {
    /// The first and last coordinate in each dimension. Coordinates go up by 1 from the first index, whatever the step.
    pub(crate) indices: [(i128, i128); MAX_DIMENSIONS],
    /// None if every step is 1, so that each coordinate is the index itself.
    pub(crate) steps: Option<[u64; MAX_DIMENSIONS]>,
    pub(crate) team_size: u32,
    pub(crate) lanes: u32,
}

impl Bounds {
    /// The index that the kernel gets at a coordinate.
    pub(crate) fn index(&self, axis: usize, coordinate: i128) -> i128 {
        let first = self.indices[axis].0;
        self.steps.map_or(coordinate, |steps| first + i128::from(steps[axis]) * (coordinate - first))
    }

    /// The first and last index that the kernel gets.
    pub(crate) fn ends(&self, axis: usize) -> (i128, i128) {
        (self.indices[axis].0, self.index(axis, self.indices[axis].1))
    }
}

/// How a host loop gets from a coordinate to an index. It is a type, so that a plain range pays nothing for steps.
pub trait Stepping: Copy + Sync {
    /// Leaves bounds that mean what [`Self::index`] does, as the proofs go by those.
    fn new(bounds: &mut Bounds) -> Self;

    /// As [`Bounds::index`], on the bits of the numbers.
    fn index(&self, axis: usize, coordinate: u64) -> u64;
}

#[derive(Clone, Copy)]
pub struct UnitSteps;

impl Stepping for UnitSteps {
    #[inline(always)]
    fn new(bounds: &mut Bounds) -> Self {
        bounds.steps = None;
        Self
    }

    #[inline(always)]
    fn index(&self, _: usize, coordinate: u64) -> u64 {
        coordinate
    }
}

/// For each dimension, the index at the coordinate 0, and the step.
#[derive(Clone, Copy)]
pub struct AnySteps([(u64, u64); MAX_DIMENSIONS]);

impl Stepping for AnySteps {
    fn new(bounds: &mut Bounds) -> Self {
        Self(std::array::from_fn(|axis| {
            let (first, step) = (bounds.indices[axis].0 as u64, bounds.steps.map_or(1, |steps| steps[axis]));
            (first.wrapping_sub(step.wrapping_mul(first)), step)
        }))
    }

    #[inline(always)]
    fn index(&self, axis: usize, coordinate: u64) -> u64 {
        let (origin, step) = self.0[axis];
        origin.wrapping_add(step.wrapping_mul(coordinate))
    }
}
