//! What a kernel can take from around it.

use super::{Aligned, Mode};
use crate::allocation::Allocation;
use einkorn_abi::{Buffer, Memory, ViewArg};
use einkorn_front::Type;
use einkorn_ir::MAX_RANK;
use parking_lot::Mutex;
use std::ops::Range;

/// A type that a kernel can capture: a [`Value`](crate::Value), a view, a reducer, a [`KernelFn`](crate::KernelFn), a
/// reference, an array, a tuple, an option or a slice of these, a `Vec` of views, or a struct or an enum of them with [`#[derive(Capture)]`](macro@crate::Capture).
///
/// # Safety
///
/// Only the derives implement this. Its items must describe the same fields in the same order.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot capture `{Self}`",
    label = "a device cannot use this",
    note = "put `#[derive(Element)]` on a struct or an enum of plain data, or `#[derive(Capture)]` on one that holds views",
    note = "a generic type or an `impl Trait` needs a bound: add `+ Capture`, or for plain data `Element`, `Real` or `Arithmetic`",
    note = "copy a `Vec` of numbers to a view, and put `#[capture(skip)]` on a field that only the host uses",
    note = "to pass a function, wrap it in a closure inside the kernel, as in `|x| f(x)`, or make it with `kernel!`"
)]
pub unsafe trait Capture: Sized + Sync {
    /// The number of scalars, unless there may be a view in it.
    #[doc(hidden)]
    const WORDS: Option<usize>;

    /// Space for the copies that the references in a localised value point to. Where it has no size and there is no
    /// view, a plain copy stands for [`Self::localize`].
    #[doc(hidden)]
    type Storage;

    #[doc(hidden)]
    fn ty() -> Type;

    /// Appends the scalars and the views.
    #[doc(hidden)]
    fn gather(&self, into: &mut Arguments);

    /// Appends what the type leaves open: the length of each list, and the variant of each option or enum of views.
    #[doc(hidden)]
    #[inline]
    fn shape(&self, _into: &mut Vec<usize>) {}

    /// Gives the name of each variant of an enum, with a value of it if it holds only plain data.
    #[doc(hidden)]
    fn each_variant(_visit: &mut dyn FnMut(&'static str, Option<&Self>)) {}

    /// A copy for one chunk of a host launch, in which each view has the constants of `mode`. As the copy lives on the
    /// stack of the loop that uses it, the compiler folds those constants into the loop.
    ///
    /// # Safety
    ///
    /// `storage` is writable and outlives the copy, the copy is never dropped, and `mode` holds for the launch.
    #[doc(hidden)]
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn localize(&self, _storage: *mut Self::Storage, _mode: &mut Mode) -> Self {
        // SAFETY: the copy is never dropped.
        unsafe { std::ptr::read(self) }
    }
}

/// Field access would call a `Deref` impl on the host, where the IR knows nothing of it. The derives implement this
/// trait, which conflicts with the impl below if there is one.
pub trait KernelStructsMustNotImplementDeref {}

impl<T: std::ops::Deref> KernelStructsMustNotImplementDeref for T {}

/// A view, or something with views in it. Only these can be the items of a captured `Vec` or mutable slice.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot capture a `Vec` or a mutable slice of `{Self}`",
    label = "a device cannot use this",
    note = "copy it to a view with `View::from_slice`; a kernel captures a `Vec` only of views, or of types that derive `Capture`"
)]
pub trait HoldsViews {}

#[diagnostic::do_not_recommend]
impl<T: HoldsViews + ?Sized> HoldsViews for &T {}
#[diagnostic::do_not_recommend]
impl<T: HoldsViews + ?Sized> HoldsViews for &mut T {}

pub fn field_type<S, F: Capture>(_: fn(&S) -> &F) -> Type {
    F::ty()
}

pub const fn field_words<S, F: Capture>(_: fn(&S) -> &F) -> Option<usize> {
    F::WORDS
}

/// The [`Capture::WORDS`] of a whole, from those of its parts.
pub const fn total_words(parts: &[Option<usize>]) -> Option<usize> {
    let (mut total, mut rest) = (0_usize, parts);
    while let [first, others @ ..] = rest {
        let Some(words) = *first else { return None };
        (total, rest) = (total.saturating_add(words), others);
    }
    Some(total)
}

