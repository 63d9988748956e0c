//! The backends under test.

use crate::case::Verdict;
use einkorn::Space;
use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// How a backend was asked for.
pub enum Source {
    Name(String),
    File(PathBuf),
}

pub struct Target {
    /// The first part of its tests' names.
    pub name: String,
    pub source: Source,
    /// Whether it is a failure for it to be unavailable.
    pub required: bool,
    pub space: Result<Space, String>,
}

/// Opens the backends that were named, or else all that can be found, and then any other that is required.
pub fn select(named: Vec<Source>, required: &[String]) -> Vec<Arc<Target>> {
    let mut targets: Vec<_> = named.into_iter().map(Target::open).collect();
    if targets.is_empty() {
        let found = einkorn::discover();
        let optional = |name: String, source, space| Target { required: required.contains(&name), name, source, space };
        for backend in found.backends {
            let space = backend.space.map_err(|error| error.to_string());
            targets.push(optional(backend.name.into(), Source::Name(backend.name.into()), space));
        }
        for file in found.rejected {
            targets.push(optional(file.path.display().to_string(), Source::File(file.path), Err(file.reason)));
        }
    }
    for name in required {
        if !targets.iter().any(|target| target.name == *name) {
            targets.push(Target::open(Source::Name(name.clone())));
        }
    }
    // Two files may hold backends of one name.
    for position in 1..targets.len() {
        if targets[..position].iter().any(|earlier| earlier.name == targets[position].name) {
            targets[position].name += &format!("#{}", position + 1);
        }
    }
    targets.into_iter().map(Arc::new).collect()
}

impl Target {
    fn open(source: Source) -> Self {
        let (name, space) = match &source {
            Source::Name(name) => (name.clone(), Space::open(name)),
            Source::File(path) => {
                // SAFETY: the user asked for this file to be run as a backend.
                let space = unsafe { Space::open_plugin(path, 0) };
                (space.as_ref().map_or_else(|_| path.display().to_string(), |space| space.backend().into()), space)
            }
        };
        Self { name, source, required: true, space: space.map_err(|error| error.to_string()) }
    }

    /// A loader that gave out one library for another would make every other result meaningless.
    pub fn check_file(&self) -> Verdict {
        let space = match &self.space {
            Ok(space) => space,
            Err(reason) if self.required => return Verdict::Failed(reason.clone()),
            Err(reason) => return Verdict::Skipped(reason.clone()),
        };
        let loaded = space.plugin_path();
        let is_right = match &self.source {
            Source::File(path) => loaded.is_some_and(|loaded| loaded.canonicalize().ok() == path.canonicalize().ok()),
            Source::Name(name) => {
                let backend = name.split_once(':').map_or(name.as_str(), |(backend, _)| backend);
                let file = format!("{DLL_PREFIX}einkorn_backend_{backend}{DLL_SUFFIX}");
                let lies_beside = std::env::current_exe().is_ok_and(|own| own.with_file_name(&file).exists());
                if loaded.is_none() && !lies_beside {
                    return Verdict::Skipped(format!("there is no {file}, so the built-in backend is tested"));
                }
                space.backend() == backend && loaded.and_then(Path::file_name) == Some(file.as_ref())
            }
        };
        if is_right { Verdict::Passed } else { Verdict::Failed(format!("{space:?} came from {loaded:?}")) }
    }
}
