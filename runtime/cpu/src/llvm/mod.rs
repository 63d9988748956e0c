//! LLVM, loaded at run time.

mod foreign;
mod llvmlite;
mod standard;

use crate::InstructionSet;
use einkorn_abi::settings;
use libloading::Library;
use std::error::Error;
use std::ffi::CStr;
use std::fmt;
use std::path::{Path, PathBuf};

/// From this release on, LLVM's JIT links to the process's `memset` and `memcpy` by itself.
const OLDEST: u32 = 18;

/// Gives the object file that it has kept for a toolchain and a source, or else the one that its last argument makes.
pub type Cache = fn(&str, &str, &dyn Fn() -> Result<Vec<u8>, String>) -> Result<Vec<u8>, String>;

/// What code is compiled for, by LLVM's names.
struct Processor {
    name: &'static CStr,
    features: &'static CStr,
}

/// The machine code of one module, which is freed with this.
pub struct Linked {
    /// One for each name that was asked for.
    pub addresses: Vec<u64>,
    _owner: Box<dyn Send + Sync>,
}

/// One kind of library that holds an LLVM.
trait Toolchain: Sync {
    fn version(&self) -> [u32; 3];

    fn object_file(&'static self, text: &str, processor: &Processor) -> Result<Vec<u8>, String>;

    /// # Safety
    ///
    /// This toolchain has made the object file.
    unsafe fn link(&'static self, object: &[u8], names: &[&CStr]) -> Result<Linked, String>;
}

/// It is never unloaded. It prints as its version and its file.
pub struct Llvm {
    toolchain: &'static dyn Toolchain,
    path: PathBuf,
    cache: Option<Cache>,
}

impl Llvm {
    /// The file that the user has named, or else `own`, or else that of the Rust toolchain which built this program.
    pub fn path(own: Option<&Path>) -> Result<PathBuf, String> {
        if let Some(named) = settings::LLVM.get().map(|named| named.path()).or(own.map(Path::to_owned)) {
            return Ok(named);
        }
        let folder = Path::new(env!("EINKORN_SYSROOT")).join("lib");
        let files = folder.read_dir().into_iter().flatten().flatten();
        // Beside it lies a linker script with a similar name.
        let is_llvm = |name: &str| name.starts_with("libLLVM.so.") || name == "libLLVM.dylib";
        let found = files
            .map(|file| file.path())
            .find(|path| path.file_name().and_then(|name| name.to_str()).is_some_and(is_llvm));
        found.ok_or_else(|| format!("there is no libLLVM in {}", folder.display()))
    }

    /// # Safety
    ///
    /// The file is LLVM's shared library or llvmlite's, if it is any library, and no other thread is opening it. The cache
    /// gives back only what it was given.
    pub unsafe fn open(path: &Path, cache: Option<Cache>) -> Result<&'static Self, String> {
        let failed = |error: libloading::Error| {
            format!("cannot load LLVM from {}: {}", path.display(), error.source().unwrap_or(&error))
        };
        // SAFETY: as the caller promises. The library is leaked, so its functions stay valid.
        let toolchain: &dyn Toolchain = unsafe {
            let library = Box::leak(Box::new(Library::new(path).map_err(failed)?));
            match library.get::<*const ()>(llvmlite::MARK) {
                Ok(_) => Box::leak(Box::new(llvmlite::Api::start(library).map_err(failed)?)),
                Err(_) => Box::leak(Box::new(standard::Api::start(library).map_err(failed)?)),
            }
        };
        let llvm = Self { toolchain, path: path.to_owned(), cache };
        if toolchain.version()[0] < OLDEST {
            return Err(format!("{llvm} is too old, as it must be {OLDEST} or later"));
        }
        Ok(Box::leak(Box::new(llvm)))
    }

    /// From the text of a module to machine code in this process, with the address of each of the `names`.
    pub(crate) fn compile(&self, text: &str, set: InstructionSet, names: &[&CStr]) -> Result<Linked, String> {
        // The features that are left out gain nothing, and a virtual machine may hide them.
        let (name, features) = match set {
            InstructionSet::Baseline if cfg!(target_arch = "x86_64") => (c"x86-64", c""),
            InstructionSet::Baseline => (c"generic", c""),
            InstructionSet::Avx2 => (c"x86-64-v3", c"-f16c,-movbe"),
            InstructionSet::Avx512 => (c"x86-64-v4", c"-movbe"),
        };
        let make = || self.toolchain.object_file(text, &Processor { name, features });
        let toolchain = || format!("{self} for {name:?} with {features:?} in {}", env!("CARGO_PKG_VERSION"));
        let object = self.cache.map_or_else(make, |cache| cache(&toolchain(), text, &make))?;
        // SAFETY: this toolchain has made it, now or in an earlier run.
        unsafe { self.toolchain.link(&object, names) }
    }
}

impl fmt::Display for Llvm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [major, minor, patch] = self.toolchain.version();
        write!(f, "LLVM {major}.{minor}.{patch} at {}", self.path.display())
    }
}
