//! A private installation of the `einkorn` command, which sees only the plugins that a test gives it.

use serde_json::Value;
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use tempfile::TempDir;

const EINKORN: &str = env!("CARGO_BIN_EXE_einkorn");

pub fn plugin_file(backend: &str) -> String {
    format!("libeinkorn_backend_{backend}.so")
}

/// One of the libraries in `tests/fixtures`, which cargo builds beside this test.
pub fn fixture(name: &str) -> PathBuf {
    std::env::current_exe().unwrap().with_file_name(format!("libeinkorn_fixture_{name}.so"))
}

/// One of the workspace's own plugins. `cargo xtask test` builds them first, but a bare `cargo test` does not.
pub fn real_plugin(backend: &str) -> PathBuf {
    let path = Path::new(EINKORN).with_file_name(plugin_file(backend));
    if !path.exists() {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(["build", "--package", &format!("einkorn-backend-{backend}")]);
        assert!(cargo.args((!cfg!(debug_assertions)).then_some("--release")).status().unwrap().success());
    }
    path
}

/// The names of the workspace's plugins. OpenCL's is among them only on a machine that could link it.
pub fn real_backends() -> Vec<&'static str> {
    let has_opencl = Path::new(EINKORN).with_file_name(plugin_file("opencl")).exists();
    ["serial", "threads", "cuda", "wgpu"].into_iter().chain(has_opencl.then_some("opencl")).collect()
}

pub struct Installation {
    root: TempDir,
    variables: Vec<(&'static str, std::ffi::OsString)>,
}

impl Installation {
    pub fn new() -> Self {
        let root = TempDir::new_in(Path::new(env!("CARGO_TARGET_TMPDIR")).canonicalize().unwrap()).unwrap();
        let installation = Self { root, variables: Vec::new() };
        // A copy could still be open for writing in another test's fork, and would then refuse to run.
        fs::hard_link(EINKORN, installation.folder("bin").join("einkorn")).unwrap();
        installation
    }

    pub fn folder(&self, name: &str) -> PathBuf {
        let folder = self.root.path().join(name);
        fs::create_dir_all(&folder).unwrap();
        folder
    }

    /// Puts a library in a folder under a backend's file name.
    pub fn add(&self, folder: &str, backend: &str, library: &Path) -> PathBuf {
        let path = self.folder(folder).join(plugin_file(backend));
        std::os::unix::fs::symlink(library, &path).unwrap();
        path
    }

    pub fn set(&mut self, name: &'static str, value: impl AsRef<OsStr>) {
        self.variables.push((name, value.as_ref().to_owned()));
    }

    /// What `einkorn info` prints. It must succeed whatever it finds.
    pub fn text(&self, flags: &[&str]) -> String {
        let mut command = Command::new(self.folder("bin").join("einkorn"));
        command.arg("info").args(flags).current_dir(self.folder("work")).env("XDG_DATA_HOME", self.folder("data"));
        command.env_remove("EINKORN_PLUGIN_PATH").env_remove("EINKORN_BACKEND");
        let output = command.envs(self.variables.iter().cloned()).output().unwrap();
        assert!(output.status.success(), "{}: {}", output.status, String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.text(&["--json"])).unwrap()
    }
}

pub fn backends(report: &Value) -> &[Value] {
    report["backends"].as_array().unwrap()
}

#[track_caller]
pub fn backend<'a>(report: &'a Value, name: &str) -> &'a Value {
    backends(report).iter().find(|entry| entry["name"] == name).unwrap_or_else(|| panic!("no {name} in {report:#}"))
}

/// Asserts that a reason is one line, and has each of the parts.
#[track_caller]
pub fn assert_reason(reason: &Value, parts: &[&str]) {
    let reason = reason.as_str().expect("there is a reason");
    assert_eq!(reason.lines().count(), 1, "{reason}");
    assert!(parts.iter().all(|part| reason.contains(part)), "expected {parts:?} in: {reason}");
}
