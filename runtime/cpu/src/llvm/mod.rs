//! LLVM, loaded at run time.

mod api;
mod compile;

use api::Api;
pub use compile::Linked;
use einkorn_abi::settings;
use libloading::Library;
use std::error::Error;
use std::fmt;
use std::path::{Path, PathBuf};

/// From this release on, LLVM's JIT links to the process's `memset` and `memcpy` by itself.
const OLDEST: u32 = 18;

const ARCHITECTURE: &str = if cfg!(target_arch = "aarch64") { "AArch64" } else { "X86" };

/// It is never unloaded. It prints as its version and its file.
pub struct Llvm {
    api: Api,
    version: [u32; 3],
    path: PathBuf,
}

impl Llvm {
    /// The file that the user has named, or else that of the Rust toolchain which built this program.
    pub fn path() -> Result<PathBuf, String> {
        if let Some(named) = settings::LLVM.get() {
            return Ok(named.path());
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
    /// The file is LLVM's shared library, if it is any library, and no other thread is opening it.
    pub unsafe fn open(path: &Path) -> Result<&'static Self, String> {
        let failed = |error: libloading::Error| {
            format!("cannot load LLVM from {}: {}", path.display(), error.source().unwrap_or(&error))
        };
        let mut version = [0; 3];
        // SAFETY: as the caller promises. The library is leaked, so its functions stay valid.
        let api = unsafe {
            let library = Box::leak(Box::new(Library::new(path).map_err(failed)?));
            let (api, [major, minor, patch]) = (Api::of(library).map_err(failed)?, &mut version);
            (api.LLVMGetVersion)(major, minor, patch);
            for part in ["TargetInfo", "Target", "TargetMC", "AsmPrinter"] {
                library.get::<unsafe extern "C" fn()>(format!("LLVMInitialize{ARCHITECTURE}{part}")).map_err(failed)?();
            }
            api
        };
        let llvm = Self { api, version, path: path.to_owned() };
        if version[0] < OLDEST {
            return Err(format!("{llvm} is too old, as it must be {OLDEST} or later"));
        }
        Ok(Box::leak(Box::new(llvm)))
    }
}

impl fmt::Display for Llvm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [major, minor, patch] = self.version;
        write!(f, "LLVM {major}.{minor}.{patch} at {}", self.path.display())
    }
}
