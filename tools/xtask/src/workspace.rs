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
    /// As `Release` for kernels and the runtime, but quicker to build. The tests use it.
    Optimised,
    Release,
}

impl Profile {
    fn flag(self) -> &'static str {
        match self {
            Self::Debug => "--profile=dev",
            Self::Optimised => "--profile=optimised",
            Self::Release => "--release",
        }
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
        let apart =
            ["--exclude=xtask", "--exclude=einkorn-fixture-*", "--exclude=einkorn-mpi", "--exclude=einkorn-python"];
        cmd!(self.shell, "cargo {command} --workspace {apart...} {opencl...}")
    }

    /// Builds the plugins and some programs, and in a debug build the heat example.
    pub fn build(&self, profile: Profile, programs: &[&str]) -> Result<()> {
        let more: &[_] = match profile {
            // An example brings in the dev-dependencies' features, as `cargo test` does.
            Profile::Debug => &["--example=heat"],
            // No plugin or tool uses these.
            Profile::Optimised | Profile::Release => &[
                "--exclude=einkorn-containers",
                "--exclude=einkorn-files",
                "--exclude=einkorn-linalg",
                "--exclude=einkorn-numbers",
            ],
        };
        let programs = programs.iter().flat_map(|name| ["--bin", name]);
        Ok(self.cargo("build").arg(profile.flag()).arg("--lib").args(more).args(programs).run()?)
    }

    /// Those that users get. Every program has `serial` and `threads` built in, in its own release's version.
    pub fn plugins(&self) -> &'static [&'static str] {
        if self.links_opencl { &["cuda", "opencl", "wgpu"] } else { &["cuda", "wgpu"] }
    }

    /// The URL of a new repository that holds the files as they are now, committed or not.
    pub fn git_url(&self) -> Result<String> {
        let (shell, root, repository) = (&self.shell, self.root, self.target.join("einkorn.git"));
        shell.remove_path(&repository)?;
        shell.create_dir(&repository)?;
        for action in ["init", "add --all", "-c user.name=test -c user.email=test@localhost commit --message=test"] {
            let git = cmd!(shell, "git --git-dir {repository} --work-tree {root}").args(action.split(' '));
            // The user's own settings could ask for a signature, or run hooks.
            git.env("GIT_CONFIG_GLOBAL", repository.join("none")).env_remove("GIT_INDEX_FILE").output()?;
        }
        Ok(format!("file://{}", repository.display()))
    }

    pub fn output(&self, profile: Profile) -> PathBuf {
        self.target.join(match profile {
            Profile::Debug => "debug",
            Profile::Optimised => "optimised",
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
