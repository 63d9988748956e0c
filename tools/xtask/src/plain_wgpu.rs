//! The suite on wgpu as a device with no optional feature would run it.

use crate::suite;
use crate::workspace::{Profile::Optimised, Workspace};
use anyhow::Result;
use xshell::Cmd;

pub fn suite(workspace: &Workspace) -> Cmd<'_> {
    let features = "f64,i64,i64-atomics,f32-atomics,subgroups,immediates";
    workspace.program(Optimised, "einkorn-conformance").arg("--backend=wgpu").env("EINKORN_WGPU_DISABLE", features)
}

/// A `usize` then has 32 bits, which changes most what a reduction keeps in memory.
pub fn check_reductions(workspace: &Workspace) -> Result<String> {
    suite::run(workspace, suite(workspace).arg("::reductions::"))?.expect_pass()?;
    Ok("the cases of reductions".into())
}
