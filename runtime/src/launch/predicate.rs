//! A user's kernel as something that one of the library's kernels can capture and call.

use super::Kernel;
use crate::slots::{Called, Callee, Fact};
use crate::types::{Arguments, Kind, Mode, Type};
use crate::{Capture, Error, Result};
use std::marker::PhantomData;
use std::mem::ManuallyDrop;

/// A kernel that gives a `bool` and only reads. Its captures are then shared references and `Copy` values, which can
/// be duplicated.
pub(crate) struct Predicate<'a, K: Kernel<usize>> {
    kernel: &'a K,
    captures: ManuallyDrop<K::Captures>,
}

/// Stands for a call of the kernel `K`, whose receiver is its captures.
pub(crate) struct KernelCall<K>(PhantomData<K>);

impl<K: Kernel<usize>> Callee for KernelCall<K> {
    fn fact() -> Fact {
        Fact::Kernel(K::describe)
    }
}

fn can_write(ty: &Type) -> bool {
    match ty {
        Type::Scalar(_) | Type::Array { .. } => false,
        Type::Record { fields, .. } => fields.iter().any(|(_, field)| can_write(field)),
        Type::View { atomic, .. } => *atomic,
        Type::Reference { target, mutable } => *mutable || can_write(target),
    }
}

impl<'a, K: Kernel<usize, Output = bool>> Predicate<'a, K> {
    pub fn new(kernel: &'a K) -> Result<Self> {
        if can_write(&K::Captures::ty()) {
            return Err(Error::invalid(
                "a predicate may run more than once, so it cannot capture an atomic or mutably borrowed view",
            ));
        }
        // SAFETY: the captures can be duplicated, and `kernel` keeps what they borrow alive.
        Ok(Self { kernel, captures: ManuallyDrop::new(unsafe { std::ptr::read(kernel.captures()) }) })
    }

    /// What a kernel calls as `holds`.
    #[inline(always)]
    pub fn holds_marked_kernel_fn(&self, index: usize) -> Called<KernelCall<K>, bool> {
        // SAFETY: the captures can be duplicated, and the kernel's description means what its body means.
        unsafe { Called::described(self.kernel.call(std::ptr::read(&*self.captures), index)) }
    }
}

// SAFETY: it is described, gathered and localised as the kernel's captures are.
unsafe impl<K: Kernel<usize>> Capture for Predicate<'_, K> {
    type Storage = <K::Captures as Capture>::Storage;

    fn ty() -> Type {
        Type::record::<Self>(Kind::Tuple, [(0, K::Captures::ty())])
    }

    fn gather(&self, into: &mut Arguments) {
        K::Captures::gather(&self.captures, into);
    }

    #[inline(always)]
    unsafe fn localize(&self, storage: *mut Self::Storage, mode: &mut Mode) -> Self {
        // SAFETY: the caller's promises carry over.
        let captures = unsafe { K::Captures::localize(&self.captures, storage, mode) };
        Self { kernel: self.kernel, captures: ManuallyDrop::new(captures) }
    }
}
