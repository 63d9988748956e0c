//! Neighbour lists: for each atom, the others within reach.

use crate::cells::Cells;
use crate::periodic::Periodic;
use common::vector::{Vector, add, dot, scaled};
use einkorn::Result;
use einkorn::prelude::*;

pub struct Neighbours {
    pub lengths: View<u32, 1>,
    /// Indexed by atom and slot. Bare extents put one atom's slots side by side on a CPU, and one slot's atoms on a GPU.
    pub lists: View<u32, 2>,
    /// Where the atoms were when the lists were built.
    pub origins: View<Vector, 1>,
    cells: Cells,
    reach: f64,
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
        let Cells { tiling, counts, members } = &self.cells;
        let (tiling, lists) = (*tiling, &mut self.lists);
        let search = kernel!(|atom| {
            let (centre, mut length) = (tiling.cell_of(positions[atom]), 0);
            for which in 0..27 {
                let (cell, shift) = tiling.nearby(centre, which);
                let offset = add(shift, scaled(-1.0, positions[atom]));
                for slot in 0..counts[cell] as usize {
                    let other = members[[cell, slot]];
                    let apart = add(other.position, offset);
                    if dot(apart, apart) < self.reach * self.reach && other.atom as usize != atom {
                        if length < lists.extent(1) {
                            lists[[atom, length]] = other.atom;
                        }
                        length += 1;
                    }
                }
            }
            self.lengths[atom] = length as u32;
            length
        });
        space.parallel_reduce("find neighbours", 0..positions.len(), Max, search)
    }
}
