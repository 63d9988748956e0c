//! The saved output of another program that ran the same workloads.

use crate::workload::Workload;
use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PeerRow {
    workload: Workload,
    pub micros: f64,
    pub check: f64,
}

pub struct Peer(Vec<PeerRow>);

impl Peer {
    pub fn read(path: &Path) -> Result<Self> {
        let text = std::fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
        let peer = Self::parse(&text);
        ensure!(!peer.0.is_empty(), "{} has no line like `dot 12.5 us 80.0 GB/s check 1.5e+03`", path.display());
        Ok(peer)
    }

    fn parse(text: &str) -> Self {
        let row = |line: &str| {
            let ([name, micros, "us", _, "GB/s", "check", check, ..] | [name, micros, "us", "check", check, ..]) =
                line.split_whitespace().collect::<Vec<_>>()[..]
            else {
                return None;
            };
            let workload = Workload::from_str(name.split('/').next()?, false).ok()?;
            Some(PeerRow { workload, micros: micros.parse().ok()?, check: check.parse().ok()? })
        };
        Self(text.lines().filter_map(row).collect())
    }

    /// A peer may have several forms of a workload, such as `histogram` and `histogram/copies`.
    pub fn fastest(&self, workload: Workload) -> Option<PeerRow> {
        self.0.iter().copied().filter(|row| row.workload == workload).min_by(|a, b| a.micros.total_cmp(&b.micros))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_faster_form_counts_and_other_lines_are_ignored() {
        let peer = Peer::parse(
            "OpenMP, concurrency 16\n\
             histogram          900.00 us      1.0 GB/s  check 1.500000000e+07\n\
             histogram/copies    30.50 us     30.0 GB/s  check 1.500000000e+07\n",
        );
        let row = peer.fastest(Workload::Histogram).unwrap();
        assert_eq!((row.micros, row.check), (30.5, 1.5e7));
        assert_eq!(peer.fastest(Workload::Dot), None);
    }
}
