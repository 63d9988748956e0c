//! Opens plugin files.

use crate::exported::table_of;
use crate::imported::Imported;
use crate::tables::BackendTableRef;
use crate::telemetry::Telemetry;
use crate::{Device, ExecutionSpace, Failure, Plugin, Result};
use abi_stable::library::{AbiHeaderRef, LibraryError, ROOT_MODULE_LOADER_NAME_WITH_NUL};
use object::{Object, ObjectSegment, ReadCache};
use std::error::Error;
use std::ffi::{CStr, c_char};
use std::fs::File;
use std::path::Path;

/// A [`Plugin`] as the runtime holds it, whether it was linked in or loaded.
#[derive(Clone, Copy)]
pub struct Backend {
    table: BackendTableRef,
    version: Option<&'static str>,
    abi_version: &'static str,
}

impl Backend {
    /// A plugin linked into this program.
    pub fn linked<P: Plugin>() -> Self {
        Self { table: table_of::<P>(), version: None, abi_version: env!("CARGO_PKG_VERSION") }
    }

    /// Loads a plugin file for good. A failure's message is one line.
    ///
    /// # Safety
    ///
    /// Loading runs the library's initialisers, so the file must be one that the user trusts.
    pub unsafe fn load(path: &Path) -> Result<Self> {
        // An absolute path keeps the system's library search out of it.
        let path = std::path::absolute(path).map_err(Failure::unavailable)?;
        Self::check_whole(&path)?;
        // SAFETY: the caller trusts the file.
        let library = unsafe { libloading::Library::new(&path) }
            .map_err(|error| Failure::unavailable(error.source().unwrap_or(&error)))?;
        let library = Box::leak(Box::new(library));
        // SAFETY: a symbol of this name is an `abi_stable` header, and the library is never unloaded.
        let header = unsafe { library.get::<AbiHeaderRef>(ROOT_MODULE_LOADER_NAME_WITH_NUL.as_bytes()) }
            .map_err(|_| Failure::unavailable("it is a library, but exports no Einkorn backend"))?;
        let header = header.upgrade().map_err(mismatch)?;
        let table: BackendTableRef = header.init_root_module().map_err(mismatch)?;
        table.attach()(Telemetry::HOST);
        // SAFETY: `export_backend!` gives this name to a function that returns a string of the library's.
        let version = unsafe {
            let function = library.get::<extern "C" fn() -> *const c_char>(c"einkorn_plugin_version_1");
            function.ok().map(|function| CStr::from_ptr(function()))
        };
        let version = version.and_then(|text| text.to_str().ok());
        Ok(Self { table, version, abi_version: header.version_strings().version.as_str() })
    }

    /// Runs none of the file's code. The system's loader maps a truncated library and then dies of SIGBUS, so
    /// the length is checked first.
    pub fn check_whole(path: &Path) -> Result {
        let file = File::open(path).map_err(Failure::unavailable)?;
        let len = file.metadata().map_err(Failure::unavailable)?.len();
        if len == 0 {
            return Err(Failure::unavailable("the file is empty"));
        }
        let reader = ReadCache::new(file);
        let library = object::File::parse(&reader)
            .map_err(|error| Failure::unavailable(format_args!("it is not a library, or is truncated ({error})")))?;
        let ends =
            library.segments().map(|segment| segment.file_range()).map(|(start, size)| start.saturating_add(size));
        match ends.max() {
            Some(end) if end > len => Err(Failure::unavailable(format_args!("it is truncated: {len} of {end} bytes"))),
            _ => Ok(()),
        }
    }

    /// The version of a plugin file's own package, if the file states it.
    pub fn version(self) -> Option<&'static str> {
        self.version
    }

    /// The version of this crate that it was built with.
    pub fn abi_version(self) -> &'static str {
        self.abi_version
    }

    /// See [`Plugin::NAME`].
    pub fn name(self) -> &'static str {
        self.table.name().as_str()
    }

    /// See [`Plugin::PRIORITY`].
    pub fn priority(self) -> u32 {
        self.table.priority()
    }

    /// See [`Plugin::devices`].
    pub fn devices(self) -> Result<Vec<Device>> {
        self.table.devices()().map(Vec::from).into()
    }

    /// See [`Plugin::open`].
    pub fn open(self, index: u32) -> Result<Box<dyn ExecutionSpace>> {
        Imported::space(self.table.open()(index).into_result()?)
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
