//! `cargo xtask dist`.

use crate::workspace::{Profile, Workspace};
use anyhow::Result;
use std::env::consts::{DLL_PREFIX, DLL_SUFFIX, EXE_SUFFIX};

const PROGRAMS: [&str; 3] = ["einkorn", "einkorn-bench", "einkorn-conformance"];
const PLUGINS: [&str; 5] = ["serial", "threads", "cuda", "opencl", "wgpu"];

/// A program looks for plugins in `../lib/einkorn`, so the tree works wherever it is moved.
pub fn lay_out(workspace: &Workspace) -> Result<()> {
    workspace.build(Profile::Release, &PROGRAMS)?;
    let (shell, built) = (&workspace.shell, workspace.output(Profile::Release));
    let prefix = workspace.target.join("dist").join("einkorn");
    shell.remove_path(&prefix)?;
    let (bin, lib) = (shell.create_dir(prefix.join("bin"))?, shell.create_dir(prefix.join("lib").join("einkorn"))?);
    for name in PROGRAMS {
        shell.copy_file(built.join(format!("{name}{EXE_SUFFIX}")), &bin)?;
    }
    for name in PLUGINS.into_iter().filter(|&name| name != "opencl" || workspace.links_opencl) {
        shell.copy_file(built.join(format!("{DLL_PREFIX}einkorn_backend_{name}{DLL_SUFFIX}")), &lib)?;
    }
    for name in ["README.md", "LICENSE-APACHE", "LICENSE-MIT"] {
        shell.copy_file(name, &prefix)?;
    }
    println!("{}", prefix.display());
    Ok(())
}
