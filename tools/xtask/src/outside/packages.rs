//! The crates as a registry would serve them.

use super::{kept, quoted};
use crate::workspace::Workspace;
use anyhow::{Result, ensure};
use serde::Deserialize;
use std::path::PathBuf;
use xshell::cmd;

/// The crates that promise a stable API.
const STABLE_CRATES: &[&str] = &[
    "einkorn",
    "einkorn-abi",
    "einkorn-containers",
    "einkorn-files",
    "einkorn-ir",
    "einkorn-linalg",
    "einkorn-mpi",
    "einkorn-numbers",
];

#[derive(Deserialize)]
struct Package {
    name: String,
    version: String,
    description: Option<String>,
    /// An empty list stands for `publish = false`.
    publish: Option<Vec<String>>,
    dependencies: Vec<Dependency>,
    targets: Vec<Target>,
}

#[derive(Deserialize)]
struct Dependency {
    name: String,
    req: String,
    path: Option<PathBuf>,
}

#[derive(Deserialize)]
struct Target {
    kind: Vec<String>,
}

impl Package {
    fn check(&self) -> Result<()> {
        let name = &self.name;
        let is_library = self.targets.iter().any(|target| target.kind == ["lib"] || target.kind == ["proc-macro"]);
        ensure!(is_library, "{name} is no library, so it needs `publish = false`");
        let is_internal = self.description.as_ref().is_some_and(|text| text.starts_with("Internal to Einkorn"));
        ensure!(
            is_internal != STABLE_CRATES.contains(&name.as_str()),
            "{name} needs either a description that starts \"Internal to Einkorn\", or a place among the stable crates"
        );
        for Dependency { name: other, req, .. } in self.dependencies.iter().filter(|other| other.path.is_some()) {
            // Only a development dependency, which is left out of the package, can have no version.
            ensure!(req.starts_with('=') || req == "*", "{name} must pin {other} with `=`, not {req}");
        }
        Ok(())
    }
}

/// The output of `cargo package`, unpacked.
pub struct Packages(Vec<(String, PathBuf)>);

impl Packages {
    pub fn make(workspace: &Workspace) -> Result<Self> {
        #[derive(Deserialize)]
        struct Metadata {
            packages: Vec<Package>,
        }

        let shell = &workspace.shell;
        let metadata = cmd!(shell, "cargo metadata --no-deps --format-version 1").read()?;
        let mut packages = serde_json::from_str::<Metadata>(&metadata)?.packages;
        packages.retain(|package| package.publish.is_none());
        packages.iter().try_for_each(Package::check)?;

        // Cargo's own verification would build each crate's dependencies afresh, so the callers build them instead.
        let names = packages.iter().flat_map(|package| ["--package", &package.name]);
        cmd!(shell, "cargo package --quiet --allow-dirty --no-verify").args(names).quiet().run()?;

        let folder = kept(workspace).join("packages");
        shell.remove_path(&folder)?;
        shell.create_dir(&folder)?;
        let unpack = |Package { name, version, .. }| {
            let archive = workspace.target.join("package").join(format!("{name}-{version}.crate"));
            // Without `-m` every file has one fixed date, and cargo would not notice a change.
            cmd!(shell, "tar -xzmf {archive} -C {folder}").quiet().run()?;
            let root = folder.join(format!("{name}-{version}"));
            for file in ["README.md", "LICENSE-APACHE", "LICENSE-MIT"] {
                let is_there = shell.read_file(root.join(file)).ok() == Some(shell.read_file(file)?);
                ensure!(is_there, "the package of {name} lacks {file}");
            }
            Ok((name, root))
        };
        Ok(Self(packages.into_iter().map(unpack).collect::<Result<_>>()?))
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// Cargo's options that take these of the packages in place of the registry's.
    pub fn patches(&self, names: &[&str]) -> Vec<String> {
        let wanted = self.0.iter().filter(|(name, _)| names.contains(&name.as_str()));
        wanted.map(|(name, root)| format!("--config=patch.crates-io.{name}.path={}", quoted(root))).collect()
    }
}
