//! Runs cargo on the part of the workspace that this machine can build.

use anyhow::{Context, Result};
use std::env::consts::{DLL_PREFIX, DLL_SUFFIX, EXE_SUFFIX};
use std::path::{Path, PathBuf};
use xshell::{Cmd, Shell, cmd};

pub const OPENCL_REMEDY: &str = "there is no OpenCL library to link; install it and a driver \
                                 (on Debian or Ubuntu, ocl-icd-opencl-dev and pocl-opencl-icd)";

#[derive(Clone, Copy)]
pub enum Profile {
    Debug,
    Release,
}

impl Profile {
    pub fn flag(self) -> Option<&'static str> {
        matches!(self, Self::Release).then_some("--release")
    }
}

pub struct Workspace {
    pub shell: Shell,
    pub root: &'static Path,
    pub target: PathBuf,
    pub links_opencl: bool,
}

impl Workspace {
    pub fn open() -> Result<Self> {
        #[derive(serde::Deserialize)]
        struct Metadata {
            target_directory: PathBuf,
        }

        let root = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).context("xtask is not in tools/xtask")?;
        let shell = Shell::new()?;
        shell.change_dir(root);
        let metadata = cmd!(shell, "cargo metadata --no-deps --format-version 1").read()?;
        let target = serde_json::from_str::<Metadata>(&metadata)?.target_directory;
        let links_opencl = links_opencl(&shell)?;
        if !links_opencl {
            eprintln!("note: the OpenCL backend is left out: {OPENCL_REMEDY}");
        }
        Ok(Self { shell, root, target, links_opencl })
    }

    /// Every command selects the same packages, since another selection changes features and so rebuilds wgpu.
    pub fn cargo(&self, command: &str) -> Cmd<'_> {
        let without_opencl = ["--exclude=einkorn-backend-opencl*", "--exclude=einkorn-conformance-broken"];
        let opencl = if self.links_opencl { &[][..] } else { &without_opencl };
        let apart = ["--exclude=xtask", "--exclude=einkorn-fixture-*", "--exclude=einkorn-mpi"];
        cmd!(self.shell, "cargo {command} --workspace {apart...} {opencl...}")
    }

    /// Builds the plugins and some programs, and in a debug build the heat example.
    pub fn build(&self, profile: Profile, programs: &[&str]) -> Result<()> {
        let more: &[_] = match profile {
            // An example brings in the dev-dependencies' features, as `cargo test` does.
            Profile::Debug => &["--example=heat"],
            // No plugin or tool uses these.
            Profile::Release => &[
                "--exclude=einkorn-containers",
                "--exclude=einkorn-files",
                "--exclude=einkorn-linalg",
                "--exclude=einkorn-numbers",
            ],
        };
        let programs = programs.iter().flat_map(|name| ["--bin", name]);
        Ok(self.cargo("build").args(profile.flag()).arg("--lib").args(more).args(programs).run()?)
    }

    pub fn output(&self, profile: Profile) -> PathBuf {
        self.target.join(match profile {
            Profile::Debug => "debug",
            Profile::Release => "release",
        })
    }

    pub fn library(&self, profile: Profile, name: &str) -> PathBuf {
        self.output(profile).join(format!("{DLL_PREFIX}{name}{DLL_SUFFIX}"))
    }

    /// A program that has been built, set to load the plugins built with it before any others.
    pub fn program(&self, profile: Profile, name: &str) -> Cmd<'_> {
        let output = self.output(profile);
        self.shell.cmd(output.join(format!("{name}{EXE_SUFFIX}"))).env("EINKORN_PLUGIN_PATH", output)
    }
}

/// Only the linker knows where it looks, so it is asked to link an empty program.
fn links_opencl(shell: &Shell) -> Result<bool> {
    let folder = shell.create_temp_dir()?;
    let out = folder.path();
    let library = if cfg!(target_os = "macos") { "framework=OpenCL" } else { "OpenCL" };
    let probe = cmd!(shell, "rustc - -l {library} --out-dir {out}").stdin("fn main() {}");
    Ok(probe.ignore_status().output()?.status.success())
}
