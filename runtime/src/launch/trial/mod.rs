//! Tries a launch before it runs, to find a race that only the data shows, or the first NaN.
//!
//! The [trial](einkorn_ir::check) writes only to copies, so a launch that fails it has changed nothing, and one that passes
//! gives the bits that it would have given anyway.

mod copies;
mod host_views;
mod interpreted;
mod report;
mod shadow;

use super::call::{Call, Workspace};
use super::chain::Chain;
use super::program::{BuiltTrial, Program, TrialCache};
use super::vector;
use crate::checking::{self, Checking};
use crate::device::note_work;
use crate::policy::Bounds;
use crate::space::Strictness;
use crate::{ErrorKind, Result, Space};
use copies::Copies;
use einkorn_abi::{AddressSpace, Memory, RouteKind};
use einkorn_ir::check::{Rules, Trial, Watch};
use einkorn_ir::{AtomicOp, Scalar, Site};
use shadow::Shadow;
use smallvec::SmallVec;

/// A trial that should take one core longer than this says so, or it would look like a hang.
const SILENT_SECONDS: f64 = 10.0;

#[inline]
pub(super) fn check(space: &Space, call: &Call) -> Result<()> {
    match checking::chosen() {
        _ if call.items == 0 => Ok(()),
        Checking::Off => Ok(()),
        Checking::FirstLaunch | Checking::EveryLaunch if call.proof().is_plain() => Ok(()),
        checking => check_unproved(space, call, checking),
    }
}

fn check_unproved(space: &Space, call: &Call, checking: Checking) -> Result<()> {
    let (arguments, proof) = (&call.workspace.arguments, call.proof());
    let watches = SmallVec::<[_; 16]>::from_iter(arguments.disjoint.iter().enumerate().map(|(view, &is_disjoint)| {
        let is_scratch = arguments.views[view].memory != Memory::Global;
        let is_watched = !is_disjoint || checking > Checking::FirstLaunch;
        Watch {
            between_iterations: is_watched && !is_scratch && !proof.between_iterations(view).exclusive,
            within_teams: is_watched && !proof.within_teams(view).exclusive,
            is_scratch,
            has_plain_updates: is_disjoint,
            blames_writes: checking > Checking::FirstLaunch || call.strictness == Strictness::Reproducible,
        }
    }));
    let trials =
        call.program.trials.get(&watches, || Ok(TrialCache { by_word: Chain::new(), passed: Chain::new() }))?;
    let device = [std::ptr::from_ref(call.device.first_queue()).addr()];
    if trials.passed.find(&device).is_some() {
        return Ok(());
    }
    let word = shadow_word(call, &watches);
    let rules = Rules {
        views: &watches,
        finds_nan: checking == Checking::EveryLaunchAndNan,
        word,
        free_site: Site(call.program.sites.len() as u32),
    };
    let has_passed = match trials.by_word.get(&[word], || build(call, &rules))? {
        None => true,
        Some(built) => {
            let _span = tracing::debug_span!("check").entered();
            let is_finished = run(space, call, built, &rules)?;
            is_finished && checking == Checking::FirstLaunch
        }
    };
    if has_passed {
        trials.passed.get(&device, || Ok(()))?;
    }
    Ok(())
}

/// The narrow word halves the shadow, and every device has it.
fn shadow_word(call: &Call, watches: &[Watch]) -> Scalar {
    use AtomicOp::{Add, CompareExchange, Load, Store, Swap};
    let has =
        |op| call.device.space.atomic_route(op, Scalar::U64, AddressSpace::Global).kind() != RouteKind::Unsupported;
    let is_enough = call.program.kernel().fits_narrow_shadow(call.items)
        && watches.iter().all(|watch| !watch.within_teams)
        && call.workspace.arguments.views.iter().all(|view| view.span < 1 << 32);
    let has_wide =
        || call.device.capabilities.has_i64 && [Load, Store, Swap, CompareExchange, Add].into_iter().all(has);
    if !is_enough && has_wide() { Scalar::U64 } else { Scalar::U32 }
}

fn build(call: &Call, rules: &Rules) -> Result<Option<BuiltTrial>> {
    let Some(trial) = call.program.kernel().trial(rules) else { return Ok(None) };
    trial.kernel.validate().map_err(|error| report::cannot_check(call, crate::Error::unsupported(error)))?;
    let program = Program::of_trial(trial.kernel.clone(), report::sites(call, &trial));
    Ok(Some(BuiltTrial { trial, program }))
}

/// Gives false if the trial has met an ordinary fault, which is left for the launch itself to meet.
fn run(space: &Space, call: &Call, built: &BuiltTrial, rules: &Rules) -> Result<bool> {
    note_work(None);
    let cannot_check = |error| report::cannot_check(call, error);
    let copies = Copies::allocate(call, &built.program).map_err(cannot_check)?;
    let mut shadow = Shadow::allocate(space, call, &built.trial, rules).map_err(cannot_check)?;
    let (bounds, mut workspace) = (Bounds { steps: None, ..*call.bounds }, Box::<Workspace>::default());
    let ty = call.program.kernel().index_type();
    let range =
        bounds.indices[..call.range().len()].iter().map(|&(first, last)| (ty.wrap(first), (last - first + 1) as u64));
    for windows in shadow.windows() {
        // A run starts afresh if the interpreter gives up.
        for must_finish in [false, true] {
            let into = &mut workspace.arguments;
            copies.refresh_and_gather(into).and_then(|()| shadow.clear_and_gather(into)).map_err(cannot_check)?;
            into.words.extend(Trial::params(range.clone(), windows));
            let mut trial = Call::new(&space.ordinary(), call.label, &built.program, &bounds, &mut workspace)
                .map_err(cannot_check)?;
            trial.await_earlier_work()?;
            match execute(&mut trial, must_finish) {
                Ok(true) => break,
                Ok(false) => {}
                Err(fault) if fault.kind() == ErrorKind::Fault => {
                    return match built.trial.meeting(shadow.header()?) {
                        Some(meeting) => Err(report::race(call, &meeting)),
                        None if rules.finds_nan => Err(fault),
                        None => Ok(false),
                    };
                }
                Err(error) => return Err(error.during(report::WHILE_CHECKING)),
            }
        }
    }
    Ok(true)
}

/// Gives false if the interpreter has taken as long as a compile would.
fn execute(trial: &mut Call, must_finish: bool) -> Result<bool> {
    if !trial.device.capabilities.host_memory {
        return trial.submit().map(|_| true);
    }
    let (kernel, forms) = (&trial.form.kernel, &trial.form.vector);
    let steps = forms.steps_worth_interpreting(kernel, trial.items);
    if !must_finish && let Some(steps) = steps {
        return interpreted::run(trial, steps);
    }
    match forms.compiled(kernel, trial.facts()) {
        Ok(code) => vector::run(trial, code).map(|_| true),
        Err(_) => {
            if forms.seconds_to_interpret(kernel, trial.items) > SILENT_SECONDS {
                report::warn_of_wait(trial);
            }
            interpreted::run(trial, u64::MAX)
        }
    }
}
