//! A report on every backend that the program can find.

use super::Space;
use super::registry::{Entry, REGISTRY, Rejection, read_settings};
use crate::Result;
use einkorn_abi::Backend;
use std::fmt;
use std::path::PathBuf;

/// Where the program looked for plugins, and what it found. `{}` prints the brief form, and `{:#}` the verbose one.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Discovery {
    /// The folders searched, in order.
    pub folders: Vec<PathBuf>,
    /// The backends that are built in or were loaded.
    pub backends: Vec<BackendReport>,
    /// The files that are named like a backend and are damaged, or could not be loaded.
    pub rejected: Vec<RejectedFile>,
}

/// One backend.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BackendReport {
    /// The name that [`Space::open`] takes.
    pub name: &'static str,
    /// The plugin file, or `None` if the backend is built in.
    pub path: Option<PathBuf>,
    /// The version of the plugin's package, or of Einkorn if the backend is built in. The first plugins state none.
    pub version: Option<&'static str>,
    /// The version of `einkorn-abi` that it was built with.
    pub abi_version: &'static str,
    /// The files of the same name that were found and are not used.
    pub shadows: Vec<PathBuf>,
    /// Its devices, in the order of their numbers.
    pub devices: Vec<DeviceReport>,
    /// The first device, or why it does not open.
    pub space: Result<Space>,
}

/// One device of a backend.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DeviceReport {
    /// The name that its driver gives.
    pub name: String,
    /// What sort of hardware it is.
    pub kind: DeviceKind,
}

/// What sort of hardware a device is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DeviceKind {
    /// The CPU, running the code that rustc compiled.
    Host,
    /// A real GPU.
    Gpu,
    /// A GPU interface served by the CPU. [`Space::auto`] never chooses one.
    Emulated,
}

impl DeviceKind {
    fn of(kind: einkorn_abi::DeviceKind) -> Self {
        match kind {
            einkorn_abi::DeviceKind::Host => Self::Host,
            einkorn_abi::DeviceKind::Gpu => Self::Gpu,
            einkorn_abi::DeviceKind::Emulated => Self::Emulated,
        }
    }
}

impl Space {
    /// What sort of hardware this space runs on.
    pub fn device_kind(&self) -> DeviceKind {
        DeviceKind::of(self.device.kind)
    }
}

/// A file that is not a usable plugin.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RejectedFile {
    /// The file.
    pub path: PathBuf,
    /// Why it was rejected, in one line.
    pub reason: String,
    /// The files of the same name further down the search path. None is used in its place.
    pub shadows: Vec<PathBuf>,
}

/// Opens the first device of every backend, which starts every driver.
pub fn discover() -> Discovery {
    let shadows = |name: &str| {
        Vec::from_iter(REGISTRY.shadowed.iter().filter(|file| file.is_named(name)).map(|file| file.path.clone()))
    };
    let report = |entry: &&'static Entry| {
        let describe = |device: einkorn_abi::Device| DeviceReport {
            name: device.name().to_owned(),
            kind: DeviceKind::of(device.kind()),
        };
        BackendReport {
            name: entry.backend.name(),
            path: entry.path.clone(),
            version: if entry.path.is_some() { entry.backend.version() } else { Some(env!("CARGO_PKG_VERSION")) },
            abi_version: entry.backend.abi_version(),
            shadows: shadows(entry.backend.name()),
            devices: entry.devices().into_iter().flatten().map(describe).collect(),
            space: read_settings().and_then(|()| entry.try_open(0)).map(Space::on),
        }
    };
    let rejected = REGISTRY.rejections.iter().map(|Rejection { file, reason }| RejectedFile {
        path: file.path.clone(),
        reason: reason.clone(),
        shadows: shadows(&file.name),
    });
    let damaged = REGISTRY.shadowed.iter().filter_map(|file| {
        let reason = Backend::check_whole(&file.path).err()?.to_string();
        Some(RejectedFile { path: file.path.clone(), reason, shadows: Vec::new() })
    });
    Discovery {
        folders: REGISTRY.folders.clone(),
        backends: REGISTRY.entries.iter().map(report).collect(),
        rejected: rejected.chain(damaged).collect(),
    }
}

/// Prints the brief configuration of every backend. For the verbose one, print [`discover`]'s result with `{:#}`.
pub fn print_configuration() {
    println!("{}", discover());
}

impl fmt::Display for Discovery {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for BackendReport { name, path, version, abi_version, shadows, devices, space } in &self.backends {
            let file = path.as_ref().map_or("built in".into(), |path| path.to_string_lossy());
            let allocation = format!("{file}, version {}, ABI {abi_version}", version.unwrap_or("not stated"));
            match space {
                Ok(space) if f.alternate() => writeln!(f, "{:#}\n{name} is {allocation}", space.configuration())?,
                Ok(space) => writeln!(f, "{}\n{name} is {allocation}", space.configuration())?,
                Err(reason) => writeln!(f, "{name} is unavailable: {reason} ({allocation})")?,
            }
            write_shadows(f, shadows)?;
            for (index, device) in devices.iter().enumerate().skip(1) {
                writeln!(f, "{name}:{index} is {}", device.name)?;
            }
            writeln!(f)?;
        }
        for RejectedFile { path, reason, shadows } in &self.rejected {
            writeln!(f, "Rejected {}: {reason}", path.display())?;
            write_shadows(f, shadows)?;
        }
        write!(f, "Looked for plugins in:")?;
        self.folders.iter().try_for_each(|folder| write!(f, "\n  {}", folder.display()))
    }
}

fn write_shadows(f: &mut fmt::Formatter<'_>, files: &[PathBuf]) -> fmt::Result {
    files.iter().try_for_each(|file| writeln!(f, "It shadows {}", file.display()))
}
