//! Runs the cases in another process, and judges how that ends.
//!
//! A plugin can exit with any status, crash or hang. This process loads none, so it always has the last word.

use crate::case::Verdict;
use crate::journal::{Event, Reader, Test};
use crate::report::Report;
use std::io;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

const POLL_INTERVAL: Duration = Duration::from_millis(10);

/// Lets the worker be the first to stop a case that has a process of its own, so that the other cases still run.
const GRACE: Duration = Duration::from_secs(2);

/// Starts this program again as the worker, with the same arguments.
pub fn run(time_limit: Duration) -> io::Result<Report> {
    let journal = tempfile::NamedTempFile::new()?;
    let mut command = Command::new(std::env::current_exe()?);
    command.arg("--worker").arg(journal.path()).args(std::env::args_os().skip(1));
    // The worker ends itself when this pipe closes.
    watch(command.stdin(Stdio::piped()).spawn()?, Reader::open(journal.path())?, time_limit)
}

fn watch(mut worker: Child, mut journal: Reader, time_limit: Duration) -> io::Result<Report> {
    let (mut report, mut is_finished, mut last_event) = (Report::default(), false, Instant::now());
    // The earliest comes first.
    let mut running: Vec<(Test, Instant)> = Vec::new();
    let trouble = loop {
        // The journal is read after the status, so that none of a dead worker's events is missed.
        let status = worker.try_wait()?;
        for event in journal.new_events()? {
            last_event = Instant::now();
            match event {
                Event::Opened(backend) => report.backends.push(backend),
                Event::Began(test) => running.push((test, last_event)),
                Event::Ended(test, verdict) => {
                    running.retain(|(other, _)| *other != test);
                    report.verdicts.insert(test, verdict);
                }
                Event::Finished => is_finished = true,
            }
        }
        let waited = running.first().map_or(last_event, |&(_, began)| began).elapsed();
        match status {
            Some(status) if is_finished && status.code() == Some(report.has_failed_case().into()) => return Ok(report),
            Some(status) => break format!("ended with {status}"),
            None if waited > time_limit.saturating_add(GRACE) => {
                worker.kill()?;
                worker.wait()?;
                break format!("passed the --time-limit of {} s", time_limit.as_secs());
            }
            None => std::thread::sleep(POLL_INTERVAL),
        }
    };
    let when = match &running[..] {
        [] if is_finished => "after the last case".to_owned(),
        [] if report.backends.is_empty() => "while it opened the backends".to_owned(),
        [] => "between two cases, and the rest did not run".to_owned(),
        _ => {
            let names = Vec::from_iter(running.iter().map(|(test, _)| test.to_string()));
            format!("during {}, and the rest did not run", names.join(" and "))
        }
    };
    let error = format!("the process under test {trouble} {when}");
    report.verdicts.extend(running.into_iter().map(|(test, _)| (test, Verdict::Failed(error.clone()))));
    report.interruption = Some(error);
    Ok(report)
}
