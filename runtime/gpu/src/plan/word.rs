//! Where each of a launch's numbers lies among its argument words.

use einkorn_abi::MAX_DEPENDENCIES;
use einkorn_ir::{Kernel, MAX_RANK};

/// One of a launch's argument words.
#[derive(Clone, Copy)]
pub enum Word {
    Ticket,
    /// Two of the tickets that the launch depends on, in 16 bits each.
    Dependencies(usize),
    Sequence,
    Groups,
    /// The number of partial results that an earlier pass left, or 0 in the first pass.
    Partials,
    /// The positions that work-items share out. Marching or in strips, one stands for several indices.
    Positions,
    /// The tiles that each group of a scan owns, or the positions in each subtree of a reduction.
    Chunk,
    /// The number of indices.
    Items,
    /// Of a dimension, counted from the fastest.
    Start(usize),
    Len(usize),
    Param(usize),
    Offset(usize),
    Span(usize),
    Extent(usize, usize),
    Stride(usize, usize),
}

impl Word {
    pub const DEPENDENCY_PAIRS: usize = MAX_DEPENDENCIES / 2;

    pub fn position(self, kernel: &Kernel) -> usize {
        const FIXED: usize = 7 + 2 * MAX_RANK + Word::DEPENDENCY_PAIRS;
        let view = |view: usize| FIXED + kernel.params.len() + view * (2 + 2 * MAX_RANK);
        match self {
            Self::Ticket => 0,
            Self::Sequence => 1,
            Self::Groups => 2,
            Self::Partials => 3,
            Self::Positions => 4,
            Self::Chunk => 5,
            Self::Items => 6,
            Self::Start(dimension) => 7 + 2 * dimension,
            Self::Len(dimension) => 8 + 2 * dimension,
            Self::Dependencies(pair) => FIXED - 1 - pair,
            Self::Param(param) => FIXED + param,
            Self::Offset(at) => view(at),
            Self::Span(at) => view(at) + 1,
            Self::Extent(at, axis) => view(at) + 2 + 2 * axis,
            Self::Stride(at, axis) => view(at) + 3 + 2 * axis,
        }
    }
}
