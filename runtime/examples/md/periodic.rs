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
    pub fn wrap(self, [x, y, z]: Vector) -> Vector {
        [self.inside(x), self.inside(y), self.inside(z)]
    }

    /// The shortest vector to `a` from an image of `b`. Both are inside the cube.
    pub fn separation(self, a: Vector, b: Vector) -> Vector {
        [self.shortest(a[0] - b[0]), self.shortest(a[1] - b[1]), self.shortest(a[2] - b[2])]
    }

    fn inside(self, coordinate: f64) -> f64 {
        coordinate - self.side * (coordinate / self.side).floor()
    }

    fn shortest(self, distance: f64) -> f64 {
        if distance.abs() > 0.5 * self.side { distance - self.side.copysign(distance) } else { distance }
    }
}
