//! Builds the test tool, and runs a program under a profiler.

use einkorn::Space;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

/// Names the program that a child runs.
pub const PROGRAM: &str = "PROFILING_TEST_PROGRAM";

pub static SPACES: LazyLock<Vec<Space>> =
    LazyLock::new(|| einkorn::discover().backends.into_iter().filter_map(|backend| backend.space.ok()).collect());

pub static TOOL: LazyLock<PathBuf> = LazyLock::new(|| build("tool", include_str!("tool.c")));

/// Compiles a C library.
pub fn build(name: &str, source: &str) -> PathBuf {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("profiling-{name}.so"));
    std::fs::write(path.with_extension("c"), source).unwrap();
    let built = Command::new("cc").args(["-shared", "-fPIC", "-o"]).arg(&path).arg(path.with_extension("c")).status();
    assert!(built.unwrap().success(), "cannot compile {path:?}");
    path
}

#[derive(Debug)]
pub struct Run {
    pub status: Option<i32>,
    /// The tool's lines.
    pub events: Vec<String>,
    pub stderr: String,
}

pub fn run(program: &str, backend: &str, settings: &[(&str, &OsStr)]) -> Run {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args(["--exact", "every_program_runs_unprofiled", "--nocapture", "--quiet"]);
    command.env_remove("EINKORN_PROFILE").env_remove("KOKKOS_TOOLS_LIBS").env_remove("KOKKOS_TOOLS_ARGS");
    let output =
        command.env(PROGRAM, program).env("EINKORN_BACKEND", backend).envs(settings.iter().copied()).output().unwrap();
    let events = String::from_utf8(output.stdout).unwrap();
    Run {
        status: output.status.code(),
        events: events.lines().filter_map(|line| line.strip_prefix("tool: ")).map(str::to_owned).collect(),
        stderr: String::from_utf8(output.stderr).unwrap(),
    }
}

/// With the summary and the tool.
pub fn profile(program: &str, backend: &str) -> Run {
    run(program, backend, &[("EINKORN_PROFILE", "1".as_ref()), ("KOKKOS_TOOLS_LIBS", TOOL.as_ref())])
}

impl Run {
    #[track_caller]
    pub fn ended_with(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "{}", self.stderr);
        self
    }

    /// The numbers in the summary's row that ends with these words.
    #[track_caller]
    pub fn row(&self, ending: &str) -> Vec<f64> {
        let mut rows = self.stderr.lines().map(|line| Vec::from_iter(line.split_whitespace()));
        let row = rows.find(|row| row.join(" ").ends_with(&format!(" {ending}")));
        let row = row.unwrap_or_else(|| panic!("no row ends with `{ending}`:{}", self.stderr));
        row.iter().map_while(|word| word.parse().ok()).collect()
    }

    #[track_caller]
    pub fn calls(&self, ending: &str) -> f64 {
        self.row(ending)[2]
    }
}
