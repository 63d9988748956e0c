//! Finds backends, and keeps each one and its open devices for the life of the program.

use super::{Device, Placement};
use crate::{Error, ErrorKind, Result};
use einkorn_abi::{Backend, DeviceKind, settings};
use parking_lot::Mutex;
use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

/// A backend that has been linked in or loaded.
pub(super) struct Entry {
    pub backend: Backend,
    /// None if it is built in.
    pub path: Option<PathBuf>,
    devices: Mutex<Vec<&'static Device>>,
}

/// A file that is named like a backend and is not one.
pub(super) struct Rejection {
    pub name: String,
    pub path: PathBuf,
    pub reason: String,
}

pub(super) struct Registry {
    pub folders: Vec<PathBuf>,
    pub entries: Vec<&'static Entry>,
    pub rejections: Vec<Rejection>,
}

pub(super) static REGISTRY: LazyLock<Registry> = LazyLock::new(Registry::search);

fn file_name(backend: &str) -> String {
    format!("{DLL_PREFIX}einkorn_backend_{backend}{DLL_SUFFIX}")
}

fn folders() -> Vec<PathBuf> {
    let listed = settings::PLUGIN_PATH.get().map(|value| value.paths()).unwrap_or_default();
    let mut folders = Vec::from_iter(listed.into_iter().filter_map(|folder| std::path::absolute(folder).ok()));
    if let Some(own) = std::env::current_exe().ok().as_deref().and_then(Path::parent) {
        folders.push(own.to_owned());
        folders.extend(own.parent().map(|prefix| prefix.join("lib").join("einkorn")));
    }
    folders.extend(directories::BaseDirs::new().map(|user| user.data_dir().join("einkorn")));
    let mut seen = std::collections::HashSet::new();
    folders.retain(|folder| seen.insert(folder.clone()));
    folders
}

/// The files in a folder that are named like a backend, with that backend's name.
fn candidates(folder: &Path) -> Vec<(String, PathBuf)> {
    let named = |path: PathBuf| {
        let name = path.file_name()?.to_str()?.strip_prefix(DLL_PREFIX)?.strip_prefix("einkorn_backend_")?;
        Some((name.strip_suffix(DLL_SUFFIX)?.to_owned(), path))
    };
    let mut found: Vec<_> =
        folder.read_dir().into_iter().flatten().flatten().filter_map(|file| named(file.path())).collect();
    found.sort();
    found
}

impl Registry {
    fn search() -> Self {
        let mut registry = Self { folders: folders(), entries: Vec::new(), rejections: Vec::new() };
        for (name, path) in registry.folders.clone().iter().flat_map(|folder| candidates(folder)) {
            if registry.get(&name).is_some() {
                tracing::debug!(path = %path.display(), "an earlier plugin has this name");
                continue;
            }
            // SAFETY: whoever can write to these folders, or set the variable, is trusted as the program itself is.
            let reason = match unsafe { load_once(&path) } {
                Ok(entry) if entry.backend.name() == name => {
                    registry.entries.push(entry);
                    continue;
                }
                Ok(entry) => format!(
                    "it holds the backend `{}`; name it {}",
                    entry.backend.name(),
                    file_name(entry.backend.name())
                ),
                Err(failure) => failure.to_string(),
            };
            tracing::warn!(path = %path.display(), reason, "a plugin was rejected");
            registry.rejections.push(Rejection { name, path, reason });
        }
        for backend in [Backend::linked::<einkorn_host::Serial>(), Backend::linked::<einkorn_host::Threads>()] {
            if registry.get(backend.name()).is_none() {
                registry.entries.push(Entry::leak(backend, None));
            }
        }
        // The host comes first, then the others by priority.
        let rank = |backend: Backend| backend.priority().wrapping_neg();
        registry.entries.sort_by_key(|entry| (rank(entry.backend), entry.backend.name()));
        registry
    }

    fn get(&self, name: &str) -> Option<&'static Entry> {
        self.entries.iter().copied().find(|entry| entry.backend.name().eq_ignore_ascii_case(name))
    }
}

