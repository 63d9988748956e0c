//! Several queues of one device, which share views.

use crate::case::{Case, case};
use crate::check::{MARKER, fails, filled, marked, same};
use einkorn::prelude::*;
use einkorn::{ErrorKind, Result};
use std::thread;

pub fn cases() -> Vec<Case> {
    vec![
        case!(a_read_follows_a_write_elsewhere),
        case!(a_write_follows_reads_elsewhere),
        case!(zeros_arrive_before_use_elsewhere),
        case!(memory_is_kept_for_work_elsewhere),
        case!(threads_write_halves_on_their_own_instances),
        case!(a_fault_follows_its_view),
        case!(each_instance_reports_its_own_faults),
        case!(numbers_are_bounded),
    ]
}

const LEN: usize = 2003;
const ROUNDS: u32 = 200;

/// Lasts long enough for unordered work to overtake it. Every element of the input must be the same.
fn slow_multiple(space: &Space, output: &mut ViewRef<u32, 1>, input: &ViewRef<u32, 1>) -> Result<()> {
    let len = input.len();
    space.parallel_for(
        "slow",
        0..output.len(),
        kernel!(|i| {
            let (mut sum, mut at) = (0, i % len);
            for _ in 0..ROUNDS {
                sum += input[at];
                at = (at + 397 + input[at] as usize) % len;
            }
            output[i] = sum;
        }),
    )
}

fn a_read_follows_a_write_elsewhere(space: &Space) -> Result<()> {
    let (first, second) = (space.instance(1)?, space.instance(2)?);
    for value in 1..4 {
        let input = filled(space, "input", [LEN], value)?;
        let (mut middle, mut output) = (marked(&first, "middle", [LEN])?, marked(space, "output", [LEN])?);
        slow_multiple(&first, &mut middle, &input)?;
        slow_multiple(&second, &mut output, &middle)?;
        same("output", &output.to_vec()?, vec![value * ROUNDS * ROUNDS; LEN]);
    }
    Ok(())
}

fn a_write_follows_reads_elsewhere(space: &Space) -> Result<()> {
    let mut input = filled(space, "input", [LEN], 0)?;
    for value in 1..4 {
        input.fill(value)?;
        let mut outputs = [marked(space, "first", [LEN])?, marked(space, "second", [LEN])?];
        for (number, output) in outputs.iter_mut().enumerate() {
            slow_multiple(&space.instance(1 + number)?, output, &input)?;
        }
        input.fill(0)?;
        for output in outputs {
            same("output", &output.to_vec()?, vec![value * ROUNDS; LEN]);
        }
    }
    Ok(())
}

fn zeros_arrive_before_use_elsewhere(space: &Space) -> Result<()> {
    let (input, mut busy) = (filled(space, "input", [LEN], 1)?, marked(space, "busy", [LEN])?);
    for _ in 0..3 {
        slow_multiple(space, &mut busy, &input)?;
        let mut fresh = View::<u32, 1>::zeros(space, "fresh", [LEN])?;
        space.instance(1)?.parallel_for("add", 0..LEN, kernel!(|i| fresh[i] += 7))?;
        same("fresh", &fresh.to_vec()?, vec![7; LEN]);
    }
    Ok(())
}

fn memory_is_kept_for_work_elsewhere(space: &Space) -> Result<()> {
    let side = space.instance(1)?;
    for value in 1..4 {
        let mut output = marked(&side, "output", [LEN])?;
        slow_multiple(&side, &mut output, &filled(space, "input", [LEN], value)?)?;
        let successor = marked::<u32, 1>(space, "successor", [LEN])?;
        same("successor", &successor.to_vec()?, vec![MARKER; LEN]);
        same("output", &output.to_vec()?, vec![value * ROUNDS; LEN]);
    }
    Ok(())
}

fn threads_write_halves_on_their_own_instances(space: &Space) -> Result<()> {
    let mut cells = filled(space, "cells", [2 * LEN], 0_u8)?;
    let (low, high) = cells.split_at_mut(0, LEN)?;
    thread::scope(|scope| {
        let workers = [(1_u8, low), (2, high)].map(|(own, mut half)| {
            scope.spawn(move || {
                let instance = space.instance(own.into())?;
                (0..20).try_for_each(|_| instance.parallel_for("add", 0..LEN, kernel!(|i| half[i] += own)))
            })
        });
        workers.into_iter().try_for_each(|worker| worker.join().expect("a launch does not panic"))
    })?;
    same("cells", &cells.to_vec()?, [vec![20; LEN], vec![40; LEN]].concat());
    Ok(())
}

fn overrun(space: &Space, view: &mut ViewRef<u32, 1>) -> Result<()> {
    space.parallel_for("overrun", 0..view.len(), kernel!(|i| view[i + 1] = 1))
}

fn a_fault_follows_its_view(space: &Space) -> Result<()> {
    let (side, mut spoilt) = (space.instance(1)?, marked(space, "spoilt", [9])?);
    let outcome = overrun(&side, &mut spoilt).and_then(|()| spoilt.to_vec());
    fails(outcome, ErrorKind::Fault, &["`overrun`", "`spoilt`"]);
    side.fence()?;
    spoilt.fill(4)?;
    same("mended", &spoilt.to_vec()?, [4; 9]);
    Ok(())
}

fn each_instance_reports_its_own_faults(space: &Space) -> Result<()> {
    let side = space.instance(3)?;
    let mut spoilt = marked(&side, "spoilt", [9])?;
    // Asking again gives the same queue.
    fails(overrun(&side, &mut spoilt).and_then(|()| space.instance(3)?.fence()), ErrorKind::Fault, &["`spoilt`"]);
    side.fence().and(space.fence())
}

fn numbers_are_bounded(space: &Space) -> Result<()> {
    fails(space.instance(64), ErrorKind::InvalidArgument, &["instance 64"]);
    assert_eq!(space.instance(5)?.instance(0)?.device_number(), space.device_number());
    Ok(())
}
