//! The exact solution of a shock tube: a rarefaction runs into the left state, and a contact and a shock into the right.

use crate::gas::{EquationOfState, StiffenedGas};
use crate::state::Primitive;

pub struct ShockTube {
    gas: StiffenedGas,
    left: Primitive,
    right: Primitive,
    /// Between the rarefaction and the shock.
    pub pressure: f64,
}

impl ShockTube {
    /// Both states are at rest, and the left has the greater pressure.
    pub fn new(gas: StiffenedGas, [left, right]: [Primitive; 2]) -> Self {
        let at = |pressure| Self { gas, left, right, pressure };
        // Bisection finds the pressure at which both waves leave the fluid with one speed.
        let (mut low, mut high) = (right.pressure, left.pressure);
        for _ in 0..f64::MANTISSA_DIGITS {
            let trial = at(0.5 * (low + high));
            *(if trial.contact_speed() > trial.speed_behind_shock() { &mut low } else { &mut high }) = trial.pressure;
        }
        at(low)
    }

    pub fn contact_speed(&self) -> f64 {
        let gamma = self.gas.gamma;
        let sound_ratio = self.pressure_ratio(self.left).powf((gamma - 1.0) / (2.0 * gamma));
        2.0 / (gamma - 1.0) * self.sound_speed(self.left) * (1.0 - sound_ratio)
    }

    /// The density at the place that moves away from the first jump with this speed.
    pub fn density(&self, speed: f64) -> f64 {
        let (gamma, contact, shock) = (self.gas.gamma, self.contact_speed(), self.shock_speed());
        if speed > shock {
            self.right.density
        } else if speed > contact {
            self.right.density * shock / (shock - contact)
        } else {
            let sound = self.sound_speed(self.left);
            let flow = (2.0 / (gamma + 1.0) * (sound + speed)).clamp(0.0, contact);
            self.left.density * (1.0 - 0.5 * (gamma - 1.0) * flow / sound).powf(2.0 / (gamma - 1.0))
        }
    }

    fn shock_speed(&self) -> f64 {
        let (gamma, ratio) = (self.gas.gamma, self.pressure_ratio(self.right));
        self.sound_speed(self.right) * (((gamma + 1.0) * ratio + gamma - 1.0) / (2.0 * gamma)).sqrt()
    }

    fn speed_behind_shock(&self) -> f64 {
        (self.pressure - self.right.pressure) / (self.right.density * self.shock_speed())
    }

    fn pressure_ratio(&self, side: Primitive) -> f64 {
        (self.pressure + self.gas.stiffness) / (side.pressure + self.gas.stiffness)
    }

    fn sound_speed(&self, side: Primitive) -> f64 {
        self.gas.sound_speed(side.density, side.pressure)
    }
}
