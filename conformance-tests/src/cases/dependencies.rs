//! Work that is queued behind a fault never runs on the views that it spoilt, and all other work does.

use crate::case::{Case, case};
use crate::check::{MARKER, fails, faults, filled, marked, noise, same, vector};
use einkorn::prelude::*;
use einkorn::{ErrorKind, Result};
use std::thread;

pub fn cases() -> Vec<Case> {
    vec![
        case!(a_loop_over_a_spoilt_view_never_starts).in_child(),
        case!(every_pattern_runs_only_without_a_fault),
        case!(a_copy_runs_only_without_a_fault),
        case!(a_copy_to_the_host_runs_only_without_a_fault),
        case!(any_of_many_views_holds_a_launch_back),
        case!(a_long_chain_stops_at_its_fault),
        case!(a_thread_hears_of_its_skipped_work),
        case!(skipped_work_returns_another_threads_fault_once),
        case!(random_programs_agree_with_a_model),
    ]
}

const LEN: usize = 3001;

/// Adds 1 to each element, and faults if asked to. No proof can tell which.
fn bump(space: &Space, view: &mut ViewRef<u32, 1>, faults: bool) -> Result<()> {
    let limit = if faults { 0 } else { u32::MAX };
    space.parallel_for(
        "bump",
        0..view.len(),
        kernel!(|i| {
            assert!(view[i] < limit, "on purpose");
            view[i] += 1;
        }),
    )
}

fn spoil_on_a_new_thread(space: &Space, view: &mut ViewRef<u32, 1>) -> Result<()> {
    thread::scope(|scope| scope.spawn(|| bump(space, view, true)).join().expect("a launch does not panic"))
}

fn a_loop_over_a_spoilt_view_never_starts(space: &Space) -> Result<()> {
    let (speeds, mut steps) = (filled(space, "speeds", [LEN - 1], 4.0_f32)?, marked::<u32, 1>(space, "steps", [LEN])?);
    let mut dt = View::<f32, 1>::zeros(space, "dt", [LEN])?;
    let outcome = space.parallel_for("limit", 0..LEN, kernel!(|i| dt[i] = 1.0 / speeds[i])).and_then(|()| {
        let march = kernel!(|i| {
            let (mut t, mut count) = (0.0, 0);
            while t < 1.0 {
                t += dt[i];
                count += 1;
            }
            steps[i] = count;
        });
        space.parallel_for("march", 0..LEN, march)
    });
    faults(space, outcome, &["`limit`", "`speeds`"]);
    same("steps", &steps.to_vec()?, [MARKER; LEN]);
    Ok(())
}

fn every_pattern_runs_only_without_a_fault(space: &Space) -> Result<()> {
    type Launch = fn(&Space, &ViewRef<u32, 1>, &mut ViewRef<u32, 1>) -> Result<()>;
    type Expected = fn(u32) -> u32;
    let launches: [(Launch, Expected); 5] = [
        (|space, x, y| space.parallel_for("later", 0..LEN, kernel!(|i| y[i] = x[i])), |_| 2),
        (
            |space, x, y| {
                let copy = kernel!(|i| {
                    y[i] = x[i];
                    x[i]
                });
                space.parallel_reduce("later", 0..LEN, Sum, copy).map(|sum| assert_eq!(sum, 2 * LEN as u32))
            },
            |_| 2,
        ),
        (
            |space, x, y| {
                space.parallel_reduce_into("later", 0..LEN, Sum, &mut *y.index_axis_mut(0, 0)?, kernel!(|i| x[i]))
            },
            |i| if i == 0 { 2 * LEN as u32 } else { MARKER },
        ),
        (
            |space, x, y| space.parallel_scan("later", 0..LEN, Sum, kernel!(|i| x[i], |i, sum| y[i] = sum)).map(drop),
            |i| 2 * i,
        ),
        (
            |space, x, y| {
                let mut row = Scratch::<u32, 1>::new([67]);
                let sums = kernel!(|team: Team| {
                    team.for_each(0..67, |k| row[k] = x[k]);
                    y[team.index()] = team.reduce(0..67, Sum, |k| row[66 - k]);
                });
                space.parallel_for("later", Teams::new(5).size(32), sums)
            },
            |i| if i < 5 { 134 } else { MARKER },
        ),
    ];
    for (launch, expected) in launches {
        let (mut x, mut y) = (filled(space, "x", [LEN], 1)?, marked(space, "y", [LEN])?);
        let mut unrelated = filled(space, "unrelated", [LEN], 1)?;
        let launched = bump(space, &mut x, true);
        let parts = if launched.is_ok() { &["`bump`", "`later`"][..] } else { &["`bump`"] };
        let launched =
            launched.and_then(|()| bump(space, &mut unrelated, false)).and_then(|()| launch(space, &x, &mut y));
        // A backend that cannot skip work has the launch itself refuse the view.
        let is_refused = launched.as_ref().is_err_and(|error| error.to_string().contains("`x` is spoilt"));
        faults(space, launched, if is_refused { &["`bump`"] } else { parts });
        same("what comes after a fault", &y.to_vec()?, [MARKER; LEN]);
        same("what is unrelated", &unrelated.to_vec()?, [parts.len() as u32; LEN]);

        x.fill(1)?;
        bump(space, &mut x, false).and_then(|()| launch(space, &x, &mut y))?;
        same("what comes after no fault", &y.to_vec()?, (0..LEN as u32).map(expected));
    }
    Ok(())
}

