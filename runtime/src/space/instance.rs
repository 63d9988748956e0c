//! Further queues of one device, and the driver's own handle for a queue.

use super::{Space, exit};
use crate::device::{Device, Instance};
use crate::{Error, Result};
use einkorn_abi::ExecutionSpace;
use std::ffi::c_void;

/// Each queue costs a little device memory for good.
const MAX_INSTANCES: usize = 64;

impl Space {
    /// The queue of this number on the same device, whose work can overlap that of the others. Number 0 is the one that
    /// opening a space gives, and 63 is the last.
    ///
    /// Instances share views. A launch or copy that conflicts with another instance's use of an allocation waits for
    /// that instance first, so results are as if there were one queue. Copies and fills run on the instance that
    /// allocated the view, and [`fence`](Self::fence) waits for one instance only. Where a backend has a single
    /// queue, as on the host and on wgpu, every number gives that one.
    ///
    /// ```
    /// use einkorn::prelude::*;
    ///
    /// let space = Space::auto()?;
    /// let side = space.instance(1)?;
    /// let (mut x, mut y) = (View::<u32, 1>::zeros(&space, "x", [8])?, View::<u32, 1>::zeros(&side, "y", [8])?);
    /// space.parallel_for("x", 0..8, kernel!(|i| x[i] = 2))?;
    /// side.parallel_for("y", 0..8, kernel!(|i| y[i] = 3))?;
    /// assert_eq!(space.parallel_reduce("dot", 0..8, Sum, kernel!(|i| x[i] * y[i]))?, 48);
    /// # Ok::<(), einkorn::Error>(())
    /// ```
    pub fn instance(&self, number: usize) -> Result<Self> {
        let first = self.device.first_queue();
        let device = match number {
            0 => first,
            1..MAX_INSTANCES => sibling(first, Instance::Numbered(number), || first.space.open_queue())?,
            _ => {
                return Err(Error::invalid(format_args!(
                    "there is no instance {number} of {first}; a device has {MAX_INSTANCES}, numbered from 0"
                )));
            }
        };
        Ok(Self { device, ..*self })
    }

    /// The driver's handle for this space's queue, which on `cuda` is a `CUstream` of the device's primary context.
    ///
    /// Work that another library puts on it runs in order with this space's launches. Backends without such handles
    /// refuse.
    pub fn native_queue(&self) -> Result<*mut c_void> {
        self.device.native_handles()?.queue().map_err(Error::from_backend)
    }

    /// An [instance](Self::instance) of this space whose launches go to a queue of the user's. The same handle gives the
    /// same instance.
    ///
    /// # Safety
    ///
    /// `queue` is a handle like that of [`Self::native_queue`], on the same device, and it is never destroyed.
    pub unsafe fn on_native_queue(&self, queue: *mut c_void) -> Result<Self> {
        let first = self.device.first_queue();
        let handles = first.native_handles()?;
        // SAFETY: the caller vouches for the handle.
        let device =
            sibling(first, Instance::Adopted(queue.addr()), || unsafe { handles.adopt_queue(queue) }.map(Some))?;
        Ok(Self { device, ..*self })
    }
}

fn sibling(
    first: &'static Device,
    instance: Instance,
    open: impl FnOnce() -> einkorn_abi::Result<Option<Box<dyn ExecutionSpace>>>,
) -> Result<&'static Device> {
    first.check_usable()?;
    let mut siblings = first.siblings.lock();
    if let Some(&(_, device)) = siblings.iter().find(|(other, _)| *other == instance) {
        return Ok(device);
    }
    let opened = first.ask(|_| open()).map_err(|error| error.during(format_args!("cannot open a queue on {first}")))?;
    let device = opened.map_or(first, |space| exit::awaited(first.leak_sibling(space)));
    siblings.push((instance, device));
    Ok(device)
}
