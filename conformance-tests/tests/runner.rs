//! The runner never looks green when it is not.

#![cfg(target_os = "linux")]

use serde_json::Value;
use std::fs;
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use tempfile::TempDir;

const ASKS_ONLY: &str = "::configuration::declares_every_atomic_route";
const ALLOCATES: &str = "::configuration::limits_are_true";
const ALLOCATES_IN_A_CHILD: &str = "::compilation::variants_are_bounded";

fn unruly() -> PathBuf {
    std::env::current_exe().unwrap().with_file_name("libeinkorn_fixture_unruly.so")
}

/// A copy of the runner that finds only the plugins which a test gives it, with the report of a run that passed.
struct Runner(TempDir);

impl Runner {
    fn new() -> Self {
        let runner = Self(TempDir::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap());
        fs::hard_link(env!("CARGO_BIN_EXE_einkorn-conformance"), runner.path("runner")).unwrap();
        assert!(runner.on_unruly(ASKS_ONLY).output().unwrap().status.success());
        assert_eq!(runner.report()["passed"], true);
        runner
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn command(&self, filter: &str) -> Command {
        let mut command = Command::new(self.path("runner"));
        command.arg(filter).arg("--report").arg(self.path("report.json"));
        command.env_remove("EINKORN_PLUGIN_PATH").env("XDG_DATA_HOME", self.path("data"));
        command
    }

    fn on_unruly(&self, filter: &str) -> Command {
        let mut command = self.command(filter);
        command.arg("--plugin").arg(unruly());
        command
    }

    fn report(&self) -> Value {
        serde_json::from_slice(&fs::read(self.path("report.json")).unwrap()).unwrap()
    }

    /// The status, the messages and the report must all tell of the failure.
    #[track_caller]
    fn fails(&self, command: &mut Command, parts: &[&str]) -> Value {
        let (ended, report) = (command.output().unwrap(), self.report());
        assert_eq!((ended.status.code(), &report["passed"]), (Some(1), &Value::Bool(false)), "{ended:?}");
        for text in [String::from_utf8_lossy(&ended.stderr).into_owned(), report["errors"].to_string()] {
            assert!(parts.iter().all(|part| text.contains(part)), "expected {parts:?} in: {text}");
        }
        report
    }

    #[track_caller]
    fn fails_on(&self, moment: &str, act: &str, filter: &str, parts: &[&str]) -> Value {
        let limit = (act == "hang").then_some("--time-limit=1");
        self.fails(self.on_unruly(filter).env(moment, act).args(limit), parts)
    }
}

const ACTS: [(&str, &str); 3] = [("exit", "exit status: 0"), ("crash", "SIGTERM"), ("hang", "--time-limit of 1 s")];

#[test]
fn a_plugin_that_exits_crashes_or_hangs_on_opening() {
    for (act, sign) in ACTS {
        Runner::new().fails_on("UNRULY_OPEN", act, ASKS_ONLY, &[sign, "opened the backends"]);
    }
}

#[test]
fn a_plugin_that_exits_crashes_or_hangs_in_a_case() {
    for (act, sign) in ACTS {
        let report = Runner::new().fails_on("UNRULY_ALLOCATE", act, ALLOCATES, &[sign, ALLOCATES]);
        assert_eq!(report["backends"][0]["cases"][0]["status"], "failed");
    }
}

#[test]
fn a_plugin_that_exits_crashes_or_hangs_in_a_cases_own_process() {
    for (act, sign) in ACTS {
        let report = Runner::new().fails_on("UNRULY_ALLOCATE", act, ALLOCATES_IN_A_CHILD, &["1 of 1 cases failed"]);
        let reason = report["backends"][0]["cases"][0]["reason"].to_string();
        assert!(reason.contains("the child process") && reason.contains(sign), "{reason}");
    }
}

#[test]
fn a_plugin_that_crashes_or_hangs_at_exit() {
    for &(act, sign) in &ACTS[1..] {
        Runner::new().fails_on("UNRULY_EXIT", act, ASKS_ONLY, &[sign, "after the last case"]);
    }
}

#[test]
fn a_run_in_which_nothing_passes() {
    let runner = Runner::new();
    runner.fails(&mut runner.command("no_such_case"), &["no case ran"]);
    runner.fails(runner.command(ASKS_ONLY).arg("--ignored"), &["no case ran"]);
    runner.fails(&mut runner.command("serial::plugin::"), &["no case passed"]);
    runner.fails(
        runner.command(&format!("serial{ASKS_ONLY}")).arg("--require=THREADS"),
        &["`threads`", "no case passed"],
    );
}

#[test]
fn a_truncated_file() {
    for folder in ["chosen", "data/einkorn"] {
        let runner = Runner::new();
        fs::create_dir_all(runner.path(folder)).unwrap();
        let file = runner.path(folder).join("libeinkorn_backend_threads.so");
        fs::write(&file, &fs::read(unruly()).unwrap()[..4096]).unwrap();
        for arguments in [&[][..], &["--require=threads"]] {
            let mut command = runner.command(ASKS_ONLY);
            command.args(arguments).env("EINKORN_PLUGIN_PATH", runner.path("chosen"));
            runner.fails(&mut command, &[file.to_str().unwrap(), "truncated"]);
        }
    }
}

#[test]
fn a_killed_runner_leaves_no_passing_report_and_no_process() {
    let runner = Runner::new();
    let mut command = runner.on_unruly(ALLOCATES);
    let mut process = command.env("UNRULY_ALLOCATE", "hang").stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(process.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert!(lines.any(|line| line == "running 1 test"));
    process.kill().unwrap();
    process.wait().unwrap();
    // The output ends only when the worker has.
    assert!(lines.all(|line| !line.contains("ok")));
    assert_eq!(fs::read(runner.path("report.json")).unwrap(), b"");
}
