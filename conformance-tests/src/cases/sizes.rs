//! Kernels at the limits of the language, and past them.

use crate::case::{Case, case};
use crate::check::{fails, same, vector};
use einkorn::prelude::*;
use einkorn::{ErrorKind, Result};

pub fn cases() -> Vec<Case> {
    vec![
        case!(large_local_arrays_run_or_are_refused).in_child(),
        case!(larger_kernels_are_refused_and_spoil_nothing),
        case!(a_long_match_runs),
    ]
}

fn fill_four_arrays<const LEN: usize>(space: &Space) -> Result<()> {
    let mut out = View::<u32, 1>::zeros(space, "out", [300])?;
    let marks = kernel!(|i| {
        let mut a = [1_u32; LEN];
        let mut b = [20_u32; LEN];
        let mut c = [300_u32; LEN];
        let mut d = [4000_u32; LEN];
        a[i + i / 2] += 1;
        b[i] += a[i];
        c[i] += b[i];
        d[LEN - 1 - i] += c[i];
        out[i] = d[LEN - 1 - i];
    });
    space.parallel_for("marks", 0..300, marks)?;
    same("out", &out.to_vec()?, (0..300).map(|i| if i < 2 { 4322 } else { 4321 }));
    Ok(())
}

/// Every backend takes 8 KiB. One that cannot take more, up to the language's most, must say so.
fn large_local_arrays_run_or_are_refused(space: &Space) -> Result<()> {
    fill_four_arrays::<512>(space)?;
    for refused in [fill_four_arrays::<1024>(space), fill_four_arrays::<{ 16 << 10 }>(space)] {
        if refused.is_err() {
            fails(refused, ErrorKind::Unsupported, &["`marks`"]);
        }
    }
    Ok(())
}

fn larger_kernels_are_refused_and_spoil_nothing(space: &Space) -> Result<()> {
    let mut out = vector(space, "out", &[3_u32])?;
    let huge = kernel!(|i| {
        let mut a = [0_u32; 1 << 26];
        a[i] = 1;
        out[i] = a[0];
    });
    fails(space.parallel_for("huge", 0..1, huge), ErrorKind::Unsupported, &["`huge`", "67108864 numbers"]);
    same("out", &out.to_vec()?, [3]);
    Ok(())
}

fn a_long_match_runs(space: &Space) -> Result<()> {
    macro_rules! squares {
        ($i:ident, $($n:literal)*) => {{
            let plain = |$i: u32| match $i { 3 if $i > 5 => 0, $($n => $n * $n,)* 30 | 31 => return 7, _ => 1 } + 1;
            let kernel = kernel!(|$i: u32| match $i { 3 if $i > 5 => 0, $($n => $n * $n,)* 30 | 31 => return 7, _ => 1 } + 1);
            assert_eq!(space.parallel_reduce("squares", 0..40, Sum, kernel)?, (0..40).map(plain).sum::<u32>());
        }};
    }
    squares!(i, 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25);
    Ok(())
}
