//! Runs a kernel in the interpreter, and compares what happens with what the prover and the passes claim.

use crate::case::pack;
use crate::memory::SparseMemory;
use crate::random::Random;
use crate::{Case, Claim, Tally, trial};
use einkorn_ir::interpreter::{self, AccessKind, Collision, Halt, Launch, Leaves, Options, Order, Outcome};
use einkorn_ir::{Access, Domain, Inputs, Kernel, Proof, Prover, Race, Sharing, Stmt, ViewId};
use std::panic::{AssertUnwindSafe, catch_unwind};

/// Fresh scratch is not 0, and is a valid `bool`.
const OPTIONS: Options = Options {
    order: Order::Forward,
    steps: 10_000,
    stops_at_fault: false,
    finds_collisions: false,
    fresh_scratch: 1,
    leaves: Leaves::ROW_MAJOR,
    part: None,
};

#[derive(Debug)]
pub struct Failure {
    /// The same for all failures of one sort.
    pub what: String,
    pub details: String,
    /// The kernel, with the launch that shows it.
    pub case: Case,
}

type Checked<T = ()> = Result<T, Box<Failure>>;

struct Run {
    outcome: Outcome,
    memory: SparseMemory,
}

struct Checker<'a> {
    case: &'a Case,
    tally: &'a mut Tally,
    /// One prover and one proof serve all launches, as they do in the runtime.
    prover: Prover,
    proof: Proof,
    always_exclusive: Vec<bool>,
    /// For each view, whether a team's nested patterns locate it.
    is_nested: Vec<bool>,
    untouched: SparseMemory,
}

/// Tries the case's launch and a few near it, in several orders.
pub fn check(case: &Case, tally: &mut Tally) -> Checked {
    let failure =
        |what: &str, details: &str| Failure { what: what.into(), details: details.into(), case: case.clone() };
    case.kernel.validate().map_err(|error| failure("the kernel is invalid", &error.to_string()))?;
    catch_unwind(AssertUnwindSafe(|| Checker::new(case, tally).launches())).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str).or_else(|| panic.downcast_ref().copied());
        Err(failure("something panicked", text.unwrap_or_default()).into())
    })
}

impl<'a> Checker<'a> {
    fn new(case: &'a Case, tally: &'a mut Tally) -> Self {
        let mut is_nested = vec![false; case.kernel.views.len()];
        for nested in case.kernel.statements().into_iter().filter(|stmt| matches!(stmt, Stmt::Nested { .. })) {
            nested.walk(&mut |stmt| {
                if let Stmt::Locate { view, .. } = stmt {
                    is_nested[view.index()] = true;
                }
            });
        }
        let (prover, always_exclusive) = (Prover::new(case.kernel.clone()), case.kernel.exclusive_views());
        Self {
            case,
            tally,
            prover,
            proof: Proof::default(),
            always_exclusive,
            is_nested,
            untouched: SparseMemory::new(&case.kernel),
        }
    }

    fn run(&self, kernel: &Kernel, launch: &Launch, options: Options) -> Run {
        let mut memory = self.untouched.clone();
        Run { outcome: interpreter::run(kernel, launch, &mut memory, options), memory }
    }

    fn fail<T>(&self, launch: &Launch, what: impl ToString, details: impl ToString) -> Checked<T> {
        Err(Failure { what: what.to_string(), details: details.to_string(), case: self.case.with_launch(launch) }
            .into())
    }

    fn launches(&mut self) -> Checked {
        let (case, mut launch) = (self.case, self.case.launch.clone());
        let mut random =
            Random::of(&[case.kernel.vars.len() as u64, launch.params.iter().fold(0, |all, word| all ^ word)]);
        let first = self.launch(&launch, Order::Forward)?;
        self.passes(&launch, &first, random.word())?;

        // Each loose extent becomes just enough for the indices that were used, and then one of them too little.
        let mut fitted = Vec::new();
        for (view, layout) in launch.views.iter_mut().enumerate().filter(|&(view, _)| case.loose[view]) {
            for axis in 0..case.kernel.views[view].rank.into() {
                let indices = first
                    .memory
                    .touched(view)
                    .map(|(element, _)| element / layout.strides[axis] % layout.extents[axis]);
                layout.extents[axis] = indices.max().map_or(0, |greatest| greatest + 1);
                fitted.extend((layout.extents[axis] > 0).then_some((view, axis)));
            }
            pack(layout);
        }
        self.launch(&launch, Order::Backward)?;
        if !fitted.is_empty() {
            let (view, axis) = random.pick(&fitted);
            launch.views[view].extents[axis] -= 1;
        }
        self.launch(&launch, Order::Scattered(random.word()))?;

        // A launch that differs in one number must not get the proof that the prover remembers.
        let mut launch = case.launch.clone();
        let choice = random.below(launch.params.len() + 1);
        match (case.kernel.params.get(choice), launch.params.get_mut(choice), &mut launch.range[0]) {
            (Some(ty), Some(word @ ..100), _) if ty.is_integer() => *word += 1,
            (_, _, (..100, len)) => *len += 1,
            _ => return Ok(()),
        }
        self.launch(&launch, Order::Forward).map(drop)
    }

