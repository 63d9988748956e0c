//! The tables that `EINKORN_PROFILE=1` prints.

use super::label::harmless;
use super::{Activity, Place};
use crate::device::Device;
use einkorn_ir::Pattern;
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt;
use std::time::{Duration, Instant};

/// Once a table has this many rows, new labels share one for each kind and space.
const MAX_ROWS: usize = 1000;

const REGION: &str = "region";
const VIEW: &str = "view";

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Key {
    kind: &'static str,
    space: String,
    label: String,
}

fn space(device: &Device) -> String {
    format!("{}:{}", device.backend, device.index)
}

fn memory(device: &Device) -> String {
    if device.capabilities.host_memory { "host".into() } else { space(device) }
}

impl Key {
    /// A fence has no row, as each launch and copy has been waited for.
    pub fn of(activity: &Activity) -> Option<Self> {
        let (kind, space, label) = match *activity {
            Activity::Kernel { device, label, pattern } => {
                let kind = match pattern {
                    Pattern::Reduce { .. } | Pattern::OrderedReduce { .. } => "reduce",
                    Pattern::Scan { .. } => "scan",
                    _ => "for",
                };
                (kind, space(device), harmless(label))
            }
            Activity::Copy { to, from: None, .. } => ("fill", memory(to.device), harmless(to.label)),
            Activity::Copy { to, from: Some(from), .. } => {
                let label = format!("{} <- {} in {}", harmless(to.label), harmless(from.label), memory(from.device));
                ("copy", memory(to.device), label)
            }
            Activity::Region(name) => (REGION, String::new(), harmless(name)),
            Activity::Fence(_) => return None,
        };
        Some(Self { kind, space, label })
    }
}

/// No row is ever removed, so a key always finds the same one.
fn row<Row: Default>(table: &mut BTreeMap<Key, Row>, mut key: Key) -> &mut Row {
    if table.len() >= MAX_ROWS && !table.contains_key(&key) {
        key.label = "(other labels)".into();
    }
    table.entry(key).or_default()
}

#[derive(Default)]
struct Time {
    calls: u64,
    total: Duration,
    longest: Duration,
}

#[derive(Default)]
struct Memory {
    allocations: u64,
    held: u64,
    peak: u64,
}

pub(super) struct Summary {
    start: Instant,
    times: BTreeMap<Key, Time>,
    views: BTreeMap<Key, Memory>,
    spaces: BTreeMap<String, Memory>,
    pub missed_regions: u64,
}

impl Summary {
    pub fn new() -> Self {
        Self { start: Instant::now(), times: [].into(), views: [].into(), spaces: [].into(), missed_regions: 0 }
    }

    pub fn add_time(&mut self, key: Key, taken: Duration) {
        let time = row(&mut self.times, key);
        *time = Time { calls: time.calls + 1, total: time.total + taken, longest: time.longest.max(taken) };
    }

    fn memories(&mut self, place: &Place) -> [&mut Memory; 2] {
        let key = Key { kind: VIEW, space: memory(place.device), label: harmless(place.label) };
        [self.spaces.entry(key.space.clone()).or_default(), row(&mut self.views, key)]
    }

    pub fn allocated(&mut self, place: &Place, bytes: u64) {
        for memory in self.memories(place) {
            let held = memory.held + bytes;
            *memory = Memory { allocations: memory.allocations + 1, held, peak: memory.peak.max(held) };
        }
    }

    pub fn freeing(&mut self, place: &Place, bytes: u64) {
        self.memories(place).into_iter().for_each(|memory| memory.held -= bytes);
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let run = self.start.elapsed().as_secs_f64();
        writeln!(f, "\nEinkorn profile of process {}, over {run:.3} s", std::process::id())?;

        writeln!(f, "\n    total ms  % of run      calls      mean us   longest us  kind    space       label")?;
        let mut times = Vec::from_iter(&self.times);
        times.sort_by_key(|(key, time)| (key.kind == REGION, Reverse(time.total)));
        for (Key { kind, space, label }, &Time { calls, total, longest }) in times {
            let (total, longest) = (total.as_secs_f64(), longest.as_secs_f64() * 1e6);
            let (share, mean) = (100.0 * total / run, total * 1e6 / calls as f64);
            let total = total * 1e3;
            writeln!(f, "{total:12.3} {share:9.1} {calls:10} {mean:12.1} {longest:12.1}  {kind:7} {space:11} {label}")?;
        }
        if self.missed_regions > 0 {
            writeln!(f, "{} regions were not recorded, as too many were open", self.missed_regions)?;
        }

        writeln!(f, "\n     peak bytes  allocations  space       view")?;
        let mut views = Vec::from_iter(self.views.iter().map(|(key, memory)| (&*key.space, &*key.label, memory)));
        views.sort_by_key(|(.., memory)| Reverse(memory.peak));
        let spaces = self.spaces.iter().map(|(space, memory)| (&**space, "(all at once)", memory));
        for (space, label, Memory { peak, allocations, .. }) in spaces.chain(views) {
            writeln!(f, "{peak:15} {allocations:12}  {space:11} {label}")?;
        }
        Ok(())
    }
}
