//! Ranks on a Cartesian grid, and the halos that they exchange.

use crate::pieces::unravel;
use crate::transfer::Route;
use crate::{Ranks, during, invalid};
use einkorn::{Element, Result, ViewRef, deep_copy};
use std::ops::Range;

/// The tag of halos, among the collectives.
const HALO: mpi::Tag = 1;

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
    ranks: &'a Ranks,
    shape: [usize; N],
    periodic: [bool; N],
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

/// Calls `pass` with the layers to send and the halo to fill, when layers move up the axis or down it.
fn faces<T: Element, const N: usize>(
    view: &mut ViewRef<T, N>,
    axis: usize,
    width: usize,
    upwards: bool,
    pass: impl FnOnce(&ViewRef<T, N>, &mut ViewRef<T, N>) -> Result<()>,
) -> Result<()> {
    let (extents, extent) = (view.extents(), view.extent(axis));
    let layers =
        |first| -> [_; N] { std::array::from_fn(|d| if d == axis { first..first + width } else { 0..extents[d] }) };
    let (mut low, mut high) = view.split_at_mut(axis, if upwards { width } else { extent - width })?;
    if upwards {
        pass(&*high.subview(layers(extent - 3 * width))?, &mut low)
    } else {
        pass(&*low.subview(layers(width))?, &mut high)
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

    /// Fills a view's halo, edges and corners included, from the neighbours' blocks. Every rank must call this.
    ///
    /// The view is this rank's block with `widths[axis]` more layers at both ends of each axis. A block is at least as
    /// thick as its halo, and neighbours have the same extents but along the axis that joins them. Past the end of an
    /// axis that is not periodic, the halo beside the block is left alone, and its corners get the neighbours' halos.
    ///
    /// An error on one rank is an error on all. The blocks are then unchanged, and the halos hold unspecified values.
    pub fn exchange_halo<T: Element>(&self, view: &mut ViewRef<T, N>, widths: [usize; N]) -> Result<()> {
        let mut exchange = || {
            let route = (&self.ranks.communicators()?.collectives, HALO);
            let mut outcome = self.check_thickness(view.extents(), widths).map_err(|error| self.ranks.blame(error));
            // Each axis sends the halos that those before it have filled, which is how the corners arrive.
            for (axis, width) in widths.into_iter().enumerate().filter(|&(axis, _)| self.has_neighbours(axis)) {
                for upwards in [true, false] {
                    // After an error, the width may not fit, and only the error is sent.
                    let width = if outcome.is_ok() { width } else { 0 };
                    outcome = faces(view, axis, width, upwards, |sent, halo| {
                        self.shift(route, axis, upwards, (sent, halo), outcome)
                    });
                }
            }
            self.ranks.agree(format!("a halo of widths {widths:?}"), outcome)
        };
        exchange().map_err(|error| during(format_args!("cannot exchange the halo of view `{}`", view.label()), error))
    }

    fn has_neighbours(&self, axis: usize) -> bool {
        self.shape[axis] > 1 || self.periodic[axis]
    }

    fn check_thickness(&self, extents: [usize; N], widths: [usize; N]) -> Result<()> {
        match (0..N).find(|&axis| self.has_neighbours(axis) && extents[axis] / 3 < widths[axis]) {
            None => Ok(()),
            Some(axis) => Err(invalid(format_args!(
                "along axis {axis}, the extents {extents:?} leave a block thinner than its halo of width {}",
                widths[axis]
            ))),
        }
    }

    fn neighbour(&self, axis: usize, upwards: bool) -> Option<usize> {
        let (place, count) = (self.coordinates()[axis], self.shape[axis]);
        let (next, end) = if upwards { (place + 1, count - 1) } else { (place + count - 1, 0) };
        let stride: usize = self.shape[axis + 1..].iter().product();
        (place != end || self.periodic[axis]).then(|| self.ranks.rank() - place * stride + next % count * stride)
    }

    /// Moves every rank's layers one place along the axis.
    fn shift<T: Element>(
        &self,
        route: Route,
        axis: usize,
        upwards: bool,
        (sent, halo): (&ViewRef<T, N>, &mut ViewRef<T, N>),
        earlier: Result<()>,
    ) -> Result<()> {
        if self.shape[axis] == 1 {
            // The rank is its own neighbour, so the layers need not leave the device.
            return earlier.and_then(|()| deep_copy(halo, sent).map_err(|error| self.ranks.blame(error)));
        }
        let (to, from) = (self.neighbour(axis, upwards), self.neighbour(axis, !upwards));
        self.ranks.transfer(route, to.map(|to| (sent, to)), from.map(|from| (halo, from)), earlier.err())
    }
}
