//! Steps that fail on purpose. A fault must reach its own thread once. Another thread may meet it only in a fence.

use crate::check::{same, wrapping_sum};
use crate::worker::Worker;
use anyhow::{Context, Result, bail, ensure};
use einkorn::ErrorKind;
use einkorn::prelude::*;
use std::sync::atomic::Ordering::Relaxed;

/// A label that no other launch has.
fn unique_label(worker: &Worker) -> String {
    format!("fault {} of thread {}", worker.common.faults.fetch_add(1, Relaxed), worker.number)
}

fn fails<T>(outcome: einkorn::Result<T>, kind: ErrorKind, parts: &[&str]) -> Result<()> {
    let Err(error) = outcome else { bail!("expected {kind:?} with {parts:?}, but nothing failed") };
    let has_parts = parts.iter().all(|part| error.to_string().contains(part));
    ensure!(error.kind() == kind && has_parts, "expected {kind:?} with {parts:?}, but got: {error:?}");
    Ok(())
}

/// A fence, which may return other workers' faults, but none of this one's.
pub fn fence(space: &Space, worker: usize) -> einkorn::Result<()> {
    let own = format!(" of thread {worker}`");
    space.fence().or_else(|error| {
        let is_foreign = error.kind() == ErrorKind::Fault && !error.to_string().contains(&own);
        if is_foreign { Ok(()) } else { Err(error) }
    })
}

/// Expects the fault of the launch with this label, and then no more of this worker's.
fn faults_once<T>(worker: usize, space: &Space, outcome: einkorn::Result<T>, label: &str, detail: &str) -> Result<()> {
    if let Err(error) = &outcome {
        let own = error.to_string().matches(&format!(" of thread {worker}`")).count();
        ensure!(own == 1, "`{label}` did not come alone: {error:?}");
    }
    fails(outcome, ErrorKind::Fault, &[&format!("`{label}`"), detail])?;
    fence(space, worker).context("a fault came twice")
}

/// A bad index among launches that could fault and do not, which any kind of wait must bring back.
pub fn queued(worker: &mut Worker) -> Result<()> {
    let (space, label, len) = (worker.space(), unique_label(worker), worker.len(12));
    let mut targets = Vec::from_iter(0..len as u32);
    let sound = View::from_slice(&space, "sound", [len], &targets)?;
    let stray = worker.random.u32(len as u32..);
    targets[worker.random.usize(..len)] = stray;
    let unsound = View::from_slice(&space, "unsound", [len], &targets)?;
    let mut padded = View::<u32, 1>::zeros(&space, "padded", [len + 2])?;
    let mut cells = padded.subview_mut((1..=len,))?;

    let scatter = |label: &str, cells: &mut ViewRef<u32, 1>, targets: &ViewRef<u32, 1>| {
        space.parallel_for(label, 0..len, kernel!(|i| cells[targets[i] as usize] = 1))
    };
    scatter("before", &mut cells, &sound)?;
    let mut saved = View::<u32, 1>::zeros(&space, "saved", [len])?;
    let outcome = scatter(&label, &mut cells, &unsound).and_then(|()| {
        (0..worker.len(8)).try_for_each(|_| scatter("after", &mut cells, &sound))?;
        deep_copy(&mut saved, &cells)?;
        match worker.random.u8(..3) {
            0 => space.fence(),
            1 => sound.to_vec().map(drop),
            _ => space.parallel_reduce("wait", 0..len, Sum, kernel!(|i| sound[i])).map(drop),
        }
    });
    faults_once(worker.number, &space, outcome, &label, &format!("[{stray}]"))?;
    same("the copy after the fault", &saved.to_vec()?, vec![0; len])?;
    let padded = padded.to_vec()?;
    same("the padding", &[padded[0], padded[len + 1]], [0, 0])
}

/// A division by zero in a reduction or a scan, which then succeeds with another divisor.
pub fn awaited(worker: &mut Worker) -> Result<()> {
    let (space, label, (mut x, numbers)) = (worker.space(), unique_label(worker), worker.input(15)?);
    let (len, scans) = (numbers.len(), worker.random.bool());
    let mut divide = |culprit: usize| match scans {
        true => {
            x.copy_from_slice(&numbers)?;
            let quotients = kernel!(|i| x[i] / (i != culprit) as u32, |i, before| x[i] = before);
            space.parallel_scan(&label, 0..len, Sum, quotients)
        }
        false => space.parallel_reduce(&label, 0..len, Sum, kernel!(|i| x[i] / (i != culprit) as u32)),
    };
    faults_once(worker.number, &space, divide(worker.random.usize(..len)), &label, "zero")?;
    same("the sum after the fault", &[divide(len)?], [wrapping_sum(&numbers)])
}

/// One thread of one team gives up, and the others must not wait for it.
pub fn in_a_team(worker: &mut Worker) -> Result<()> {
    let (space, label, count) = (worker.space(), unique_label(worker), worker.len(6));
    let (culprit, mut row) = (worker.random.usize(..67 * count), Scratch::<u32, 1>::new([67]));
    let mut sums = View::<u32, 1>::zeros(&space, "sums", [count])?;
    let crew = kernel!(|team: Team| {
        team.for_each(0..67, |k| {
            assert!(67 * team.index() + k != culprit, "number {culprit} gives up");
            row[k] = 1;
        });
        sums[team.index()] = team.reduce(0..67, Sum, |k| row[k]);
    });
    let outcome = space.parallel_for(&label, Teams::new(count), crew).and_then(|()| space.fence());
    faults_once(worker.number, &space, outcome, &label, &format!("number {culprit} gives up"))
}

/// Requests past the device's limits, which must leave the view as it was.
pub fn refused(worker: &mut Worker) -> Result<()> {
    let (space, (mut x, numbers)) = (worker.space(), worker.input(12)?);
    let limits = space.limits();
    fails(x.resize([limits.max_allocation_bytes / 4 + 1]), ErrorKind::OutOfMemory, &["`input`"])?;
    let mut row = Scratch::<u32, 1>::new([limits.scratch_bytes]);
    let greedy = kernel!(|team: Team| {
        row[0] = 0;
        x[team.index()] = row[0];
    });
    fails(space.parallel_for("greedy", Teams::new(1), greedy), ErrorKind::Unsupported, &["`greedy`", "scratch"])?;
    same("the view after the refusals", &x.to_vec()?, numbers)
}
