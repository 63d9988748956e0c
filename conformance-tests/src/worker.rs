//! The process that opens the backends and runs the cases.

use crate::case::Verdict;
use crate::journal::{Event, Test, Writer};
use crate::target::Target;
use crate::{cases, child};
use libtest_mimic::{Arguments, Completion, Trial};
use std::io;
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::Duration;

/// Returns whether no case failed.
pub fn run(targets: &[Arc<Target>], arguments: &Arguments, journal: &Path, time_limit: Duration) -> io::Result<bool> {
    let journal = Arc::new(Writer::open(journal)?);
    targets.iter().try_for_each(|target| journal.add(Event::Opened(target.describe())))?;
    let trials = targets.iter().flat_map(|target| trials(target, &journal, time_limit)).collect();
    let conclusion = libtest_mimic::run(arguments, trials);
    journal.add(Event::Finished)?;
    Ok(!conclusion.has_failed())
}

fn trials(target: &Arc<Target>, journal: &Arc<Writer>, time_limit: Duration) -> Vec<Trial> {
    // A fence returns any thread's fault, so the cases that share a device's queues take turns.
    let has_queues = target.space.as_ref().is_ok_and(|space| !space.limits().host_memory);
    let turn = Arc::new(Mutex::new(()));
    let trial = |feature: &str, case: &str, is_isolated: bool, run: Box<dyn FnOnce(&Target) -> Verdict + Send>| {
        let test = Test { backend: target.name.clone(), feature: feature.into(), case: case.into() };
        let (target, journal) = (target.clone(), journal.clone());
        let turn = (has_queues && !is_isolated).then(|| turn.clone());
        Trial::ignorable_test(test.to_string(), move || {
            let _turn = turn.as_ref().map(|turn| turn.lock());
            journal.add(Event::Began(test.clone()))?;
            let verdict = run(&target);
            journal.add(Event::Ended(test, verdict.clone()))?;
            match verdict {
                Verdict::Passed | Verdict::PassedByFallback(_) => Ok(Completion::Completed),
                Verdict::Unsupported(reason) => Ok(Completion::ignored_with(format!("unsupported: {reason}"))),
                Verdict::Skipped(reason) => Ok(Completion::ignored_with(format!("skipped: {reason}"))),
                Verdict::Failed(reason) => Err(reason.into()),
            }
        })
    };
    let mut trials = vec![trial("plugin", "is_the_file_asked_for", true, Box::new(Target::check_file))];
    if let Ok(space) = &target.space {
        trials.extend(cases::all().into_iter().map(|case| {
            let (space, feature, name) = (space.clone(), case.feature, case.name.clone());
            let is_isolated = case.is_isolated();
            let run = move |target: &Target| match is_isolated {
                true => child::run(target, &case, time_limit),
                false => case.judge(&space),
            };
            trial(feature, &name, is_isolated, Box::new(run))
        }));
    }
    trials
}
