//! Compiled kernels, kept on disk from one run to the next.
//!
//! An entry is one file, named by a hash of all that decides the binary, which holds a checksum and then the binary.
//! Nothing here can fail a launch: whatever goes wrong costs a compile and a warning.

use blake3::Hash;
use einkorn_abi::{Fact, Result, settings};
use std::fs::{self, DirBuilder, File, Metadata};
use std::io::{self, ErrorKind, Read, Write};
use std::path::PathBuf;
use std::sync::LazyLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::SystemTime;

const LIMIT_BYTES: u64 = 256 << 20;
const SUFFIX: &str = ".kernel";

/// All that decides what a compiler makes.
pub struct Key(Hash);

impl Key {
    /// Takes the facts named `device`, `driver` and `compiler` from the configuration.
    pub fn new(configuration: &[Fact], options: &str, source: &str) -> Self {
        let toolchain = configuration.iter().filter(|fact| matches!(fact.key(), "device" | "driver" | "compiler"));
        let mut hasher = blake3::Hasher::new_derive_key("einkorn kernel cache, format 1");
        for part in toolchain.map(|fact| fact.value()).chain([options, source]) {
            // The length keeps the end of one part from passing for the start of the next.
            hasher.update(&(part.len() as u64).to_le_bytes()).update(part.as_bytes());
        }
        Self(hasher.finalize())
    }

    /// It depends on the key, so that an entry under another's name is refused too.
    fn checksum(&self, binary: &[u8]) -> Hash {
        blake3::keyed_hash(self.0.as_bytes(), binary)
    }
}

/// Gives the binary kept under `key` to `load`. If there is none or `load` refuses it, calls `compile` and keeps what
/// `save` makes of the result. `save` may be slow, so it is called only if there is somewhere to write.
pub fn cached<T>(
    key: &Key,
    load: impl FnOnce(&[u8]) -> Result<T>,
    compile: impl FnOnce() -> Result<T>,
    save: impl FnOnce(&T) -> Result<Vec<u8>>,
) -> Result<T> {
    static CACHE: LazyLock<Option<Cache>> = LazyLock::new(Cache::from_environment);
    match &*CACHE {
        Some(cache) => cache.get(key, load, compile, save),
        None => compile(),
    }
}

struct Cache {
    folder: PathBuf,
    limit_bytes: u64,
    /// How much more this process may write before it measures the folder again.
    allowance: AtomicU64,
    /// A folder that cannot be used is reported once, and not for each kernel.
    has_warned: AtomicBool,
}

impl Cache {
    fn new(folder: PathBuf, limit_bytes: u64) -> Self {
        Self { folder, limit_bytes, allowance: AtomicU64::new(0), has_warned: AtomicBool::new(false) }
    }

    fn from_environment() -> Option<Self> {
        let folder = match settings::CACHE_DIR.get().map(|value| value.switch().map_err(|_| value.path())) {
            Some(Ok(false)) => return None,
            Some(Ok(true)) | None => directories::BaseDirs::new().map(|user| user.cache_dir().join("einkorn")),
            Some(Err(folder)) => Some(folder),
        };
        if folder.is_none() {
            tracing::warn!("compiled kernels are not kept, as the user has no cache folder; set EINKORN_CACHE_DIR");
        }
        folder.map(|folder| Self::new(folder, LIMIT_BYTES))
    }

    fn get<T>(
        &self,
        key: &Key,
        load: impl FnOnce(&[u8]) -> Result<T>,
        compile: impl FnOnce() -> Result<T>,
        save: impl FnOnce(&T) -> Result<Vec<u8>>,
    ) -> Result<T> {
        if let Err(error) = self.prepare_folder() {
            self.warn_of_folder(&error);
            return compile();
        }
        match self.read(key).and_then(|binary| load(&binary).map_err(io::Error::other)) {
            Ok(loaded) => return Ok(loaded),
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            Err(error) => tracing::warn!(path = %self.path(key).display(), %error, "a cached kernel is compiled again"),
        }
        let compiled = compile()?;
        if let Err(error) = self.write(key, || save(&compiled)) {
            self.warn_of_folder(&error);
        }
        Ok(compiled)
    }

