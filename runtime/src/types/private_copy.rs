//! The memory in which one worker of a host launch gathers its atomic updates.

use einkorn_ir::Accumulation;
use std::ptr::NonNull;

/// An atomic view that has private copies. Each mirrors the view's whole span, as a list of scalars.
#[derive(Clone, Copy)]
pub(crate) struct Mirrored {
    pub data: *mut u8,
    pub scalars: usize,
    /// The bytes before this view's part of each worker's copy.
    pub offset: usize,
    pub accumulation: Accumulation,
}

/// One worker's copy of the mirrored views, which is valid for one chunk.
#[derive(Clone, Copy)]
pub(crate) struct PrivateCopy {
    pub start: *mut u8,
    pub views: *const [Mirrored],
}

impl PrivateCopy {
    pub const NONE: Self = Self { start: std::ptr::null_mut(), views: &[] };

    /// The stand-in for the atomic view whose first element is at `data`, if it has one.
    #[inline(never)]
    pub fn find(self, data: *mut u8) -> Option<NonNull<u8>> {
        // SAFETY: the list outlives the chunk.
        let view = unsafe { &*self.views }.iter().find(|view| view.data == data)?;
        NonNull::new(self.start.wrapping_add(view.offset))
    }
}
