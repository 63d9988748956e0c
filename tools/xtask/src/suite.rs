//! Runs the conformance suite quietly on one backend, and reads its report.

use crate::workspace::{Profile, Workspace};
use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use std::collections::BTreeMap;
use xshell::Cmd;

/// What a backend says about itself.
pub type Configuration = BTreeMap<String, String>;

/// One backend's part of the report.
#[derive(Deserialize)]
pub struct Run {
    /// Why the backend is unavailable, if it is.
    pub reason: Option<String>,
    pub configuration: Option<Configuration>,
    cases: Vec<Case>,
    #[serde(skip)]
    succeeded: bool,
    #[serde(skip)]
    output: String,
}

#[derive(Deserialize)]
struct Case {
    feature: String,
    status: String,
    reason: Option<String>,
}

/// The suite, pointed at one of the plugins in `conformance-tests/fixtures`.
pub fn on_fixture<'a>(workspace: &'a Workspace, profile: Profile, name: &str) -> Cmd<'a> {
    let plugin = workspace.library(profile, &format!("einkorn_conformance_{name}"));
    workspace.program(profile, "einkorn-conformance").arg("--plugin").arg(plugin)
}

pub fn run(workspace: &Workspace, suite: Cmd) -> Result<Run> {
    #[derive(Deserialize)]
    struct Report {
        backends: [Run; 1],
    }

    let folder = workspace.shell.create_temp_dir()?;
    let path = folder.path().join("report.json");
    let ended = suite.arg("--report").arg(&path).ignore_status().output()?;
    let output = String::from_utf8_lossy(&[ended.stdout, ended.stderr].concat()).into_owned();
    let report = workspace.shell.read_file(path).ok().and_then(|text| serde_json::from_str(&text).ok());
    let Report { backends: [run] } =
        report.with_context(|| format!("{output}\nthe suite left no report of a backend"))?;
    Ok(Run { succeeded: ended.status.success(), output, ..run })
}

impl Run {
    pub fn expect_pass(&self) -> Result<()> {
        self.expect(self.succeeded, "the suite did not pass")
    }

    /// A case panics on a wrong answer. An error, such as source that does not compile, does not count.
    pub fn expect_wrong_answer_in(&self, feature: &str) -> Result<()> {
        let failures = self.cases.iter().filter(|case| case.feature == feature && case.status == "failed");
        let failed = failures.filter_map(|case| case.reason.as_ref()).any(|reason| reason.starts_with("panicked"));
        self.expect(failed && !self.succeeded, &format!("the suite reported no wrong answer in {feature}"))
    }

    fn expect(&self, holds: bool, otherwise: &str) -> Result<()> {
        if !holds {
            println!("{}", self.output);
        }
        ensure!(holds, "{otherwise}");
        Ok(())
    }
}
