//! Turns a kernel into a trial: a kernel that finds its races, or its first NaN, and has no other effect that matters.
//!
//! A trial makes the accesses of the original to *shadow* memory, where each scalar of a watched view remembers two of the
//! iterations that have read it, two that have written it and two that have updated it. It is valid IR like any other,
//! so every backend can run it. Whoever launches it gives it copies of the views that it still writes.

mod conflicts;
mod nan;
mod origins;
mod replay;
mod shadow;
mod slice;
mod unused_loads;

use crate::{Access, Kernel, Scalar, Site, Stmt, ViewParam};
pub use conflicts::{Record, Touch};
pub use nan::NanSource;

/// The pairs of words at the start of each shadow. In the launch's they hold a report, and in a team's a count.
pub const HEADER_PAIRS: u64 = 3;

/// What is to be found in one view.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Watch {
    pub between_iterations: bool,
    pub within_teams: bool,
    pub is_scratch: bool,
    /// Whether updates that meet are a race, as they will not be atomic.
    pub has_plain_updates: bool,
    /// Whether two writes are a race when nothing reads, unless they store the same constant.
    pub blames_writes: bool,
}

pub struct Rules<'a> {
    /// One for each view, but for a last one that takes prints. The trial prints nothing.
    pub views: &'a [Watch],
    pub finds_nan: bool,
    /// The shadow's word: `u32` or `u64`. Iterations whose number and record do not fit one are not watched.
    pub word: Scalar,
    /// It and those after it are not the kernel's. The first marks a race, and the others are [`Trial::nans`].
    pub free_site: Site,
}

pub struct Trial {
    /// Its last views are the shadows: one for the launch, and if it [has one](Self::has_team_shadow), scratch for each team.
    /// Their elements are pairs of words. Its last parameters are [`Self::params`].
    pub kernel: Kernel,
    pub has_team_shadow: bool,
    /// The pairs that stand for one element of each view.
    pub pairs: Vec<u64>,
    pub records: Vec<Record>,
    pub nans: Vec<NanSource>,
}

/// The part of a shadow that one run covers, in pairs. The memory has the header and the largest element's pairs as well.
#[derive(Clone, Copy, Default)]
pub struct Window {
    pub start: u64,
    pub len: u64,
}

/// Two iterations of one pattern that have met.
#[derive(Debug, PartialEq)]
pub struct Meeting {
    /// Each one's record, and its row-major position in the pattern's range.
    pub parties: [(Record, u64); 2],
    /// The row-major position of the element in its view.
    pub element: u64,
    /// That of the launch's iteration or team that found it.
    pub outermost: u64,
    /// The low bits of the start of a nested range.
    pub start: u64,
}

impl Kernel {
    /// None if there is nothing to find.
    #[doc(hidden)]
    pub fn trial(&self, rules: &Rules) -> Option<Trial> {
        let mut kernel = self.clone();
        kernel.drop_views_from(rules.views.len());
        kernel.sink = None;
        let nans = if rules.finds_nan { kernel.fail_at_nan(Site(rules.free_site.0 + 1)) } else { Vec::new() };
        kernel.replay_scans();
        let repeated = kernel.repeat_loads_where_used();
        let plan = conflicts::Plan::new(&kernel, rules.views, &repeated);
        if plan.records.is_empty() && nans.is_empty() {
            return None;
        }
        let has_team_shadow = plan.records.iter().any(|record| record.level > 0);
        let shadow = ViewParam { rank: 1, element_size: 2 * rules.word.size(), access: Access::Atomic };
        kernel.views.extend(std::iter::repeat_n(shadow, 1 + usize::from(has_team_shadow)));
        shadow::add_records(&mut kernel, &plan, rules);
        kernel.slice(rules.views.len(), rules.finds_nan);
        Some(Trial { kernel, has_team_shadow, pairs: plan.pairs(), records: plan.records, nans })
    }

    /// Whether a shadow of `u32` can tell so many iterations apart, if nested patterns are not watched.
    #[doc(hidden)]
    pub fn fits_narrow_shadow(&self, items: u64) -> bool {
        let is_access = |stmt: &&Stmt| matches!(stmt, Stmt::Load { .. } | Stmt::Store { .. });
        items < shadow::countable(Scalar::U32, self.statements().into_iter().filter(is_access).count())
    }
}

impl Trial {
    /// `range` has the bits of the first value and the number of values, for each coordinate of the index.
    pub fn params(range: impl IntoIterator<Item = (u64, u64)>, windows: [Window; 2]) -> impl Iterator<Item = u64> {
        windows.map(|window| (window.start, window.len)).into_iter().chain(range).flat_map(<[u64; 2]>::from)
    }

    /// Reads the header of the launch's shadow after a run.
    pub fn meeting(&self, header: [[u64; 2]; HEADER_PAIRS as usize]) -> Option<Meeting> {
        let ([parties, [element, outermost], [start, _]], bits) = (header, shadow::record_bits(self.records.len()));
        let party =
            |word: u64| Some((*self.records.get((word % (1 << bits)) as usize)?, (word >> bits).checked_sub(1)?));
        Some(Meeting { parties: [party(parties[0])?, party(parties[1])?], element, outermost, start })
    }
}
