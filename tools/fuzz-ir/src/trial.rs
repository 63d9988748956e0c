//! Compares what a kernel's trial reports with the collisions that the interpreter sees in the kernel itself.

use crate::memory::SparseMemory;
use einkorn_ir::check::{HEADER_PAIRS, Rules, Trial, Watch, Window};
use einkorn_ir::interpreter::{self, AccessKind, Launch, Memory, Options, Outcome, Place, View};
use einkorn_ir::{Access, Kernel, MAX_RANK, Scalar, Site};
use std::collections::HashMap;

/// The interpreter keeps all of a team's scratch.
const MOST_TEAM_PAIRS: u64 = 1 << 14;

/// The kernel's views, and then a shadow that starts as zeros.
struct Shadowed {
    views: SparseMemory,
    shadow_view: usize,
    shadow: HashMap<(u64, u32), u64>,
}

impl Memory for Shadowed {
    fn load(&mut self, at: Place) -> u64 {
        if at.view < self.shadow_view {
            self.views.load(at)
        } else {
            self.shadow.get(&(at.element, at.offset)).copied().unwrap_or(0)
        }
    }

    fn store(&mut self, at: Place, word: u64) {
        if at.view < self.shadow_view {
            self.views.store(at, word)
        } else {
            _ = self.shadow.insert((at.element, at.offset), word)
        }
    }
}

/// `original` is a forward run with collisions and zeroed scratch. `chosen` picks the rules.
pub fn compare(
    kernel: &Kernel,
    launch: &Launch,
    original: &Outcome,
    chosen: u64,
) -> Result<(), (&'static str, String)> {
    let watches = Vec::from_iter(kernel.views.iter().zip(&launch.views).map(|(param, view)| Watch {
        between_iterations: param.access == Access::Write && !view.is_scratch,
        within_teams: param.access == Access::Write,
        is_scratch: view.is_scratch,
        has_plain_updates: chosen & 1 == 1,
        blames_writes: chosen & 4 == 0,
    }));
    let word = if launch.wide_usize && chosen & 2 == 0 { Scalar::U64 } else { Scalar::U32 };
    let rules = Rules { views: &watches, finds_nan: chosen & 56 == 0, word, free_site: Site(1 << 20) };
    let mut meeting = None;
    if let Some(trial) = kernel.trial(&rules) {
        trial.kernel.validate().map_err(|error| ("a trial is invalid", format!("{error}\n{}", trial.kernel)))?;
        let Some((outcome, header)) = run(&trial, launch, &rules, SparseMemory::new(kernel)) else { return Ok(()) };
        meeting = trial.meeting(header);
        if meeting.is_none() && outcome.faults.iter().any(|fault| fault.site == rules.free_site) {
            return Err(("a trial leaves its shadow", trial.kernel.to_string()));
        }
        if meeting.is_none() && (outcome.halt.is_some() || !outcome.faults.is_empty()) {
            return Ok(());
        }
    }
    let mut races = original
        .collisions
        .iter()
        .filter(|collision| collision.shares_bytes && kernel.views[collision.view].access == Access::Write);
    match meeting {
        _ if original.halt.is_some() || !original.faults.is_empty() => Ok(()),
        Some(meeting) if races.clone().next().is_none() => {
            Err(("a trial blames a kernel with no race", format!("{meeting:?}")))
        }
        // The interpreter counts a load whose value is never used.
        None if !kernel.clone().repeat_loads_where_used().is_empty() => Ok(()),
        None if let Some(race) = races.find(|race| race.touches == [AccessKind::Read, AccessKind::Write]) => {
            Err(("a trial misses a race", format!("{race:?}")))
        }
        _ => Ok(()),
    }
}

/// None if the views are too large for one window.
fn run(trial: &Trial, launch: &Launch, rules: &Rules, views: SparseMemory) -> Option<(Outcome, [[u64; 2]; 3])> {
    let (mut lens, mut launch) = ([0_u64; 2], launch.clone());
    for ((view, param), &pairs) in launch.views.iter().zip(&trial.kernel.views).zip(&trial.pairs) {
        let pairs =
            view.extents[..param.rank.into()].iter().try_fold(pairs, |pairs, &extent| pairs.checked_mul(extent))?;
        lens[usize::from(view.is_scratch)] = lens[usize::from(view.is_scratch)].checked_add(pairs)?;
    }
    (lens[0] < 1 << 30 && lens[1] < MOST_TEAM_PAIRS).then_some(())?;
    launch.params.extend(Trial::params(launch.range.clone(), lens.map(|len| Window { start: 0, len })));
    for is_scratch in [false, true].into_iter().take(1 + usize::from(trial.has_team_shadow)) {
        let extents = [HEADER_PAIRS + lens[usize::from(is_scratch)]; MAX_RANK];
        launch.views.push(View { is_scratch, extents, strides: [1; MAX_RANK] });
    }
    let mut memory = Shadowed { views, shadow_view: rules.views.len(), shadow: HashMap::new() };
    let options = Options { steps: 100_000, stops_at_fault: true, fresh_scratch: 0, ..Options::default() };
    let outcome = interpreter::run(&trial.kernel, &launch, &mut memory, options);
    let word =
        |pair: usize, half: u32| memory.shadow.get(&(pair as u64, half * rules.word.size())).copied().unwrap_or(0);
    Some((outcome, std::array::from_fn(|pair| [word(pair, 0), word(pair, 1)])))
}
