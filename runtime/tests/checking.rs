//! What each value of `EINKORN_CHECK` finds. Each test runs again in a process of its own, with and without vector code.

use einkorn::prelude::*;
use einkorn::{Complex, Result};
use std::process::Command;

const IS_CHILD: &str = "CHECKING_TEST_IS_CHILD";

fn with_setting(value: &str, program: fn(&Space) -> Result<()>) {
    if std::env::var_os(IS_CHILD).is_some() {
        return ["serial", "threads"].iter().try_for_each(|name| program(&Space::open(name)?)).unwrap();
    }
    for jit in ["", "off"] {
        let mut child = Command::new(std::env::current_exe().unwrap());
        child.args(["--nocapture", "--exact", std::thread::current().name().unwrap()]);
        let ended = child.envs([(IS_CHILD, "1"), ("EINKORN_CHECK", value), ("EINKORN_JIT", jit)]).output().unwrap();
        assert!(ended.status.success(), "{}: {}", ended.status, String::from_utf8_lossy(&ended.stderr));
    }
}

/// The message of each that fails: a second launch that alone races, updates that are not disjoint, and two writes.
fn doubtful_launches(space: &Space) -> Result<[Option<String>; 3]> {
    let gather = |from: &[u32]| {
        let (from, mut y) = (View::from_slice(space, "from", [3], from)?, View::<u32, 1>::zeros(space, "y", [3])?);
        space.parallel_for("gather", 0..3, kernel!(|i| y[i] = y[from[i] as usize] + 1))
    };
    gather(&[0, 1, 2])?;
    let (to, mut y) = (View::from_slice(space, "to", [3], &[1_u32, 0, 1])?, View::<u32, 1>::zeros(space, "y", [2])?);
    space.parallel_for("flag", 0..3, kernel!(|i| if to[i] == 0 { y[0] = 7 } else { y[to[i] as usize] = 8 }))?;
    let step = space.device_number() as u32;
    space.parallel_for("level", 0..3, kernel!(|i| y[to[i] as usize] = step + 1))?;
    let scatter = space.parallel_for("scatter", 0..3, kernel!(|i| y[to[i] as usize] = i as u32));
    let mut each = y.as_disjoint();
    let count = space.parallel_for("count", 0..3, kernel!(|i| each[to[i] as usize] += 1));
    Ok([gather(&[0, 0, 2]), count, scatter].map(|launch| launch.err().map(|error| error.to_string())))
}

fn long_shift(space: &Space) -> Result<()> {
    let (n, mut y) = (20_000, View::<f32, 1>::zeros(space, "y", [20_000])?);
    space.parallel_for("shift", 0..n, kernel!(|i| y[i] = y[(i + i / (n - 1)) % n] + 1.0))
}

#[test]
fn by_default_only_a_first_launch_that_reads_is_checked() {
    with_setting("", |space| {
        assert_eq!(doubtful_launches(space)?, [None, None, None]);
        let message = long_shift(space).unwrap_err().to_string();
        assert!(
            message.contains("iteration 0 writes element [0]") && message.contains("iteration 19999 reads"),
            "{message}"
        );
        Ok(())
    });
}

#[test]
fn one_checks_every_launch_and_every_write() {
    with_setting("1", |space| {
        let parts = ["iteration 1 reads", "remove `as_disjoint()`", "iteration 2 writes"];
        for (message, part) in doubtful_launches(space)?.into_iter().zip(parts) {
            assert!(message.as_ref().is_some_and(|message| message.contains(part)), "{message:?} lacks {part}");
        }
        Ok(())
    });
}

#[test]
fn zero_checks_nothing() {
    with_setting("0", long_shift);
}

#[test]
fn nan_stops_where_one_is_made_and_not_where_one_is_passed_on() {
    with_setting("NaN", |space| {
        let x = View::from_slice(space, "x", [4], &[4.0, f64::NAN, -1.0, f64::INFINITY])?;
        let mut y = View::<f64, 1>::zeros(space, "y", [4])?;
        space.parallel_for("guarded", 0..4, kernel!(|i| y[i] = if x[i] < 0.0 { 0.0 } else { x[i].sqrt() }))?;
        let quotient = kernel!(|i| (Complex::new(1.0, 0.0) / Complex::new(y[2 * i], 1.0)).norm());
        assert!(space.parallel_reduce("quotient", 0..2, Max, quotient)? == 1.0);

        let (line, root) = (line!(), space.parallel_for("root", 0..4, kernel!(|i| y[i] = 2.0 * x[i].sqrt())));
        let expected = format!("sqrt(-1) makes a NaN in iteration 2 (at {}:{line})", file!());
        assert!(root.as_ref().is_err_and(|error| error.to_string().ends_with(&expected)), "{root:?}");
        assert_eq!(y[0], 2.0);
        let sum = space.parallel_reduce("sum", 0..2, Sum, kernel!(|i| x[3] * (i as f64 - 0.5)));
        assert!(sum.as_ref().is_err_and(|error| error.to_string().contains("-inf + inf makes a NaN")), "{sum:?}");
        Ok(())
    });
}
