//! A solve's settings, and the loop that judges each cycle by its true residual.

use super::cycle::{Breakdown, Cycle, NOT_FINITE, epsilon};
use super::outcome::{Report, SolveError};
use super::{bicgstab, cg, gmres};
use crate::error::{check_extents, invalid};
use crate::operator::OnZeros;
use crate::{Operator, Scalar, scale};
use einkorn::Result;
use einkorn::prelude::*;

/// A solve gives up after this many cycles in a row that do not improve on its least residual.
const IDLE_CYCLES: usize = 3;

/// It gets the scaled residual and the restart length. As a pointer, it leaves the other methods' kernels uncompiled.
type Method<T> = fn(&mut Cycle<T>, &mut ViewRef<T, 1>, usize) -> Result<Breakdown>;

/// An iterative method for `A x = b`, with its settings.
#[derive(Clone, Copy)]
#[must_use]
pub struct Solver<'a, T: Scalar> {
    name: &'static str,
    method: Method<T>,
    restart: usize,
    tolerance: f64,
    most_iterations: usize,
    preconditioner: Option<&'a dyn Operator<T>>,
    monitor: Option<&'a dyn Fn(Report)>,
}

impl<'a, T: Scalar> Solver<'a, T> {
    /// Conjugate gradients, for an operator and a preconditioner that are Hermitian and positive definite.
    pub fn cg() -> Self {
        Self::new("CG", cg::run, usize::MAX)
    }

    /// BiCGStab, for any operator. It needs little memory, and can break down.
    pub fn bicgstab() -> Self {
        Self::new("BiCGStab", bicgstab::run, usize::MAX)
    }

    /// GMRES, for any operator. It keeps `restart` vectors, and starts afresh after that many iterations.
    pub fn gmres(restart: usize) -> Self {
        Self::new("GMRES", gmres::run, restart)
    }

    fn new(name: &'static str, method: Method<T>, restart: usize) -> Self {
        let tolerance = epsilon::<T>().sqrt();
        Self { name, method, restart, tolerance, most_iterations: 10_000, preconditioner: None, monitor: None }
    }

    /// Stops when the length of `b - A x` is at most this share of that of `b`. The default is the root of `EPSILON`.
    pub fn tolerance(self, tolerance: f64) -> Self {
        Self { tolerance, ..self }
    }

    /// Fails after this many iterations. The default is 10,000.
    pub fn max_iterations(self, most_iterations: usize) -> Self {
        Self { most_iterations, ..self }
    }

    /// Uses a fixed linear operator that is close to the inverse of `A`.
    pub fn preconditioner(self, preconditioner: &'a dyn Operator<T>) -> Self {
        Self { preconditioner: Some(preconditioner), ..self }
    }

    /// Calls a function after each iteration, with the method's own estimate of the residual.
    pub fn monitor(self, monitor: &'a dyn Fn(Report)) -> Self {
        Self { monitor: Some(monitor), ..self }
    }

    /// Improves the guess in `x` until it solves `A x = b`. After a breakdown or a failure to converge, `x` holds the
    /// last iterate.
    pub fn solve(
        &self,
        space: &Space,
        operator: &dyn Operator<T>,
        b: &ViewRef<T, 1>,
        x: &mut ViewRef<T, 1>,
    ) -> Result<Report, SolveError> {
        self.check(b, x)?;
        let Self { name: method, tolerance, most_iterations, preconditioner, monitor, .. } = *self;
        let (operator, preconditioner) = (OnZeros(operator), preconditioner.map(OnZeros));
        let (iterations, unit, relative_unit) = (0, 1.0, 1.0);
        let mut cycle = Cycle {
            space,
            operator,
            preconditioner,
            monitor,
            x,
            iterations,
            most_iterations,
            tolerance,
            unit,
            relative_unit,
        };
        let (b_length, mut residual) = (cycle.norm(b)?, cycle.zeros("residual")?);
        if !b_length.is_finite() {
            return Err(invalid(format_args!("{method}: the norm of view `{}` is {b_length}", b.label())).into());
        } else if b_length == 0.0 {
            // The operator still gets to refuse vectors of the wrong size.
            operator.apply(space, b, &mut residual)?;
            cycle.x.fill(T::ZERO)?;
            return Ok(Report { iterations, residual: 0.0 });
        }

        let (mut least, mut idle, mut breakdown) = (f64::INFINITY, 0, None);
        loop {
            operator.apply(space, cycle.x, &mut residual)?;
            space.parallel_for("solve: residual", 0..b.len(), kernel!(|i| residual[i] = b[i] - residual[i]))?;
            let length = cycle.norm(&residual)?;
            let report = Report { iterations: cycle.iterations, residual: length / b_length };
            if report.residual <= tolerance {
                return Ok(report);
            }
            // After good progress, a fresh start may get past a breakdown.
            let lasting = breakdown.filter(|_| length > 0.5 * least);
            if let Some(cause) = if length.is_finite() { lasting } else { Some(NOT_FINITE) } {
                return Err(SolveError::Breakdown { method, cause, report });
            }
            (least, idle) = if length < least { (length, 0) } else { (least, idle + 1) };
            if report.iterations >= most_iterations || idle == IDLE_CYCLES {
                let cause = if idle == IDLE_CYCLES { "it has stalled" } else { "its iterations have run out" };
                return Err(SolveError::NotConverged { method, tolerance, cause, report });
            }

            cycle.unit = power_of_two_near::<T>(length);
            cycle.relative_unit = cycle.unit / b_length;
            scale(space, T::of(cycle.unit.recip()), &mut residual)?;
            breakdown = (self.method)(&mut cycle, &mut residual, self.restart)?;
        }
    }

    fn check(&self, b: &ViewRef<T, 1>, x: &ViewRef<T, 1>) -> Result<()> {
        let Self { name, tolerance, restart, .. } = *self;
        if !(0.0..f64::INFINITY).contains(&tolerance) {
            return Err(invalid(format_args!(
                "{name}: the tolerance is {tolerance}, and must be finite and not negative"
            )));
        } else if restart == 0 {
            return Err(invalid(format_args!("{name}: the restart length must be at least 1")));
        }
        check_extents(name, x, b.extents())
    }
}

/// Both it and its reciprocal are normal numbers of `T`.
fn power_of_two_near<T: Scalar>(length: f64) -> f64 {
    let least = f64::cast(<T::Real as Real>::MIN_POSITIVE);
    f64::from_bits(length.clamp(least, least.recip()).to_bits() & f64::INFINITY.to_bits())
}