    fn warn_of_folder(&self, error: &io::Error) {
        if !self.has_warned.swap(true, Relaxed) {
            let folder = self.folder.display();
            tracing::warn!(%folder, %error, "compiled kernels are not kept; EINKORN_CACHE_DIR can name another folder");
        }
    }

    fn path(&self, key: &Key) -> PathBuf {
        self.folder.join(format!("{}{SUFFIX}", key.0))
    }

    fn prepare_folder(&self) -> io::Result<()> {
        let mut builder = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(&self.folder)?;
        check_private(&fs::metadata(&self.folder)?)
    }

    fn read(&self, key: &Key) -> io::Result<Vec<u8>> {
        let mut file = File::open(self.path(key))?;
        // The open file is checked too, as whoever can write a parent folder could have swapped this one.
        check_private(&file.metadata()?)?;
        let (mut checksum, mut binary) = ([0; blake3::OUT_LEN], Vec::new());
        file.read_exact(&mut checksum)?;
        file.read_to_end(&mut binary)?;
        if key.checksum(&binary) != checksum {
            return Err(io::Error::other("its checksum is wrong"));
        }
        // Eviction goes by this time. A read-only cache serves without it.
        _ = file.set_modified(SystemTime::now());
        Ok(binary)
    }

    /// There is no sync to disk, as the checksum catches an entry that a crash has cut short.
    fn write(&self, key: &Key, binary: impl FnOnce() -> Result<Vec<u8>>) -> io::Result<()> {
        // Only the user can open the draft. It is named like an entry, so that one left by a crash is evicted.
        let mut draft = tempfile::Builder::new().prefix(&key.0.to_string()).suffix(SUFFIX).tempfile_in(&self.folder)?;
        let binary = binary().map_err(io::Error::other)?;
        draft.write_all(key.checksum(&binary).as_bytes())?;
        draft.write_all(&binary)?;
        draft.persist(self.path(key))?;
        let bytes = (blake3::OUT_LEN + binary.len()) as u64;
        if self.allowance.fetch_update(Relaxed, Relaxed, |left| left.checked_sub(bytes)).is_err() {
            let allowance = self.limit_bytes / 8;
            self.evict_down_to(self.limit_bytes - allowance)?;
            self.allowance.store(allowance, Relaxed);
        }
        Ok(())
    }

    /// Removes the entries unused for longest. The user may keep other files in the folder.
    fn evict_down_to(&self, bytes: u64) -> io::Result<()> {
        let describe = |file: fs::DirEntry| {
            file.file_name().to_str().filter(|name| is_entry(name))?;
            let metadata = file.metadata().ok()?;
            Some((metadata.modified().ok()?, metadata.len(), file.path()))
        };
        let mut entries: Vec<_> = fs::read_dir(&self.folder)?.flatten().filter_map(describe).collect();
        entries.sort_unstable();
        let mut total = 0;
        for (_, len, path) in entries.iter().rev() {
            total += len;
            if total > bytes {
                // Another process may have been quicker.
                _ = fs::remove_file(path);
            }
        }
        Ok(())
    }
}

fn is_entry(name: &str) -> bool {
    name.ends_with(SUFFIX) && name.get(..2 * blake3::OUT_LEN).is_some_and(|hex| Hash::from_hex(hex).is_ok())
}

/// An entry is code that this process runs, so nobody else may have had the chance to write it.
#[cfg(unix)]
fn check_private(metadata: &Metadata) -> io::Result<()> {
    use std::os::unix::fs::MetadataExt;
    // SAFETY: the call has no arguments, and cannot fail.
    if metadata.uid() != unsafe { libc::geteuid() } {
        return Err(io::Error::other("it belongs to another user"));
    }
    if metadata.mode() & 0o022 != 0 {
        return Err(io::Error::other("other users can write to it"));
    }
    Ok(())
}

/// Files inherit the access rules of the user's profile.
#[cfg(not(unix))]
fn check_private(_: &Metadata) -> io::Result<()> {
    Ok(())
}

#[cfg(all(test, unix))]
mod tests;
