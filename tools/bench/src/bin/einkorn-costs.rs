//! Measures what Einkorn costs beside its kernels: first launches, memory, idle threads, growth with size,
//! the overlap of instances, and the defaults that keep results right.

use anyhow::{Context, Result, ensure};
use clap::{Parser, Subcommand};
use einkorn::prelude::*;
use std::hint::black_box;
use std::time::{Duration, Instant};
use sysinfo::{Process, ProcessesToUpdate, System};

/// Measures one cost on the backend that `Space::auto` chooses
#[derive(Parser)]
#[command(version)]
struct Options {
    #[command(subcommand)]
    cost: Cost,
}

#[derive(Subcommand)]
enum Cost {
    /// The first launch of each of two small kernels; the first also loads the compiler
    FirstLaunch,
    /// Resident memory over many launches whose scalars and ranges change
    Launches { count: usize },
    /// The processor time of a second without launches
    Idle,
    /// A triad in cache, beside a hand-written loop over the same memory; host backends only
    InCache { len: usize },
    /// The time for each element of four workloads
    Growth { len: usize },
    /// Four long kernels that each fill little of a GPU, on one instance and on four
    Overlap,
    /// Each default that can be turned off, beside the same launch without it
    Defaults,
    /// The first launch of a red-black sweep over a square, which gets a trial for races, beside the second
    Trial { side: usize },
}

fn of_process(ask: fn(&Process) -> u64) -> Result<u64> {
    let (mut system, own) = (System::new(), sysinfo::get_current_pid().map_err(anyhow::Error::msg)?);
    system.refresh_processes(ProcessesToUpdate::Some(&[own]), false);
    system.process(own).map(ask).context("the system does not report this process")
}

/// The median seconds of one call.
fn median(batch: u32, mut call: impl FnMut() -> einkorn::Result<()>) -> Result<f64> {
    let mut times = Vec::new();
    for _ in 0..21 {
        let start = Instant::now();
        (0..batch).try_for_each(|_| call())?;
        times.push(start.elapsed());
    }
    times.sort();
    Ok(times[10].as_secs_f64() / f64::from(batch))
}

fn first_launch(space: &Space) -> Result<()> {
    let mut x = View::<f32, 1>::zeros(space, "x", [1024])?;
    space.fence()?;
    let start = Instant::now();
    space.parallel_for("first", 0..1024, kernel!(|i| x[i] = i as f32)).and_then(|()| space.fence())?;
    let first = start.elapsed();
    space.parallel_for("second", 0..1024, kernel!(|i| x[i] = 2.0 * x[i] + 1.0)).and_then(|()| space.fence())?;
    println!("first kernel {first:.2?}, second kernel {:.2?}", start.elapsed() - first);
    Ok(())
}

fn launches(space: &Space, count: usize) -> Result<()> {
    let mut x = View::<f32, 1>::zeros(space, "x", [1024])?;
    for (name, launches) in [("a hundredth", 0..count / 100), ("all", count / 100..count)] {
        for launch in launches {
            let (len, scale) = (1 + launch % 1024, launch as f32);
            let mut part = x.subview_mut((..len,))?;
            space.parallel_for("change", 0..len, kernel!(|i| part[i] = scale + (i % len) as f32))?;
        }
        space.fence()?;
        println!("after {name} of {count} launches: {} KiB resident", of_process(Process::memory)? >> 10);
    }
    Ok(())
}

fn idle(space: &Space) -> Result<()> {
    space.parallel_reduce("wake", 0..1 << 24, Sum, kernel!(|i| (i as f32).sqrt()))?;
    std::thread::sleep(Duration::from_millis(100));
    let before = of_process(Process::accumulated_cpu_time)?;
    std::thread::sleep(Duration::from_secs(1));
    println!("{} ms of processor time in 1 s", of_process(Process::accumulated_cpu_time)? - before);
    Ok(())
}

#[multiversion::multiversion(targets("x86_64+avx2"))]
fn triad_by_hand(a: &mut [f64], b: &[f64], c: &[f64]) {
    for ((a, b), c) in a.iter_mut().zip(b).zip(c) {
        *a = b + 0.4 * c;
    }
}

fn in_cache(space: &Space, len: usize) -> Result<()> {
    let ones = |label| View::from_slice(space, label, [len], &vec![1.0_f64; len]);
    let (mut a, b, c) = (ones("a")?, ones("b")?, ones("c")?);
    // The two take turns, as a processor's speed drifts by more than they differ.
    let (mut launched, mut by_hand) = (f64::INFINITY, f64::INFINITY);
    for _ in 0..50 {
        let launch = || space.parallel_for("triad", 0..len, kernel!(|i| a[i] = b[i] + 0.4 * c[i]));
        launched = launched.min(median(20, launch)?);
        let (a, b, c) = (a.as_mut_slice()?, b.as_slice()?, c.as_slice()?);
        ensure!(a.iter().all(|&value| value == 1.4), "the triad is wrong");
        by_hand = by_hand.min(median(20, || {
            triad_by_hand(black_box(a), b, c);
            Ok(())
        })?);
    }
    println!("{len} elements: {:.0} ns launched, {:.0} ns by hand", 1e9 * launched, 1e9 * by_hand);
    Ok(())
}

