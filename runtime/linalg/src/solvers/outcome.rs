//! How a solve ends.

use einkorn::{Error, ErrorKind};
use std::fmt;

/// How far a solve has come.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Report {
    /// The iterations so far. One of BiCGStab applies the operator twice, and one of the others once.
    pub iterations: usize,
    /// The length of `b - A x` over that of `b`. At the end of a solve it is computed from `x` itself.
    pub residual: f64,
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the relative residual is {:.2e} after {} iterations", self.residual, self.iterations)
    }
}

/// Why a solve failed. It converts to an [`einkorn::Error`], whose kind for the first two is `NoSolution`.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SolveError {
    /// The method cannot go on with this system, as CG cannot with one that is not positive definite.
    #[error("{method} broke down, as {cause}; {report}")]
    Breakdown {
        /// The method's name.
        method: &'static str,
        /// What went wrong, in words.
        cause: &'static str,
        /// The state in which `x` is left.
        report: Report,
    },
    /// The iterations have run out, or the residual has stopped falling.
    #[error("{method} did not converge to {tolerance:.1e}, as {cause}; {report}")]
    NotConverged {
        /// The method's name.
        method: &'static str,
        /// The relative residual that was asked for.
        tolerance: f64,
        /// Which of the two happened, in words.
        cause: &'static str,
        /// The state in which `x` is left.
        report: Report,
    },
    /// An argument was refused, or a launch or the operator failed.
    #[error(transparent)]
    Other(#[from] Error),
}

impl From<SolveError> for Error {
    fn from(error: SolveError) -> Self {
        match error {
            SolveError::Other(error) => error,
            _ => Self::new(ErrorKind::NoSolution, error),
        }
    }
}
