//! Buffers that each thread reuses, so that a launch allocates nothing.

use crate::{Error, ErrorKind, Result};
use std::cell::Cell;
use std::thread::LocalKey;

#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct Line(#[expect(dead_code)] [u8; 64]);

thread_local! {
    pub(super) static SCRATCH: Cell<Vec<Line>> = const { Cell::new(Vec::new()) };
    pub(super) static PARTIALS: Cell<Vec<Line>> = const { Cell::new(Vec::new()) };
}

/// Zeroed bytes on loan from a thread's reusable buffer.
pub(super) struct Arena(Vec<Line>, &'static LocalKey<Cell<Vec<Line>>>);

impl Arena {
    #[inline]
    pub fn new(key: &'static LocalKey<Cell<Vec<Line>>>, bytes: usize) -> Result<Option<Self>> {
        (bytes > 0).then(|| Self::borrow(key, bytes)).transpose()
    }

    fn borrow(key: &'static LocalKey<Cell<Vec<Line>>>, bytes: usize) -> Result<Self> {
        let mut lines = key.try_with(Cell::take).unwrap_or_default();
        lines.clear();
        let len = bytes.div_ceil(size_of::<Line>());
        if lines.try_reserve_exact(len).is_err() {
            return Err(Error::new(
                ErrorKind::OutOfMemory,
                format_args!("the host has no room for a worker's {bytes} bytes"),
            ));
        }
        lines.resize(len, Line([0; 64]));
        Ok(Self(lines, key))
    }

    #[inline]
    pub fn start(arena: &mut Option<Self>) -> *mut u8 {
        arena.as_mut().map_or(std::ptr::dangling_mut::<Line>(), |arena| arena.0.as_mut_ptr()).cast()
    }
}

impl Drop for Arena {
    fn drop(&mut self) {
        _ = self.1.try_with(|slot| slot.set(std::mem::take(&mut self.0)));
    }
}
