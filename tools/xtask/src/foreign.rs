//! Compiles, and does not run, for GPUs and operating systems that are not at hand.

use crate::workspace::{Profile::Optimised, Workspace};
use crate::{plain_wgpu, suite};
use anyhow::{Context, Result, ensure};
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::process::Command;
use xshell::{Cmd, TempDir, cmd};

const SYSTEMS: [&str; 2] = ["x86_64-pc-windows-msvc", "aarch64-apple-darwin"];

/// Where Debian's `rocm-device-libs` puts them.
const AMD_LIBRARIES: &str = "/usr/lib/x86_64-linux-gnu/amdgcn/bitcode";

pub fn compile_for_amd(workspace: &Workspace) -> Result<String> {
    let clang = std::env::var("CLANG").unwrap_or_else(|_| "clang".into());
    let hint = "install clang and rocm-device-libs, and name that clang in CLANG";
    cmd!(workspace.shell, "{clang} --version").output().context(hint)?;
    let compile = |source: &Path| {
        let mut command = Command::new(&clang);
        command.args([
            "--target=amdgcn-amd-amdhsa",
            "-mcpu=gfx90a",
            "-cl-fp32-correctly-rounded-divide-sqrt",
            "-w",
            "-c",
        ]);
        command
            .arg(format!("--rocm-device-lib-path={AMD_LIBRARIES}"))
            .arg(source)
            .arg("-o")
            .arg(source.with_extension("o"));
        command
    };
    // The kernels are sized for the driver at hand, which may have more local memory. And clang 15 can crash.
    let excuses = ["exceeds limit (65536)", "error in backend: no registers from class"];
    let count = each_kernel(workspace, suite_on(workspace, "opencl"), "cl", &excuses, compile)?;
    Ok(format!("{count} kernels compiled for gfx90a, and none run"))
}

pub fn translate_to_metal(workspace: &Workspace) -> Result<String> {
    cmd!(workspace.shell, "naga --version").output().context("run `cargo install naga-cli`")?;
    let translate = |source: &Path| {
        let mut command = Command::new("naga");
        command.args(["--metal-version", "3.0"]).arg(source).arg(source.with_extension("metal"));
        command
    };
    let suite = suite_on(workspace, "wgpu").env("EINKORN_WGPU_DISABLE", "f64,i64-atomics");
    let count = each_kernel(workspace, suite, "wgsl", &[], translate)?;
    Ok(format!("{count} kernels translated to Metal, and none compiled"))
}

pub fn check_with_tint(workspace: &Workspace) -> Result<String> {
    let tools = workspace.target.join("tint");
    workspace.shell.write_file(tools.join("tint.mjs"), include_str!("tint.mjs"))?;
    cmd!(workspace.shell, "npm install --silent --prefix {tools} webgpu@0.6")
        .run()
        .context("install Node.js and npm")?;
    let (folder, sources) = dump(workspace, plain_wgpu::suite(workspace), "wgsl")?;
    cmd!(workspace.shell, "node {tools}/tint.mjs").arg(folder.path()).run()?;
    Ok(format!("Tint accepts {} kernels", sources.len()))
}

pub fn check_systems(workspace: &Workspace) -> Result<String> {
    for system in SYSTEMS {
        // blake3's build script reads this, and would otherwise need that system's C compiler.
        let check = workspace.cargo("check").args(["--target", system]).env("CARGO_FEATURE_PURE", "1");
        check.run().with_context(|| format!("it needs `rustup target add {system}`"))?;
    }
    Ok(format!("type-checked for {}", SYSTEMS.join(" and ")))
}

fn suite_on<'a>(workspace: &'a Workspace, backend: &str) -> Cmd<'a> {
    workspace.program(Optimised, "einkorn-conformance").args(["--backend", backend])
}

/// Runs the suite, and gives the source of each kernel that it has launched.
fn dump(workspace: &Workspace, suite: Cmd, extension: &str) -> Result<(TempDir, Vec<PathBuf>)> {
    let folder = workspace.shell.create_temp_dir()?;
    suite::run(workspace, suite.env("EINKORN_DUMP_DIR", folder.path()))?.expect_pass()?;
    let mut sources = workspace.shell.read_dir(folder.path())?;
    sources.retain(|path| path.extension().is_some_and(|found| found == extension));
    ensure!(!sources.is_empty(), "the suite has left no source");
    Ok((folder, sources))
}

/// Gives the number of the suite's kernels for which `command` succeeds. One whose failure has an excuse is reported as skipped.
fn each_kernel(
    workspace: &Workspace,
    suite: Cmd,
    extension: &str,
    excuses: &[&str],
    command: impl Fn(&Path) -> Command + Sync,
) -> Result<usize> {
    let (_folder, sources) = dump(workspace, suite, extension)?;
    let failure = |source: &Path| match command(source).output() {
        Ok(ended) if ended.status.success() => None,
        Ok(ended) => Some(format!("{}: {}", source.display(), String::from_utf8_lossy(&ended.stderr))),
        Err(error) => Some(error.to_string()),
    };
    let shares = sources.chunks(sources.len().div_ceil(std::thread::available_parallelism().map_or(1, NonZero::get)));
    let failures = std::thread::scope(|scope| {
        let workers = shares.map(|share| scope.spawn(|| Vec::from_iter(share.iter().filter_map(|path| failure(path)))));
        Vec::from_iter(Vec::from_iter(workers).into_iter().flat_map(|worker| worker.join().expect("it only waits")))
    });
    let mut failed = 0;
    for failure in &failures {
        let excuse = excuses.iter().find(|excuse| failure.contains(*excuse));
        println!("{}", excuse.map_or(failure.clone(), |excuse| format!("skipped a kernel: {excuse}")));
        failed += usize::from(excuse.is_none());
    }
    ensure!(failed == 0, "{failed} of {} kernels fail", sources.len());
    Ok(sources.len() - failures.len())
}