/// The captured scalars and views of one launch.
#[derive(Default)]
#[doc(hidden)]
pub struct Arguments {
    pub(crate) words: Vec<u64>,
    pub(crate) views: Vec<ViewArg>,
    /// For each view, its allocation, which the kernel's borrow keeps alive, and the bytes it needs if it is scratch.
    pub(crate) allocations: Vec<(*const Allocation, usize)>,
    /// For each of those views, whether it came from `as_disjoint`.
    pub(crate) disjoint: Vec<bool>,
    /// The lock and the views of each kernel that the launch has by a shared reference, which keeps it alive.
    pub(crate) shared: Vec<(*const Mutex<()>, Range<usize>)>,
}

impl Arguments {
    #[inline]
    pub fn push(&mut self, word: u64) {
        self.words.push(word);
    }

    /// Stands for the scalars of a variant that a value is not.
    pub fn push_zeros(&mut self, count: Option<usize>) {
        self.words.extend(std::iter::repeat_n(0, count.unwrap_or(0)));
    }

    /// Appends a whole buffer as a view of rank 1. It is the runtime's own, so no allocation stands for it.
    pub(crate) fn push_own_view(&mut self, buffer: Buffer, len: u64, in_bounds: bool) {
        let (mut extents, mut strides) = ([1; MAX_RANK], [0; MAX_RANK]);
        (extents[0], strides[0]) = (len, 1);
        self.views.push(ViewArg { memory: Memory::Global, in_bounds, buffer, offset: 0, span: len, extents, strides });
    }

    /// Gathers the captures of a kernel that other launches may use too.
    pub(crate) fn share(&mut self, turn: &Mutex<()>, captures: &impl Capture) {
        let first = self.views.len();
        captures.gather(self);
        self.shared.push((turn, first..self.views.len()));
    }

    pub(crate) fn allocation(&self, view: usize) -> &Allocation {
        // SAFETY: arguments are read only while the kernel that they came from borrows its views.
        unsafe { &*self.allocations[view].0 }
    }
}

/// Whether a plain copy stands for [`Capture::localize`].
pub(super) const fn is_copied<T: Capture>() -> bool {
    T::WORDS.is_some() && size_of::<T::Storage>() == 0
}

pub(crate) fn gathered_words(value: &impl Capture) -> Vec<u64> {
    let mut arguments = Arguments::default();
    value.gather(&mut arguments);
    arguments.words
}

// SAFETY: a reference is described, gathered and localised as its target is.
unsafe impl<T: Capture> Capture for &T {
    const WORDS: Option<usize> = T::WORDS;
    type Storage = (Aligned<T>, T::Storage);

    fn ty() -> Type {
        Type::Reference { target: T::ty().into(), mutable: false }
    }

    #[inline]
    fn gather(&self, into: &mut Arguments) {
        T::gather(self, into);
    }

    #[inline]
    fn shape(&self, into: &mut Vec<usize>) {
        T::shape(self, into);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn localize(&self, storage: *mut Self::Storage, mode: &mut Mode) -> Self {
        // SAFETY: the caller's promises carry over.
        mode.shared(
            #[cfg_attr(not(debug_assertions), inline(always))]
            |mode| unsafe { &*localize_into(*self, storage, mode) },
        )
    }
}

// SAFETY: as for a shared reference.
unsafe impl<T: Capture> Capture for &mut T {
    const WORDS: Option<usize> = T::WORDS;
    type Storage = (Aligned<T>, T::Storage);

    fn ty() -> Type {
        Type::Reference { target: T::ty().into(), mutable: true }
    }

    #[inline]
    fn gather(&self, into: &mut Arguments) {
        T::gather(self, into);
    }

    #[inline]
    fn shape(&self, into: &mut Vec<usize>) {
        T::shape(self, into);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn localize(&self, storage: *mut Self::Storage, mode: &mut Mode) -> Self {
        // SAFETY: the caller's promises carry over, and each chunk has its own storage.
        unsafe { &mut *localize_into(&**self, storage, mode) }
    }
}

/// # Safety
///
/// As for [`Capture::localize`].
#[cfg_attr(not(debug_assertions), inline(always))]
unsafe fn localize_into<T: Capture>(target: &T, storage: *mut (Aligned<T>, T::Storage), mode: &mut Mode) -> *mut T {
    // SAFETY: both halves of the storage are writable, and nothing drops them.
    unsafe {
        mode.descend();
        let copy = target.localize(&raw mut (*storage).1, mode);
        mode.ascend();
        mode.place(&raw mut (*storage).0, copy)
    }
}
