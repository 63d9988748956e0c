//! `cargo xtask dist`.

use crate::bundle::{Bundle, Places};
use crate::workspace::Workspace;
use anyhow::Result;
use std::env::consts::{ARCH, OS};
use std::path::{Path, PathBuf};
use xshell::cmd;

/// The tarball's one folder.
pub const TREE: &str = "einkorn";

pub fn run(workspace: &Workspace) -> Result<()> {
    let folder = workspace.target.join("dist");
    let tarball = pack(workspace, &Bundle::release(workspace)?, &folder)?;
    println!("{}\n{}", folder.join(TREE).display(), tarball.display());
    Ok(())
}

/// Lays out the tree in `folder`, and makes a tarball of it there.
pub fn pack(workspace: &Workspace, bundle: &Bundle, folder: &Path) -> Result<PathBuf> {
    let (shell, tree) = (&workspace.shell, folder.join(TREE));
    shell.remove_path(&tree)?;
    bundle.place(&Places::under(&tree))?;
    for name in ["README.md", "LICENSE-APACHE", "LICENSE-MIT"] {
        shell.copy_file(name, &tree)?;
    }
    let manual = shell.create_dir(tree.join("docs"))?;
    for file in shell.read_dir("docs")? {
        if file.extension().is_some_and(|kind| kind == "md" || kind == "svg" || kind == "png") {
            shell.copy_file(file, &manual)?;
        }
    }
    let tarball = folder.join(format!("einkorn-{}-{ARCH}-{OS}.tar.gz", env!("CARGO_PKG_VERSION")));
    cmd!(shell, "tar -czf {tarball} -C {folder} {TREE}").quiet().run()?;
    Ok(tarball)
}
