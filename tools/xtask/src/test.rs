//! `cargo xtask test`.

use crate::backends::Backends;
use crate::check::{Check, Outcome};
use crate::workspace::{Profile::Debug, Profile::Optimised, Workspace};
use crate::{
    applications, defects, files, forms, maths, mpi, nvrtc, oclgrind, outside, plain_wgpu, python, vector_code,
};
use anyhow::{Context, Result, bail, ensure};

const CONFORMANCE: &str = "conformance, optimised";

type Step<'a> = (&'a str, &'a dyn Fn() -> Result<()>);

/// The runs of the suite on devices. They build nothing, print only on failure, and keep one core busy.
fn device_checks(workspace: &Workspace, backends: &Backends, all: bool) -> Result<Vec<Check>> {
    let no_opencl = (!backends.is_available("opencl")).then(|| "it needs the opencl backend".to_owned());
    Ok(vec![
        Check {
            name: "the conformance kernels as CUDA",
            tool: Some("nvrtc"),
            obstacle: if no_opencl.is_some() { no_opencl.clone() } else { nvrtc::obstacle(workspace)? },
            verdict: "compiled",
            run: nvrtc::check,
        },
        Check {
            name: "wgpu with no optional feature",
            tool: None,
            obstacle: (!backends.is_available("wgpu")).then(|| "it needs the wgpu backend".to_owned()),
            verdict: "passed",
            run: plain_wgpu::check_reductions,
        }
        .only_if(all),
        Check {
            name: "backends broken on purpose",
            tool: None,
            obstacle: no_opencl.clone(),
            verdict: "passed",
            run: defects::check,
        },
        Check {
            name: "teams and scratch on Oclgrind",
            tool: Some("oclgrind"),
            obstacle: no_opencl.or_else(|| oclgrind::obstacle(workspace)),
            verdict: "passed",
            run: oclgrind::check,
        }
        .only_if(all),
    ])
}

fn checks(workspace: &Workspace) -> Result<Vec<Check>> {
    let always = |name, run| Check { name, tool: None, obstacle: None, verdict: "passed", run };
    Ok(vec![
        always("conformance in each host form", forms::conformance),
        always("random kernels in each host form", forms::random_kernels),
        Check {
            name: "host kernels as vector code",
            tool: Some("llvm"),
            obstacle: vector_code::obstacle(workspace)?,
            verdict: "passed",
            run: vector_code::check,
        },
        Check {
            name: "maths against mpmath",
            tool: Some("mpmath"),
            obstacle: maths::obstacle(workspace),
            verdict: "passed",
            run: maths::check,
        },
        Check {
            name: "files against NumPy and VTK",
            tool: Some("vtk"),
            obstacle: files::obstacle(workspace),
            verdict: "passed",
            run: files::check,
        },
        Check {
            name: "views across MPI ranks",
            tool: Some("mpi"),
            obstacle: mpi::obstacle(workspace),
            verdict: "passed",
            run: mpi::check,
        },
        Check {
            name: "the Python package",
            tool: Some("python"),
            obstacle: python::obstacle(workspace),
            verdict: "passed",
            run: python::check,
        },
    ])
}

/// Test kernels do not belong in the user's cache. The cache's own tests bring their folders.
fn turn_off_cache(workspace: &Workspace) {
    workspace.shell.set_var("EINKORN_CACHE_DIR", "off");
}

/// Runs the suite on every backend and then the `checks`, beside the other steps. It gives the suite's output too.
fn run_on_devices(require: Option<String>, checks: &[Check]) -> Result<(String, Vec<Outcome>)> {
    let workspace = Workspace::open().inspect(turn_off_cache)?;
    // The checks find the suite's kernels there. Processes that fill one such cache at the same time can fail to build.
    workspace.shell.set_var("POCL_CACHE_DIR", workspace.target.join("pocl"));
    let ended = workspace.program(Optimised, "einkorn-conformance").args(require).ignore_status().output()?;
    let passed = ended.status.success().then(|| format!("passed     {CONFORMANCE}"));
    let mut outcomes = vec![(CONFORMANCE, passed.with_context(|| format!("the suite ended with {}", ended.status)))];
    outcomes.extend(checks.iter().map(|check| check.outcome(&workspace)));
    Ok((String::from_utf8_lossy(&[ended.stdout, ended.stderr].concat()).into_owned(), outcomes))
}

