//! `Vec`s of things that hold views, and slices. A kernel is built anew for each length.

use super::capture::is_copied;
use super::{Arguments, Capture, HoldsViews, Mode, Type};

#[diagnostic::do_not_recommend]
impl<T: HoldsViews> HoldsViews for Vec<T> {}
#[diagnostic::do_not_recommend]
impl<T: HoldsViews> HoldsViews for [T] {}

/// The localised items, on the chunk's heap.
///
/// # Safety
///
/// As for [`Capture::localize`].
#[cfg_attr(not(debug_assertions), inline(always))]
unsafe fn localize_items<T: Capture>(items: &[T], mode: &mut Mode) -> *mut [T] {
    // SAFETY: the heap outlives the chunk, and gives room for each item and its storage.
    unsafe {
        let (copies, storage) =
            ((*mode.heap).allocate::<T>(items.len()), (*mode.heap).allocate::<T::Storage>(items.len()));
        let was_in_list = std::mem::replace(&mut mode.is_in_list, true);
        for (position, item) in items.iter().enumerate() {
            copies.add(position).write(item.localize(storage.add(position), mode));
        }
        mode.is_in_list = was_in_list;
        std::ptr::slice_from_raw_parts_mut(copies, items.len())
    }
}

macro_rules! lists {
    ($($list:ty: $bound:ident, $ty:expr, |$items:ident, $mode:ident| $localized:expr;)*) => {$(
        // SAFETY: the length, and then the items in order.
        unsafe impl<T: $bound + Capture> Capture for $list {
            const WORDS: Option<usize> = None;
            type Storage = ();

            fn ty() -> Type {
                $ty(Type::List(T::ty))
            }

            fn gather(&self, into: &mut Arguments) {
                self.iter().for_each(|item| item.gather(into));
            }

            fn shape(&self, into: &mut Vec<usize>) {
                into.push(self.len());
                if T::WORDS.is_none() {
                    self.iter().for_each(|item| item.shape(into));
                }
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            unsafe fn localize(&self, _: *mut (), $mode: &mut Mode) -> Self {
                let $items = self;
                // SAFETY: the caller's promises carry over, so no `Vec` frees or grows the heap's memory.
                unsafe { $localized }
            }
        }
    )*};
}

fn reference<const MUTABLE: bool>(target: Type) -> Type {
    Type::Reference { target: target.into(), mutable: MUTABLE }
}

lists! {
    Vec<T>: HoldsViews, std::convert::identity, |items, mode| Vec::from_raw_parts(localize_items(items, mode).cast(), items.len(), items.len());
    &[T]: Sized, reference::<false>, |items, mode| match const { is_copied::<T>() } {
        true => items,
        false => &*mode.shared(#[inline(always)] |mode| localize_items(items, mode)),
    };
    &mut [T]: HoldsViews, reference::<true>, |items, mode| &mut *localize_items(items, mode);
}
