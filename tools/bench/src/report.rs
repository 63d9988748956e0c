//! Results, as lines of text or as JSON.

use crate::compare::agrees;
use crate::peer::Peer;
use crate::verify::verify;
use crate::workload::{Group, Outcome, Sizes, Workload};
use einkorn::ErrorKind;
use serde::{Serialize, Serializer};
use std::fmt;

#[derive(Serialize)]
pub struct Row {
    #[serde(rename = "name", serialize_with = "by_name")]
    pub workload: Workload,
    #[serde(flatten)]
    status: Status,
}

#[derive(Serialize)]
#[serde(tag = "status", rename_all = "lowercase")]
enum Status {
    Measured { micros: f64, gigabytes_per_second: f64, check: f64, peer: Option<Comparison> },
    Refused { reason: String },
    Failed { reason: String },
}

#[derive(Serialize)]
struct Comparison {
    micros: f64,
    check: f64,
    /// The peer's time over ours.
    ratio: f64,
    checks_agree: bool,
}

fn by_name<S: Serializer>(workload: &Workload, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(workload)
}

impl Row {
    /// Verifies an outcome. A wrong result gets no time, so that it cannot be quoted.
    pub fn judge(workload: Workload, sizes: &Sizes, outcome: einkorn::Result<Outcome>, peer: Option<&Peer>) -> Self {
        let measured = |Outcome { micros, output }| {
            let check = workload.check_value(&output);
            let peer = peer.and_then(|peer| peer.fastest(workload)).map(|theirs| Comparison {
                micros: theirs.micros,
                check: theirs.check,
                ratio: theirs.micros / micros,
                checks_agree: agrees(check, theirs.check, workload.check_tolerance()),
            });
            Status::Measured { micros, gigabytes_per_second: workload.bytes(sizes) as f64 / micros / 1e3, check, peer }
        };
        let status = match outcome {
            Ok(outcome) => match verify(workload, sizes, &outcome.output) {
                Ok(()) => measured(outcome),
                Err(wrong) => Status::Failed { reason: wrong.to_string() },
            },
            Err(error) if matches!(error.kind(), ErrorKind::Unsupported | ErrorKind::OutOfMemory) => {
                Status::Refused { reason: error.to_string() }
            }
            Err(error) => Status::Failed { reason: error.to_string() },
        };
        Self { workload, status }
    }

    pub fn is_failure(&self) -> bool {
        matches!(self.status, Status::Failed { .. }) || self.comparison().is_some_and(|peer| !peer.checks_agree)
    }

    pub fn ratio(&self) -> Option<f64> {
        self.comparison().map(|peer| peer.ratio)
    }

    fn comparison(&self) -> Option<&Comparison> {
        if let Status::Measured { peer, .. } = &self.status { peer.as_ref() } else { None }
    }
}

/// The geometric mean of the ratios to the peer. `histogram` is left out, as its ratio would swamp the others.
pub fn mean_ratio(rows: &[Row], group: Group) -> Option<f64> {
    let counted = rows.iter().filter(|row| row.workload.group() == group && row.workload != Workload::Histogram);
    let logarithms: Vec<_> = counted.filter_map(Row::ratio).map(f64::ln).collect();
    (!logarithms.is_empty()).then(|| (logarithms.iter().sum::<f64>() / logarithms.len() as f64).exp())
}

/// C's `%.9e`, whose exponent has a sign and two digits.
fn scientific(value: f64) -> String {
    let text = format!("{value:.9e}");
    match text.split_once('e').map(|(digits, exponent)| (digits, exponent.parse::<i32>())) {
        Some((digits, Ok(exponent))) => format!("{digits}e{exponent:+03}"),
        _ => text,
    }
}

impl fmt::Display for Row {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:<16} ", self.workload)?;
        match &self.status {
            Status::Measured { micros, gigabytes_per_second, check, .. } => {
                write!(f, "{micros:12.2} us {gigabytes_per_second:9.1} GB/s  check {}", scientific(*check))?;
            }
            Status::Refused { reason } => write!(f, "refused: {reason}")?,
            Status::Failed { reason } => write!(f, "FAILED: {reason}")?,
        }
        if let Some(peer) = self.comparison() {
            write!(f, "  peer {:10.2} us  ratio {:6.2}", peer.micros, peer.ratio)?;
            if !peer.checks_agree {
                write!(f, "  FAILED: the peer's check is {}", scientific(peer.check))?;
            }
        }
        Ok(())
    }
}
