//! Runs optimised host kernels in each compiled form, at each instruction set that this machine has.

use crate::suite::{self, Configuration};
use crate::workspace::{Profile::Release, Workspace};
use anyhow::{Context, Result, ensure};
use serde_json::Value;
use std::fmt;
use xshell::Cmd;

const HOST_BACKENDS: [&str; 2] = ["--backend=serial", "--backend=threads"];

const FORMS: [&str; 4] = ["general", "racy", "checked", "proved"];

/// A value of `EINKORN_ISA`, and how a configuration ends its `compiler` under it.
type InstructionSet = (&'static str, &'static str);

const BASELINE: InstructionSet = ("baseline", "for the baseline instruction set");
const AVX2: InstructionSet = ("avx2", "for AVX2");

#[derive(Clone, Copy)]
struct Form {
    instruction_set: InstructionSet,
    name: &'static str,
}

impl Form {
    fn all() -> Vec<Self> {
        let each = |instruction_set| FORMS.map(|name| Self { instruction_set, name });
        // On x86-64, the baseline has only the general form.
        let baseline = &each(BASELINE)[..if cfg!(target_arch = "x86_64") { 1 } else { FORMS.len() }];
        baseline.iter().copied().chain(each(AVX2).into_iter().filter(|_| has_avx2())).collect()
    }

    fn select(self, program: Cmd) -> Cmd {
        program.env("EINKORN_ISA", self.instruction_set.0).env("EINKORN_HOST_FORM", self.name)
    }

    /// A setting that had no effect would leave one form tested many times.
    fn confirm(self, configuration: &Configuration) -> Result<()> {
        let compiler = configuration.get("compiler").context("the configuration names no compiler")?;
        let form = configuration.get("host form").map_or("proved", |cap| cap.trim_start_matches("at most "));
        ensure!(
            compiler.ends_with(self.instruction_set.1) && form == self.name,
            "the settings had no effect: kernels had the {form} form, from {compiler}"
        );
        Ok(())
    }
}

impl fmt::Display for Form {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} for {}", self.name, self.instruction_set.0)
    }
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

/// Tries every form, even after one has failed, and lists them.
fn in_each(run: impl Fn(Form) -> Result<()>) -> Result<String> {
    let forms = Form::all();
    let failure = |&form: &Form| {
        println!("{form}");
        run(form).err().map(|error| format!("{form}: {error:#}"))
    };
    let failures = Vec::from_iter(forms.iter().filter_map(failure));
    ensure!(failures.is_empty(), "{}", failures.join("; "));
    Ok(Vec::from_iter(forms.iter().map(Form::to_string)).join(", "))
}

/// It needs the optimised `einkorn-conformance`.
pub fn conformance(workspace: &Workspace) -> Result<String> {
    in_each(|form| {
        HOST_BACKENDS.iter().try_for_each(|backend| {
            let run =
                suite::run(workspace, form.select(workspace.program(Release, "einkorn-conformance")).arg(backend))?;
            run.expect_pass()?;
            form.confirm(run.configuration.as_ref().context("the report has no configuration")?)
        })
    })
}

/// It needs the optimised `einkorn-fuzz` and `einkorn`.
pub fn random_kernels(workspace: &Workspace) -> Result<String> {
    in_each(|form| {
        let info = form.select(workspace.program(Release, "einkorn")).args(["info", "--json"]).read()?;
        let info: Value = serde_json::from_str(&info)?;
        let serial = info["backends"].as_array().into_iter().flatten().find(|backend| backend["name"] == "serial");
        form.confirm(&serde_json::from_value(serial.context("there is no serial backend")?["configuration"].clone())?)?;
        Ok(form.select(workspace.program(Release, "einkorn-fuzz")).args(HOST_BACKENDS).run()?)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_setting_that_had_no_effect_is_noticed() {
        let configuration = |set: &str, cap: Option<&str>| {
            let facts = [Some(("compiler", format!("rustc 1.95.0, {set}"))), cap.map(|cap| ("host form", cap.into()))];
            Configuration::from_iter(facts.into_iter().flatten().map(|(key, value)| (key.to_owned(), value)))
        };
        let racy = Form { instruction_set: AVX2, name: "racy" };
        assert!(racy.confirm(&configuration(AVX2.1, Some("at most racy"))).is_ok());
        assert!(racy.confirm(&configuration(AVX2.1, None)).is_err());
        assert!(racy.confirm(&configuration(BASELINE.1, Some("at most racy"))).is_err());
        assert!(Form { name: "proved", ..racy }.confirm(&configuration(AVX2.1, None)).is_ok());
    }
}
