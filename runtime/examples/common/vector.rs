//! Vectors in three dimensions.

use einkorn::prelude::*;
use std::array;
use std::ops::{Add, AddAssign, Index, Mul, Sub};

#[derive(Clone, Copy, Default, Element)]
#[repr(C)]
pub struct Vector(pub [f64; 3]);

#[kernel_fn]
impl Vector {
    pub fn map(self, change: impl Fn(f64) -> f64) -> Self {
        Self(self.0.map(change))
    }

    pub fn dot(self, other: Self) -> f64 {
        self.0.iter().zip(&other.0).map(|(a, b)| a * b).sum()
    }

    pub fn cross(self, other: Self) -> Self {
        Self([(1, 2), (2, 0), (0, 1)].map(|(a, b): (usize, usize)| self[a] * other[b] - self[b] * other[a]))
    }

    pub fn norm_squared(self) -> f64 {
        self.dot(self)
    }
}

#[kernel_fn]
impl From<[usize; 3]> for Vector {
    fn from(point: [usize; 3]) -> Self {
        Self(point.map(|coordinate| coordinate as f64))
    }
}

#[kernel_fn]
impl Index<usize> for Vector {
    type Output = f64;

    fn index(&self, axis: usize) -> &f64 {
        &self.0[axis]
    }
}

#[kernel_fn]
impl Add for Vector {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(array::from_fn(|axis| self[axis] + other[axis]))
    }
}

#[kernel_fn]
impl AddAssign for Vector {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

#[kernel_fn]
impl Sub for Vector {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(array::from_fn(|axis| self[axis] - other[axis]))
    }
}

#[kernel_fn]
impl Mul<Vector> for f64 {
    type Output = Vector;

    fn mul(self, vector: Vector) -> Vector {
        vector.map(|component| self * component)
    }
}
