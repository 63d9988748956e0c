//! The unit cube, cut into 8-node bricks.

use common::grid::Grid;
use common::vector::Vector;
use einkorn::Result;
use einkorn::prelude::*;
use std::array;

#[derive(Capture)]
pub struct Mesh {
    pub grid: Grid,
    pub positions: View<Vector, 1>,
    /// The node at each corner of each element. A corner's number has one bit for each axis.
    pub nodes: View<u32, 2>,
}

#[kernel_fn]
impl Mesh {
    pub fn corner(&self, element: usize, corner: usize) -> Vector {
        self.positions[self.nodes[[element, corner]]]
    }

    pub fn is_on_surface(&self, node: usize) -> bool {
        self.grid.point(node).iter().zip(self.grid.sides).any(|(&place, side)| place == 0 || place == side - 1)
    }
}

impl Mesh {
    pub fn cube(space: &Space, side: usize) -> Result<Self> {
        let (grid, elements) = (Grid { sides: [side + 1; 3] }, Grid { sides: [side; 3] });
        let mut positions = View::zeros(space, "positions", [grid.points()])?;
        let place = kernel!(|node| positions[node] = 1.0 / side as f64 * Vector::from(grid.point(node)));
        space.parallel_for("place nodes", 0..grid.points(), place)?;

        // A team reads one element's corners together, on any device.
        let mut nodes = View::zeros(space, "nodes", Layout::right([elements.points(), 8]))?;
        let connect = kernel!(|[element, corner]| {
            let origin = elements.point(element);
            nodes[[element, corner]] = grid.number(array::from_fn(|axis| origin[axis] + (corner >> axis & 1))) as u32;
        });
        space.parallel_for("connect", [0..elements.points(), 0..8], connect)?;
        Ok(Self { grid, positions, nodes })
    }

    pub fn linear_field(&self, space: &Space, gradient: Vector) -> Result<View<f64, 1>> {
        let mut field = View::zeros(space, "field", [self.grid.points()])?;
        let sample = kernel!(|node| field[node] = gradient.dot(self.positions[node]));
        space.parallel_for("linear field", 0..self.grid.points(), sample)?;
        Ok(field)
    }

    /// Moves the inner nodes, so that the elements differ in shape and still fill the cube.
    pub fn distort(&mut self, space: &Space) -> Result<()> {
        let push = kernel!(|node| {
            let bulge: f64 = self.positions[node].0.into_iter().map(|x| x * (1.0 - x)).product();
            self.positions[node] += bulge * Vector([5.0, -3.0, 2.0]);
        });
        space.parallel_for("distort", 0..self.grid.points(), push)
    }
}
