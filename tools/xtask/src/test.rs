//! `cargo xtask test`.

use crate::backends::Backends;
use crate::outside;
use crate::workspace::{Profile::Debug, Workspace};
use anyhow::{Result, ensure};

type Step<'a> = (&'a str, &'a dyn Fn() -> Result<()>);

pub fn run(workspace: &Workspace, required: &[String]) -> Result<()> {
    workspace.build(Debug, &["einkorn", "einkorn-conformance", "einkorn-fuzz"])?;
    let backends = Backends::find(workspace)?;
    required.iter().try_for_each(|name| backends.require(name))?;

    let program = |name| workspace.program(Debug, name);
    let require = (!required.is_empty()).then(|| format!("--require={}", required.join(",")));
    let steps: &[Step] = &[
        ("unit, integration and doc tests", &|| Ok(workspace.cargo("test").arg("--no-fail-fast").run()?)),
        ("conformance", &|| Ok(program("einkorn-conformance").args(&require).run()?)),
        ("random kernels", &|| Ok(program("einkorn-fuzz").run()?)),
        ("the heat example", &|| Ok(program("examples/heat").args(["101", "20"]).run()?)),
        ("a program outside the workspace", &|| outside::check(workspace)),
    ];

    // A failure does not stop the later steps, so that one run shows everything that is wrong.
    let outcomes = Vec::from_iter(steps.iter().map(|(name, step)| {
        println!("\n== {name}");
        (name, step())
    }));
    println!("\n== summary\n{}\n", backends.summary());
    for (name, outcome) in &outcomes {
        match outcome {
            Ok(()) => println!("passed     {name}"),
            Err(error) => println!("FAILED     {name}: {error:#}"),
        }
    }
    let failures = outcomes.iter().filter(|(_, outcome)| outcome.is_err()).count();
    ensure!(failures == 0, "{failures} of {} steps failed", steps.len());
    Ok(())
}