/// One file gives one entry, so that a device is never opened twice.
///
/// # Safety
///
/// The file is trusted.
unsafe fn load_once(path: &Path) -> einkorn_abi::Result<&'static Entry> {
    static LOADED: Mutex<Vec<(PathBuf, &Entry)>> = Mutex::new(Vec::new());
    let identity = path.canonicalize().map_err(einkorn_abi::Failure::unavailable)?;
    let mut loaded = LOADED.lock();
    if let Some(&(_, entry)) = loaded.iter().find(|(other, _)| *other == identity) {
        return Ok(entry);
    }
    // SAFETY: the caller trusts the file.
    let entry = Entry::leak(unsafe { Backend::load(path) }?, Some(path.to_owned()));
    loaded.push((identity, entry));
    Ok(entry)
}

/// # Safety
///
/// The file is trusted.
pub(super) unsafe fn load(path: &Path) -> Result<&'static Entry> {
    // SAFETY: the contracts are the same.
    unsafe { load_once(path) }.map_err(|failure| Error::from_backend(failure).during(path.display()))
}

pub(super) fn find(name: &str) -> Result<&'static Entry> {
    REGISTRY.get(name).ok_or_else(|| {
        let reason = match REGISTRY.rejections.iter().find(|rejection| rejection.name.eq_ignore_ascii_case(name)) {
            Some(Rejection { path, reason, .. }) => format!("{} was rejected: {reason}", path.display()),
            None => {
                let names: Vec<_> = REGISTRY.entries.iter().map(|entry| entry.backend.name()).collect();
                let folders: Vec<_> = REGISTRY.folders.iter().map(|folder| folder.to_string_lossy()).collect();
                format!(
                    "choose one of {}, or install its plugin: Einkorn's own with `cargo xtask install`, or any by naming \
                     its folder in EINKORN_PLUGIN_PATH. There is no {} in {}",
                    names.join(", "),
                    file_name(&name.to_lowercase()),
                    folders.join(", ")
                )
            }
        };
        Error::new(ErrorKind::Unavailable, format_args!("backend `{name}` is unavailable: {reason}"))
    })
}

/// The placed device of the first backend, by priority, that has a real GPU and opens it.
pub(super) fn best_gpu(placement: Placement) -> Result<Option<&'static Device>> {
    let mut entries = REGISTRY.entries.clone();
    entries.sort_by_key(|entry| std::cmp::Reverse(entry.backend.priority()));
    for entry in entries {
        let devices = entry.backend.devices().unwrap_or_default();
        if devices.first().is_some_and(|device| device.kind() == DeviceKind::Gpu) {
            match entry.open(placement.choose(entry.backend.name(), &devices)?) {
                Ok(device) => return Ok(Some(device)),
                Err(error) => tracing::warn!(%error, "a GPU was passed over"),
            }
        }
    }
    Ok(None)
}

/// A bad value is no backend's fault.
pub(super) fn read_settings() -> Result<()> {
    crate::launch::check_caps().and_then(|()| crate::profile::start().map(drop))
}

impl Entry {
    pub fn leak(backend: Backend, path: Option<PathBuf>) -> &'static Self {
        Box::leak(Box::new(Self { backend, path, devices: Mutex::default() }))
    }

    /// If the devices cannot be listed, opening one gives the reason.
    pub fn place(&self, placement: Placement) -> Result<u32> {
        match placement {
            Placement::First => Ok(0),
            _ => placement.choose(self.backend.name(), &self.backend.devices().unwrap_or_default()),
        }
    }

    pub fn open(&self, index: u32) -> Result<&'static Device> {
        read_settings()?;
        self.try_open(index)
            .map_err(|error| error.during(format_args!("backend `{}` is unavailable", self.backend.name())))
    }

    /// An error is the bare reason.
    pub fn try_open(&self, index: u32) -> Result<&'static Device> {
        let mut devices = self.devices.lock();
        if let Some(&device) = devices.iter().find(|device| device.index == index) {
            return Ok(device);
        }
        let listed = self.backend.devices().map_err(Error::from_backend)?;
        let count = listed.len();
        if index as usize >= count {
            return Err(Error::new(
                ErrorKind::Unavailable,
                format_args!("it has no device {index}; it has {count}, numbered from 0"),
            ));
        }
        let device = Device::leak(
            self.backend.name(),
            index,
            listed[index as usize].kind(),
            self.path.clone(),
            self.backend.open(index).map_err(Error::from_backend)?,
        );
        devices.push(device);
        Ok(device)
    }
}
