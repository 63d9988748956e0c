//! Runs the example applications, which check their own answers, on every available backend.

use crate::backends::Backends;
use crate::workspace::{Profile::Debug, Workspace};
use anyhow::{Result, ensure};

/// Each at the size of its known answers. These steps are enough for `md` to rebuild its lists.
const APPLICATIONS: [(&str, &[&str]); 3] = [("cg", &["12"]), ("md", &["--steps=20"]), ("fem", &["--repeats=1"])];

pub fn check(workspace: &Workspace, backends: &Backends) -> Result<()> {
    workspace.cargo("build").args(APPLICATIONS.iter().flat_map(|(name, _)| ["--example", name])).run()?;
    let mut failures = Vec::new();
    for backend in backends.available() {
        for (name, arguments) in APPLICATIONS {
            let program = workspace.program(Debug, &format!("examples/{name}"));
            if program.args(arguments).env("EINKORN_BACKEND", backend).run().is_err() {
                failures.push(format!("{name} on {backend}"));
            }
        }
    }
    ensure!(failures.is_empty(), "{}", failures.join(", "));
    Ok(())
}