/// A checkpoint outlives the step that fails.
fn a_copy_runs_only_without_a_fault(space: &Space) -> Result<()> {
    let mut bytes = vector(space, "bytes", &Vec::from_iter(0..64_u8))?;
    let mut step = |limit: u8| {
        let mirror = kernel!(|i| {
            assert!(bytes[i] <= limit);
            bytes[i] = 63 - bytes[i];
        });
        space.parallel_for("step", 0..64, mirror).and_then(|()| bytes.to_space(space))
    };
    same("a new copy", &step(63)?.to_vec()?, (0..64).rev());
    faults(space, step(0).map(drop), &["`step`"]);

    for part in [0..64, 8..20, 3..10] {
        let mut saved = marked::<u8, 1>(space, "saved", [64])?;
        bytes.fill(1)?;
        let mut step_and_save = |divisor: usize| {
            space.parallel_for(
                "step",
                0..64,
                kernel!(|i| bytes[i] = (i / (divisor * bytes[i].min(1) as usize).min(1)) as u8 + 1),
            )?;
            deep_copy(&mut *saved.subview_mut((part.clone(),))?, &*bytes.subview((part.clone(),))?)
        };
        step_and_save(1)?;
        faults(space, step_and_save(0), &["`step`", "zero"]);
        same("saved", &saved.to_vec()?, (0..64).map(|i| if part.contains(&i) { i as u8 + 1 } else { MARKER as u8 }));
    }
    Ok(())
}

fn a_copy_to_the_host_runs_only_without_a_fault(space: &Space) -> Result<()> {
    let (mut x, mut saved) =
        (filled(space, "x", [LEN], 1)?, marked::<u32, 1>(&Space::open("serial")?, "saved", [LEN])?);
    for is_elsewhere in [false, true] {
        let launched = if is_elsewhere { spoil_on_a_new_thread(space, &mut x) } else { bump(space, &mut x, true) };
        faults(space, launched.and_then(|()| deep_copy(&mut saved, &x)), &["`bump`"]);
        same("what is saved after a fault", &saved.to_vec()?, [MARKER; LEN]);
    }
    x.fill(1)?;
    bump(space, &mut x, false).and_then(|()| deep_copy(&mut saved, &x))?;
    same("what is saved after no fault", &saved.to_vec()?, [2; LEN]);
    Ok(())
}

/// The device follows a few earlier launches, and for more the host waits.
fn any_of_many_views_holds_a_launch_back(space: &Space) -> Result<()> {
    let mut sum = marked::<u32, 1>(space, "sum", [1])?;
    for (pending, culprit) in (0..8).map(|culprit| (8, culprit)).chain([(3, 2), (9, 0), (9, 8), (8, 9), (9, 9)]) {
        let mut views = (0..9).map(|_| filled(space, "term", [1], 1_u32)).collect::<Result<Vec<_>>>()?;
        sum.fill(MARKER)?;
        let outcome = (0..pending).try_for_each(|at| bump(space, &mut views[at], at == culprit)).and_then(|()| {
            let [a, b, c, d, e, f, g, h, k] = &views[..] else { unreachable!("there are nine") };
            space.parallel_for(
                "add",
                0..1,
                kernel!(|i| sum[i] = a[i] + b[i] + c[i] + d[i] + e[i] + f[i] + g[i] + h[i] + k[i]),
            )
        });
        if culprit < pending {
            faults(space, outcome, &["`bump`"]);
            assert_eq!(sum.to_vec()?, [MARKER], "{culprit} of {pending}");
        } else {
            assert_eq!(outcome.and_then(|()| sum.to_vec())?, [9 + pending as u32]);
        }
    }
    Ok(())
}

