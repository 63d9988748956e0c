//! Tells memory that keeps growing from memory that warms up or wavers.

use anyhow::{Result, ensure};
use std::time::Duration;
use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};

/// A shorter run is mostly the compiling of variants.
const SHORTEST_JUDGED: Duration = Duration::from_secs(60);

/// A rise of this many bytes from one quarter of the run to the next is the allocator's noise.
const NOISE: u64 = 4 << 20;

/// Evenly spaced samples of this process's resident bytes.
pub struct Resident {
    system: System,
    process: Pid,
    samples: Vec<u64>,
}

impl Resident {
    pub fn new() -> Result<Self> {
        let process = sysinfo::get_current_pid().map_err(anyhow::Error::msg)?;
        Ok(Self { system: System::new(), process, samples: Vec::new() })
    }

    pub fn sample(&mut self) {
        let memory = ProcessRefreshKind::nothing().without_tasks().with_memory();
        self.system.refresh_processes_specifics(ProcessesToUpdate::Some(&[self.process]), false, memory);
        self.samples.extend(self.system.process(self.process).map(|process| process.memory()));
    }

    pub fn judge(self, length: Duration) -> Result<String> {
        if length < SHORTEST_JUDGED {
            return Ok(format!("memory is not judged in under {SHORTEST_JUDGED:?}"));
        }
        judge(self.samples)
    }
}

/// The first quarter is left to warming up, and a single later rise to a late compile.
fn judge(mut samples: Vec<u64>) -> Result<String> {
    let len = samples.len() / 4;
    ensure!(len > 0, "the system did not report this process's memory");
    let medians =
        Vec::from_iter(samples.chunks_exact_mut(len).take(4).map(|part| *part.select_nth_unstable(len / 2).1));
    let shown = Vec::from_iter(medians.iter().map(|bytes| (bytes >> 20).to_string())).join(", ");
    let keeps_growing = medians[1..].windows(2).all(|pair| pair[1] > pair[0] + NOISE);
    ensure!(!keeps_growing, "resident memory keeps growing: {shown} MiB in the run's quarters");
    Ok(format!("{shown} MiB resident in the run's quarters"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn passes(mebibytes: impl Fn(u64) -> u64) -> bool {
        judge((0..400).map(|time| mebibytes(time) << 20).collect()).is_ok()
    }

    #[test]
    fn a_leak_fails_even_under_noise() {
        assert!(!passes(|time| 100 + time / 10));
        assert!(!passes(|time| 100 + time / 10 + time * 37 % 50));
    }

    #[test]
    fn warming_up_and_wavering_pass() {
        assert!(passes(|time| 100 + time.min(150)));
        assert!(passes(|time| 100 + time * 37 % 50));
        assert!(passes(|time| if time < 300 { 100 } else { 200 }));
    }
}
