//! The first and the last step of a private copy: filling it with an identity, and merging it into its view.

use crate::Number;
use crate::types::Mirrored;
use einkorn_ir::{AtomicOp, Binary, Scalar};
use std::ops::Range;

/// The scalars that are merged at once, which stay in the nearest cache.
pub(super) const BLOCK: usize = 512;

/// Copies that lie at equal distances.
#[derive(Clone, Copy)]
pub(super) struct Copies {
    pub start: *mut u8,
    pub pitch: usize,
    pub count: usize,
}

macro_rules! with_type {
    ($scalar:expr, $T:ident => $body:expr) => {
        with_type!($scalar, $T => $body; I8 i8, I16 i16, I32 i32, I64 i64, Isize isize, U8 u8, U16 u16, U32 u32,
            U64 u64, Usize usize, F32 f32, F64 f64)
    };
    ($scalar:expr, $T:ident => $body:expr; $($name:ident $type:ty),*) => {
        match $scalar {
            $(Scalar::$name => {
                type $T = $type;
                $body
            })*
            _ => unreachable!("only numbers have atomic arithmetic"),
        }
    };
}

impl Mirrored {
    /// # Safety
    ///
    /// `copy` is the start of a worker's copy, which nothing else is using.
    pub(super) unsafe fn reset(&self, copy: *mut u8) {
        // SAFETY: as the caller promises.
        with_type!(self.accumulation.ty, T => unsafe { self.reset_as::<T>(copy) })
    }

    unsafe fn reset_as<T: Number>(&self, copy: *mut u8) {
        // SAFETY: this view's part of the copy is aligned, and has this many scalars.
        let scalars = unsafe { std::slice::from_raw_parts_mut(copy.add(self.offset).cast(), self.scalars) };
        scalars.fill(T::from_word(self.accumulation.identity()));
    }

    /// Merges some blocks of every copy into the view, and resets them. Those past its end are ignored.
    ///
    /// # Safety
    ///
    /// The view is still borrowed, every copy has been reset, and nothing else is using these blocks.
    pub(super) unsafe fn merge(&self, copies: Copies, blocks: Range<usize>) {
        for first in (blocks.start * BLOCK..self.scalars.min(blocks.end * BLOCK)).step_by(BLOCK) {
            // SAFETY: as the caller promises.
            with_type!(self.accumulation.ty, T => unsafe { self.merge_block::<T>(copies, first) })
        }
    }

    unsafe fn merge_block<T: Number>(&self, copies: Copies, first: usize) {
        let (op, identity) = (self.accumulation.op, self.accumulation.identity());
        let mut totals = [T::from_word(identity); BLOCK];
        let totals = &mut totals[..BLOCK.min(self.scalars - first)];
        for copy in 0..copies.count {
            // SAFETY: the block lies in this view's part of the copy.
            let parts = unsafe {
                let start = copies.start.add(copy * copies.pitch + self.offset).cast::<T>();
                std::slice::from_raw_parts_mut(start.add(first), totals.len())
            };
            // Where neighbouring iterations update neighbouring elements, most of a copy is untouched.
            if parts.iter().fold(0, |changes, &part| changes | (T::to_word(part) ^ identity)) == 0 {
                continue;
            }
            match op {
                AtomicOp::Add => join(Binary::Add, totals, parts, identity),
                _ => join(op.binary().expect("an accumulation is arithmetic"), totals, parts, identity),
            }
            parts.fill(T::from_word(identity));
        }
        for (position, &total) in totals.iter().enumerate() {
            if T::to_word(total) != identity {
                // SAFETY: only an update changes a copy, so this scalar is in an element of the view, and not in a gap
                // between its strides. Other threads may hold the view, but reach it only atomically.
                unsafe { T::fetch(op, self.data.cast::<T>().add(first + position), total, false) };
            }
        }
    }
}

/// Leaves the identity's very bits where no part has an update, which arithmetic on a NaN need not do.
#[inline(always)]
fn join<T: Number>(op: Binary, totals: &mut [T], parts: &[T], identity: u64) {
    for (total, &part) in totals.iter_mut().zip(parts) {
        *total = if T::to_word(part) == identity { *total } else { T::binary(op, *total, part) };
    }
}
