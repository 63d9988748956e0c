//! Loads backends, and keeps each one and its open devices for the life of the program.

use super::search::{self, PluginFile, file_name};
use super::{Placement, exit};
use crate::device::{Device, process};
use crate::{Error, ErrorKind, Result};
use einkorn_abi::{Backend, DeviceKind};
use parking_lot::Mutex;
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
    pub file: PluginFile,
    pub reason: String,
}

pub(super) struct Registry {
    pub folders: Vec<PathBuf>,
    pub entries: Vec<&'static Entry>,
    pub rejections: Vec<Rejection>,
    /// The files that gave way to another of their name, or to a built-in backend. None has been loaded.
    pub shadowed: Vec<PluginFile>,
}

pub(super) static REGISTRY: LazyLock<Registry> = LazyLock::new(Registry::search);

impl Registry {
    /// The first file of a name is the only one that is tried, so a damaged plugin never gives way to another copy.
    fn search() -> Self {
        let built_in = [Backend::linked::<einkorn_host::Serial>(), Backend::linked::<einkorn_host::Threads>()];
        let is_built_in = |name: &str| built_in.iter().any(|backend| backend.name().eq_ignore_ascii_case(name));
        let folders = search::folders();
        let files = Vec::from_iter(folders.iter().flat_map(|folder| search::files_in(folder)));
        let mut registry = Self { folders, entries: Vec::new(), rejections: Vec::new(), shadowed: Vec::new() };
        for file in files {
            // An installation's copy of a built-in backend is left from another release, and nobody chose it.
            if registry.has_tried(&file.name) || (is_built_in(&file.name) && file.is_installed()) {
                registry.shadowed.push(file);
            } else {
                registry.add(file);
            }
        }
        for backend in built_in {
            if !registry.has_tried(backend.name()) {
                registry.entries.push(Entry::leak(backend, None));
            }
        }
        // The host comes first, then the others by priority.
        let rank = |backend: Backend| backend.priority().wrapping_neg();
        registry.entries.sort_by_key(|entry| (rank(entry.backend), entry.backend.name()));
        registry
    }

    fn add(&mut self, file: PluginFile) {
        // SAFETY: whoever can write to these folders, or set the variable, is trusted as the program itself is.
        let reason = match unsafe { load_once(&file.path) }.map(|entry| (entry, entry.backend.name())) {
            Ok((entry, name)) if name == file.name => return self.entries.push(entry),
            Ok((_, name)) => format!("it holds the backend `{name}`; name it {}", file_name(name)),
            Err(failure) => failure.to_string(),
        };
        tracing::warn!(path = %file.path.display(), reason, "a plugin was rejected");
        self.rejections.push(Rejection { file, reason });
    }

    fn get(&self, name: &str) -> Option<&'static Entry> {
        self.entries.iter().copied().find(|entry| entry.backend.name().eq_ignore_ascii_case(name))
    }

    fn rejection(&self, name: &str) -> Option<&Rejection> {
        self.rejections.iter().find(|rejection| rejection.file.is_named(name))
    }

    fn has_tried(&self, name: &str) -> bool {
        self.get(name).is_some() || self.rejection(name).is_some()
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
        let reason = match REGISTRY.rejection(name) {
            Some(Rejection { file, reason }) => format!("{} was rejected: {reason}; replace or delete it", file.path.display()),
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
        let devices = entry.devices().unwrap_or_default();
        if devices.first().is_some_and(|device| device.kind() == DeviceKind::Gpu) {
            match entry.open(placement.choose(entry.backend.name(), &devices)?) {
                Ok(device) => return Ok(Some(device)),
                Err(error) => tracing::warn!(%error, "a GPU was passed over"),
            }
        }
    }
    Ok(None)
}

/// The host, for slices and temporaries.
pub(crate) fn staging_device() -> Result<&'static Device> {
    static SERIAL: LazyLock<&Entry> = LazyLock::new(|| Entry::leak(Backend::linked::<einkorn_host::Serial>(), None));
    SERIAL.open(0)
}

/// A bad value is no backend's fault.
pub(super) fn read_settings() -> Result<()> {
    crate::instruction_set::check_settings()
        .and_then(|()| crate::checking::check_settings())
        .and_then(|()| crate::jit::check_settings())
        .and_then(|()| crate::profile::start().map(drop))
}

impl Entry {
    pub fn leak(backend: Backend, path: Option<PathBuf>) -> &'static Self {
        process::stay_loaded();
        Box::leak(Box::new(Self { backend, path, devices: Mutex::default() }))
    }

    pub fn devices(&self) -> Result<Vec<einkorn_abi::Device>> {
        process::devices(self.backend)
    }

    /// If the devices cannot be listed, opening one gives the reason.
    pub fn place(&self, placement: Placement) -> Result<u32> {
        match placement {
            Placement::First => Ok(0),
            _ => placement.choose(self.backend.name(), &self.devices().unwrap_or_default()),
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
            return device.check_not_inherited().map(|()| device);
        }
        let listed = self.devices()?;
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
        devices.push(exit::awaited(device));
        Ok(device)
    }
}
