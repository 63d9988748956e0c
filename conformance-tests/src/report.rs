//! The results, as a table of backends by features and as JSON.

use crate::case::Verdict;
use crate::target::Target;
use serde::Serialize;
use serde_json::json;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex};

#[derive(Clone, Serialize)]
struct Entry {
    #[serde(skip)]
    backend: String,
    feature: &'static str,
    case: String,
    #[serde(flatten)]
    verdict: Verdict,
}

#[derive(Default)]
pub struct Report(Mutex<Vec<Entry>>);

#[derive(Default, Serialize)]
struct Tally {
    passed: usize,
    passed_by_fallback: usize,
    unsupported: usize,
    skipped: usize,
    failed: usize,
}

impl Tally {
    fn of<'a>(entries: impl IntoIterator<Item = &'a Entry>) -> Self {
        let mut tally = Self::default();
        for entry in entries {
            *match entry.verdict {
                Verdict::Passed => &mut tally.passed,
                Verdict::PassedByFallback(_) => &mut tally.passed_by_fallback,
                Verdict::Unsupported(_) => &mut tally.unsupported,
                Verdict::Skipped(_) => &mut tally.skipped,
                Verdict::Failed(_) => &mut tally.failed,
            } += 1;
        }
        tally
    }

    fn cell(&self) -> String {
        let counts = [
            (self.passed, "passed"),
            (self.passed_by_fallback, "by fallback"),
            (self.unsupported, "unsupported"),
            (self.skipped, "skipped"),
            (self.failed, "FAILED"),
        ];
        let parts: Vec<_> =
            counts.iter().filter(|(count, _)| *count > 0).map(|(n, what)| format!("{n} {what}")).collect();
        if parts.is_empty() { "-".into() } else { parts.join(", ") }
    }
}

impl Report {
    pub fn add(&self, target: &Target, feature: &'static str, case: String, verdict: Verdict) {
        let entry = Entry { backend: target.name.clone(), feature, case, verdict };
        self.0.lock().expect("nothing panics under the lock").push(entry);
    }

    fn entries(&self, target: &Target) -> Vec<Entry> {
        let mut entries = self.0.lock().expect("nothing panics under the lock").clone();
        entries.retain(|entry| entry.backend == target.name);
        entries.sort_by(|a, b| (a.feature, &a.case).cmp(&(b.feature, &b.case)));
        entries
    }

    pub fn table(&self, targets: &[Arc<Target>]) -> String {
        let available = targets.iter().filter(|target| target.space.is_ok());
        let results: Vec<_> = available.map(|target| (&target.name, self.entries(target))).collect();
        let features: BTreeSet<_> =
            results.iter().flat_map(|(_, entries)| entries).map(|entry| entry.feature).collect();

        let headings = ["feature"].into_iter().chain(features.iter().copied()).chain(["all"]);
        let mut columns = vec![headings.map(String::from).collect::<Vec<_>>()];
        for (name, entries) in &results {
            let cell = |&feature| Tally::of(entries.iter().filter(|entry| entry.feature == feature)).cell();
            let cells = [name.to_string()].into_iter().chain(features.iter().map(cell));
            columns.push(cells.chain([Tally::of(entries).cell()]).collect());
        }
        let padded = |column: &Vec<String>, row: usize| {
            format!("{:1$}", column[row], column.iter().map(String::len).max().unwrap_or(0) + 3)
        };
        let line = |row| columns.iter().map(|column| padded(column, row)).collect::<String>().trim_end().to_owned();
        let mut lines: Vec<_> = (0..features.len() + 2).map(line).collect();

        lines.push(String::new());
        for target in targets {
            match &target.space {
                Ok(space) => {
                    let file = space.plugin_path().map_or("built in".into(), |path| path.to_string_lossy());
                    lines.push(format!("{}: {file}", target.name));
                    lines.extend(self.entries(target).iter().filter_map(note));
                }
                Err(reason) if target.required => lines.push(format!("{}: FAILED: {reason}", target.name)),
                Err(reason) => lines.push(format!("{}: skipped: {reason}", target.name)),
            }
        }
        lines.join("\n") + "\n"
    }

    pub fn json(&self, targets: &[Arc<Target>]) -> String {
        let backend = |target: &Arc<Target>| {
            let (entries, space) = (self.entries(target), target.space.as_ref().ok());
            let features = entries.chunk_by(|a, b| a.feature == b.feature);
            let facts = |space: &einkorn::Space| json!(space.configuration().facts(false).collect::<BTreeMap<_, _>>());
            json!({
                "name": target.name,
                "available": space.is_some(),
                "reason": target.space.as_ref().err(),
                "path": space.and_then(|space| space.plugin_path()).map(|path| path.to_string_lossy()),
                "configuration": space.map(facts),
                "totals": Tally::of(&entries),
                "features": features.map(|group| (group[0].feature, Tally::of(group))).collect::<BTreeMap<_, _>>(),
                "cases": entries,
            })
        };
        format!("{:#}\n", json!({ "backends": targets.iter().map(backend).collect::<Vec<_>>() }))
    }
}

/// Why a case did not pass.
fn note(Entry { feature, case, verdict, .. }: &Entry) -> Option<String> {
    match verdict {
        Verdict::Passed | Verdict::PassedByFallback(_) => None,
        Verdict::Unsupported(reason) => Some(format!("  {feature}::{case} is unsupported: {reason}")),
        Verdict::Skipped(reason) => Some(format!("  {feature}::{case} was skipped: {reason}")),
        Verdict::Failed(_) => Some(format!("  {feature}::{case} FAILED")),
    }
}
