//! The policy for teams.

use super::{Bounds, Policy, Team, UnitSteps};

/// A policy that runs a kernel once for each [`Team`].
///
/// The sizes are hints. They are clamped to what the device and the compiled kernel allow, and can change nothing but
/// speed.
///
/// ```
/// use einkorn::prelude::*;
///
/// let space = Space::auto()?;
/// let mut sums = View::<usize, 1>::zeros(&space, "sums", [3])?;
/// space.parallel_for("triangles", Teams::new(3).size(64), kernel!(|team: Team| {
///     sums[team.index()] = team.reduce(0..10 * team.index(), Sum, |i| i);
/// }))?;
/// assert_eq!(sums.to_vec()?, [0, 45, 190]);
/// # Ok::<(), einkorn::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Teams {
    count: usize,
    size: u32,
    lanes: u32,
}

impl Teams {
    /// `count` teams of an automatic size.
    pub fn new(count: usize) -> Self {
        Self { count, size: 0, lanes: 0 }
    }

    /// Asks for this many threads in each team.
    #[must_use]
    pub fn size(self, threads: usize) -> Self {
        Self { size: threads.try_into().unwrap_or(u32::MAX), ..self }
    }

    /// Asks for this many vector lanes in each thread.
    #[must_use]
    pub fn lanes(self, lanes: usize) -> Self {
        Self { lanes: lanes.try_into().unwrap_or(u32::MAX), ..self }
    }
}

impl Policy<Team> for Teams {
    type Stepping = UnitSteps;

    fn bounds(&self) -> Bounds {
        let mut bounds = Bounds { team_size: self.size, lanes: self.lanes, ..Bounds::default() };
        bounds.indices[0] = (0, self.count as i128 - 1);
        bounds
    }
}
