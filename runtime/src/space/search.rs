//! Where plugin files are looked for.

use einkorn_abi::settings;
use std::collections::HashSet;
use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::path::{Path, PathBuf};

/// Where an installation keeps its plugins, beside its `bin`.
const UNDER_PREFIX: &str = "lib/einkorn";

/// A file that is named like a backend.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct PluginFile {
    /// That backend's name.
    pub name: String,
    pub path: PathBuf,
}

impl PluginFile {
    pub fn is_named(&self, backend: &str) -> bool {
        self.name.eq_ignore_ascii_case(backend)
    }

    /// Whether it lies in a folder of the kind that `cargo xtask install` and `dist` fill, however that was reached.
    pub fn is_installed(&self) -> bool {
        self.path.parent().is_some_and(|folder| {
            let real = resolved(folder);
            folder.ends_with(UNDER_PREFIX)
                || real.ends_with(UNDER_PREFIX)
                || users_folder().is_some_and(|users| resolved(&users) == real)
        })
    }
}

pub(super) fn file_name(backend: &str) -> String {
    format!("{DLL_PREFIX}einkorn_backend_{backend}{DLL_SUFFIX}")
}

fn users_folder() -> Option<PathBuf> {
    directories::BaseDirs::new().map(|user| user.data_dir().join("einkorn"))
}

fn resolved(folder: &Path) -> PathBuf {
    folder.canonicalize().unwrap_or_else(|_| folder.to_owned())
}

/// In the order of the search, each once.
pub(super) fn folders() -> Vec<PathBuf> {
    let listed = settings::PLUGIN_PATH.get().map(|value| value.paths()).unwrap_or_default();
    let mut folders = Vec::from_iter(listed.into_iter().filter_map(|folder| std::path::absolute(folder).ok()));
    if let Some(package) = crate::embedding::get() {
        folders.push(package.plugins.clone());
    } else if let Some(own) = std::env::current_exe().ok().as_deref().and_then(Path::parent) {
        folders.push(own.to_owned());
        folders.extend(own.parent().map(|prefix| prefix.join(UNDER_PREFIX)));
    }
    folders.extend(users_folder());
    let mut seen = HashSet::new();
    folders.retain(|folder| seen.insert(resolved(folder)));
    folders
}

pub(super) fn files_in(folder: &Path) -> Vec<PluginFile> {
    let named = |path: PathBuf| {
        let name = path.file_name()?.to_str()?.strip_prefix(DLL_PREFIX)?.strip_prefix("einkorn_backend_")?;
        Some(PluginFile { name: name.strip_suffix(DLL_SUFFIX)?.to_owned(), path })
    };
    let mut found: Vec<_> =
        folder.read_dir().into_iter().flatten().flatten().filter_map(|file| named(file.path())).collect();
    found.sort();
    found
}
