//! Builds a user's program from the packages and from a git URL, and gives it a plugin afterwards.

use super::packages::Packages;
use super::{Outside, quoted};
use crate::backends::Backends;
use crate::workspace::{Profile::Debug, Workspace};
use anyhow::{Result, ensure};
use std::env::consts::EXE_SUFFIX;
use xshell::cmd;

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Parts of the names of crates that drive GPUs.
const GPU_WORDS: [&str; 7] = ["cuda", "ocl", "cl-sys", "gpu", "naga", "metal", "einkorn-backend"];

pub fn from_packages(workspace: &Workspace) -> Result<String> {
    let (outside, packages) = (Outside::new(workspace)?, Packages::make(workspace)?);
    let crates = [
        "einkorn",
        "einkorn-abi",
        "einkorn-cpu",
        "einkorn-front",
        "einkorn-gpu",
        "einkorn-host",
        "einkorn-ir",
        "einkorn-macros",
        "einkorn-maths",
    ];
    let patches = packages.patches(&crates);
    write(&outside, &format!("einkorn = \"{VERSION}\"\neinkorn-gpu = {{ version = \"{VERSION}\", optional = true }}"))?;
    outside.cargo("build", |cargo| cargo.args(&patches))?;
    let backends = run(&outside)?;
    outside.cargo("check", |cargo| cargo.args(&patches).args(["--features", "einkorn-gpu"]))?;
    Ok(format!("{} packages; {backends}", packages.count()))
}

/// Why [`from_git`] cannot run here, if it cannot.
pub fn git_obstacle(workspace: &Workspace) -> Option<String> {
    cmd!(workspace.shell, "git --version").output().is_err().then(|| "git is missing; install it".into())
}

pub fn from_git(workspace: &Workspace) -> Result<String> {
    let outside = Outside::new(workspace)?;
    workspace.shell.remove_path(outside.kept.join("cargo").join("git"))?;
    write(&outside, &format!("einkorn.git = {}", quoted(workspace.git_url()?)))?;
    // Kernels are compiled with the crate that holds them, so this gives them what `--release` would.
    outside.cargo("rustc", |cargo| {
        cargo.args(["--", "-Copt-level=3", "-Cdebug-assertions=off", "-Coverflow-checks=off"])
    })?;
    run(&outside)
}

pub fn pulls_in_no_gpu_crate(workspace: &Workspace) -> Result<String> {
    let needs = |package: &str| -> Result<Vec<String>> {
        let options = ["--all-features", "--edges=normal,build", "--prefix=none", "--format={p}"];
        let tree = cmd!(workspace.shell, "cargo tree --package {package} {options...}").read()?;
        let mut names =
            Vec::from_iter(tree.lines().skip(1).filter_map(|line| Some(line.split_once(' ')?.0.to_owned())));
        names.sort();
        names.dedup();
        Ok(names)
    };
    let drives_gpus = |name: &&String| GPU_WORDS.iter().any(|word| name.contains(word));
    for backend in ["einkorn-backend-cuda", "einkorn-backend-opencl", "einkorn-backend-wgpu"] {
        let is_known = needs(backend)?.iter().filter(drives_gpus).any(|name| !name.starts_with("einkorn"));
        ensure!(is_known, "the test does not recognise the driver crate of {backend}");
    }
    let all = needs("einkorn")?;
    let found = Vec::from_iter(all.iter().filter(drives_gpus));
    ensure!(found.is_empty(), "einkorn depends on {found:?}");
    Ok(format!("none among {} crates", all.len()))
}

fn write(outside: &Outside, dependencies: &str) -> Result<()> {
    let manifest =
        format!("[package]\nname = \"outside\"\nedition = \"2024\"\n[workspace]\n[dependencies]\n{dependencies}\n");
    outside.write_crate(&manifest, "main.rs", include_str!("../../outside/main.rs"))
}

/// Runs the program alone, and then the same file with the OpenCL plugin beside it.
fn run(outside: &Outside) -> Result<String> {
    let Outside { workspace, kept, .. } = outside;
    let (shell, name) = (&workspace.shell, format!("outside{EXE_SUFFIX}"));
    let folder = shell.create_dir(outside.path("bin"))?;
    shell.copy_file(kept.join("debug").join(&name), &folder)?;
    let program = || outside.program(folder.join(&name));
    let on_opencl = || program().env("EINKORN_BACKEND", "opencl");

    let said = program().read()?;
    ensure!(said == "threads, built in", "with no plugin, the program ran on {said}");
    let refusal = on_opencl().ignore_status().read_stderr()?;
    ensure!(refusal.contains("backend `opencl` is unavailable"), "with no plugin, asking for OpenCL gave: {refusal}");
    if !Backends::find(workspace)?.is_available("opencl") {
        return Ok("it ran on threads; OpenCL was skipped, as that backend is unavailable".into());
    }
    shell.copy_file(workspace.library(Debug, "einkorn_backend_opencl"), &folder)?;
    let said = on_opencl().read()?;
    let is_right = said.starts_with(&format!("opencl, from {}", folder.canonicalize()?.display()));
    ensure!(is_right, "with the plugin beside it, the program ran on {said}");
    Ok("it ran on threads, and on opencl with no rebuild".into())
}
