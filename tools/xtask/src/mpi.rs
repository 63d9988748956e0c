//! Runs the tests of `einkorn-mpi`. It is built apart, so that nothing else needs MPI.

use crate::backends::Backends;
use crate::workspace::{Profile::Debug, Workspace};
use anyhow::{Result, ensure};
use xshell::cmd;

const REMEDY: &str =
    "install Open MPI and libclang (on Debian or Ubuntu, libopenmpi-dev, openmpi-bin and libclang-dev)";

/// Why the check cannot run here, if it cannot.
pub fn obstacle(workspace: &Workspace) -> Option<String> {
    let shell = &workspace.shell;
    // The tests give options that only its `mpirun` has.
    if cmd!(shell, "ompi_info --version").output().is_err() {
        return Some(format!("Open MPI is missing; {REMEDY}"));
    }
    // Only the build knows where it looks. If the bindings alone do build, the error is ours, and fails the check.
    let is_unbuildable = cmd!(shell, "cargo test -p einkorn-mpi --no-run").run().is_err()
        && cmd!(shell, "cargo build -p mpi-sys").output().is_err();
    is_unbuildable.then(|| format!("the bindings to MPI do not build; {REMEDY}"))
}

pub fn check(workspace: &Workspace) -> Result<String> {
    let backends = Backends::find(workspace)?;
    let passes = |&backend: &&str| {
        let only = if backend == "threads" { &[][..] } else { &["--test", "mpi", "backend::"] };
        let tests = cmd!(workspace.shell, "cargo test -p einkorn-mpi --no-fail-fast {only...}");
        tests.env("EINKORN_PLUGIN_PATH", workspace.output(Debug)).env("EINKORN_BACKEND", backend).run().is_ok()
    };
    let (passed, failed): (Vec<_>, Vec<_>) = backends.available().partition(passes);
    ensure!(failed.is_empty(), "on {}", failed.join(", "));
    Ok(format!("on {}", passed.join(", ")))
}
