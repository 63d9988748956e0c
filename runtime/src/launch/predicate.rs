//! A user's kernel as something that one of the library's kernels can capture and call.

use super::Kernel;
use super::kernel::Private;
use crate::slots::intrinsics;
use crate::types::{Arguments, Kind, Mode, Type};
use crate::{Capture, Error, Result};
use einkorn_front::Intrinsic;
use std::mem::ManuallyDrop;

/// A kernel that gives a `bool` and only reads. Its captures are then shared references and `Copy` values, which can
/// be duplicated.
pub(crate) struct Predicate<'a, K: Kernel<usize>> {
    kernel: &'a K,
    captures: ManuallyDrop<K::Captures>,
}

/// `lists` has the item types of those seen so far, as a type may hold a list of itself.
fn can_write(ty: &Type, lists: &mut Vec<usize>) -> bool {
    match ty {
        Type::Scalar(_) => false,
        Type::Record { fields, .. } => fields.iter().any(|(_, field)| can_write(field, lists)),
        Type::Variants(_, variants) => variants.iter().any(|variant| can_write(variant, lists)),
        Type::Array { item, .. } => can_write(item, lists),
        Type::List(item) if lists.contains(&(*item as usize)) => false,
        Type::List(item) => {
            lists.push(*item as usize);
            can_write(&item(), lists)
        }
        Type::View { atomic, .. } => *atomic,
        Type::Reference { target, mutable } => *mutable || can_write(target, lists),
    }
}

impl<'a, K: Kernel<usize, Output = bool>> Predicate<'a, K> {
    pub fn new(kernel: &'a K) -> Result<Self> {
        if can_write(&K::Captures::ty(), &mut Vec::new()) {
            return Err(Error::invalid(
                "a predicate may run more than once, so it cannot capture an atomic or mutably borrowed view",
            ));
        }
        // SAFETY: the captures can be duplicated, and `kernel` keeps what they borrow alive.
        Ok(Self { kernel, captures: ManuallyDrop::new(unsafe { std::ptr::read(kernel.captures(Private)) }) })
    }

    intrinsics! {
        pub fn call_marked_kernel_fn(&self, index: usize) -> bool = Intrinsic::Call => {
            // SAFETY: the captures can be duplicated.
            self.kernel.run(Private, unsafe { std::ptr::read(&*self.captures) }, index)
        }
    }
}

// SAFETY: it is described, gathered and localised as the kernel's captures are.
unsafe impl<K: Kernel<usize>> Capture for Predicate<'_, K> {
    const WORDS: Option<usize> = None;
    type Storage = <K::Captures as Capture>::Storage;

    fn ty() -> Type {
        Type::record::<Self>(Kind::Function(K::describe), [(0, K::Captures::ty())])
    }

    fn gather(&self, into: &mut Arguments) {
        K::Captures::gather(&self.captures, into);
    }

    fn shape(&self, into: &mut Vec<usize>) {
        K::Captures::shape(&self.captures, into);
    }

    #[inline(always)]
    unsafe fn localize(&self, storage: *mut Self::Storage, mode: &mut Mode) -> Self {
        // SAFETY: the caller's promises carry over.
        let captures = unsafe { K::Captures::localize(&self.captures, storage, mode) };
        Self { kernel: self.kernel, captures: ManuallyDrop::new(captures) }
    }
}
