//! A box of points, numbered with the first axis fastest.

use einkorn::prelude::*;

#[derive(Clone, Copy, Element)]
#[repr(C)]
pub struct Grid {
    pub sides: [usize; 3],
}

#[kernel_fn]
impl Grid {
    pub fn points(self) -> usize {
        self.sides[0] * self.sides[1] * self.sides[2]
    }

    pub fn number(self, [x, y, z]: [usize; 3]) -> usize {
        x + self.sides[0] * (y + self.sides[1] * z)
    }

    pub fn point(self, number: usize) -> [usize; 3] {
        let line = number / self.sides[0];
        [number % self.sides[0], line % self.sides[1], line / self.sides[1]]
    }
}
