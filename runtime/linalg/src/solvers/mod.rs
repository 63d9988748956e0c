//! Krylov solvers. Each method is one *cycle*, which `solver` starts afresh from the true residual until that is small.

mod bicgstab;
mod cg;
mod cycle;
mod gmres;
mod least_squares;
mod outcome;
mod solver;

pub use outcome::{Report, SolveError};
pub use solver::Solver;
