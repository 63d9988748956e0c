//! The programs and plugins that users get, and how they are put in place.

use crate::workspace::{Profile, Workspace};
use anyhow::{Context, Result};
use std::env::consts::EXE_SUFFIX;
use std::fs;
use std::path::{Path, PathBuf};
use tempfile::NamedTempFile;

const PROGRAMS: [&str; 5] = ["einkorn", "einkorn-bench", "einkorn-conformance", "einkorn-fuzz", "einkorn-fuzz-ir"];

/// Files that have been built.
pub struct Bundle {
    programs: Vec<PathBuf>,
    plugins: Vec<PathBuf>,
}

/// The folders that a bundle goes to.
pub struct Places {
    pub programs: PathBuf,
    pub plugins: PathBuf,
}

impl Places {
    /// A program looks for plugins in `../lib/einkorn`, so this tree works wherever it is moved.
    pub fn under(prefix: &Path) -> Self {
        Self { programs: prefix.join("bin"), plugins: prefix.join("lib").join("einkorn") }
    }

    /// The user's own folders. Every program looks for plugins in the second.
    pub fn of_user() -> Result<Self> {
        let user = directories::BaseDirs::new().context("there is no home folder; name a folder with --prefix")?;
        let programs = user.executable_dir().map_or_else(|| user.home_dir().join(".local/bin"), Path::to_owned);
        Ok(Self { programs, plugins: user.data_dir().join("einkorn") })
    }

    pub fn create(&self) -> Result<()> {
        for folder in [&self.programs, &self.plugins] {
            fs::create_dir_all(folder).with_context(|| format!("cannot make the folder {}", folder.display()))?;
        }
        Ok(())
    }
}

impl Bundle {
    /// Builds every tool, and every plugin that this machine can link.
    pub fn release(workspace: &Workspace) -> Result<Self> {
        workspace.build(Profile::Release, &PROGRAMS)?;
        Ok(Self::of(workspace, Profile::Release, &PROGRAMS, workspace.plugins()))
    }

    pub fn of(workspace: &Workspace, profile: Profile, programs: &[&str], plugins: &[&str]) -> Self {
        let program = |name| workspace.output(profile).join(format!("{name}{EXE_SUFFIX}"));
        let plugin = |name| workspace.library(profile, &format!("einkorn_backend_{name}"));
        Self { programs: programs.iter().map(program).collect(), plugins: plugins.iter().map(plugin).collect() }
    }

    /// Copies every file before it renames any, so a full disk leaves an earlier installation as it was. Writing over a
    /// plugin would crash the programs that have it loaded; after a rename they keep the old file.
    pub fn place(&self, places: &Places) -> Result<()> {
        places.create()?;
        let mut staged = Vec::new();
        for (files, folder) in [(&self.programs, &places.programs), (&self.plugins, &places.plugins)] {
            for file in files {
                let failed = || format!("cannot copy {} to {}", file.display(), folder.display());
                let copy = NamedTempFile::new_in(folder).with_context(failed)?.into_temp_path();
                fs::copy(file, &copy).with_context(failed)?;
                staged.push((copy, folder.join(file.file_name().with_context(failed)?)));
            }
        }
        for (copy, path) in staged {
            copy.persist(&path)
                .map_err(|failure| failure.error)
                .with_context(|| format!("cannot replace {}", path.display()))?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::io::read_to_string;

    fn bundle(folder: &Path, text: &str) -> Bundle {
        let [program, plugin] = ["program", "plugin"].map(|name| folder.join(name));
        fs::write(&program, text).unwrap();
        fs::write(&plugin, text).unwrap();
        Bundle { programs: vec![program], plugins: vec![plugin] }
    }

    #[test]
    fn an_open_file_outlives_its_replacement() {
        let folder = tempfile::tempdir().unwrap();
        let places = Places::under(&folder.path().join("prefix"));
        bundle(folder.path(), "old").place(&places).unwrap();
        let loaded = fs::File::open(places.plugins.join("plugin")).unwrap();
        bundle(folder.path(), "new").place(&places).unwrap();
        assert_eq!(read_to_string(loaded).unwrap(), "old");
        assert_eq!(fs::read_to_string(places.plugins.join("plugin")).unwrap(), "new");
    }

    #[test]
    fn a_failed_copy_changes_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let places = Places::under(&folder.path().join("prefix"));
        bundle(folder.path(), "old").place(&places).unwrap();
        let broken = bundle(folder.path(), "new");
        fs::remove_file(&broken.plugins[0]).unwrap();
        let message = broken.place(&places).unwrap_err().to_string();
        assert!(message.contains(places.plugins.to_str().unwrap()), "{message}");
        assert_eq!(fs::read_to_string(places.programs.join("program")).unwrap(), "old");
        assert_eq!([&places.programs, &places.plugins].map(|folder| folder.read_dir().unwrap().count()), [1, 1]);
    }
}
