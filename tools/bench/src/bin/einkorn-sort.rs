//! Times `einkorn::sort` on random `u32` keys, and checks every result.

use anyhow::{Result, ensure};
use clap::Parser;
use einkorn::Random;
use einkorn::prelude::*;
use indicatif::ProgressIterator;
use rayon::prelude::*;
use std::time::{Duration, Instant};

/// Sorts random u32 keys on the backend that `Space::auto` chooses, and on the host with rayon too
#[derive(Parser)]
#[command(version)]
struct Options {
    /// The number of keys
    #[arg(long, default_value_t = 1 << 26)]
    keys: usize,
    /// The timed runs, which follow one that is not
    #[arg(long, default_value_t = 11, value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,
}

/// Prints the median of what `timed` returns.
fn report(name: &str, options: &Options, mut timed: impl FnMut() -> Result<Duration>) -> Result<()> {
    timed()?;
    let mut times = (0..options.runs).progress().map(|_| timed()).collect::<Result<Vec<_>>>()?;
    times.sort();
    let seconds = times[times.len() / 2].as_secs_f64();
    println!("{name:32}{:10.3} ms{:10.1} million keys/s", seconds * 1e3, options.keys as f64 / seconds / 1e6);
    Ok(())
}

fn main() -> Result<()> {
    let (options, space, random) = (Options::parse(), Space::auto()?, Random::new(1));
    let len = options.keys;
    let mut unsorted = View::<u32, 1>::zeros(&space, "unsorted", [len])?;
    let draw = kernel!(|i| {
        let mut own = random.stream(i);
        unsorted[i] = own.next_u32();
    });
    space.parallel_for("draw", 0..len, draw)?;
    let input = unsorted.to_vec()?;
    let mut by_rayon = input.clone();
    by_rayon.par_sort_unstable();
    let (expected, mut keys) = (View::from_slice(&space, "expected", [len], &by_rayon)?, unsorted.to_space(&space)?);

    report(&format!("einkorn::sort on {}", space.backend()), &options, || {
        deep_copy(&mut keys, &unsorted)?;
        space.fence()?;
        let start = Instant::now();
        einkorn::sort(&space, &mut keys)?;
        space.fence()?;
        let time = start.elapsed();
        let is_right = space.parallel_reduce("check", 0..len, All, kernel!(|i| keys[i] == expected[i]))?;
        ensure!(is_right, "the sorted keys differ from rayon's");
        Ok(time)
    })?;
    if space.limits().host_memory {
        report("rayon's par_sort_unstable", &options, || {
            by_rayon.copy_from_slice(&input);
            let start = Instant::now();
            by_rayon.par_sort_unstable();
            Ok(start.elapsed())
        })?;
    }
    Ok(())
}
