//! Work that outlives its data, its thread or its process.

use crate::case::{Case, case};
use crate::check::{MARKER, filled, marked, same};
use einkorn::Result;
use einkorn::prelude::*;
use std::cell::RefCell;
use std::thread;

pub fn cases() -> Vec<Case> {
    vec![
        case!(work_outlives_its_input),
        case!(many_threads_share_a_space),
        case!(view_outlives_its_space).in_child(),
        case!(view_in_a_thread_local).in_child(),
        case!(work_in_flight_at_exit).in_child(),
    ]
}

const LEN: usize = 20_011;

/// Queues a kernel that keeps reading its input for a while, and gives 50 times its value.
fn slow_sum(space: &Space, value: u32) -> Result<View<u32, 1>> {
    let (input, mut output) = (filled(space, "input", [LEN], value)?, marked::<u32, 1>(space, "output", [LEN])?);
    space.parallel_for(
        "slow",
        0..LEN,
        kernel!(|i| {
            let mut sum = 0;
            for k in 0..50 {
                sum += input[(i + 397 * k) % LEN];
            }
            output[i] = sum;
        }),
    )?;
    Ok(output)
}

fn work_outlives_its_input(space: &Space) -> Result<()> {
    for value in 1..4 {
        let output = slow_sum(space, value)?;
        let successor = marked::<u32, 1>(space, "successor", [LEN])?;
        same("output", &output.to_vec()?, vec![50 * value; LEN]);
        same("successor", &successor.to_vec()?, vec![MARKER; LEN]);
    }
    Ok(())
}

fn many_threads_share_a_space(space: &Space) -> Result<()> {
    let work = |own: u32| {
        let mut cells = marked::<u32, 1>(space, "cells", [1009])?;
        let mut add = || {
            space.parallel_reduce(
                "add",
                0..1009,
                Sum,
                kernel!(|i| {
                    cells[i] += own;
                    cells[i]
                }),
            )
        };
        (0..20).map(|_| add()).collect::<Result<Vec<_>>>()
    };
    thread::scope(|scope| {
        for (own, worker) in [1, 2, 3, 4, 5].map(|own| (own, scope.spawn(move || work(own)))) {
            let sums = worker.join().expect("a launch does not panic")?;
            same("sums", &sums, (1..=20).map(|round| 1009 * (MARKER + round * own)));
        }
        Ok(())
    })
}

fn view_outlives_its_space(space: &Space) -> Result<()> {
    let handle = space.clone();
    let worker = thread::spawn(move || slow_sum(&handle, 2));
    same("output", &worker.join().expect("a launch does not panic")?.to_vec()?, vec![100; LEN]);
    Ok(())
}

fn view_in_a_thread_local(space: &Space) -> Result<()> {
    thread_local! {
        static KEPT: RefCell<Vec<View<u32, 1>>> = const { RefCell::new(Vec::new()) };
    }
    // Touching it first makes it the last of a thread's locals to be dropped.
    let keep = || KEPT.with_borrow_mut(|kept| slow_sum(space, 1).map(|view| kept.push(view)));
    thread::scope(|scope| scope.spawn(keep).join().expect("a launch does not panic"))?;
    keep()?;
    same("kept", &KEPT.with_borrow(|kept| kept[0].to_vec())?, vec![50; LEN]);
    Ok(())
}

fn work_in_flight_at_exit(space: &Space) -> Result<()> {
    same("output", &slow_sum(space, 1)?.to_vec()?, vec![50; LEN]);
    (0..8).try_for_each(|value| slow_sum(space, value).map(drop))
}