pub fn run(workspace: &Workspace, required: &[String], all: bool) -> Result<()> {
    turn_off_cache(workspace);
    workspace.build(Debug, &["einkorn", "einkorn-conformance", "einkorn-soak"])?;
    let backends = Backends::find(workspace)?;
    let checks = Vec::from_iter(checks(workspace)?.into_iter().chain(outside::checks(workspace, all)));
    let device_checks = device_checks(workspace, &backends, all)?;
    let mut required_backends = Vec::new();
    for name in required {
        match checks.iter().chain(&device_checks).find(|check| check.tool == Some(name)).map(|check| &check.obstacle) {
            Some(Some(obstacle)) => bail!("`{name}` is required, but unavailable: {obstacle}\n{}", backends.summary()),
            Some(None) => {}
            None => {
                backends.require(name)?;
                required_backends.push(name.as_str());
            }
        }
    }

    // Users run optimised code, which has faults of its own. This is the longest build, so it comes after the refusals.
    workspace.build(Optimised, &["einkorn", "einkorn-conformance", "einkorn-fuzz", "einkorn-fuzz-ir"])?;
    let program = |name| workspace.program(Debug, name);
    let optimised = |name| workspace.program(Optimised, name);
    let require = (!required_backends.is_empty()).then(|| format!("--require={}", required_backends.join(",")));
    let steps: &[Step] = &[
        ("unit, integration and doc tests", &|| Ok(workspace.cargo("test").arg("--no-fail-fast").run()?)),
        ("xtask's own tests", &|| Ok(workspace.shell.cmd("cargo").args(["test", "--package", "xtask"]).run()?)),
        ("conformance of the host in a debug build", &|| {
            Ok(program("einkorn-conformance").args(["--backend=threads", "--quiet"]).run()?)
        }),
        ("random kernels, optimised", &|| Ok(optimised("einkorn-fuzz").run()?)),
        ("proofs against the interpreter", &|| Ok(optimised("einkorn-fuzz-ir").arg("--kernels=50000").run()?)),
        ("a short soak", &|| Ok(program("einkorn-soak").arg("--seconds=2").run()?)),
        ("the heat example", &|| Ok(program("examples/heat").args(["101", "20"]).run()?)),
        ("the cg, md, fem and hydro examples", &|| applications::check(workspace, &backends, &required_backends)),
    ];

    let on_devices = std::thread::spawn(move || run_on_devices(require, &device_checks));

    // A failure does not stop the later steps, so that one run shows everything that is wrong.
    let mut outcomes = Vec::from_iter(steps.iter().map(|&(name, step)| {
        println!("\n== {name}");
        (name, step().map(|()| format!("passed     {name}")))
    }));
    outcomes.extend(checks.iter().map(|check| {
        println!("\n== {}", check.name);
        check.outcome(workspace)
    }));
    println!("\n== {CONFORMANCE}");
    let (output, on_devices) = on_devices.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
    print!("{output}");
    outcomes.extend(on_devices);
    println!("\n== summary\n{}\n", backends.summary());
    for (name, outcome) in &outcomes {
        match outcome {
            Ok(line) => println!("{line}"),
            Err(error) => println!("FAILED     {name}: {error:#}"),
        }
    }
    let failures = outcomes.iter().filter(|(_, outcome)| outcome.is_err()).count();
    ensure!(failures == 0, "{failures} of {} steps failed", outcomes.len());
    Ok(())
}
