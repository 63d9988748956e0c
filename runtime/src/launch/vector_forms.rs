//! The vector code of one form of a kernel, compiled for each set of facts that its launches have.

use super::chain::Chain;
use crate::{Error, ErrorKind, Result};
use einkorn_cpu::{Code, Facts, Llvm};
use einkorn_ir::Kernel;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

/// After this many, small extents and strides are no longer compiled in.
const MAX_SIZED: usize = 8;

pub(super) struct VectorForms {
    codes: Chain<Facts, Option<Code>>,
    count: AtomicUsize,
}

impl VectorForms {
    pub const fn new() -> Self {
        Self { codes: Chain::new(), count: AtomicUsize::new(0) }
    }

    /// None if the kernel can have no such code.
    pub fn get(&self, llvm: &'static Llvm, kernel: &Kernel, mut facts: Facts) -> Result<Option<&Code>> {
        if self.count.load(Relaxed) >= MAX_SIZED {
            facts.forget_sizes();
        }
        let compile = || {
            let _span = tracing::debug_span!("compile").entered();
            self.count.fetch_add(1, Relaxed);
            match Code::compile(llvm, kernel, &facts) {
                Ok(code) => Ok(Some(code)),
                Err(einkorn_cpu::Error::Refused(reason)) => {
                    tracing::debug!(reason, "the kernel has no vector code");
                    Ok(None)
                }
                Err(error) => Err(Error::new(ErrorKind::Device, error)),
            }
        };
        self.codes.get(std::slice::from_ref(&facts), compile).map(Option::as_ref)
    }
}
