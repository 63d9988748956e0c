//! Neighbour lists: for each atom, the others within reach.

use crate::cells::{Cells, Member};
use crate::periodic::Periodic;
use common::vector::Vector;
use einkorn::prelude::*;
use einkorn::{Result, Subview};

#[derive(Capture)]
pub struct Neighbours {
    pub lengths: View<u32, 1>,
    /// Indexed by atom and slot. Bare extents put one atom's slots side by side on a CPU, and one slot's atoms on a GPU.
    lists: View<u32, 2>,
    /// Where the atoms were when the lists were built.
    pub origins: View<Vector, 1>,
    #[capture(skip)]
    cells: Cells,
    reach: f64,
}

#[kernel_fn]
impl Neighbours {
    pub fn of(&self, atom: usize) -> Subview<'_, u32, 1> {
        self.lists.slice((atom, 0..self.lengths[atom] as usize))
    }
}

impl Neighbours {
    /// The cube's side must be at least twice the `reach`, so that an atom meets only one image of another.
    pub fn new(space: &Space, positions: &ViewRef<Vector, 1>, cube: Periodic, reach: f64) -> Result<Self> {
        let atoms = positions.len();
        let mut neighbours = Self {
            lengths: View::zeros(space, "list lengths", [atoms])?,
            lists: View::zeros(space, "neighbour lists", [atoms, 16])?,
            origins: View::zeros(space, "origins", [atoms])?,
            cells: Cells::new(space, cube, reach)?,
            reach,
        };
        neighbours.build(space, positions)?;
        Ok(neighbours)
    }

    /// If a list overflows, the lists grow and are built again.
    pub fn build(&mut self, space: &Space, positions: &ViewRef<Vector, 1>) -> Result<()> {
        deep_copy(&mut self.origins, positions)?;
        self.cells.fill(space, positions)?;
        loop {
            let (longest, [atoms, room]) = (self.search(space, positions)?, self.lists.extents());
            if longest <= room {
                return Ok(());
            }
            self.lists.resize([atoms, longest + longest / 4])?;
        }
    }

    /// Lists the neighbours that fit, and gives the most that any atom has.
    fn search(&mut self, space: &Space, positions: &ViewRef<Vector, 1>) -> Result<usize> {
        let (cells, lists) = (&self.cells, &mut self.lists);
        let search = kernel!(|atom| {
            let (position, mut length) = (positions[atom], 0);
            let centre = cells.tiling.cell_of(position);
            for (cell, shift) in (0..27).map(|which| cells.tiling.nearby(centre, which)) {
                let offset = shift - position;
                let is_near = |other: &&Member| (other.position + offset).norm_squared() < self.reach * self.reach;
                for other in cells.members(cell).iter().filter(is_near).filter(|other| other.atom as usize != atom) {
                    if length < lists.extent(1) {
                        lists[[atom, length]] = other.atom;
                    }
                    length += 1;
                }
            }
            self.lengths[atom] = length as u32;
            length
        });
        space.parallel_reduce("find neighbours", 0..positions.len(), Max, search)
    }
}
