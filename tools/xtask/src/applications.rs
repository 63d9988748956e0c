//! Runs the example applications, which check their own answers, on every available backend and with every launch checked for races.

use crate::backends::Backends;
use crate::workspace::{Profile::Debug, Workspace};
use anyhow::{Result, ensure};
use std::collections::BTreeSet;

/// Each at the size of its known answers. These steps are enough for `md` to rebuild its lists.
const APPLICATIONS: [(&str, &[&str]); 4] =
    [("cg", &["12"]), ("md", &["--steps=20"]), ("fem", &["--repeats=1"]), ("hydro", &["64", "--width=2"])];

/// Their status on a device that lacks something they need, such as `f64`.
const UNSUPPORTED: i32 = 3;

/// These backends must agree bit for bit, but not on `fem`, which adds floats atomically.
const REPRODUCIBLE: [&str; 4] = ["serial", "threads", "cuda", "opencl"];

pub fn check(workspace: &Workspace, backends: &Backends, required: &[&str]) -> Result<()> {
    workspace.cargo("build").args(APPLICATIONS.iter().flat_map(|(name, _)| ["--example", name])).run()?;
    let mut failures = Vec::new();
    for (name, arguments) in APPLICATIONS {
        let mut fingerprints = BTreeSet::new();
        for backend in backends.available() {
            let is_reproducible = name != "fem" && REPRODUCIBLE.contains(&backend);
            let program = workspace.program(Debug, &format!("examples/{name}")).args(arguments);
            let program = program.args(is_reproducible.then_some("--reproducible")).env("EINKORN_CHECK", "1");
            let ended = program.env("EINKORN_BACKEND", backend).ignore_status().output()?;
            let [output, complaint] = [&ended.stdout, &ended.stderr].map(|text| String::from_utf8_lossy(text));
            let line = |verdict| format!("{verdict:8} {name} on {backend} {}", complaint.trim());
            match ended.status.code() {
                Some(0) => {
                    println!("{}", line("passed"));
                    let lines = output.lines().filter(|line| line.starts_with("Fingerprint"));
                    fingerprints.extend(is_reproducible.then(|| String::from_iter(lines)));
                }
                Some(UNSUPPORTED) if !required.contains(&backend) => println!("{}", line("skipped")),
                _ => {
                    println!("{output}{}", line("FAILED"));
                    failures.push(format!("{name} on {backend} ({})", ended.status));
                }
            }
        }
        if fingerprints.len() > 1 || fingerprints.contains("") {
            failures.push(format!("{name} is not reproducible: {fingerprints:?}"));
        }
    }
    ensure!(failures.is_empty(), "{}", failures.join(", "));
    Ok(())
}
