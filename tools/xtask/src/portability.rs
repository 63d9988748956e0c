//! `cargo xtask portability`: the checks that are too slow for CI. Most stand in for hardware that is not at hand.

use crate::workspace::{Profile::Optimised, Workspace};
use crate::{foreign, mutants, python, suite};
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
    /// Faults planted in the prover, which the check of proofs must catch
    Prover,
    /// `pip install` from a git URL, which builds everything in release mode
    Pip,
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
    let simulated = |size| suite::on_fixture(workspace, Optimised, "simulated").env("EINKORN_WARP_SIZE", size);
    let suite = match part {
        Part::Interpreter => {
            let plugin = workspace.library(Optimised, "einkorn_example_interpreter");
            workspace.program(Optimised, "einkorn-conformance").arg("--plugin").arg(plugin)
        }
        Part::Warps32 => simulated("32"),
        Part::Warps64 => simulated("64"),
        Part::Intel => {
            let (prefix, suite) = (workspace.target.join("intel"), workspace.program(Optimised, "einkorn-conformance"));
            if !prefix.exists() {
                cmd!(workspace.shell, "micromamba create -y -q -p {prefix} -c conda-forge intel-opencl-rt").run()?;
            }
            suite.env("OCL_ICD_VENDORS", prefix.join("etc/OpenCL/vendors")).arg("--backend=opencl")
        }
        Part::Prover => {
            workspace.program(Optimised, "einkorn-fuzz-ir").arg("--plant-faults").run()?;
            return Ok("every fault is caught".into());
        }
        Part::Pip => return python::install_from_git(workspace),
        Part::Mutants => return mutants::check(workspace),
        Part::Amd => return foreign::compile_for_amd(workspace),
        Part::Metal => return foreign::translate_to_metal(workspace),
        Part::Wgsl => return foreign::check_with_tint(workspace),
        Part::Systems => return foreign::check_systems(workspace),
    };
    Ok(suite.run().map(|()| "it conforms".into())?)
}

pub fn run(workspace: &Workspace, only: Option<Part>) -> Result<()> {
    if !matches!(only, Some(Part::Pip)) {
        workspace.build(Optimised, &["einkorn-conformance", "einkorn-fuzz-ir"])?;
    }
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
