//! Measures the maths library's errors against mpmath.

use crate::workspace::Workspace;
use anyhow::Result;

pub fn obstacle(workspace: &Workspace) -> Option<String> {
    let imported = workspace.shell.cmd("python3").args(["-c", "import mpmath"]).quiet().ignore_stderr().run();
    imported.err().map(|_| "python3 cannot import mpmath; run `pip install mpmath`".to_owned())
}

pub fn check(workspace: &Workspace) -> Result<String> {
    workspace.cargo("test").args(["--test", "accuracy", "--", "--ignored"]).run()?;
    Ok("every error is below 1 ULP".to_owned())
}
