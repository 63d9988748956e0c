//! How two atoms act on each other, in units where an atom's mass is 1.

use common::vector::Vector;
use einkorn::prelude::*;

#[kernel_fn]
pub trait Potential {
    /// Atoms that are further apart do not interact.
    const CUTOFF: f64;

    /// A pair's energy, within the cut-off.
    fn energy(&self, squared_distance: f64) -> f64;

    /// The force on an atom from one that is `apart` behind it, at any distance.
    fn force(&self, apart: Vector) -> Vector;

    fn reaches(&self, squared_distance: f64) -> bool {
        squared_distance < Self::CUTOFF * Self::CUTOFF
    }
}

/// With a size and a well depth of 1.
#[derive(Capture)]
pub struct LennardJones;

#[kernel_fn]
impl Potential for LennardJones {
    const CUTOFF: f64 = 2.5;

    fn energy(&self, squared_distance: f64) -> f64 {
        let inverse_sixth = squared_distance.recip().powi(3);
        4.0 * inverse_sixth * (inverse_sixth - 1.0)
    }

    fn force(&self, apart: Vector) -> Vector {
        let squared_distance = apart.norm_squared();
        // A factor of 0 or 1 costs less than a branch that goes either way at random.
        let inverse_square = squared_distance.recip() * f64::from(u32::from(self.reaches(squared_distance)));
        let inverse_sixth = inverse_square * inverse_square * inverse_square;
        48.0 * inverse_sixth * (inverse_sixth - 0.5) * inverse_square * apart
    }
}
