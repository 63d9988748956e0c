//! Builds the example backend as a stranger might, and holds it to the conformance suite.

use super::packages::Packages;
use super::{Outside, kept};
use crate::suite;
use crate::workspace::{Profile::Optimised, Workspace};
use anyhow::{Context, Result, ensure};
use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::ffi::OsString;
use std::path::PathBuf;
use xshell::cmd;

const EXAMPLE: &str = "examples/backend-backwards";
const OTHER_RUSTC: &str = "EINKORN_OTHER_RUSTC";

/// Each differs from the build of the suite. Only the code that meets the boundary is worth optimising.
const PROFILE: [&str; 4] = [
    "--config=profile.other.inherits='dev'",
    "--config=profile.other.panic='abort'",
    "--config=profile.other.package.einkorn-abi.opt-level=3",
    "--config=profile.other.package.einkorn-backend-backwards.opt-level=3",
];

/// Shuffles the fields of every type that has no stable layout. That takes `RUSTC_BOOTSTRAP`, and the second flag keeps
/// dependencies from seeing a nightly compiler in it.
const RUSTFLAGS: &str = "-Zrandomize-layout -Zallow-features=";

fn other_rustc(workspace: &Workspace) -> Option<OsString> {
    workspace.shell.var_os(OTHER_RUSTC).filter(|path| !path.is_empty())
}

fn plugin(workspace: &Workspace) -> PathBuf {
    kept(workspace).join("other").join(format!("{DLL_PREFIX}einkorn_backend_backwards{DLL_SUFFIX}"))
}

/// One build has the other flags and, if there is one, the other compiler, since each needs every dependency rebuilt.
pub fn check(workspace: &Workspace) -> Result<String> {
    let (outside, shell) = (Outside::new(workspace)?, &workspace.shell);
    shell.remove_path(plugin(workspace))?;
    let patches = Packages::make(workspace)?.patches(&["einkorn-abi", "einkorn-ir", "einkorn-maths"]);
    let read = |file| shell.read_file(format!("{EXAMPLE}/{file}"));
    outside.write_crate(&read("Cargo.toml")?, "lib.rs", &read("src/lib.rs")?)?;
    outside.cargo("build", |cargo| {
        let cargo = cargo.arg("--profile=other").args(PROFILE).args(&patches);
        let compiler = other_rustc(workspace).map(|path| ("RUSTC", path));
        cargo.envs(compiler).env("RUSTC_BOOTSTRAP", "1").env("RUSTFLAGS", RUSTFLAGS)
    })?;
    suite::run(workspace, workspace.program(Optimised, "einkorn-conformance").arg("--plugin").arg(plugin(workspace)))?
        .expect_pass()?;
    Ok("it conforms, built with panic=abort, opt-level 3 and shuffled layouts".into())
}

/// Why [`check_compiler`] cannot run here, if it cannot.
pub fn compiler_obstacle(workspace: &Workspace) -> Option<String> {
    other_rustc(workspace).is_none().then(|| format!("set {OTHER_RUSTC} to the rustc of another Rust release"))
}

/// Makes sure that the plugin which [`check`] tested came from another compiler. A binary's paths into the standard
/// library name its compiler's commit.
pub fn check_compiler(workspace: &Workspace) -> Result<String> {
    let describe = |rustc: OsString, key: &str| -> Result<String> {
        let text = cmd!(workspace.shell, "{rustc} --version --verbose").read()?;
        Ok(text.lines().find_map(|line| line.strip_prefix(key)).with_context(|| format!("rustc gave no {key}"))?.into())
    };
    let other = other_rustc(workspace).context("there is no other compiler")?;
    let (commit, release) = (describe(other.clone(), "commit-hash: ")?, describe(other, "release: ")?);
    ensure!(
        release != describe("rustc".into(), "release: ")?,
        "{OTHER_RUSTC} is rustc {release}, as the workspace's is"
    );
    let binary = workspace.shell.read_binary_file(plugin(workspace))?;
    ensure!(String::from_utf8_lossy(&binary).contains(&commit), "the plugin was not built by rustc {release}");
    Ok(format!("rustc {release} built it"))
}
