//! Keeps each backend under mixed load from many threads, and checks every result.

mod check;
mod common;
mod exhaustion;
mod faults;
mod launches;
mod memory;
mod run;
mod sharing;
mod steps;
mod transfers;
mod worker;

use anyhow::{Context, Result};
use clap::Parser;
use einkorn::Space;
use einkorn_tools_common::Backends;
use std::time::Duration;

/// Mixes launches, copies, allocations and deliberate faults on 8 threads.
///
/// It fails on a wrong result, a fault that is lost, repeated or brought to the wrong thread, a hang, or resident
/// memory that keeps growing.
#[derive(Parser)]
#[command(version)]
struct Options {
    #[command(flatten)]
    backends: Backends,
    /// How long to run on each backend
    #[arg(long, value_name = "N", default_value_t = 600)]
    seconds: u32,
    /// The same seed gives each thread the same steps, though not the same timing
    #[arg(long, value_name = "S", default_value_t = 1)]
    seed: u64,
    /// Afterwards, allocates until the device is full, and checks the refusal. Nothing else should be using the device
    #[arg(long)]
    exhaust: bool,
}

fn main() -> Result<()> {
    let Options { backends, seconds, seed, exhaust } = Options::parse();
    memory::prepare()?;
    for name in backends.names() {
        let space = Space::open(&name)?;
        let summary = run::soak(&space, Duration::from_secs(seconds.into()), seed)
            .with_context(|| format!("{name} failed with seed {seed}"))?;
        println!("{name}: passed: {summary}");
        if exhaust {
            println!("{name}: {}", exhaustion::exhaust(&space).with_context(|| format!("{name} failed when full"))?);
        }
    }
    Ok(())
}
