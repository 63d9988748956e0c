//! Ranks on a Cartesian grid.

use crate::pieces::unravel;
use crate::{Ranks, during, invalid};
use einkorn::Result;
use std::ops::Range;

/// Ranks arranged on a Cartesian grid of `N` axes, in row-major order, each holding one block of a field.
///
/// ```no_run
/// use einkorn::prelude::*;
/// use einkorn_mpi::Grid;
///
/// einkorn_mpi::run(|ranks| {
///     let grid = Grid::new(ranks, [0, 0], [true, false])?;
///     let extents = grid.block(ranks.rank(), [100, 100]).map(|cells| cells.len() + 2);
///     let mut field = View::<f32, 2>::zeros(&Space::auto()?, "field", extents)?;
///     Ok(grid.exchange_halo(&mut field, [1, 1])?)
/// });
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Grid<'a, const N: usize> {
    pub(crate) ranks: &'a Ranks,
    shape: [usize; N],
    pub(crate) periodic: [bool; N],
}

/// Replaces each 0, so that the grid is as near a cube as it can be.
fn complete<const N: usize>(shape: [usize; N], size: usize) -> Result<[usize; N]> {
    let fixed = shape.iter().fold(1_usize, |product, &ranks| product.saturating_mul(ranks.max(1)));
    if fixed == size {
        Ok(shape.map(|ranks| ranks.max(1)))
    } else if shape.contains(&0) && size.is_multiple_of(fixed) {
        let mut shape = shape.map(|ranks| ranks as mpi::Count);
        // SAFETY: the array has `N` entries, whose product but for the zeros divides the size.
        unsafe { mpi::ffi::MPI_Dims_create(size as mpi::Count, N as mpi::Count, shape.as_mut_ptr()) };
        Ok(shape.map(|ranks| ranks as usize))
    } else {
        Err(invalid(format_args!("{size} ranks do not fill the shape {shape:?}")))
    }
}

impl<'a, const N: usize> Grid<'a, N> {
    /// Arranges the ranks, each of which must call this with the same arguments.
    ///
    /// `shape` is the number of ranks along each axis, where 0 lets MPI choose. The two ends of a `periodic` axis are
    /// neighbours.
    pub fn new(ranks: &'a Ranks, shape: [usize; N], periodic: [bool; N]) -> Result<Self> {
        ranks
            .agree(format!("the shape {shape:?} and periodic {periodic:?}"), Ok(()))
            .and_then(|()| Ok(Self { ranks, shape: complete(shape, ranks.size())?, periodic }))
            .map_err(|error| during("cannot make a grid", error))
    }

    /// The number of ranks along each axis.
    pub fn shape(&self) -> [usize; N] {
        self.shape
    }

    /// This rank's place on the grid.
    pub fn coordinates(&self) -> [usize; N] {
        unravel(self.ranks.rank(), self.shape)
    }

    /// The cells that `rank` holds when a field of these extents is shared out as evenly as it can be.
    ///
    /// # Panics
    ///
    /// If there is no such rank.
    pub fn block(&self, rank: usize, extents: [usize; N]) -> [Range<usize>; N] {
        assert!(rank < self.ranks.size(), "a grid of shape {:?} has no rank {rank}", self.shape);
        let place = unravel(rank, self.shape);
        std::array::from_fn(|axis| {
            let (each, spare) = (extents[axis] / self.shape[axis], extents[axis] % self.shape[axis]);
            let start = |place: usize| place * each + place.min(spare);
            start(place[axis])..start(place[axis] + 1)
        })
    }
}
