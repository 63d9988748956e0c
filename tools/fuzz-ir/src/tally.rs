//! How often each claim is made, and how often it would have been false.

use std::fmt;

/// Something that the prover may say of a launch, or of a view in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Claim {
    InBounds,
    CannotFault,
    ExclusiveInEveryLaunch,
    ExclusiveBetweenIterations,
    ExclusiveWithinTeams,
    NoUpdateMeetsBetweenIterations,
    NoUpdateMeetsWithinTeams,
    RaceBetweenIterations,
    RaceWithinTeams,
    StoredBeforeRead,
}

impl Claim {
    pub const ALL: [Self; 10] = {
        use Claim::*;
        [
            InBounds,
            CannotFault,
            ExclusiveInEveryLaunch,
            ExclusiveBetweenIterations,
            ExclusiveWithinTeams,
            NoUpdateMeetsBetweenIterations,
            NoUpdateMeetsWithinTeams,
            RaceBetweenIterations,
            RaceWithinTeams,
            StoredBeforeRead,
        ]
    };

    pub fn text(self) -> &'static str {
        match self {
            Self::InBounds => "a view's indices are in bounds",
            Self::CannotFault => "the launch cannot fault",
            Self::ExclusiveInEveryLaunch => "iterations are apart in every launch",
            Self::ExclusiveBetweenIterations => "iterations are apart",
            Self::ExclusiveWithinTeams => "nested iterations are apart",
            Self::NoUpdateMeetsBetweenIterations => "no update meets a write",
            Self::NoUpdateMeetsWithinTeams => "no nested update meets a write",
            Self::RaceBetweenIterations => "iterations certainly race",
            Self::RaceWithinTeams => "nested iterations certainly race",
            Self::StoredBeforeRead => "scratch is stored before it is read",
        }
    }
}

#[derive(Default)]
pub struct Tally {
    pub launches: u64,
    /// Those that ran out of steps, and so were checked only in part.
    pub unfinished: u64,
    counts: [[u64; 3]; Claim::ALL.len()],
}

impl Tally {
    pub(crate) fn add(&mut self, claim: Claim, is_proved: bool, holds: bool) {
        self.counts[claim as usize][if is_proved { 0 } else { 2 - usize::from(holds) }] += 1;
    }

    pub fn merge(&mut self, other: &Self) {
        (self.launches, self.unfinished) = (self.launches + other.launches, self.unfinished + other.unfinished);
        let pairs = self.counts.as_flattened_mut().iter_mut().zip(other.counts.as_flattened());
        pairs.for_each(|(own, other)| *own += other);
    }

    /// The shares that were proved, that held in the run without a proof, and that were false.
    pub fn shares(&self, claim: Claim) -> [f64; 3] {
        let counts = self.counts[claim as usize];
        counts.map(|count| count as f64 / counts.iter().sum::<u64>().max(1) as f64)
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{:40}{:>10}{:>10}{:>10}", "claim", "proved", "unproved", "false")?;
        for claim in Claim::ALL {
            let [proved, unproved, refuted] = self.shares(claim).map(|share| 100.0 * share);
            writeln!(f, "{:40}{proved:9.1}%{unproved:9.1}%{refuted:9.1}%", claim.text())?;
        }
        write!(
            f,
            "{} launches, of which {} ran out of steps and were checked up to there",
            self.launches, self.unfinished
        )
    }
}
