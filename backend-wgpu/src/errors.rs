//! Turns wgpu's errors, which panic unless they are caught, into failures.

use einkorn_abi::{Failure, Result};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

/// What has gone wrong on one device. wgpu reports an error during the call that causes it.
#[derive(Default)]
pub struct Errors {
    /// The first error since the last check. Later ones follow from it.
    first: Mutex<Option<Failure>>,
    lost: OnceLock<Failure>,
}

impl Errors {
    pub fn watch(device: &wgpu::Device) -> Arc<Self> {
        let errors = Arc::new(Self::default());
        let (for_errors, for_loss) = (errors.clone(), errors.clone());
        device.on_uncaptured_error(Arc::new(move |error| for_errors.record(error)));
        device.set_device_lost_callback(move |reason, detail| {
            for_loss.lost.get_or_init(|| Failure::lost(format_args!("the device was lost ({reason:?}): {detail}")));
        });
        errors
    }

    fn record(&self, error: wgpu::Error) {
        let failure = match error {
            wgpu::Error::OutOfMemory { .. } => Failure::out_of_memory("the device is out of memory"),
            _ => Failure::device(error.to_string().trim_end()),
        };
        self.first.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert(failure);
    }

    /// Reports an error once, and a lost device for ever.
    pub fn check(&self) -> Result {
        let first = self.first.lock().unwrap_or_else(PoisonError::into_inner).take();
        self.lost.get().cloned().or(first).map_or(Ok(()), Err)
    }
}
