//! A child of `fork` can use the host, gets an error from any other backend, and can always exit.

use crate::case::{Case, case};
use crate::check::{fails, filled};
use einkorn::prelude::*;
use einkorn::{ErrorKind, Result};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;

pub fn cases() -> Vec<Case> {
    vec![case!(a_child_only_exits).in_child(), case!(a_child_launches_while_its_parent_is_busy).in_child()]
}

const LEN: usize = 300_007;

/// Runs `work` in a child, which then exits as any program does.
fn in_a_fork(work: impl FnOnce() -> Result<()>) {
    const PASSED: i32 = 42;
    // SAFETY: the child never returns from this function, and the parent waits for it with a valid pointer.
    let status = unsafe {
        let (child, mut status) = (libc::fork(), 0);
        if child == 0 {
            // The signal ends a child that hangs.
            libc::alarm(60);
            std::process::exit(if matches!(catch_unwind(AssertUnwindSafe(work)), Ok(Ok(()))) { PASSED } else { 2 });
        }
        assert!(child > 0 && libc::waitpid(child, &mut status, 0) == child, "{}", std::io::Error::last_os_error());
        status
    };
    assert!(libc::WIFEXITED(status) && libc::WEXITSTATUS(status) == PASSED, "the child's wait status is {status:#x}");
}

fn sum(space: &Space, x: &ViewRef<u32, 1>) -> Result<u32> {
    space.parallel_reduce("sum", 0..x.len(), Sum, kernel!(|i| x[i]))
}

fn a_child_only_exits(space: &Space) -> Result<()> {
    let mut x = filled(space, "x", [LEN], 0_u32)?;
    for _ in 0..3 {
        space.parallel_for("count", 0..LEN, kernel!(|i| x[i] += 1))?;
        in_a_fork(|| Ok(()));
    }
    assert_eq!(sum(space, &x)?, 3 * LEN as u32);
    Ok(())
}

fn a_child_launches_while_its_parent_is_busy(space: &Space) -> Result<()> {
    let (x, host, stop) = (filled(space, "x", [LEN], 2_u32)?, Space::open("threads")?, AtomicBool::new(false));
    let on_host = filled(&host, "on the host", [LEN], 3_u32)?;
    assert_eq!(sum(space, &x)? + sum(&host, &on_host)?, 5 * LEN as u32);
    let in_child = || {
        let spare = filled(&host, "spare", [LEN], 1_u32)?;
        assert_eq!(sum(&host, &on_host)? + sum(&host, &spare)?, 4 * LEN as u32);
        if space.limits().host_memory {
            assert_eq!(sum(space, &x)?, 2 * LEN as u32);
            return Ok(());
        }
        let calls = [sum(space, &x).map(drop), x.to_vec().map(drop), spare.to_space(space).map(drop), space.fence()];
        for outcome in calls.into_iter().chain([space.instance(1).map(drop)]) {
            fails(outcome, ErrorKind::Unavailable, &[space.backend(), "`fork`"]);
        }
        Ok(())
    };
    thread::scope(|scope| {
        let busy = scope.spawn(|| {
            while !stop.load(Relaxed) {
                assert_eq!(sum(space, &x)?, 2 * LEN as u32);
            }
            Ok(())
        });
        let forked = catch_unwind(AssertUnwindSafe(|| (0..10).for_each(|_| in_a_fork(in_child))));
        stop.store(true, Relaxed);
        assert!(forked.is_ok(), "a child failed or hung");
        busy.join().expect("the parent's sums are right")
    })
}