/// It has more launches than there are tickets.
fn a_long_chain_stops_at_its_fault(space: &Space) -> Result<()> {
    let (mut x, mut count) = (filled(space, "x", [1], 1)?, filled(space, "count", [1], 0_u32)?);
    let outcome = (0..1500).try_for_each(|step| {
        bump(space, &mut x, step == 700)?;
        space.parallel_for("count", 0..1, kernel!(|i| count[i] += x[i].min(1)))
    });
    faults(space, outcome, &["`bump`"]);
    assert_eq!(count.to_vec()?, [700]);
    Ok(())
}

fn a_thread_hears_of_its_skipped_work(space: &Space) -> Result<()> {
    let (mut x, mut y) = (filled(space, "x", [LEN], 1)?, marked::<u32, 1>(space, "y", [LEN])?);
    if let Err(error) = spoil_on_a_new_thread(space, &mut x) {
        // The launch itself told its thread.
        fails(Err::<(), _>(error), ErrorKind::Fault, &["`bump`"]);
        return Ok(());
    }
    let launched = space.parallel_for("later", 0..LEN, kernel!(|i| y[i] = x[i]));
    _ = thread::scope(|scope| scope.spawn(|| space.fence()).join());
    faults(space, launched, &["`bump`"]);
    same("y", &y.to_vec()?, [MARKER; LEN]);
    space.fence()
}

/// A fault that is left for the next fence would also fail the process at exit.
fn skipped_work_returns_another_threads_fault_once(space: &Space) -> Result<()> {
    type Call = fn(&Space, &ViewRef<u32, 1>) -> Result<()>;
    let calls: [Call; 3] = [
        |space, x| space.parallel_reduce("sum", 0..LEN, Sum, kernel!(|i| x[i])).map(drop),
        |space, x| x.to_space(space)?.to_vec().map(drop),
        |space, x| x.to_space(space).and_then(|_| space.fence()),
    ];
    for call in calls {
        let mut x = filled(space, "x", [LEN], 1)?;
        let error = spoil_on_a_new_thread(space, &mut x).and_then(|()| call(space, &x)).expect_err("`bump` faults");
        assert_eq!((error.kind(), error.to_string().matches("`bump`").count()), (ErrorKind::Fault, 1), "{error}");
        space.fence().and_then(|()| call(space, &x))?;
    }
    Ok(())
}

/// Between two errors, each step happens exactly if none of its views is spoilt.
fn random_programs_agree_with_a_model(space: &Space) -> Result<()> {
    const VIEWS: usize = 6;
    let mut views = (0..VIEWS).map(|_| filled(space, "cell", [1], 1_u32)).collect::<Result<Vec<_>>>()?;
    let (mut model, mut spoilt) = ([1_u32; VIEWS], [false; VIEWS]);
    for step in 0..3000 {
        let [action, to, apart] = [0, 1, 2].map(|draw| noise(3 * step + draw) as usize >> 8);
        let (action, to) = (action % 40, to % VIEWS);
        let from = (to + 1 + apart % (VIEWS - 1)) % VIEWS;
        let [target, source] = views.get_disjoint_mut([to, from]).expect("they differ");
        let (outcome, value, fails) = match action {
            0 => (space.fence(), model[to], false),
            1 => (bump(space, target, true), model[to], true),
            2..15 => (bump(space, target, false), model[to] + 1, false),
            15..22 => (deep_copy(target, source), model[from], spoilt[from]),
            _ => {
                let mix = kernel!(|i| target[i] = (target[i] + 3 * source[i]) % 1009);
                (space.parallel_for("mix", 0..1, mix), (model[to] + 3 * model[from]) % 1009, spoilt[from])
            }
        };
        spoilt[to] |= fails;
        if outcome.is_ok() && !spoilt[to] {
            model[to] = value;
        }
        if action == 0 || outcome.is_err() {
            assert_eq!(outcome.map_err(|error| error.kind()).err(), spoilt.contains(&true).then_some(ErrorKind::Fault));
            // A launch that refuses a view leaves any fault that is still queued.
            _ = space.fence();
            let found = views.iter().map(|view| Ok(view.to_vec()?[0])).collect::<Result<Vec<_>>>()?;
            assert_eq!(found, model, "after step {step}");
            spoilt = [false; VIEWS];
        }
    }
    assert_eq!(space.fence().is_err(), spoilt.contains(&true));
    Ok(())
}
