//! Runs a library's tests on each backend, from a test program with `harness = false`.

use einkorn::{ErrorKind, Result, Space};
use libtest_mimic::{Arguments, Completion, Trial};
use std::process::ExitCode;
use std::sync::{Arc, Mutex};

const BACKENDS: [&str; 5] = ["serial", "threads", "cuda", "opencl", "wgpu"];

/// A name, and a function that panics on a wrong answer.
pub type Case = (&'static str, fn(&Space) -> Result<()>);

/// Lists cases, each named by its path.
#[macro_export]
macro_rules! cases {
    ($($run:path),* $(,)?) => { vec![$((stringify!($run), $run as fn(&_) -> _)),*] };
}

/// Runs every case on every backend, as `backend::case`. This must be the first thing that `main` does.
pub fn run(cases: Vec<Case>) -> ExitCode {
    run_with_ignored(cases, Vec::new())
}

/// As [`run`]. The `ignored` cases need other tools, so they run only with `--ignored`, as `cargo xtask test` has them do.
pub fn run_with_ignored(cases: Vec<Case>, ignored: Vec<Case>) -> ExitCode {
    find_plugins_of_this_build();
    let (mut trials, mut spaces) = (Vec::new(), Vec::new());
    for backend in BACKENDS {
        match Space::open(backend) {
            // A fence returns any thread's fault, so the cases of one backend take turns.
            Ok(space) => spaces.push((backend, Arc::new(Mutex::new(space)))),
            Err(error) => trials.push(Trial::ignorable_test(backend, move || Ok(skipped(error)))),
        }
    }
    for (cases, is_ignored) in [(cases, false), (ignored, true)] {
        for case in cases {
            let on = |(backend, space): &(&str, Arc<Mutex<Space>>)| {
                trial(backend, space.clone(), case).with_ignored_flag(is_ignored)
            };
            trials.extend(spaces.iter().map(on));
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn trial(backend: &str, space: Arc<Mutex<Space>>, (name, run): Case) -> Trial {
    Trial::ignorable_test(format!("{backend}::{name}"), move || {
        let space = space.lock().unwrap_or_else(|failed| failed.into_inner());
        let has_every_type = space.limits().has_f64 && space.limits().has_i64;
        match run(&space).and_then(|()| space.fence()) {
            Ok(()) => Ok(Completion::Completed),
            Err(error) if error.kind() == ErrorKind::Unsupported && !has_every_type => Ok(skipped(error)),
            Err(error) => Err(error.into()),
        }
    })
}

fn skipped(reason: einkorn::Error) -> Completion {
    Completion::ignored_with(format!("skipped: {reason}"))
}

/// cargo puts a test one folder below the plugins, where the runtime does not look.
fn find_plugins_of_this_build() {
    let program = std::env::current_exe().expect("a test knows its own path");
    if let (Some(folder), None) = (program.ancestors().nth(2), std::env::var_os("EINKORN_PLUGIN_PATH")) {
        // SAFETY: no other thread has started yet.
        unsafe { std::env::set_var("EINKORN_PLUGIN_PATH", folder) };
    }
}