    fn launch(&mut self, launch: &Launch, order: Order) -> Checked<Run> {
        let (kernel, indices) = (&self.case.kernel, self.case.indices(launch));
        let extent = |view: ViewId, axis: usize| launch.views[view.index()].extents[axis];
        let inputs =
            Inputs { params: &launch.params, indices: &indices, extent: &extent, wide_usize: launch.wide_usize };
        self.prover.prove(&inputs, &mut self.proof);
        let ran = self.run(kernel, launch, Options { order, finds_collisions: true, ..OPTIONS });
        let outcome = &ran.outcome;
        if let Some(halt @ Halt::Undefined(_)) = outcome.halt {
            return self.fail(launch, halt, format_args!("in the order {order:?}"));
        }
        self.tally.launches += 1;
        self.tally.unfinished += u64::from(outcome.halt.is_some());

        let mut claims = vec![(Claim::CannotFault, None, !self.proof.can_fault(), outcome.faults.is_empty())];
        for (view, param) in kernel.views.iter().enumerate() {
            let mut claim = |claim, is_proved, holds| claims.push((claim, Some(view), is_proved, holds));
            let (id, is_scratch) = (ViewId(view as u32), launch.views[view].is_scratch);
            claim(
                Claim::InBounds,
                self.proof.in_bounds(view),
                outcome.faults.iter().all(|fault| fault.view != Some(id)),
            );
            if is_scratch {
                claim(
                    Claim::StoredBeforeRead,
                    !self.proof.reads_unstored(view),
                    !outcome.unwritten_reads.contains(&id),
                );
            }
            let (between, within): (Vec<_>, Vec<_>) = outcome
                .collisions
                .iter()
                .filter(|collision| collision.view == view)
                .partition(|collision| collision.level == 0);
            if param.access == Access::Write && !is_scratch {
                use Claim::*;
                let names = [ExclusiveBetweenIterations, NoUpdateMeetsBetweenIterations, RaceBetweenIterations];
                claim(ExclusiveInEveryLaunch, self.always_exclusive[view], between.is_empty());
                sharing_claims(names, self.proof.between_iterations(view), &between, outcome, &mut claim);
                if kernel.domain != Domain::Teams {
                    races(self.proof.between_iterations(view))
                        .try_for_each(|race| self.named_iterations_meet(launch, view, race))?;
                }
            }
            if param.access == Access::Write && (self.is_nested[view] || !within.is_empty()) {
                use Claim::*;
                let names = [ExclusiveWithinTeams, NoUpdateMeetsWithinTeams, RaceWithinTeams];
                sharing_claims(names, self.proof.within_teams(view), &within, outcome, &mut claim);
            }
        }
        for (claim, view, is_proved, holds) in claims {
            if is_proved && !holds {
                let view = view.map(|view| format!("of view x{view}, ")).unwrap_or_default();
                let what = format!("it is proved that {}, and that is false", claim.text());
                return self.fail(launch, what, format_args!("{view}in the order {order:?}: {outcome:?}"));
            }
            self.tally.add(claim, is_proved, holds);
        }
        Ok(ran)
    }

    /// Runs each of the two iterations that an error would name, alone.
    fn named_iterations_meet(&self, launch: &Launch, view: usize, race: &Race) -> Checked {
        let (kernel, indices) = (&self.case.kernel, self.case.indices(launch));
        let [writer, other] = [&race.writer, &race.other].map(|index| {
            let range = index.iter().map(|&coordinate| (kernel.index_type().wrap(coordinate), 1)).collect();
            self.run(kernel, &Launch { range, ..launch.clone() }, OPTIONS)
        });
        let is_inside =
            |index: &[i128]| index.iter().zip(&indices).all(|(at, (first, last))| (first..=last).contains(&at));
        let meets = |element| {
            other.memory.touched(view).any(|(at, is_stored)| at == element && (is_stored || !race.both_write))
        };
        let meet = writer.memory.touched(view).any(|(element, is_stored)| is_stored && meets(element));
        let are_real = race.writer != race.other && is_inside(&race.writer) && is_inside(&race.other);
        if are_real && (meet || !ran_whole(&writer.outcome) || !ran_whole(&other.outcome)) {
            return Ok(());
        }
        self.fail(launch, "a race names iterations that do not meet", format_args!("view x{view}: {race:?}"))
    }

