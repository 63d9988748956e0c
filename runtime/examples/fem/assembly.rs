//! The stiffness matrix of the Laplacian, by trilinear shape functions and 2 x 2 x 2 Gauss points.

use crate::mesh::Mesh;
use common::sparse::{Matrix, Pattern};
use common::vector::{Vector, add, dot, scaled};
use einkorn::Result;
use einkorn::prelude::*;

/// Half the distance between the Gauss points of the interval from 0 to 1, which is 1 / sqrt(12).
const GAUSS: f64 = 0.288_675_134_594_812_9;

/// The gradient of a corner's shape function at a Gauss point of the unit cube. Points are numbered as corners are.
#[kernel_fn]
fn reference_gradient(corner: usize, point: usize) -> Vector {
    let (mut value, mut slope) = ([0.0; 3], [0.0; 3]);
    for axis in 0..3 {
        value[axis] = if (corner ^ point) >> axis & 1 == 0 { 0.5 + GAUSS } else { 0.5 - GAUSS };
        slope[axis] = if corner >> axis & 1 == 1 { 1.0 } else { -1.0 };
    }
    [slope[0] * value[1] * value[2], value[0] * slope[1] * value[2], value[0] * value[1] * slope[2]]
}

#[kernel_fn]
fn cross(a: Vector, b: Vector) -> Vector {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

/// Where a row keeps a column, by bisection.
#[kernel_fn]
pub fn find_entry(pattern: &Pattern, row: usize, column: u32) -> usize {
    let entries = pattern.entries(row);
    let (mut entry, mut left) = (entries.start, entries.len());
    while left > 1 {
        let half = left / 2;
        entry += if pattern.columns[entry + half] <= column { half } else { 0 };
        left -= half;
    }
    assert!(pattern.columns[entry] == column, "row {row} has no column {column}");
    entry
}

/// Replaces the matrix's values by the sum of the elements' matrices, and gives the mesh's volume.
pub fn assemble(space: &Space, mesh: &Mesh, matrix: &mut Matrix) -> Result<f64> {
    matrix.values.fill(0.0)?;
    let (pattern, values) = (&matrix.pattern, matrix.values.as_atomic());
    let mut corners = Scratch::<Vector, 1>::new([8]);
    let mut inverses = Scratch::<[Vector; 3], 1>::new([8]);
    // By corner and point. The gap after each corner's points puts the corners in different banks of a GPU's memory.
    let mut gradients = Scratch::<Vector, 2>::new(Layout::strided([8, 8], [9, 1])?);

    let add_element = kernel!(|team: Team| {
        let element = team.index();
        team.for_each(0..8, |corner| corners[corner] = mesh.positions[mesh.nodes[[element, corner]] as usize]);

        let volume = team.reduce(0..8, Sum, |point| {
            let mut jacobian = [[0.0; 3]; 3];
            for corner in 0..8 {
                let (position, slope) = (corners[corner], reference_gradient(corner, point));
                for axis in 0..3 {
                    jacobian[axis] = add(jacobian[axis], scaled(slope[axis], position));
                }
            }
            let [u, v, w] = jacobian;
            let determinant = dot(u, cross(v, w));
            assert!(determinant > 0.0, "element {element} is flat or inside out");
            // The inverse carries the root of the point's weight, so a product of two gradients carries all of it.
            let weight = determinant / 8.0;
            let factor = weight.sqrt() / determinant;
            inverses[point] = [scaled(factor, cross(v, w)), scaled(factor, cross(w, u)), scaled(factor, cross(u, v))];
            weight
        });

        team.for_each([0..8, 0..8], |[corner, point]| {
            let ([u, v, w], [du, dv, dw]) = (inverses[point], reference_gradient(corner, point));
            gradients[[corner, point]] = add(add(scaled(du, u), scaled(dv, v)), scaled(dw, w));
        });

        team.for_each([0..8, 0..8], |[a, b]| {
            let mut stiffness = 0.0;
            for point in 0..8 {
                stiffness += dot(gradients[[a, point]], gradients[[b, point]]);
            }
            values[find_entry(pattern, mesh.nodes[[element, a]] as usize, mesh.nodes[[element, b]])] += stiffness;
        });
        volume
    });
    space.parallel_reduce("assemble", Teams::new(mesh.nodes.extent(0)).size(64), Sum, add_element)
}
