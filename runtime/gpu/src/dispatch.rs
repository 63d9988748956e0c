//! A compiled form with its arguments, and the buffers beside the views that it may bind.

use crate::lower::Binding;
use crate::memory::allocate_zeroed;
use crate::{Arguments, Driver, buffer};
use einkorn_abi::{Buffer, Result};
use smallvec::SmallVec;
use std::sync::Arc;

/// The buffers that kernels use for their own ends. Each grows to the largest size asked of it.
pub struct WorkingBuffers<B>(pub Vec<(Binding, B, u64)>);

impl<B> WorkingBuffers<B> {
    pub fn take(&mut self, binding: Binding) -> Option<B> {
        Some(self.0.swap_remove(self.0.iter().position(|(other, ..)| *other == binding)?).1)
    }

    /// Says whether an earlier buffer has been replaced.
    pub fn reserve<D: Driver<Buffer = B>>(&mut self, driver: &mut D, binding: Binding, bytes: u64) -> Result<bool> {
        if self.0.iter().any(|&(other, _, size)| other == binding && size >= bytes) {
            return Ok(false);
        }
        let bytes = bytes.next_multiple_of(64 << 10);
        let (new, old) = (allocate_zeroed(driver, bytes)?, self.take(binding));
        self.0.push((binding, new, bytes));
        Ok(old.map(|old| driver.free(old)).is_some())
    }

    pub fn get(&self, binding: Binding) -> &B {
        &self.0.iter().find(|(other, ..)| *other == binding).expect("a launch reserves what it binds").1
    }

    /// # Safety
    ///
    /// The buffers of the views are live.
    pub unsafe fn bound(&self, bindings: &[(Binding, Buffer)]) -> SmallVec<[&B; 32]> {
        let bind = |&(binding, name)| match binding {
            // SAFETY: as the caller promises.
            Binding::View(_) => unsafe { buffer::get(name) },
            _ => self.get(binding),
        };
        bindings.iter().map(bind).collect()
    }
}

/// One run of one compiled form.
pub struct Dispatch<M> {
    pub module: Arc<M>,
    pub groups: u32,
    /// A view's comes with its buffer.
    pub bindings: SmallVec<[(Binding, Buffer); 32]>,
    pub params: SmallVec<[u64; 128]>,
}

impl<M> Dispatch<M> {
    /// # Safety
    ///
    /// The buffers of its views are live.
    pub unsafe fn run<D: Driver<Module = M>>(&self, driver: &mut D, working: &WorkingBuffers<D::Buffer>) -> Result {
        // SAFETY: as the caller promises. The form's facts hold for these arguments, and it checks every index that is not proved.
        unsafe {
            let buffers = working.bound(&self.bindings);
            driver.launch(&self.module, &Arguments { groups: self.groups, buffers: &buffers, params: &self.params })
        }
    }
}
