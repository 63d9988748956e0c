//! A race in a kernel gives an unspecified value, and nothing worse. `cargo xtask sanitize` runs these under checkers.
//!
//! A false `as_disjoint()` gets each past the trial of its first launch.

use crate::threads;
use einkorn::prelude::*;
use einkorn::{ErrorKind, Result};
use std::sync::Mutex;
use std::{fmt, thread};

/// Long enough to be shared out.
const ITEMS: usize = 100_000;

#[test]
fn racing_writes_leave_valid_scalars() -> Result<()> {
    let mut view = View::<(bool, u8, u64), 1>::zeros(&threads(), "cells", [3])?;
    let mut cells = view.as_disjoint();
    let scribble = kernel!(|i| {
        let (flag, ..) = cells[(i + 1) % 3];
        cells[i % 3] = (!flag, 7 + i as u8 % 2, 0_u64 - i as u64 % 2);
    });
    threads().parallel_for("scribble", 0..ITEMS, scribble)?;
    for (_, byte, word) in cells.to_vec()? {
        assert!([7, 8].contains(&byte) && [0, u64::MAX].contains(&word), "{byte}, {word}");
    }
    Ok(())
}

/// Each looks as if iterations kept to their own elements, which would allow plain accesses.
#[test]
fn near_misses_of_exclusive_access_are_races() -> Result<()> {
    #[kernel_fn]
    fn neighbour(cells: &ViewRef<u32, 1>, i: usize) -> u32 {
        cells[(i + ITEMS / 2) % ITEMS]
    }
    let (space, mut view) = (threads(), View::<u32, 1>::zeros(&threads(), "cells", [ITEMS])?);
    let mut cells = view.as_disjoint();
    space.parallel_for("narrowed", 0..ITEMS, kernel!(|i| cells[i as u8 as usize] = 1))?;
    space.parallel_for("cancelled", 0..ITEMS, kernel!(|i| cells[i ^ i] = 1))?;
    space.parallel_for("one axis", [0..300, 0..300], kernel!(|[_, j]| cells[j] = 1))?;
    space.parallel_for("helper", 0..ITEMS, kernel!(|i| cells[i] = neighbour(&cells, i) | 1))?;
    space.parallel_for("teams", Teams::new(300), kernel!(|team: Team| team.for_each(0..300, |k| cells[k] = 1)))?;
    let rotated = kernel!(|i| cells[(i + ITEMS / 2) % ITEMS], |i, _, value| cells[i] = value);
    assert_eq!(space.parallel_scan("rotated", 0..ITEMS, Sum, rotated)?, ITEMS as u32);
    assert_eq!(cells.to_vec()?, [1; ITEMS]);
    Ok(())
}

#[test]
fn an_index_is_not_loaded_again_after_its_check() -> Result<()> {
    let (mut at, mut padded) =
        (View::<usize, 1>::zeros(&threads(), "at", [1])?, View::<u8, 1>::zeros(&threads(), "padded", [3])?);
    let (mut at, mut cells) = (at.as_disjoint(), padded.subview_mut((..2,))?);
    let chase = kernel!(|i| {
        // With a bare store the race would be certain, and refused.
        if i % 4 != 3 {
            at[0] = i % 3;
        }
        let seen = at[0];
        if seen < 2 {
            cells[seen] = 1;
        }
    });
    threads().parallel_for("chase", 0..ITEMS, chase)?;
    assert_eq!(padded.to_vec()?, [1, 1, 0]);
    Ok(())
}

/// One half is updated atomically by launches and by the host, while its gaps, the other half, are written plainly.
#[test]
fn atomics_leave_interleaved_plain_elements_alone() -> Result<()> {
    const ROUNDS: u8 = 20;
    let mut pairs = View::<u8, 2>::zeros(&threads(), "pairs", Layout::right([16, 2]))?;
    let (mut counts, mut plain) = pairs.split_at_mut(1, 1)?;
    let counts = counts.as_atomic();
    let launch = |space: Space| {
        (0..ROUNDS).try_for_each(|_| space.parallel_for("count", 0..16 * 257, kernel!(|i| counts[[i % 16, 0]] += 1)))
    };
    thread::scope(|scope| {
        let launchers = [threads(), threads(), Space::open("serial")?].map(|space| scope.spawn(|| launch(space)));
        for _ in 0..ROUNDS {
            (0..16).for_each(|i| _ = counts.fetch_add([i, 0], 1));
            threads().parallel_for("plain", 0..16, kernel!(|i| plain[[i, 0]] += 1))?;
        }
        launchers.into_iter().try_for_each(|launcher| launcher.join().expect("a launch does not panic"))
    })?;
    assert_eq!(pairs.to_vec()?, [[4 * ROUNDS, ROUNDS]; 16].as_flattened());
    Ok(())
}

#[test]
fn no_worker_writes_after_a_faulting_launch_returns() -> Result<()> {
    for culprit in [0, ITEMS / 2, ITEMS - 1] {
        let mut cells = View::<u32, 1>::zeros(&threads(), "cells", [ITEMS])?;
        let scan = kernel!(|i| 1 / (i != culprit) as u32, |i, before| cells[i] = before);
        assert_eq!(threads().parallel_scan("scan", 0..ITEMS, Sum, scan).unwrap_err().kind(), ErrorKind::Fault);
        let divide = kernel!(|i| cells[i] = 1 / (i != culprit) as u32);
        assert_eq!(threads().parallel_for("divide", 0..ITEMS, divide).unwrap_err().kind(), ErrorKind::Fault);
        cells.as_mut_slice()?.fill(9);
        assert_eq!(cells.to_vec()?, [9; ITEMS]);
    }
    Ok(())
}

/// The pool is busy with the outer launch, so waiting for it would never end.
#[test]
fn a_printed_value_cannot_launch_or_copy() -> Result<()> {
    static REFUSALS: Mutex<Vec<Option<ErrorKind>>> = Mutex::new(Vec::new());
    static TARGET: Mutex<Option<View<u8, 1>>> = Mutex::new(None);

    #[derive(Clone, Copy, Element)]
    struct Meddler(u8);

    impl fmt::Display for Meddler {
        fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
            let launch = threads().parallel_for("inner", 0..ITEMS, kernel!(|_| {}));
            let fill = TARGET.lock().unwrap().as_mut().expect("the test has set it").fill(1);
            REFUSALS.lock().unwrap().extend([launch, fill].map(|outcome| outcome.err().map(|error| error.kind())));
            Ok(())
        }
    }

    *TARGET.lock().unwrap() = Some(View::zeros(&threads(), "target", [1 << 20])?);
    threads().parallel_for("outer", 0..8, kernel!(|_| print!("{}", Meddler(0))))?;
    assert_eq!(*REFUSALS.lock().unwrap(), [Some(ErrorKind::InvalidArgument); 16]);
    TARGET.lock().unwrap().take().expect("the test has set it").fill(1)
}
