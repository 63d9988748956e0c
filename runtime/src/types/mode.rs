//! What a host launch has established about its views, for one chunk's copy of the captures.

use super::PrivateCopy;
use std::alloc::{Layout, alloc, dealloc, handle_alloc_error};
use std::mem::ManuallyDrop;

/// What a launch needs for one view.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Treatment {
    /// Whether updates to a plain view must be atomic.
    pub atomic: bool,
    /// Whether each team must start by zeroing it.
    pub zeroed: bool,
}

/// Space for the target of one captured reference.
#[repr(C, align(8))]
pub struct Aligned<T>(T);

/// The facts that localised views take on, and the memory that they may claim.
pub struct Mode {
    /// Whether the last stride of every view is 1, and no iterations meet in a written one.
    pub(crate) is_contiguous: bool,
    /// Whether a proof covers every index.
    pub(crate) is_proved: bool,
    /// One for each view, in the order in which they are gathered and localised. They outlive the chunk.
    pub(crate) treatments: *const [Treatment],
    pub(crate) views_seen: usize,
    /// Whether every reference on the way here is mutable.
    pub(crate) writable: bool,
    /// A bit for each atomic operation that must take its fallback.
    pub(crate) fallbacks: u16,
    /// The start of this worker's unclaimed scratch, in a launch over teams.
    pub(crate) scratch: Option<*mut u8>,
    pub(crate) private: PrivateCopy,
    /// The unclaimed parts of three variables, each as large as the captures' whole storage.
    ///
    /// A variable that holds a pointer into itself stays in memory, and with it every constant of this mode. So the
    /// target of a reference goes in one variable, and the targets of its own references in the next.
    pub(crate) levels: [*mut u8; 3],
    /// Whether this is inside an item of a list, which the levels have no space for.
    pub(crate) is_in_list: bool,
    /// It outlives the chunk.
    pub(crate) heap: *mut Heap,
}

/// The memory of a chunk's copies of lists. It is freed with the chunk, and nothing in it is dropped.
#[derive(Default)]
pub(crate) struct Heap(ManuallyDrop<Vec<(*mut u8, Layout)>>);

impl Heap {
    /// Room for `len` values, as a `Vec` of that capacity would have.
    #[inline(never)]
    pub fn allocate<T>(&mut self, len: usize) -> *mut T {
        let layout = Layout::array::<T>(len).expect("a list is short");
        if layout.size() == 0 {
            return std::ptr::dangling_mut();
        }
        // SAFETY: the size is not 0.
        let start = unsafe { alloc(layout) };
        if start.is_null() {
            handle_alloc_error(layout);
        }
        self.0.push((start, layout));
        start.cast()
    }

    /// Out of line, as every kernel would otherwise compile it.
    #[inline(never)]
    fn free(&mut self) {
        // SAFETY: each came from `alloc` with that layout.
        std::mem::take(&mut *self.0).into_iter().for_each(|(start, layout)| unsafe { dealloc(start, layout) });
    }
}

impl Drop for Heap {
    #[inline(always)]
    fn drop(&mut self) {
        if self.0.capacity() > 0 {
            self.free();
        }
    }
}

impl Mode {
    /// Whether the next view's updates must be atomic, although it is no atomic view. No such launch is contiguous.
    #[inline(always)]
    pub(crate) fn next_view_is_contended(&mut self) -> bool {
        self.views_seen += 1;
        // SAFETY: the treatments outlive the chunk.
        !self.is_contiguous && self.writable && unsafe { &*self.treatments }[self.views_seen - 1].atomic
    }

    /// Runs `localize` behind a shared reference.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn shared<R>(&mut self, localize: impl FnOnce(&mut Self) -> R) -> R {
        let writable = std::mem::replace(&mut self.writable, false);
        let localized = localize(self);
        self.writable = writable;
        localized
    }

    /// Steps behind a reference.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn descend(&mut self) {
        self.levels = [self.levels[1], self.levels[2], self.levels[0]];
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn ascend(&mut self) {
        self.levels = [self.levels[2], self.levels[0], self.levels[1]];
    }

    /// Stores the target of a reference where it outlives the localised captures, and never drops it.
    ///
    /// # Safety
    ///
    /// `slot` is a writable part of the captures' storage, and is passed only once.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) unsafe fn place<T>(&mut self, slot: *mut Aligned<T>, target: T) -> *mut T {
        let mut at = slot.cast::<T>();
        // SAFETY: each level has space for all the targets together, and stays aligned to 8 bytes, as their sizes are.
        unsafe {
            if const { align_of::<Aligned<T>>() == 8 } && !self.is_in_list {
                at = self.levels[0].cast();
                self.levels[0] = self.levels[0].add(size_of::<Aligned<T>>());
            }
            at.write(target);
        }
        at
    }
}
