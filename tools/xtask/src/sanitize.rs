//! `cargo xtask sanitize`: the host's paths under checkers of memory and of races.

use crate::workspace::{Profile::Debug, Workspace};
use anyhow::Result;
use xshell::cmd;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Checker {
    /// Valgrind's, for bad accesses and uninitialised bytes
    Memcheck,
    /// ThreadSanitizer, for data races. It rebuilds std, and so needs `rustup component add rust-src`
    Thread,
}

/// The tests that run racing and dangling programs, without the one that only calls rustc.
const SOUNDNESS: [&str; 4] = ["--test=soundness", "--", "--skip", "some_do_not_compile"];

pub fn run(workspace: &Workspace, only: Option<Checker>, seconds: u32) -> Result<()> {
    // Even a small machine then hands work over among several workers.
    workspace.shell.set_var("EINKORN_NUM_THREADS", "4");
    // The checkers would report on LLVM itself, and these tests are of rustc's bodies.
    workspace.shell.set_var("EINKORN_JIT", "off");
    let soak = ["--backend=serial".to_owned(), "--backend=threads".to_owned(), format!("--seconds={seconds}")];
    if only != Some(Checker::Thread) {
        memcheck(workspace, &soak)?;
    }
    if only != Some(Checker::Memcheck) {
        thread(workspace, &soak)?;
    }
    Ok(())
}

fn memcheck(workspace: &Workspace, soak: &[String]) -> Result<()> {
    // Valgrind runs one thread at a time, and without fairness a spinning worker would starve the rest.
    let flags = ["--quiet", "--error-exitcode=1", "--fair-sched=yes"];
    workspace.build(Debug, &["einkorn-soak"])?;
    let runner = format!("target.'cfg(all())'.runner = 'valgrind {}'", flags.join(" "));
    workspace.cargo("test").args(["--config", &runner]).args(SOUNDNESS).run()?;
    let program = workspace.output(Debug).join("einkorn-soak");
    Ok(cmd!(workspace.shell, "valgrind {flags...} {program} {soak...}").run()?)
}

fn thread(workspace: &Workspace, soak: &[String]) -> Result<()> {
    let (host, folder) = (cmd!(workspace.shell, "rustc --print host-tuple").read()?, workspace.target.join("tsan"));
    // An uninstrumented std would hide its locks from the checker.
    let cargo = |command: &str| {
        cmd!(workspace.shell, "cargo {command} -Zbuild-std --target {host} --target-dir {folder}")
            .args(["-p", "einkorn", "-p", "einkorn-host", "-p", "einkorn-soak"])
            .envs([("RUSTC_BOOTSTRAP", "1"), ("RUSTFLAGS", "-Zsanitizer=thread"), ("TSAN_OPTIONS", "halt_on_error=1")])
    };
    cargo("test").arg("--lib").args(SOUNDNESS).run()?;
    // The test brings in the same features as above, so that std is not built twice.
    cargo("build").args(["--bin=einkorn-soak", "--test=soundness"]).run()?;
    let program = folder.join(&host).join("debug/einkorn-soak");
    Ok(cmd!(workspace.shell, "{program} {soak...}").env("TSAN_OPTIONS", "halt_on_error=1").run()?)
}
