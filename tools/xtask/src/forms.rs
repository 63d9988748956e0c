//! Runs optimised host kernels as rustc's bodies alone, at each instruction set that this machine has.

use crate::suite::{self, Configuration};
use crate::workspace::{Profile::Optimised, Workspace};
use anyhow::{Context, Result, ensure};
use xshell::Cmd;

const HOST_BACKENDS: [&str; 2] = ["--backend=serial", "--backend=threads"];

/// A value of `EINKORN_ISA`, and how a configuration ends its `compiler` under it.
type InstructionSet = (&'static str, &'static str);

/// On x86-64 it has only the general form.
const BASELINE: InstructionSet = ("baseline", "for the baseline instruction set");
const AVX2: InstructionSet = ("avx2", "for AVX2");

/// A setting that had no effect would leave one form tested twice.
fn confirm((_, ending): InstructionSet, configuration: &Configuration) -> Result<()> {
    let fact = |key| configuration.get(key).with_context(|| format!("the configuration has no {key}"));
    let (compiler, vector_code) = (fact("compiler")?, fact("vector code")?);
    ensure!(
        compiler.ends_with(ending) && vector_code.starts_with("none"),
        "the settings had no effect: kernels came from {compiler}, and vector code is {vector_code}"
    );
    Ok(())
}

/// Asked here and not of the runtime, so that a runtime which overlooks it fails.
fn has_avx2() -> bool {
    #[cfg(target_arch = "x86_64")]
    {
        use std::is_x86_feature_detected as has;
        has!("avx2") && has!("fma") && has!("bmi1") && has!("bmi2") && has!("lzcnt") && has!("popcnt")
    }
    #[cfg(not(target_arch = "x86_64"))]
    false
}

/// Tries every instruction set, even after one has failed, and lists them.
fn in_each(
    workspace: &Workspace,
    program: &'static str,
    run: impl Fn(InstructionSet, Cmd) -> Result<()>,
) -> Result<String> {
    let sets = Vec::from_iter([BASELINE].into_iter().chain(has_avx2().then_some(AVX2)));
    let failure = |&set: &InstructionSet| {
        println!("{}", set.0);
        let command = workspace.program(Optimised, program).env("EINKORN_ISA", set.0).env("EINKORN_JIT", "off");
        run(set, command).err().map(|error| format!("{}: {error:#}", set.0))
    };
    let failures = Vec::from_iter(sets.iter().filter_map(failure));
    ensure!(failures.is_empty(), "{}", failures.join("; "));
    Ok(Vec::from_iter(sets.iter().map(|set| set.0)).join(", "))
}

/// It needs the optimised `einkorn-conformance`.
pub fn conformance(workspace: &Workspace) -> Result<String> {
    in_each(workspace, "einkorn-conformance", |set, command| {
        let run = suite::run(workspace, command.arg("--backend=threads"))?;
        run.expect_pass()?;
        confirm(set, run.configuration.as_ref().context("the report has no configuration")?)
    })
}

/// It needs the optimised `einkorn-fuzz`.
pub fn random_kernels(workspace: &Workspace) -> Result<String> {
    in_each(workspace, "einkorn-fuzz", |_, command| Ok(command.args(HOST_BACKENDS).run()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_setting_that_had_no_effect_is_noticed() {
        let configuration = |set: &str, vector_code: &str| {
            Configuration::from_iter([
                ("compiler".into(), format!("rustc 1.95.0, {set}")),
                ("vector code".into(), vector_code.into()),
            ])
        };
        assert!(confirm(AVX2, &configuration(AVX2.1, "none, as it is off")).is_ok());
        assert!(confirm(AVX2, &configuration(AVX2.1, "always")).is_err());
        assert!(confirm(AVX2, &configuration(BASELINE.1, "none, as it is off")).is_err());
    }
}
