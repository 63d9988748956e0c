//! `cargo xtask portability`: the slow checks that stand in for hardware that is not at hand.

use crate::workspace::{Profile::Release, Workspace};
use crate::{foreign, mutants, suite};
use anyhow::{Result, ensure};
use clap::ValueEnum;
use xshell::cmd;

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum Part {
    /// The suite on the example backend that interprets the IR
    Interpreter,
    /// The suite on a simulated GPU with warps of 32 lanes
    Warps32,
    /// The same with 64 lanes
    Warps64,
    /// A defect in each operation of the IR in turn, which the suite must catch
    Mutants,
    /// The suite on Intel's OpenCL driver for CPUs
    Intel,
    /// The suite's OpenCL kernels, compiled for AMD's gfx90a
    Amd,
    /// Its wgpu kernels, translated to Metal
    Metal,
    /// Those kernels again, checked against WGSL's specification by Tint
    Wgsl,
    /// `cargo check` for Windows and macOS
    Systems,
}

fn check(workspace: &Workspace, part: Part) -> Result<String> {
    let simulated = |size| suite::on_fixture(workspace, Release, "simulated").env("EINKORN_WARP_SIZE", size);
    let suite = match part {
        Part::Interpreter => {
            let plugin = workspace.library(Release, "einkorn_example_interpreter");
            workspace.program(Release, "einkorn-conformance").arg("--plugin").arg(plugin)
        }
        Part::Warps32 => simulated("32"),
        Part::Warps64 => simulated("64"),
        Part::Intel => {
            let (prefix, suite) = (workspace.target.join("intel"), workspace.program(Release, "einkorn-conformance"));
            if !prefix.exists() {
                cmd!(workspace.shell, "micromamba create -y -q -p {prefix} -c conda-forge intel-opencl-rt").run()?;
            }
            suite.env("OCL_ICD_VENDORS", prefix.join("etc/OpenCL/vendors")).arg("--backend=opencl")
        }
        Part::Mutants => return mutants::check(workspace),
        Part::Amd => return foreign::compile_for_amd(workspace),
        Part::Metal => return foreign::translate_to_metal(workspace),
        Part::Wgsl => return foreign::check_with_tint(workspace),
        Part::Systems => return foreign::check_systems(workspace),
    };
    Ok(suite.run().map(|()| "it conforms".into())?)
}

pub fn run(workspace: &Workspace, only: Option<Part>) -> Result<()> {
    workspace.build(Release, &["einkorn-conformance"])?;
    let parts = only.map_or_else(|| Part::value_variants().to_vec(), |part| vec![part]);
    let outcomes = Vec::from_iter(parts.into_iter().map(|part| (part, check(workspace, part))));
    for (part, outcome) in &outcomes {
        match outcome {
            Ok(detail) => println!("passed     {part:?}: {detail}"),
            Err(error) => println!("FAILED     {part:?}: {error:#}"),
        }
    }
    ensure!(outcomes.iter().all(|(_, outcome)| outcome.is_ok()), "some checks failed");
    Ok(())
}
