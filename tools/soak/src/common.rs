//! What the workers have in common.

use crate::check::same;
use anyhow::Result;
use einkorn::prelude::*;
use parking_lot::Mutex;
use std::sync::atomic::AtomicU64;

pub const BINS: usize = 61;

/// A view with work still queued on it, and what it will hold.
pub type PendingView = (View<u32, 1>, Vec<u32>);

pub struct Common<'a> {
    pub space: Space,
    /// The other end of copies. Every worker shares its pool of threads.
    pub host: Space,
    /// Only read. It holds `entries`.
    pub table: View<u32, 1>,
    pub entries: Vec<u32>,
    /// The deliberate faults so far.
    pub faults: AtomicU64,
    pub bins: AtomicView<'a, u32, 1>,
    pub counted: Mutex<[u32; BINS]>,
    pub left_behind: Mutex<Option<PendingView>>,
}

impl<'a> Common<'a> {
    /// The view that all workers add to at once.
    pub fn tally(space: &Space) -> Result<View<u32, 1>> {
        Ok(View::zeros(space, "tally", [BINS])?)
    }

    pub fn new(space: &Space, bins: AtomicView<'a, u32, 1>) -> Result<Self> {
        let entries = Vec::from_iter((0..1009).map(|entry| entry * entry));
        Ok(Self {
            space: space.clone(),
            host: Space::open("threads")?,
            table: View::from_slice(space, "table", [entries.len()], &entries)?,
            entries,
            faults: AtomicU64::new(0),
            bins,
            counted: Mutex::new([0; BINS]),
            left_behind: Mutex::new(None),
        })
    }

    /// Returns the number of faults, and what the tally should hold.
    pub fn close(self) -> Result<(u64, [u32; BINS])> {
        same("the shared table", &self.table.to_vec()?, self.entries)?;
        Ok((self.faults.into_inner(), self.counted.into_inner()))
    }
}
