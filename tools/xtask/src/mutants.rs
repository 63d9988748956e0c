//! Plants a defect in each operation of the IR in turn, and finds a conformance case that catches it.

use crate::suite;
use crate::workspace::{Profile::Optimised, Workspace};
use anyhow::{Result, ensure};
use std::collections::BTreeSet;
use std::time::Instant;

/// A case that takes longer than this has met a loop that the defect made endless.
const SECONDS: u32 = 10;

/// Runs one case, and gives whether it passed and the defects that the plugin has logged.
fn run(workspace: &Workspace, case: &str, defect: &str) -> Result<(bool, BTreeSet<String>)> {
    let folder = workspace.shell.create_temp_dir()?;
    let log = folder.path().join("log");
    let suite =
        suite::on_fixture(workspace, Optimised, "mutant").args(["--exact", case, &format!("--time-limit={SECONDS}")]);
    let suite = suite.env("EINKORN_MUTANT_WRAPS", workspace.library(Optimised, "einkorn_example_interpreter"));
    let ended = suite.env("EINKORN_DEFECT", defect).env("EINKORN_MUTANT_LOG", &log).ignore_status().output()?;
    Ok((ended.status.success(), workspace.shell.read_file(log)?.lines().map(String::from).collect()))
}

pub fn check(workspace: &Workspace) -> Result<String> {
    let list = suite::on_fixture(workspace, Optimised, "mutant")
        .args(["--list", "--format=terse"])
        .env("EINKORN_DEFECT", "none");
    let list = list.env("EINKORN_MUTANT_WRAPS", workspace.library(Optimised, "einkorn_example_interpreter")).read()?;
    let mut cases = Vec::new();
    for case in list.lines().filter_map(|line| line.strip_suffix(": test")) {
        let (start, (has_passed, defects)) = (Instant::now(), run(workspace, case, "none")?);
        // The margin keeps a slow case from passing for one that hangs.
        cases.extend((has_passed && start.elapsed().as_secs() < u64::from(SECONDS / 3)).then_some((
            start.elapsed(),
            case,
            defects,
        )));
    }
    cases.sort();
    ensure!(!cases.is_empty(), "no case passes without a defect");

    let (defects, mut missed) = (run(workspace, cases[0].1, "list")?.1, Vec::new());
    'defects: for defect in &defects {
        for (_, case, _) in cases.iter().filter(|(.., possible)| possible.contains(defect)) {
            if !run(workspace, case, defect)?.0 {
                println!("{defect} is caught by {case}");
                continue 'defects;
            }
        }
        missed.push(defect.as_str());
    }
    ensure!(missed.is_empty(), "{} of {} defects are missed: {}", missed.len(), defects.len(), missed.join("; "));
    Ok(format!("{} defects caught", defects.len()))
}
