//! The backends under test.

use crate::case::Verdict;
use crate::journal::Backend;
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
        for backend in found.backends {
            let (name, space) = (backend.name.to_owned(), backend.space.map_err(|error| error.to_string()));
            targets.push(Target { source: Source::Name(name.clone()), name, required: false, space });
        }
        // A missing driver is the machine's affair, but a damaged file is a plugin that does not conform.
        for file in found.rejected {
            let name = file.path.display().to_string();
            targets.push(Target { name, source: Source::File(file.path), required: true, space: Err(file.reason) });
        }
    }
    for name in required {
        match targets.iter_mut().find(|target| target.name.eq_ignore_ascii_case(name.trim())) {
            Some(target) => target.required = true,
            None => targets.push(Target::open(Source::Name(name.clone()))),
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

    pub fn describe(&self) -> Backend {
        let space = self.space.as_ref().ok();
        let facts =
            |space: &Space| space.configuration().facts(false).map(|(key, value)| (key.into(), value.into())).collect();
        Backend {
            name: self.name.clone(),
            required: self.required,
            reason: self.space.as_ref().err().cloned(),
            path: space.and_then(Space::plugin_path).map(|path| path.display().to_string()),
            configuration: space.map(facts),
        }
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
                if loaded.is_none() {
                    return Verdict::Skipped("no plugin file replaces the built-in backend, so that is tested".into());
                }
                let backend = name.split_once(':').map_or(name.as_str(), |(backend, _)| backend).trim();
                let file = format!("{DLL_PREFIX}einkorn_backend_{}{DLL_SUFFIX}", space.backend());
                space.backend().eq_ignore_ascii_case(backend) && loaded.and_then(Path::file_name) == Some(file.as_ref())
            }
        };
        if is_right { Verdict::Passed } else { Verdict::Failed(format!("{space:?} came from {loaded:?}")) }
    }
}
