//! Builds the Python package, and tests it as it is once installed.

use crate::backends::Backends;
use crate::workspace::{Profile::Debug, Workspace};
use anyhow::{Context, Result, ensure};
use std::path::{Path, PathBuf};
use xshell::{Cmd, cmd};

const FOR_TESTS: [&str; 4] = ["pytest", "scipy", "ipython", "matplotlib"];

/// A virtual environment, which sees nothing of the checkout or of the user's own packages.
struct Environment<'a> {
    workspace: &'a Workspace,
    programs: PathBuf,
}

impl<'a> Environment<'a> {
    fn new(workspace: &'a Workspace, name: &str) -> Result<Self> {
        let folder = workspace.target.join("python").join(name);
        cmd!(workspace.shell, "python3 -m venv --clear {folder}").run()?;
        Ok(Self { workspace, programs: folder.join(if cfg!(windows) { "Scripts" } else { "bin" }) })
    }

    fn python(&self) -> Cmd<'a> {
        let python = self.workspace.shell.cmd(self.programs.join("python"));
        python.env_remove("PYTHONPATH").env_remove("EINKORN_PLUGIN_PATH").env_remove("EINKORN_LLVM")
    }

    fn pip(&self, command: &str) -> Cmd<'a> {
        self.python().args(["-m", "pip", "--quiet", "--disable-pip-version-check", command])
    }

    /// It must work with only the declared dependencies, and with no compiler on the path.
    fn run_readme(&self) -> Result<()> {
        let readme = self.workspace.shell.read_file("README.md")?;
        let example = readme.split("```python\n").nth(1).and_then(|rest| rest.split("```").next());
        let python = self.python().env("PATH", &self.programs).env("EINKORN_BACKEND", "threads");
        Ok(python.args(["-c", example.context("the README has no Python")?]).quiet().run()?)
    }
}

pub fn obstacle(workspace: &Workspace) -> Option<String> {
    let probe = "import ensurepip, sys; assert sys.version_info >= (3, 11)";
    let found = cmd!(workspace.shell, "python3 -c {probe}").output();
    found.err().map(|_| "it needs Python 3.11 or later, with venv (on Debian or Ubuntu, python3-venv)".into())
}

/// It takes the debug build's plugins, since a release build would take minutes.
fn build_wheel(environment: &Environment, folder: &Path) -> Result<PathBuf> {
    let (workspace, shell) = (environment.workspace, &environment.workspace.shell);
    let plugins = shell.create_dir(folder.join("plugins"))?;
    for name in workspace.plugins() {
        shell.copy_file(workspace.library(Debug, &format!("einkorn_backend_{name}")), &plugins)?;
    }
    let pip = environment.pip("wheel").args(["--no-deps", ".", "--wheel-dir"]).arg(folder);
    let pip = pip.arg(format!("--config-settings=plugins={}", plugins.display()));
    pip.env("MATURIN_PEP517_ARGS", "--profile=dev --compression-method=stored").run()?;
    let mut files = shell.read_dir(folder)?.into_iter();
    files.find(|file| file.extension().is_some_and(|extension| extension == "whl")).context("pip left no wheel")
}

pub fn check(workspace: &Workspace) -> Result<String> {
    let (environment, folder) = (Environment::new(workspace, "wheel")?, workspace.shell.create_temp_dir()?);
    environment.pip("install").arg("--no-compile").arg(build_wheel(&environment, folder.path())?).run()?;
    environment.run_readme()?;
    environment.pip("install").arg("--no-compile").args(FOR_TESTS).run()?;

    let backends = Backends::find(workspace)?;
    let passes = |&backend: &&str| {
        let only = if backend == "threads" { &[][..] } else { &["-m", "not once"] };
        environment.python().args(["-m", "pytest", "--quiet"]).args(only).env("EINKORN_BACKEND", backend).run().is_ok()
    };
    let (passed, failed): (Vec<_>, Vec<_>) = backends.available().partition(passes);
    ensure!(failed.is_empty(), "on {}", failed.join(", "));
    Ok(format!("the installed wheel, on {}", passed.join(", ")))
}

pub fn install_from_git(workspace: &Workspace) -> Result<String> {
    let environment = Environment::new(workspace, "git")?;
    let pip = environment.pip("install").arg(format!("git+{}", workspace.git_url()?));
    pip.env("CARGO_TARGET_DIR", &workspace.target).run()?;
    environment.run_readme()?;
    let report = environment.python().args(["-m", "einkorn"]).read()?;
    let is_complete = workspace.plugins().iter().all(|name| report.contains(&format!("einkorn_backend_{name}")));
    ensure!(is_complete, "the package lacks a plugin:\n{report}");
    Ok("it has the plugins, and runs the README's example".into())
}
