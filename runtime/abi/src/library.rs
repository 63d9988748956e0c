//! Opens plugin files.

use crate::tables::{BackendTableRef, Imported, table_of};
use crate::telemetry::Telemetry;
use crate::{Device, ExecutionSpace, Failure, Plugin, Result};
use abi_stable::library::{AbiHeaderRef, LibraryError, ROOT_MODULE_LOADER_NAME_WITH_NUL};
use object::{Object, ObjectSegment, ReadCache};
use std::error::Error;
use std::fs::File;
use std::path::Path;

/// A [`Plugin`] as the runtime holds it, whether it was linked in or loaded.
#[derive(Clone, Copy)]
pub struct Backend(BackendTableRef);

impl Backend {
    /// A plugin linked into this program.
    pub fn linked<P: Plugin>() -> Self {
        Self(table_of::<P>())
    }

    /// Loads a plugin file for good. A failure's message is one line.
    ///
    /// # Safety
    ///
    /// Loading runs the library's initialisers, so the file must be one that the user trusts.
    pub unsafe fn load(path: &Path) -> Result<Self> {
        // An absolute path keeps the system's library search out of it.
        let path = std::path::absolute(path).map_err(Failure::unavailable)?;
        check_whole(&path)?;
        // SAFETY: the caller trusts the file.
        let library = unsafe { libloading::Library::new(&path) }
            .map_err(|error| Failure::unavailable(error.source().unwrap_or(&error)))?;
        let library = Box::leak(Box::new(library));
        // SAFETY: a symbol of this name is an `abi_stable` header, and the library is never unloaded.
        let header = unsafe { library.get::<AbiHeaderRef>(ROOT_MODULE_LOADER_NAME_WITH_NUL.as_bytes()) }
            .map_err(|_| Failure::unavailable("it is a library, but exports no Einkorn backend"))?;
        let table: BackendTableRef = header.upgrade().and_then(|header| header.init_root_module()).map_err(mismatch)?;
        table.attach()(Telemetry::HOST);
        Ok(Self(table))
    }

    /// See [`Plugin::NAME`].
    pub fn name(self) -> &'static str {
        self.0.name().as_str()
    }

    /// See [`Plugin::PRIORITY`].
    pub fn priority(self) -> u32 {
        self.0.priority()
    }

    /// See [`Plugin::devices`].
    pub fn devices(self) -> Result<Vec<Device>> {
        self.0.devices()().map(Vec::from).into()
    }

    /// See [`Plugin::open`].
    pub fn open(self, index: u32) -> Result<Box<dyn ExecutionSpace>> {
        Imported::space(self.0.open()(index).into_result()?)
    }
}

/// The system's loader maps a truncated library and then dies of SIGBUS, so the length is checked first.
fn check_whole(path: &Path) -> Result {
    let file = File::open(path).map_err(Failure::unavailable)?;
    let len = file.metadata().map_err(Failure::unavailable)?.len();
    if len == 0 {
        return Err(Failure::unavailable("the file is empty"));
    }
    let reader = ReadCache::new(file);
    let library = object::File::parse(&reader)
        .map_err(|error| Failure::unavailable(format_args!("it is not a library, or is truncated ({error})")))?;
    let ends = library.segments().map(|segment| segment.file_range()).map(|(start, size)| start.saturating_add(size));
    match ends.max() {
        Some(end) if end > len => Err(Failure::unavailable(format_args!("it is truncated: {len} of {end} bytes"))),
        _ => Ok(()),
    }
}

/// `abi_stable` explains a mismatch in hundreds of lines.
fn mismatch(error: LibraryError) -> Failure {
    Failure::unavailable(match error {
        LibraryError::IncompatibleVersionNumber { expected_version, actual_version, .. } => {
            format!("it has ABI version {actual_version}, and this program needs {}.x", expected_version.major)
        }
        LibraryError::RootModule { .. } => "it panicked while it was loaded".to_owned(),
        _ => format!(
            "its interface is not Einkorn's ABI version {}; rebuild it against this release",
            env!("CARGO_PKG_VERSION_MAJOR")
        ),
    })
}
