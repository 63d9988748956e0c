//! A user's program, which `cargo xtask test` builds outside the workspace and runs. It prints where it ran.

use einkorn::prelude::*;

#[kernel_fn]
fn scramble(x: u32) -> u32 {
    x * 2_654_435_761 + u32::MAX
}

fn main() -> einkorn::Result<()> {
    let space = Space::auto()?;

    // Arithmetic in kernels wraps, even in a profile where the same text would panic outside one.
    let n = 100_000;
    let mut words = View::<u32, 1>::zeros(&space, "words", [n])?;
    space.parallel_for("scramble", 0..n, kernel!(|i| words[i] = scramble(i as u32) - 7))?;
    let expected: Vec<_> = (0..n as u32).map(|i| i.wrapping_mul(2_654_435_761).wrapping_sub(8)).collect();
    assert!(words.to_vec()? == expected);

    let total = space.parallel_reduce("total", 0..n, Sum, kernel!(|i| words[i]))?;
    assert_eq!(total, expected.into_iter().fold(0, u32::wrapping_add));

    match space.plugin_path() {
        Some(path) => println!("{}, from {}", space.backend(), path.display()),
        None => println!("{}, built in", space.backend()),
    }
    Ok(())
}
