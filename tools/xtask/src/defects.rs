//! Shows that the conformance suite can fail, on a backend that is broken on purpose.

use crate::suite;
use crate::workspace::{Profile::Optimised, Workspace};
use anyhow::{Context, Result};

/// Each defect, the feature that must catch it, and the case to try.
const DEFECTS: [(&str, &str, &str); 4] = [
    ("non-atomic-add", "atomics", "u32_global"),
    ("dropped-barrier", "teams", "barriers_in_loops"),
    ("swapped-strides", "layouts", "kernels_follow_strides"),
    ("small-scratch", "scratch", "strided"),
];

pub fn check(workspace: &Workspace) -> Result<String> {
    for (defect, feature, case) in DEFECTS {
        let run = |defect| {
            let command = suite::on_fixture(workspace, Optimised, "broken").env("EINKORN_DEFECT", defect);
            // A launch's trial would take a dropped barrier for a race, before the case saw a wrong answer.
            let command = command.env("EINKORN_CHECK", "0");
            suite::run(workspace, command.arg("--exact").arg(format!("broken::{feature}::{case}")))
        };
        run("none")?.expect_pass().with_context(|| format!("{feature}::{case}, with no defect"))?;
        run(defect)?.expect_wrong_answer_in(feature).context(defect)?;
    }
    let shrunk = suite::on_fixture(workspace, Optimised, "broken").env("EINKORN_DEFECT", "small-groups");
    suite::run(workspace, shrunk.arg("broken::tree::"))?
        .expect_pass()
        .context("with groups that a driver has shrunk")?;
    Ok(format!("{} defects caught", DEFECTS.len()))
}
