//! `cargo xtask test`.

use crate::backends::Backends;
use crate::check::Check;
use crate::workspace::{Profile::Debug, Profile::Release, Workspace};
use crate::{applications, defects, files, forms, maths, mpi, nvrtc, oclgrind, outside, plain_wgpu, vector_code};
use anyhow::{Result, bail, ensure};

type Step<'a> = (&'a str, &'a dyn Fn() -> Result<()>);

fn checks(workspace: &Workspace, backends: &Backends) -> Result<Vec<Check>> {
    let no_opencl = (!backends.is_available("opencl")).then(|| "it needs the opencl backend".to_owned());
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
        },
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
        },
        Check {
            name: "views across MPI ranks",
            tool: Some("mpi"),
            obstacle: mpi::obstacle(workspace),
            verdict: "passed",
            run: mpi::check,
        },
    ])
}

/// Test kernels do not belong in the user's cache. The cache's own tests bring their folders.
fn turn_off_cache(workspace: &Workspace) {
    workspace.shell.set_var("EINKORN_CACHE_DIR", "off");
}

pub fn run(workspace: &Workspace, required: &[String]) -> Result<()> {
    turn_off_cache(workspace);
    workspace.build(Debug, &["einkorn", "einkorn-conformance", "einkorn-soak"])?;
    let backends = Backends::find(workspace)?;
    let checks = Vec::from_iter(checks(workspace, &backends)?.into_iter().chain(outside::checks(workspace)));
    let mut required_backends = Vec::new();
    for name in required {
        match checks.iter().find(|check| check.tool == Some(name)).map(|check| &check.obstacle) {
            Some(Some(obstacle)) => bail!("`{name}` is required, but unavailable: {obstacle}\n{}", backends.summary()),
            Some(None) => {}
            None => {
                backends.require(name)?;
                required_backends.push(name.as_str());
            }
        }
    }

    // Users run optimised code, which has faults of its own. This is the longest build, so it comes after the refusals.
    workspace.build(Release, &["einkorn", "einkorn-conformance", "einkorn-fuzz", "einkorn-fuzz-ir"])?;
    let program = |name| workspace.program(Debug, name);
    let optimised = |name| workspace.program(Release, name);
    let require = (!required_backends.is_empty()).then(|| format!("--require={}", required_backends.join(",")));
    let steps: &[Step] = &[
        ("conformance, optimised", &|| Ok(optimised("einkorn-conformance").args(&require).run()?)),
        ("unit, integration and doc tests", &|| Ok(workspace.cargo("test").arg("--no-fail-fast").run()?)),
        ("xtask's own tests", &|| Ok(workspace.shell.cmd("cargo").args(["test", "--package", "xtask"]).run()?)),
        ("conformance of the host in a debug build", &|| {
            Ok(program("einkorn-conformance").args(["--backend=threads", "--quiet"]).run()?)
        }),
        ("random kernels, optimised", &|| Ok(optimised("einkorn-fuzz").run()?)),
        ("proofs against the interpreter", &|| Ok(optimised("einkorn-fuzz-ir").arg("--kernels=50000").run()?)),
        ("faults planted in the prover", &|| Ok(optimised("einkorn-fuzz-ir").arg("--plant-faults").run()?)),
        ("a short soak", &|| Ok(program("einkorn-soak").arg("--seconds=2").run()?)),
        ("the heat example", &|| Ok(program("examples/heat").args(["101", "20"]).run()?)),
        ("the cg, md, fem and hydro examples", &|| applications::check(workspace, &backends, &required_backends)),
    ];

    // The suite keeps one core busy on a device, so its silent run as CUDA goes beside the first step.
    let as_cuda = checks.iter().find(|check| check.tool == Some("nvrtc") && check.obstacle.is_none());
    let mut as_cuda = as_cuda.map(|&Check { name, run, .. }| {
        (name, std::thread::spawn(move || run(&Workspace::open().inspect(turn_off_cache)?)))
    });

    // A failure does not stop the later steps, so that one run shows everything that is wrong.
    let mut outcomes = Vec::from_iter(steps.iter().map(|&(name, step)| {
        println!("\n== {name}");
        (name, step().map(|()| format!("passed     {name}")))
    }));
    outcomes.extend(checks.iter().map(|&Check { name, ref obstacle, verdict, run, .. }| match obstacle {
        Some(obstacle) => (name, Ok(format!("skipped    {name}: {obstacle}"))),
        None => {
            println!("\n== {name}");
            let outcome = match as_cuda.take_if(|(started, _)| *started == name) {
                Some((_, thread)) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
                None => run(workspace),
            };
            (name, outcome.map(|detail| format!("{verdict:10} {name}: {detail}")))
        }
    }));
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
