//! What a kernel can take from around it.

use super::{Aligned, Mode};
use crate::allocation::Allocation;
use crate::slots::Description;
use einkorn_abi::ViewArg;
use einkorn_ir::{Binary, Scalar};

/// A type that a kernel can capture: a [`Value`](crate::Value), a view, a reducer, a reference to one of these, or a
/// struct of them with [`#[derive(Capture)]`](macro@crate::Capture).
///
/// # Safety
///
/// Only the derives implement this. The three methods must describe the same fields in the same order.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot capture `{Self}`",
    label = "a device cannot use this",
    note = "kernels capture numbers, arrays, tuples, views, and structs that derive `Element` or `Capture`",
    note = "copy a `Vec` or a slice to a view with `View::from_slice`"
)]
pub unsafe trait Capture: Sized + Sync {
    /// Space for the copies that the references in a localised value point to.
    #[doc(hidden)]
    type Storage;

    #[doc(hidden)]
    fn ty() -> Type;

    /// Appends the scalars and the views.
    #[doc(hidden)]
    fn gather(&self, into: &mut Arguments);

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

/// A Rust type as the runtime sees it.
#[derive(Clone, Debug)]
#[doc(hidden)]
pub enum Type {
    Scalar(Scalar),
    /// Each field comes with its offset, which only an element's need have right.
    Record {
        kind: Kind,
        size: usize,
        fields: Vec<(usize, Type)>,
    },
    Array {
        item: Box<Type>,
        len: usize,
    },
    View {
        element: Box<Type>,
        rank: usize,
        atomic: bool,
    },
    Reference {
        target: Box<Type>,
        mutable: bool,
    },
}

/// What a group of fields means.
#[derive(Clone, Copy, Debug)]
#[doc(hidden)]
pub enum Kind {
    Tuple,
    Array,
    Struct(&'static [&'static str]),
    Complex,
    /// A `bool` and a value, which is zeros for `None`.
    Option,
    Range {
        inclusive: bool,
    },
    /// A reducer that applies an operation to every scalar.
    Fold(Binary),
    /// `MinLoc` or `MaxLoc`.
    Located(Binary),
    /// A user's reducer. Its field is the identity.
    Custom(fn() -> Description),
    /// The reducer in its field, made to leave out NaN.
    SkipNan,
    /// The user's reducer in its field, declared to commute.
    Commutative,
}

#[doc(hidden)]
impl Type {
    pub fn record<T>(kind: Kind, fields: impl Into<Vec<(usize, Type)>>) -> Self {
        Self::Record { kind, size: size_of::<T>(), fields: fields.into() }
    }

    pub fn of_field<S, F: Capture>(_: fn(&S) -> &F) -> Self {
        F::ty()
    }

    /// The bytes of an element.
    pub fn size(&self) -> usize {
        match self {
            Self::Scalar(scalar) => scalar.size() as usize,
            Self::Record { size, .. } => *size,
            Self::Array { item, len } => item.size() * len,
            Self::View { .. } | Self::Reference { .. } => 0,
        }
    }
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
}

impl Arguments {
    pub(crate) fn allocation(&self, view: usize) -> &Allocation {
        // SAFETY: arguments are read only while the kernel that they came from borrows its views.
        unsafe { &*self.allocations[view].0 }
    }
}

pub(crate) fn gathered_words(value: &impl Capture) -> Vec<u64> {
    let mut arguments = Arguments::default();
    value.gather(&mut arguments);
    arguments.words
}

// SAFETY: a reference is described, gathered and localised as its target is.
unsafe impl<T: Capture> Capture for &T {
    type Storage = (Aligned<T>, T::Storage);

    fn ty() -> Type {
        Type::Reference { target: T::ty().into(), mutable: false }
    }

    #[inline]
    fn gather(&self, into: &mut Arguments) {
        T::gather(self, into);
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
    type Storage = (Aligned<T>, T::Storage);

    fn ty() -> Type {
        Type::Reference { target: T::ty().into(), mutable: true }
    }

    #[inline]
    fn gather(&self, into: &mut Arguments) {
        T::gather(self, into);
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
