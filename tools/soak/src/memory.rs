//! Tells memory that keeps growing from memory that warms up or wavers.

use anyhow::{Result, ensure};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;
use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};
use tracing::span::{Attributes, Id};
use tracing::{Metadata, Subscriber};
use tracing_subscriber::layer::{Context, Layer, SubscriberExt};

/// A shorter run is mostly warming up.
const SHORTEST_JUDGED: Duration = Duration::from_secs(60);

/// A rise of this many bytes from one quarter of the run to the next is the allocator's noise.
const NOISE: u64 = 4 << 20;

/// A driver may keep this much for each variant of a kernel. There are only so many, but rare ones come late.
const PER_COMPILE: u64 = 2 << 20;

static COMPILES: AtomicU64 = AtomicU64::new(0);

struct CompileCounter;

impl<S: Subscriber> Layer<S> for CompileCounter {
    fn enabled(&self, metadata: &Metadata<'_>, _: Context<'_, S>) -> bool {
        metadata.name() == "compile"
    }

    fn on_new_span(&self, _: &Attributes<'_>, _: &Id, _: Context<'_, S>) {
        COMPILES.fetch_add(1, Relaxed);
    }
}

/// Call this once, before any launch.
pub fn prepare() -> Result<()> {
    // Left alone, glibc raises this threshold, and for minutes keeps ever more of each thread's freed memory.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: no other thread is running yet, and this only tunes the allocator.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 128 << 10)
    };
    Ok(tracing::subscriber::set_global_default(tracing_subscriber::registry().with(CompileCounter))?)
}

#[derive(Clone, Copy)]
struct Sample {
    bytes: u64,
    compiles: u64,
}

/// Evenly spaced samples of this process's resident memory.
pub struct Resident {
    system: System,
    process: Pid,
    samples: Vec<Sample>,
}

impl Resident {
    pub fn new() -> Result<Self> {
        COMPILES.store(0, Relaxed);
        let process = sysinfo::get_current_pid().map_err(anyhow::Error::msg)?;
        Ok(Self { system: System::new(), process, samples: Vec::new() })
    }

    pub fn sample(&mut self) {
        let memory = ProcessRefreshKind::nothing().without_tasks().with_memory();
        self.system.refresh_processes_specifics(ProcessesToUpdate::Some(&[self.process]), false, memory);
        let (own, compiles) = (self.system.process(self.process), COMPILES.load(Relaxed));
        self.samples.extend(own.map(|own| Sample { bytes: own.memory(), compiles }));
    }

    pub fn judge(self, length: Duration) -> Result<String> {
        if length < SHORTEST_JUDGED {
            return Ok(format!("memory is not judged in under {SHORTEST_JUDGED:?}"));
        }
        judge(self.samples)
    }
}

/// The first quarter is left to warming up, and a single later rise to a pool that has grown.
fn judge(mut samples: Vec<Sample>) -> Result<String> {
    let len = samples.len() / 4;
    ensure!(len > 0, "the system did not report this process's memory");
    let median = |quarter: &mut [Sample]| Sample {
        compiles: quarter[len / 2].compiles,
        bytes: quarter.select_nth_unstable_by_key(len / 2, |sample| sample.bytes).1.bytes,
    };
    let medians = Vec::from_iter(samples.chunks_exact_mut(len).take(4).map(median));
    let list = |part: fn(&Sample) -> u64| Vec::from_iter(medians.iter().map(part));
    let (mebibytes, compiles) = (list(|median| median.bytes >> 20), list(|median| median.compiles));
    let shown = format!("the run's quarters had {mebibytes:?} MiB resident, after {compiles:?} compiles");
    let rises =
        |pair: &[Sample]| pair[1].bytes > pair[0].bytes + NOISE + PER_COMPILE * (pair[1].compiles - pair[0].compiles);
    ensure!(!medians[1..].windows(2).all(rises), "memory keeps growing: {shown}");
    Ok(shown)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn passes(mebibytes: fn(u64) -> u64, compiles: fn(u64) -> u64) -> bool {
        judge((0..400).map(|time| Sample { bytes: mebibytes(time) << 20, compiles: compiles(time) }).collect()).is_ok()
    }

    #[test]
    fn a_leak_fails_even_under_noise() {
        assert!(!passes(|time| 100 + time / 10, |_| 9));
        assert!(!passes(|time| 100 + time / 10 + time * 37 % 50, |time| time / 100));
    }

    #[test]
    fn warming_up_and_wavering_pass() {
        assert!(passes(|time| 100 + time.min(150), |_| 9));
        assert!(passes(|time| 100 + time * 37 % 50, |_| 9));
        assert!(passes(|time| if time < 300 { 100 } else { 200 }, |_| 9));
        assert!(passes(|time| 100 + time, |time| time));
    }
}
