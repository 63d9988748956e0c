//! The patch test: on any mesh, the solution with a linear field on the surface is that field.

use crate::mesh::Mesh;
use common::report::progress;
use common::vector::Vector;
use einkorn::Result;
use einkorn::prelude::*;
use einkorn_linalg::{Csr, Jacobi, Report, Solver, axpy, norm_max};

const TOLERANCE: f64 = 1e-11;

/// The greatest error at a node.
pub fn error(space: &Space, mesh: &Mesh, matrix: &Csr<f64>, gradient: Vector) -> Result<f64> {
    let (nodes, field) = (mesh.grid.points(), mesh.linear_field(space, gradient)?);
    let mut b = View::zeros(space, "b", [nodes])?;
    space.parallel_for(
        "surface",
        0..nodes,
        kernel!(|node| if mesh.is_on_surface(node) {
            b[node] = field[node]
        }),
    )?;

    // A node on the surface has the equation `x = b`. The first guess meets it, so CG moves only the inner nodes.
    let constrained = |space: &Space, x: &ViewRef<f64, 1>, y: &mut ViewRef<f64, 1>| {
        matrix.spmv(space, x, y)?;
        space.parallel_for(
            "constrain",
            0..nodes,
            kernel!(|node| if mesh.is_on_surface(node) {
                y[node] = x[node]
            }),
        )
    };
    let (mut x, jacobi, bar) = (b.try_clone()?, Jacobi::new(space, matrix)?, progress(1000));
    let show = |report: Report| bar.set_position((1000.0 * report.residual.log(TOLERANCE)) as u64);
    Solver::cg().tolerance(TOLERANCE).preconditioner(&jacobi).monitor(&show).solve(space, &constrained, &b, &mut x)?;
    axpy(space, -1.0, &field, &mut x)?;
    norm_max(space, &x)
}
