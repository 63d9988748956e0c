//! Uses Einkorn as others do, where none of the workspace's settings or plugins can help.

mod installed;
mod packages;
mod program;
mod stranger;

use crate::check::Check;
use crate::workspace::Workspace;
use anyhow::Result;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use xshell::{Cmd, TempDir, cmd};

pub fn checks(workspace: &Workspace, all: bool) -> [Check; 6] {
    let check = |name, run| Check { name, tool: None, obstacle: None, verdict: "passed", run };
    [
        check("GPU crates under einkorn", program::pulls_in_no_gpu_crate),
        check("an installation and a tarball", installed::check),
        check("a program built from the packages", program::from_packages),
        Check {
            tool: Some("git"),
            obstacle: program::git_obstacle(workspace),
            ..check("a program built from a git URL", program::from_git)
        }
        .only_if(all),
        check("the example backend", stranger::check).only_if(all),
        Check {
            tool: Some("other-rustc"),
            obstacle: stranger::compiler_obstacle(workspace),
            ..check("that backend from another compiler", stranger::check_compiler)
        }
        .only_if(all),
    ]
}

/// A temporary folder away from the checkout. It stands in for the user's own folders too.
struct Outside<'a> {
    workspace: &'a Workspace,
    folder: TempDir,
    /// What outlasts the folder, so that dependencies are fetched and built once.
    kept: PathBuf,
}

impl<'a> Outside<'a> {
    fn new(workspace: &'a Workspace) -> Result<Self> {
        Ok(Self { workspace, folder: workspace.shell.create_temp_dir()?, kept: kept(workspace) })
    }

    fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Makes the folder a crate. The workspace's lock file keeps its dependencies at versions that are known to work.
    fn write_crate(&self, manifest: &str, source_name: &str, source: &str) -> Result<()> {
        let shell = &self.workspace.shell;
        shell.write_file(self.path("Cargo.toml"), manifest)?;
        shell.write_file(self.path("src").join(source_name), source)?;
        Ok(shell.copy_file("Cargo.lock", self.path("Cargo.lock"))?)
    }

    /// Runs cargo on that crate. It has a home of its own, since it would keep a clone of a git dependency there.
    fn cargo(&self, command: &str, options: impl FnOnce(Cmd) -> Cmd) -> Result<()> {
        let shell = &self.workspace.shell;
        let home = shell.create_dir(self.kept.join("cargo"))?;
        // The user's settings may name a mirror or a proxy.
        let settings = shell.var_os("CARGO_HOME").map(|home| Path::new(&home).join("config.toml"));
        if let Some(settings) = settings.filter(|file| file.exists()) {
            shell.copy_file(settings, &home)?;
        }
        let _inside = shell.push_dir(self.folder.path());
        let cargo = cmd!(shell, "cargo {command}").env("CARGO_HOME", home).env("CARGO_TARGET_DIR", &self.kept);
        Ok(options(cargo.env("CARGO_INCREMENTAL", "0").env("CARGO_PROFILE_DEV_DEBUG", "false")).quiet().run()?)
    }

    /// A program that has no setting, and no plugin installed but those that the test puts in this folder.
    fn program(&self, path: impl AsRef<Path>) -> Cmd<'a> {
        let program = self.workspace.shell.cmd(path).env_remove("EINKORN_BACKEND").env_remove("EINKORN_PLUGIN_PATH");
        let home = self.path("home");
        program.env("XDG_DATA_HOME", home.join("data")).env("XDG_CACHE_HOME", home.join("cache")).env("HOME", home)
    }
}

fn kept(workspace: &Workspace) -> PathBuf {
    workspace.target.join("outside")
}

/// A JSON string is also a TOML one.
fn quoted(text: impl AsRef<OsStr>) -> String {
    serde_json::Value::from(text.as_ref().to_string_lossy()).to_string()
}
