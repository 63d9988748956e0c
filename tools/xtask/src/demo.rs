//! `cargo xtask demo`.

use crate::workspace::{OPENCL_REMEDY, Profile::Release, Workspace};
use anyhow::Result;
use std::path::PathBuf;
use xshell::cmd;

pub fn run(workspace: &Workspace, size: &[usize], png: Option<PathBuf>) -> Result<()> {
    let opencl = workspace.links_opencl.then_some("--package=einkorn-backend-opencl");
    let packages =
        ["einkorn-demo", "einkorn-backend-cuda", "einkorn-backend-wgpu"].map(|name| format!("--package={name}"));
    cmd!(workspace.shell, "cargo build --release {packages...} {opencl...}").run()?;

    let png = png.map(std::path::absolute).transpose()?;
    let heat = workspace.program(Release, "einkorn-demo").args(size.iter().map(usize::to_string));
    let heat = heat.args(png.iter().flat_map(|path| ["--png".as_ref(), path.as_os_str()]));
    // Mesa looks there for a display, and complains if the variable is not set.
    let folder = workspace.shell.create_temp_dir()?;
    let runtime_folder = std::env::var_os("XDG_RUNTIME_DIR").unwrap_or_else(|| folder.path().into());
    heat.env("XDG_RUNTIME_DIR", runtime_folder).quiet().run()?;
    if !workspace.links_opencl {
        println!("opencl   not built: {OPENCL_REMEDY}");
    }
    Ok(())
}