fn growth(space: &Space, len: usize) -> Result<()> {
    let (mut x, mut y) = (View::<i64, 1>::zeros(space, "x", [len])?, View::<i64, 1>::zeros(space, "y", [len])?);
    let mut counts = View::<u32, 1>::zeros(space, "counts", [256])?;
    let bins = counts.as_atomic();
    space.parallel_for("fill", 0..len, kernel!(|i| x[i] = (i * 7 % 256) as i64))?;
    let report = |name: &str, run: &mut dyn FnMut() -> einkorn::Result<()>| {
        median(1, || run().and_then(|()| space.fence()))
            .map(|time| println!("{name:9} {:.2} ps an element", 1e12 * time / len as f64))
    };
    report("for", &mut || space.parallel_for("double", 0..len, kernel!(|i| y[i] = 2 * x[i])))?;
    report("reduce", &mut || space.parallel_reduce("sum", 0..len, Sum, kernel!(|i| x[i] * y[i])).map(drop))?;
    report("scan", &mut || {
        space.parallel_scan("scan", 0..len, Sum, kernel!(|i| x[i], |i, before| y[i] = before)).map(drop)
    })?;
    report("histogram", &mut || space.parallel_for("count", 0..len, kernel!(|i| bins[x[i] as usize] += 1)))?;
    println!("views {} MiB, resident {} MiB", (16 * len) >> 20, of_process(Process::memory)? >> 20);
    Ok(())
}

fn overlap(space: &Space) -> Result<()> {
    const LEN: usize = 1024;
    let mut views = (0..4).map(|_| View::<u32, 1>::zeros(space, "state", [LEN])).collect::<Result<Vec<_>, _>>()?;
    for count in [1, 4] {
        let instances = (0..count).map(|number| space.instance(number)).collect::<Result<Vec<_>, _>>()?;
        let time = median(1, || {
            for (state, instance) in views.iter_mut().zip(instances.iter().cycle()) {
                let stir = kernel!(|i| {
                    let mut bits = state[i] + i as u32;
                    for _ in 0..200_000 {
                        bits = (bits ^ bits >> 15) * 0x2c1b_3c6d + 1;
                    }
                    state[i] = bits;
                });
                instance.parallel_for("stir", 0..LEN, stir)?;
            }
            instances.iter().try_for_each(Space::fence)
        })?;
        println!("4 kernels on {count} of the instances: {:.0} us", 1e6 * time);
    }
    let first = views[0].to_vec()?;
    for view in &views {
        ensure!(view.to_vec()? == first, "the instances disagree");
    }
    Ok(())
}

fn defaults(space: &Space) -> Result<()> {
    let len = 1_usize << 24;
    let (mut y, mut order) = (View::<f64, 1>::zeros(space, "y", [len])?, View::<u32, 1>::zeros(space, "order", [len])?);
    let show = |name: &str, launch: &mut dyn FnMut() -> einkorn::Result<()>| {
        median(1, || launch().and_then(|()| space.fence()))
            .map(|seconds| println!("{name:<24} {:10.1} us", 1e6 * seconds))
    };
    for (name, factor) in [("adjacent", 1), ("scattered", 0x9e37_79b1)] {
        space.parallel_for("permute", 0..len, kernel!(|i| order[i] = (i as u32 * factor) % len as u32))?;
        let add = |y: &mut ViewRef<f64, 1>| space.parallel_for("add", 0..len, kernel!(|i| y[order[i] as usize] += 1.0));
        show(name, &mut || add(&mut y))?;
        show(&format!("{name}/as_disjoint"), &mut || add(&mut y.as_disjoint()))?;
    }
    show("max", &mut || space.parallel_reduce("max", 0..len, Max, kernel!(|i| y[i])).map(drop))?;
    show("max/skip_nan", &mut || space.parallel_reduce("max", 0..len, Max.skip_nan(), kernel!(|i| y[i])).map(drop))?;
    let sum = reducer!(0.0_f64, |a, b| a + b);
    show("reducer", &mut || space.parallel_reduce("sum", 0..len, sum, kernel!(|i| y[i])).map(drop))?;
    show("reducer/commutative", &mut || {
        space.parallel_reduce("sum", 0..len, sum.commutative(), kernel!(|i| y[i])).map(drop)
    })
}

fn trial(space: &Space, side: usize) -> Result<()> {
    ensure!(side >= 4, "the side must be at least 4");
    let mut u = View::<f64, 2>::zeros(space, "u", [side, side])?;
    u.fill(1.0)?;
    for (colour, launch) in ["first", "second"].into_iter().enumerate() {
        let sweep = kernel!(|[i, half]| {
            let j = 2 * half + 1 + (i + colour) % 2;
            u[[i, j]] = 0.25 * (u[[i - 1, j]] + u[[i + 1, j]] + u[[i, j - 1]] + u[[i, j + 1]]);
        });
        let start = Instant::now();
        space.parallel_for("sweep", [1..side - 1, 0..side / 2 - 1], sweep).and_then(|()| space.fence())?;
        println!("{launch} launch {:.3} ms", start.elapsed().as_secs_f64() * 1e3);
    }
    Ok(())
}

fn main() -> Result<()> {
    let (Options { cost }, space) = (Options::parse(), &Space::auto()?);
    match cost {
        Cost::FirstLaunch => first_launch(space),
        Cost::Launches { count } => launches(space, count),
        Cost::Idle => idle(space),
        Cost::InCache { len } => in_cache(space, len),
        Cost::Growth { len } => growth(space, len),
        Cost::Defaults => defaults(space),
        Cost::Trial { side } => trial(space, side),
        Cost::Overlap => overlap(space),
    }
}
