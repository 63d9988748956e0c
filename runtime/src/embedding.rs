//! What a package for another language brings with it.

use einkorn_cpu::Cache;
use std::path::PathBuf;
use std::sync::OnceLock;

pub struct Embedding {
    /// It is searched in place of the executable's folders, which are the interpreter's.
    pub plugins: PathBuf,
    pub llvm: PathBuf,
    pub cache: Cache,
}

static EMBEDDING: OnceLock<Embedding> = OnceLock::new();

/// Only the first call counts, and only before a space is opened.
///
/// # Safety
///
/// The files are what they stand for, and the cache gives back only what it was given.
pub unsafe fn embed(embedding: Embedding) {
    _ = EMBEDDING.set(embedding);
}

pub(crate) fn get() -> Option<&'static Embedding> {
    EMBEDDING.get()
}
