//! A cube that repeats in every direction.

use common::vector::Vector;
use einkorn::prelude::*;

#[derive(Clone, Copy, Element)]
#[repr(C)]
pub struct Periodic {
    pub side: f64,
}

#[kernel_fn]
impl Periodic {
    /// The same place, inside the cube.
    pub fn wrap(self, position: Vector) -> Vector {
        position.map(|coordinate| coordinate - self.side * (coordinate / self.side).floor())
    }

    /// The shortest vector to `a` from an image of `b`. Both are inside the cube.
    pub fn separation(self, a: Vector, b: Vector) -> Vector {
        (a - b).map(|distance| self.shortest(distance))
    }

    fn shortest(self, distance: f64) -> f64 {
        if distance.abs() > 0.5 * self.side { distance - self.side.copysign(distance) } else { distance }
    }
}
