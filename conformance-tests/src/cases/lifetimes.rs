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
        #[cfg(target_os = "linux")]
        case!(work_in_flight_holds_bounded_memory).in_child(),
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

/// Nothing here waits, and each loop goes through 768 MiB.
#[cfg(target_os = "linux")]
fn work_in_flight_holds_bounded_memory(space: &Space) -> Result<()> {
    const SIDE: usize = 256;
    const CELL: Cell = [7; 16];
    type Cell = [u32; 16];
    type Step<'a> = &'a dyn Fn(&mut View<Cell, 2>) -> Result<()>;
    let peak_mebibytes = || {
        let status = std::fs::read_to_string("/proc/self/status").expect("Linux has this file");
        let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
        line.and_then(|line| line.trim_end_matches("kB").trim().parse::<usize>().ok()).map(|kibibytes| kibibytes >> 10)
    };
    let (numbers, mut a) = (vec![CELL; SIDE * SIDE], filled(space, "a", [SIDE, SIDE], CELL)?);
    let steps: [(&str, Step); 4] = [
        ("copies", &|a| a.to_space(space).map(|copy| *a = copy)),
        ("fills", &|a| filled(space, "a", [SIDE, SIDE], CELL).map(|new| *a = new)),
        ("uploads", &|a| View::from_slice(space, "a", Layout::right([SIDE, SIDE]), &numbers).map(|new| *a = new)),
        ("temporaries", &|a| a.subview_mut((.., 1..))?.copy_from_slice(&numbers[SIDE..])),
    ];
    for (name, step) in steps {
        step(&mut a).and_then(|()| space.fence())?;
        let before = peak_mebibytes();
        (0..192).try_for_each(|_| step(&mut a))?;
        same(name, &a.to_vec()?, numbers.iter().copied());
        let growth = peak_mebibytes().zip(before).map(|(after, before)| after - before);
        assert!(growth.is_none_or(|growth| growth < 384), "{name} took {growth:?} MiB");
    }
    Ok(())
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
