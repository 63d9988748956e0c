//! The results, as a table of backends by features and as JSON.

use crate::case::Verdict;
use crate::journal::{Backend, Test};
use serde::Serialize;
use serde_json::json;
use std::collections::{BTreeMap, BTreeSet};

#[derive(Serialize)]
struct Entry<'a> {
    feature: &'a str,
    case: &'a str,
    #[serde(flatten)]
    verdict: &'a Verdict,
}

#[derive(Default)]
pub struct Report {
    pub backends: Vec<Backend>,
    pub verdicts: BTreeMap<Test, Verdict>,
    /// How the run went wrong, if it did not come to its proper end.
    pub interruption: Option<String>,
}

#[derive(Default, Serialize)]
struct Tally {
    passed: usize,
    passed_by_fallback: usize,
    unsupported: usize,
    skipped: usize,
    failed: usize,
}

impl Tally {
    fn of<'a>(entries: impl IntoIterator<Item = &'a Entry<'a>>) -> Self {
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
    fn entries(&self, backend: &Backend) -> Vec<Entry<'_>> {
        let own = self.verdicts.iter().filter(|(test, _)| test.backend == backend.name);
        own.map(|(test, verdict)| Entry { feature: &test.feature, case: &test.case, verdict }).collect()
    }

    fn failures(&self) -> usize {
        self.verdicts.values().filter(|verdict| matches!(verdict, Verdict::Failed(_))).count()
    }

    pub fn has_failed_case(&self) -> bool {
        self.failures() > 0
    }

    /// Every reason why the run is no pass. A run that shows nothing is none.
    pub fn errors(&self) -> Vec<String> {
        let has_pass = |backend: &Backend| {
            let tally = Tally::of(&self.entries(backend));
            tally.passed + tally.passed_by_fallback > 0
        };
        let required = || self.backends.iter().filter(|backend| backend.required);
        let mut errors = Vec::from_iter(self.interruption.clone());
        errors.extend(required().filter_map(|Backend { name, reason, .. }| {
            reason.as_ref().map(|reason| format!("`{name}` cannot be tested: {reason}"))
        }));
        if self.has_failed_case() {
            errors.push(format!("{} of {} cases failed", self.failures(), self.verdicts.len()));
        }
        if !errors.is_empty() {
            return errors;
        }
        if self.verdicts.is_empty() {
            return vec!["no case ran; --list shows the names that a filter can match".into()];
        }
        if !self.backends.iter().any(has_pass) {
            return vec!["no case passed, as each was skipped or is unsupported".into()];
        }
        let untested = required().filter(|backend| !has_pass(backend));
        untested.map(|backend| format!("`{}` is required, but no case passed on it", backend.name)).collect()
    }

    pub fn table(&self) -> String {
        let available = self.backends.iter().filter(|backend| backend.reason.is_none());
        let results: Vec<_> = available.map(|backend| (&backend.name, self.entries(backend))).collect();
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
        for backend @ Backend { name, required, reason, path, .. } in &self.backends {
            match reason {
                None => {
                    lines.push(format!("{name}: {}", path.as_deref().unwrap_or("built in")));
                    lines.extend(self.entries(backend).iter().filter_map(note));
                }
                Some(reason) if *required => lines.push(format!("{name}: FAILED: {reason}")),
                Some(reason) => lines.push(format!("{name}: skipped: {reason}")),
            }
        }
        lines.join("\n") + "\n"
    }

    pub fn json(&self) -> String {
        let backend = |backend: &Backend| {
            let entries = self.entries(backend);
            let features = entries.chunk_by(|a, b| a.feature == b.feature);
            json!({
                "name": backend.name,
                "available": backend.reason.is_none(),
                "reason": backend.reason,
                "path": backend.path,
                "configuration": backend.configuration,
                "totals": Tally::of(&entries),
                "features": features.map(|group| (group[0].feature, Tally::of(group))).collect::<BTreeMap<_, _>>(),
                "cases": entries,
            })
        };
        let (errors, backends) = (self.errors(), Vec::from_iter(self.backends.iter().map(backend)));
        format!("{:#}\n", json!({ "passed": errors.is_empty(), "errors": errors, "backends": backends }))
    }
}

/// Why a case did not pass.
fn note(Entry { feature, case, verdict }: &Entry) -> Option<String> {
    match verdict {
        Verdict::Passed | Verdict::PassedByFallback(_) => None,
        Verdict::Unsupported(reason) => Some(format!("  {feature}::{case} is unsupported: {reason}")),
        Verdict::Skipped(reason) => Some(format!("  {feature}::{case} was skipped: {reason}")),
        Verdict::Failed(_) => Some(format!("  {feature}::{case} FAILED")),
    }
}
