//! Runs the team, scratch and gather cases on Oclgrind, an OpenCL device that watches every access.

use crate::suite;
use crate::workspace::{Profile::Optimised, Workspace};
use anyhow::{Result, ensure};
use xshell::cmd;

const FEATURES: [&str; 3] = ["::teams::", "::scratch::", "::gathers::"];

/// Every work-item is interpreted, so the device is small. The optimiser could remove a racing access, and it emits
/// intrinsics that Oclgrind does not know.
const DEVICE: [&str; 6] = ["--max-wgsize", "32", "--local-mem-size", "16384", "--build-options", "-cl-opt-disable"];

/// Why the check cannot run here, if it cannot.
pub fn obstacle(workspace: &Workspace) -> Option<String> {
    let is_missing = cmd!(workspace.shell, "oclgrind --version").output().is_err();
    is_missing.then(|| "Oclgrind is missing; install it (on Debian or Ubuntu, oclgrind)".into())
}

pub fn check(workspace: &Workspace) -> Result<String> {
    let program = workspace.output(Optimised).join("einkorn-conformance");
    let plugin = workspace.library(Optimised, "einkorn_backend_opencl");
    let list = cmd!(workspace.shell, "{program} --plugin {plugin} --list").read()?;
    let names = list.lines().filter_map(|line| line.strip_suffix(": test"));
    let cases = Vec::from_iter(names.filter(|name| FEATURES.iter().any(|feature| name.contains(feature))));
    ensure!(!cases.is_empty(), "the suite lists no team or scratch case");

    let folder = workspace.shell.create_temp_dir()?;
    let log = folder.path().join("findings");
    // Each process starts the log afresh, so a case that has a child process would erase the findings of others.
    for case in &cases {
        let oclgrind = cmd!(workspace.shell, "oclgrind --data-races --max-errors 10 --log {log}").args(DEVICE);
        let run = suite::run(workspace, oclgrind.arg(&program).arg("--plugin").arg(&plugin).args(["--exact", case]))?;
        // Findings leave the exit status alone.
        let findings = workspace.shell.read_file(&log)?;
        ensure!(findings.trim().is_empty(), "Oclgrind found errors in {case}:\n{findings}");
        run.expect_pass()?;
    }
    Ok(format!("no race or bad access in {} cases", cases.len()))
}
