//! Has NVRTC compile the CUDA source of every conformance kernel, which needs no GPU.

use crate::suite::{self, Run};
use crate::workspace::{Profile, Workspace};
use anyhow::{Result, ensure};

/// Runs the cases that match on OpenCL, with NVRTC alongside, and gives the log of its compiles too.
fn run(workspace: &Workspace, profile: Profile, filter: &str) -> Result<(Run, String)> {
    let folder = workspace.shell.create_temp_dir()?;
    let log = folder.path().join("compiles");
    workspace.shell.write_file(&log, "")?;
    let command = suite::on_fixture(workspace, profile, "nvrtc")
        .env("EINKORN_NVRTC_WRAPS", workspace.library(profile, "einkorn_backend_opencl"))
        .env("EINKORN_NVRTC_LOG", &log);
    Ok((suite::run(workspace, command.arg(filter))?, workspace.shell.read_file(log)?))
}

/// Why the check cannot run here, if it cannot.
pub fn obstacle(workspace: &Workspace) -> Result<Option<String>> {
    Ok(run(workspace, Profile::Debug, "::plugin::")?.0.reason)
}

pub fn check(workspace: &Workspace) -> Result<String> {
    let (run, log) = run(workspace, Profile::Optimised, "")?;
    run.expect_pass()?;
    let rejected = Vec::from_iter(log.lines().filter_map(|line| line.strip_prefix("rejected ")));
    ensure!(rejected.is_empty(), "NVRTC rejected {}", rejected.join(", "));
    ensure!(!log.is_empty(), "no kernel reached NVRTC");
    Ok(format!("{} programs for sm_90, none of them run", log.lines().count()))
}
