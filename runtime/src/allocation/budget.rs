//! Keeps the views of this process within the host's memory.
//!
//! A system grants more memory than it has, and kills the process when the pages are touched. So the bytes are counted.

use crate::{Error, ErrorKind, Result};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

static CLAIMED: AtomicU64 = AtomicU64::new(0);

/// Bytes of the host's memory, which are counted until this is dropped.
pub(crate) struct Claim(u64);

impl Claim {
    pub fn new(bytes: u64) -> Result<Self> {
        let limit = einkorn_host::memory_bytes();
        match CLAIMED.fetch_update(Relaxed, Relaxed, |claimed| claimed.checked_add(bytes).filter(|&all| all <= limit)) {
            Ok(_) => Ok(Self(bytes)),
            Err(claimed) => Err(Error::new(
                ErrorKind::OutOfMemory,
                format_args!(
                    "views already take {claimed} of the {limit} bytes of host memory that this process can have"
                ),
            )),
        }
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        CLAIMED.fetch_sub(self.0, Relaxed);
    }
}
