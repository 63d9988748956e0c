//! Exchanges files and Fourier transforms with NumPy, and has VTK's own reader open ours.

use crate::workspace::Workspace;
use anyhow::Result;

pub fn obstacle(workspace: &Workspace) -> Option<String> {
    let python = workspace.shell.cmd("python3").args(["-c", "import numpy, vtkmodules.vtkIOXML"]);
    let imported = python.quiet().ignore_stderr().run();
    imported.err().map(|_| "python3 cannot import NumPy and VTK; run `pip install numpy vtk`".to_owned())
}

pub fn check(workspace: &Workspace) -> Result<String> {
    workspace.cargo("test").args(["--test", "files", "--test", "linalg", "--", "--ignored"]).run()?;
    Ok("both read what each backend writes, and NumPy has the same spectra".to_owned())
}
