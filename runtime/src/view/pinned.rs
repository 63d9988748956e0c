//! Host views whose copies to and from a device are queued.

use super::copy::deep_copy_on;
use super::{IntoLayout, View, ViewRef, deep_copy};
use crate::allocation::Allocation;
use crate::device::{Device, Use};
use crate::space::staging_device;
use crate::{Element, Error, Result, Space};

/// A view in host memory that a device copies to and from by itself, while the host and other instances work on.
///
/// Its copies are queued on the instance that it was made for. [`view`](Self::view) and [`view_mut`](Self::view_mut) wait
/// for them. Where a backend has no such memory it is an ordinary view on the host, and each copy is done on return.
///
/// ```
/// use einkorn::Pinned;
/// use einkorn::prelude::*;
///
/// let space = Space::auto()?;
/// let mut frame = Pinned::<u32, 1>::zeros(&space.instance(1)?, "frame", [3])?;
/// let (x, mut y) = (View::from_slice(&space, "x", [3], &[1, 2, 3])?, View::<u32, 1>::zeros(&space, "y", [3])?);
/// frame.copy_from(&x)?;
/// space.parallel_for("meanwhile", 0..3, kernel!(|i| y[i] = 2 * x[i]))?;
/// assert_eq!(frame.view()?.as_slice()?, [1, 2, 3]);
/// # Ok::<(), einkorn::Error>(())
/// ```
pub struct Pinned<T, const N: usize> {
    on_host: View<T, N>,
    /// The same elements as the device sees them. This one owns them, and no user ever holds it.
    on_device: Option<View<T, N>>,
}

impl<T: Element, const N: usize> Pinned<T, N> {
    /// Allocates zeros. Bare extents get the order that views have in `space`.
    pub fn zeros(space: &Space, label: &str, layout: impl IntoLayout<N>) -> Result<Self> {
        let (queue, host) = (space.device, staging_device()?);
        let layout = layout.into_layout(queue.capabilities.prefers_left);
        let Some((pinning, bytes @ 1..)) = queue.space.pinned_memory().zip(layout.bytes::<T>()) else {
            let host = if queue.capabilities.host_memory { queue } else { host };
            return Ok(Self {
                on_host: View::allocate(&Space { device: host, ..*space }, label, layout)?,
                on_device: None,
            });
        };
        let refused =
            |error: Error| error.during(format_args!("cannot pin view `{label}` with extents {:?}", layout.extents));
        let (allocation, address) = Allocation::pinned(queue, pinning, label, bytes as u64).map_err(refused)?;
        // SAFETY: both allocations hold the span. The first keeps it until this is dropped, and the host's view is lent only
        // while no queued copy conflicts with it.
        unsafe {
            let on_device = Some(View::with_allocation(allocation, layout));
            let on_host = Allocation::unmanaged(host, label, address, bytes as u64)?.with_strictness(space.strictness);
            Ok(Self { on_host: View::with_allocation(on_host, layout), on_device })
        }
    }

    /// Queues a copy of these elements into a view.
    pub fn copy_to(&self, to: &mut ViewRef<T, N>) -> Result<()> {
        match self.queue_for(to)?.zip(self.on_device.as_ref()) {
            Some((queue, own)) => deep_copy_on(Some(queue), to, own),
            None => deep_copy(to, self.view()?),
        }
    }

    /// Queues a copy of a view into these elements.
    pub fn copy_from(&mut self, from: &ViewRef<T, N>) -> Result<()> {
        match self.queue_for(from)?.zip(self.on_device.as_mut()) {
            Some((_, own)) => deep_copy(own, from),
            None => deep_copy(self.view_mut()?, from),
        }
    }

    /// The elements, once the copies into them are done.
    pub fn view(&self) -> Result<&ViewRef<T, N>> {
        self.wait(Use::Read).map(|()| &*self.on_host)
    }

    /// The elements, once all their copies are done.
    pub fn view_mut(&mut self) -> Result<&mut ViewRef<T, N>> {
        self.wait(Use::Write).map(|()| &mut *self.on_host)
    }

    /// This one's queue, if that reaches the other view.
    fn queue_for(&self, other: &ViewRef<T, N>) -> Result<Option<&'static Device>> {
        let theirs = other.header.allocation().device()?;
        let own = self.on_device.as_ref().map(|own| own.header.allocation().device()).transpose()?;
        Ok(own.filter(|own| own.shares_memory(theirs)))
    }

    fn wait(&self, kind: Use) -> Result<()> {
        let Some(own) = &self.on_device else { return Ok(()) };
        let allocation = own.header.allocation();
        allocation.device()?.yield_to_host(allocation.usage(kind))
    }
}
