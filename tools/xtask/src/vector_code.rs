//! Runs the host's tests again with kernels compiled to vector code.

use crate::suite;
use crate::workspace::{Profile, Workspace};
use anyhow::{Context, Result};
use xshell::Cmd;

fn turned_on<'a>(workspace: &'a Workspace, profile: Profile, program: &'static str) -> Cmd<'a> {
    workspace.program(profile, program).env("EINKORN_JIT", "on").arg("--backend=threads")
}

pub fn obstacle(workspace: &Workspace) -> Result<Option<String>> {
    let info =
        workspace.program(Profile::Debug, "einkorn").env("EINKORN_JIT", "on").arg("info").ignore_status().output()?;
    let text = String::from_utf8_lossy(&[info.stdout, info.stderr].concat()).into_owned();
    Ok(text.lines().find(|line| line.contains("EINKORN_LLVM")).map(|line| line.trim().to_owned()))
}

/// It needs the optimised `einkorn-conformance` and `einkorn-fuzz`.
pub fn check(workspace: &Workspace) -> Result<String> {
    workspace.cargo("test").args(["--test", "generated_kernels", "--test", "vector_code", "--", "--ignored"]).run()?;
    workspace.cargo("test").args(["--test", "allocations"]).env("EINKORN_JIT", "on").run()?;
    turned_on(workspace, Profile::Optimised, "einkorn-fuzz").run()?;
    let run = suite::run(workspace, turned_on(workspace, Profile::Optimised, "einkorn-conformance"))?;
    run.expect_pass()?;
    let compiler = run.configuration.as_ref().and_then(|configuration| configuration.get("vector code"));
    compiler.filter(|fact| fact.starts_with("always")).cloned().context("EINKORN_JIT had no effect")
}
