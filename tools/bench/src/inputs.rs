//! Inputs, which are functions of an index so that any program on any device can make the same ones.

use einkorn::prelude::*;

/// The lowbias32 hash of an index.
#[kernel_fn]
pub fn mix(index: usize) -> u32 {
    let mut x = index as u32;
    x = (x ^ (x >> 16)).wrapping_mul(0x7feb_352d);
    x = (x ^ (x >> 15)).wrapping_mul(0x846c_a68b);
    x ^ (x >> 16)
}

/// A number in `0.0..1.0`.
#[kernel_fn]
pub fn unit(index: usize) -> f64 {
    mix(index) as f64 / 4_294_967_296.0
}

/// The same in `f32`, for devices that have no `f64`. Scaling by a power of two is exact, so it is `unit` rounded.
#[kernel_fn]
pub fn unit_f32(index: usize) -> f32 {
    mix(index) as f32 / 4_294_967_296.0
}

/// A sparse matrix in compressed rows.
pub struct HostMatrix {
    pub starts: Vec<u32>,
    pub columns: Vec<u32>,
    pub values: Vec<f64>,
}

impl HostMatrix {
    /// The 27-point Laplacian on a cube of `side` points an edge.
    pub fn poisson(side: usize) -> Self {
        let mut matrix = Self { starts: vec![0], columns: Vec::new(), values: Vec::new() };
        for row in 0..side.pow(3) {
            for_each_neighbour(side, row, |column| {
                matrix.columns.push(column as u32);
                matrix.values.push(if column == row { 26.0 } else { -1.0 });
            });
            matrix.starts.push(matrix.columns.len() as u32);
        }
        matrix
    }
}

/// Visits, in increasing order, the points of a cube that are at most one step from `point` along every axis.
pub fn for_each_neighbour(side: usize, point: usize, mut visit: impl FnMut(usize)) {
    let around = |at: usize| at.saturating_sub(1)..(at + 2).min(side);
    for i in around(point / (side * side)) {
        for j in around(point / side % side) {
            for k in around(point % side) {
                visit((i * side + j) * side + k);
            }
        }
    }
}