    /// `chosen` has a bit for each view.
    fn passes(&self, launch: &Launch, original: &Run, chosen: u64) -> Checked {
        let kernel = &self.case.kernel;
        let mut atomic = kernel.clone();
        atomic.make_atomic(|view| {
            kernel.views[view].access == Access::Write && (view == 0 || chosen >> (view % 64) & 1 == 1)
        });
        self.same_meaning(launch, "unrolling", &kernel.unrolled(), original)?;
        let mut narrowed = kernel.clone();
        narrowed.narrow_counters();
        if launch.wide_usize && launch.range.iter().all(|&(first, count)| first.saturating_add(count) <= 1 << 31) {
            narrowed.narrow_divisions();
        }
        self.same_meaning(launch, "narrowing integers", &narrowed, original)?;
        self.same_meaning(launch, "making views atomic", &atomic, original)?;
        // Trials are slow to interpret.
        if chosen >> 32 & 3 == 0 {
            let original = self.run(kernel, launch, Options { finds_collisions: true, fresh_scratch: 0, ..OPTIONS });
            trial::compare(kernel, launch, &original.outcome, chosen >> 40)
                .or_else(|(what, details)| self.fail(launch, what, details))?;
        }
        if launch.views.iter().any(|view| view.is_scratch) {
            let mut zeroed = if chosen >> 63 == 0 { atomic } else { kernel.clone() };
            zeroed.zero_first(|view| launch.views[view].is_scratch);
            let original = self.run(kernel, launch, Options { fresh_scratch: 0, ..OPTIONS });
            let outcome = self.same_meaning(launch, "zeroing scratch", &zeroed, &original)?;
            if !outcome.unwritten_reads.is_empty() {
                return self.fail(launch, "zeroed scratch is read before it is stored", format_args!("{outcome:?}"));
            }
        }
        Ok(())
    }

    fn same_meaning(&self, launch: &Launch, pass: &str, changed: &Kernel, original: &Run) -> Checked<Outcome> {
        if let Err(error) = changed.validate() {
            return self.fail(launch, format_args!("after {pass}, {error}"), changed);
        }
        let Run { outcome, memory } = self.run(changed, launch, OPTIONS);
        let is_unfinished = [outcome.halt, original.outcome.halt].contains(&Some(Halt::OutOfSteps));
        let meaning = |outcome: &Outcome| (outcome.results.clone(), outcome.faults.clone(), outcome.halt);
        if is_unfinished
            || (meaning(&outcome) == meaning(&original.outcome) && memory.changes().eq(original.memory.changes()))
        {
            return Ok(outcome);
        }
        let [before, after] = [&original.memory, &memory].map(|memory| Vec::from_iter(memory.changes()));
        let details = format_args!("{:?}, {before:x?}\nbecame {outcome:?}, {after:x?}", original.outcome);
        self.fail(launch, format_args!("{pass} changes what the kernel does"), details)
    }
}

fn races(sharing: &Sharing) -> impl Iterator<Item = &Race> {
    sharing.race.iter().chain(&sharing.race_of_updates)
}

fn ran_whole(outcome: &Outcome) -> bool {
    outcome.faults.is_empty() && outcome.halt.is_none()
}

/// Gives `claim` each of the three claims, whether it is proved, and whether it holds.
fn sharing_claims(
    [exclusive, no_update_meets, has_race]: [Claim; 3],
    sharing: &Sharing,
    collisions: &[&Collision],
    outcome: &Outcome,
    claim: &mut impl FnMut(Claim, bool, bool),
) {
    let loses_update = |collision: &&Collision| {
        matches!(collision.touches, [AccessKind::Write | AccessKind::Update, AccessKind::Update])
    };
    claim(exclusive, sharing.exclusive, collisions.is_empty());
    claim(no_update_meets, !sharing.updates_meet, !collisions.iter().any(loses_update));
    if ran_whole(outcome) {
        let both_write = races(sharing).any(|race| race.both_write);
        let is_race = |collision: &&Collision| {
            collision.shares_bytes && !(both_write && collision.touches[0] == AccessKind::Read)
        };
        claim(has_race, races(sharing).next().is_some(), collisions.iter().any(is_race));
    }
}
