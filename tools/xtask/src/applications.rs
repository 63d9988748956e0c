//! Runs the example applications, which check their own answers, on every available backend.

use crate::backends::Backends;
use crate::workspace::{Profile::Debug, Workspace};
use anyhow::{Result, ensure};

/// Each at the size of its known answers. These steps are enough for `md` to rebuild its lists.
const APPLICATIONS: [(&str, &[&str]); 4] =
    [("cg", &["12"]), ("md", &["--steps=20"]), ("fem", &["--repeats=1"]), ("hydro", &["64", "--width=2"])];

/// Their status on a device that lacks something they need, such as `f64`.
const UNSUPPORTED: i32 = 3;

pub fn check(workspace: &Workspace, backends: &Backends, required: &[&str]) -> Result<()> {
    workspace.cargo("build").args(APPLICATIONS.iter().flat_map(|(name, _)| ["--example", name])).run()?;
    let mut failures = Vec::new();
    for backend in backends.available() {
        for (name, arguments) in APPLICATIONS {
            let program = workspace.program(Debug, &format!("examples/{name}"));
            let ended = program.args(arguments).env("EINKORN_BACKEND", backend).ignore_status().output()?;
            let complaint = String::from_utf8_lossy(&ended.stderr);
            let line = |verdict| format!("{verdict:8} {name} on {backend} {}", complaint.trim());
            match ended.status.code() {
                Some(0) => println!("{}", line("passed")),
                Some(UNSUPPORTED) if !required.contains(&backend) => println!("{}", line("skipped")),
                _ => {
                    println!("{}{}", String::from_utf8_lossy(&ended.stdout), line("FAILED"));
                    failures.push(format!("{name} on {backend} ({})", ended.status));
                }
            }
        }
    }
    ensure!(failures.is_empty(), "{}", failures.join(", "));
    Ok(())
}
