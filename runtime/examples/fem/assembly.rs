//! The stiffness matrix of a bilinear form, by trilinear shape functions and 2 x 2 x 2 Gauss points.

use crate::mesh::Mesh;
use common::vector::Vector;
use einkorn::Result;
use einkorn::prelude::*;
use einkorn_linalg::Csr;
use std::array;

/// Half the distance between the Gauss points of the interval from 0 to 1, which is 1 / sqrt(12).
const GAUSS: f64 = 0.288_675_134_594_812_9;

/// The weak form of an operator of second order.
#[kernel_fn]
pub trait Form {
    /// What is integrated, from the gradients of a test function and a trial function. It is linear in each.
    fn integrand(&self, test: Vector, trial: Vector) -> f64;
}

#[derive(Capture)]
pub struct Laplacian;

#[kernel_fn]
impl Form for Laplacian {
    fn integrand(&self, test: Vector, trial: Vector) -> f64 {
        test.dot(trial)
    }
}

/// The gradient of a corner's shape function at a Gauss point of the unit cube. Points are numbered as corners are.
#[kernel_fn]
fn reference_gradient(corner: usize, point: usize) -> Vector {
    let [x, y, z] = array::from_fn(|axis| if (corner ^ point) >> axis & 1 == 0 { 0.5 + GAUSS } else { 0.5 - GAUSS });
    let [dx, dy, dz] = array::from_fn(|axis| if corner >> axis & 1 == 1 { 1.0 } else { -1.0 });
    Vector([dx * y * z, x * dy * z, x * y * dz])
}

/// Replaces the matrix's values by the sum of the elements' matrices, and gives the mesh's volume.
pub fn assemble(space: &Space, mesh: &Mesh, form: &(impl Form + Capture), matrix: &mut Csr<f64>) -> Result<f64> {
    let (pattern, values) = matrix.pattern_and_values_mut();
    values.fill(0.0)?;
    let values = values.as_atomic();
    let mut corners = Scratch::<Vector, 1>::new([8]).labelled("corners");
    let mut inverses = Scratch::<[Vector; 3], 1>::new([8]).labelled("inverses");
    // By corner and point. The gap after each corner's points puts the corners in different banks of a GPU's memory.
    let mut gradients = Scratch::<Vector, 2>::new(Layout::strided([8, 8], [9, 1])?).labelled("gradients");

    let add_element = kernel!(|team: Team| {
        let element = team.index();
        team.for_each(0..8, |corner| corners[corner] = mesh.corner(element, corner));

        let volume = team.reduce(0..8, Sum, |point| {
            let [u, v, w] = (0..8).fold([Vector::default(); 3], |jacobian, corner| {
                let (position, slope) = (corners[corner], reference_gradient(corner, point));
                array::from_fn(|axis| jacobian[axis] + slope[axis] * position)
            });
            let determinant = u.dot(v.cross(w));
            assert!(determinant > 0.0, "element {element} is flat or inside out");
            // The inverse carries the root of the point's weight, so a product of two gradients carries all of it.
            let weight = determinant / 8.0;
            let factor = weight.sqrt() / determinant;
            inverses[point] = [v.cross(w), w.cross(u), u.cross(v)].map(|row| factor * row);
            weight
        });

        team.for_each([0..8, 0..8], |[corner, point]| {
            let ([u, v, w], Vector([du, dv, dw])) = (inverses[point], reference_gradient(corner, point));
            gradients[[corner, point]] = du * u + dv * v + dw * w;
        });

        team.for_each([0..8, 0..8], |[a, b]| {
            let (tests, trials) = (gradients.slice((a, ..)), gradients.slice((b, ..)));
            let stiffness: f64 = (0..8).map(|point| form.integrand(tests[point], trials[point])).sum();
            let nodes = mesh.nodes.slice((element, ..));
            let entry = pattern.find(nodes[a] as usize, nodes[b] as usize);
            values[entry.expect("the nodes of an element are coupled")] += stiffness;
        });
        volume
    });
    space.parallel_reduce("assemble", Teams::new(mesh.nodes.extent(0)).size(64), Sum, add_element)
}
