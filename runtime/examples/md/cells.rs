//! Cell lists: the atoms of each small cube of space.

use crate::periodic::Periodic;
use common::grid::Grid;
use common::vector::Vector;
use einkorn::Result;
use einkorn::Subview;
use einkorn::prelude::*;
use std::array;

/// An atom with a copy of its position, so that a search through a cell reads memory in order.
#[derive(Clone, Copy, Element)]
#[repr(C)]
pub struct Member {
    pub position: Vector,
    pub atom: u32,
}

/// How space is cut into cells.
#[derive(Clone, Copy, Element)]
#[repr(C)]
pub struct Tiling {
    grid: Grid,
    cube: Periodic,
}

#[kernel_fn]
impl Tiling {
    pub fn cell_of(self, position: Vector) -> [usize; 3] {
        array::from_fn(|axis| {
            let side = self.grid.sides[axis];
            // Rounding can put an atom on the far wall.
            ((position[axis] / self.cube.side * side as f64) as usize).min(side - 1)
        })
    }

    /// The number of one of the 27 cells around `centre`, and the shift that brings it there if it is across a wall.
    pub fn nearby(self, centre: [usize; 3], which: usize) -> (usize, Vector) {
        let steps = [which % 3, which / 3 % 3, which / 9];
        let wrapped: [_; 3] = array::from_fn(|axis| {
            let last = self.grid.sides[axis] - 1;
            match centre[axis] + steps[axis] {
                0 => (last, -self.cube.side),
                next if next > last + 1 => (0, self.cube.side),
                next => (next - 1, 0.0),
            }
        });
        (self.grid.number(wrapped.map(|(cell, _)| cell)), Vector(wrapped.map(|(_, shift)| shift)))
    }
}

#[derive(Capture)]
pub struct Cells {
    pub tiling: Tiling,
    counts: View<u32, 1>,
    members: View<Member, 2>,
}

#[kernel_fn]
impl Cells {
    pub fn members(&self, cell: usize) -> Subview<'_, Member, 1> {
        self.members.slice((cell, 0..self.counts[cell] as usize))
    }
}

impl Cells {
    /// Empty cells that are at least `width` wide.
    pub fn new(space: &Space, cube: Periodic, width: f64) -> Result<Self> {
        let side = (cube.side / width) as usize;
        let grid = Grid { sides: [side; 3] };
        Ok(Self {
            tiling: Tiling { grid, cube },
            counts: View::zeros(space, "cell counts", [grid.points()])?,
            members: View::zeros(space, "cell members", Layout::right([grid.points(), 8]))?,
        })
    }

    /// Puts each atom in its cell. If a cell overflows, the lists grow and are filled again.
    pub fn fill(&mut self, space: &Space, positions: &ViewRef<Vector, 1>) -> Result<()> {
        loop {
            self.counts.fill(0)?;
            let (counts, [cells, room]) = (self.counts.as_atomic(), self.members.extents());
            let (tiling, members) = (self.tiling, &mut self.members);
            let place = kernel!(|atom| {
                let position = positions[atom];
                let cell = tiling.grid.number(tiling.cell_of(position));
                let slot = counts.fetch_add(cell, 1) as usize;
                if slot < members.extent(1) {
                    members[[cell, slot]] = Member { position, atom: atom as u32 };
                }
                slot + 1
            });
            // Atoms draw their slots in any order, which a reproducible space would refuse.
            let fullest = space.ordinary().parallel_reduce("fill cells", 0..positions.len(), Max, place)?;
            if fullest <= room {
                return self.sort(space);
            }
            self.members.resize([cells, fullest + fullest / 4])?;
        }
    }

    /// Puts each cell's atoms in order, so that forces are added in the same order on every run.
    fn sort(&mut self, space: &Space) -> Result<()> {
        let Self { counts, members, .. } = self;
        let insert = kernel!(|cell| for next in 1..counts[cell] as usize {
            let (member, mut slot) = (members[[cell, next]], next);
            while slot > 0 && members[[cell, slot - 1]].atom > member.atom {
                members[[cell, slot]] = members[[cell, slot - 1]];
                slot -= 1;
            }
            members[[cell, slot]] = member;
        });
        space.parallel_for("sort cells", 0..counts.len(), insert)
    }
}
