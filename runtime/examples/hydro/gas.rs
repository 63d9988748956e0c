//! Equations of state. Energies are internal ones, for a unit of volume.

use einkorn::prelude::*;

#[kernel_fn]
pub trait EquationOfState {
    fn pressure(&self, density: f64, energy: f64) -> f64;

    fn energy(&self, density: f64, pressure: f64) -> f64;

    /// The density times the square of the speed of sound.
    fn bulk_modulus(&self, density: f64, pressure: f64) -> f64;

    fn sound_speed(&self, density: f64, pressure: f64) -> f64 {
        (self.bulk_modulus(density, pressure) / density).sqrt()
    }
}

#[derive(Clone, Copy, Capture)]
pub struct IdealGas {
    pub gamma: f64,
}

#[kernel_fn]
impl EquationOfState for IdealGas {
    fn pressure(&self, _density: f64, energy: f64) -> f64 {
        (self.gamma - 1.0) * energy
    }

    fn energy(&self, _density: f64, pressure: f64) -> f64 {
        pressure / (self.gamma - 1.0)
    }

    fn bulk_modulus(&self, _density: f64, pressure: f64) -> f64 {
        self.gamma * pressure
    }
}

/// A model of a liquid: it behaves as an ideal gas whose pressure is greater by `stiffness`.
#[derive(Clone, Copy, Capture)]
pub struct StiffenedGas {
    pub gamma: f64,
    pub stiffness: f64,
}

#[kernel_fn]
impl EquationOfState for StiffenedGas {
    fn pressure(&self, _density: f64, energy: f64) -> f64 {
        (self.gamma - 1.0) * energy - self.gamma * self.stiffness
    }

    fn energy(&self, _density: f64, pressure: f64) -> f64 {
        (pressure + self.gamma * self.stiffness) / (self.gamma - 1.0)
    }

    fn bulk_modulus(&self, _density: f64, pressure: f64) -> f64 {
        self.gamma * (pressure + self.stiffness)
    }
}

impl From<IdealGas> for StiffenedGas {
    fn from(IdealGas { gamma }: IdealGas) -> Self {
        Self { gamma, stiffness: 0.0 }
    }
}
