//! Views in host memory, as the IR's interpreter reaches them.

use einkorn_abi::ViewArg;
use einkorn_ir::interpreter::{Memory, Place};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64};

/// The address of each view's first element, and the size of its elements.
pub(super) struct HostViews(Vec<(u64, u32)>);

impl HostViews {
    /// # Safety
    ///
    /// Each place that it is asked for is an aligned scalar of a live view. Others may only read that meanwhile, or use atomics.
    pub unsafe fn new<'a>(views: impl IntoIterator<Item = (&'a ViewArg, u32)>) -> Self {
        let start =
            |(view, size): (&ViewArg, u32)| (view.buffer.0.wrapping_add(view.offset.wrapping_mul(size.into())), size);
        Self(views.into_iter().map(start).collect())
    }
}

/// Applies `$work` to the atomic of a scalar's size.
macro_rules! with_atomic {
    ($views:expr, $at:expr, |$cell:ident| $work:expr) => {
        with_atomic!($views, $at, |$cell| $work, 1 AtomicU8, 2 AtomicU16, 4 AtomicU32, 8 AtomicU64)
    };
    ($views:expr, $at:expr, |$cell:ident| $work:expr, $($size:literal $Atomic:ident),*) => {{
        let (start, element_size) = $views.0[$at.view];
        let address = start + $at.element * u64::from(element_size) + u64::from($at.offset);
        match $at.size {
            $($size => {
                // SAFETY: as the caller of `new` has promised.
                let $cell = unsafe { $Atomic::from_ptr(address as *mut _) };
                $work
            })*
            _ => unreachable!("no scalar has another size"),
        }
    }};
}

#[allow(clippy::useless_conversion, reason = "one of the sizes is the word's")]
impl Memory for HostViews {
    fn load(&mut self, at: Place) -> u64 {
        with_atomic!(self, at, |cell| cell.load(Relaxed).into())
    }

    fn store(&mut self, at: Place, word: u64) {
        with_atomic!(self, at, |cell| cell.store(word as _, Relaxed));
    }

    fn replace(&mut self, at: Place, found: u64, word: u64) -> bool {
        with_atomic!(self, at, |cell| cell.compare_exchange(found as _, word as _, Relaxed, Relaxed).is_ok())
    }
}
