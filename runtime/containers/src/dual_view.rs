//! An array that both kernels and host code use.

use einkorn::prelude::*;
use einkorn::{IntoLayout, Result};
use std::sync::{Mutex, OnceLock, PoisonError};

/// An array with one copy in a space and one on the host, which copies between them when it has to.
///
/// The only way to its elements is through a method that first brings that side up to date. Borrowing one side mutably
/// makes the other stale, and ends every borrow of it. In a space of host memory the two sides are one view.
///
/// ```compile_fail,E0502
/// # fn stale(space: &einkorn::Space) -> einkorn::Result<f32> {
/// let mut x = einkorn_containers::DualView::<f32, 1>::zeros(space, "x", [1])?;
/// let before = x.host()?;
/// x.device_mut()?.fill(1.0)?;
/// Ok(before[0])
/// # }
/// ```
#[derive(Debug)]
pub struct DualView<T: Element, const N: usize> {
    /// At least one side is current.
    device: Side<T, N>,
    host: Option<Side<T, N>>,
}

/// The view is in just one of the two fields. Nothing borrows a stale one, so a shared borrow can bring it up to date.
#[derive(Debug)]
struct Side<T: Element, const N: usize> {
    current: OnceLock<View<T, N>>,
    stale: Mutex<Option<View<T, N>>>,
}

impl<T: Element, const N: usize> Side<T, N> {
    fn new(view: View<T, N>) -> Self {
        Self { current: view.into(), stale: Mutex::new(None) }
    }

    /// A failed copy leaves this side stale.
    fn read(&self, other: Option<&Self>) -> Result<&ViewRef<T, N>> {
        let mut stale = self.stale.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(view) = &mut *stale {
            deep_copy(view, other.and_then(|other| other.current.get()).expect("one side is current"))?;
        }
        Ok(self.current.get_or_init(|| stale.take().expect("a side that is not current is stale")))
    }

    fn write(&mut self, other: Option<&mut Self>) -> Result<&mut View<T, N>> {
        self.read(other.as_deref())?;
        other.into_iter().for_each(Self::make_stale);
        Ok(self.current.get_mut().expect("it has just been read"))
    }

    fn make_stale(&mut self) {
        if let Some(view) = self.current.take() {
            self.stale = Mutex::new(Some(view));
        }
    }
}

impl<T: Element, const N: usize> DualView<T, N> {
    /// Allocates zeros on both sides. The host's side has the layout of the device's, so that a copy is one transfer.
    pub fn zeros(space: &Space, label: &str, layout: impl IntoLayout<N>) -> Result<Self> {
        let device = View::zeros(space, label, layout)?;
        let mirror = || View::zeros(&Space::open("serial")?, label, device.layout());
        let host = (!space.limits().host_memory).then(mirror).transpose()?;
        Ok(Self { device: Side::new(device), host: host.map(Side::new) })
    }

    /// Allocates both sides, with `elements` in row-major order whatever the layout.
    pub fn from_slice(space: &Space, label: &str, layout: impl IntoLayout<N>, elements: &[T]) -> Result<Self> {
        let mut dual = Self::zeros(space, label, layout)?;
        dual.host_mut()?.copy_from_slice(elements)?;
        Ok(dual)
    }

    /// The length of each dimension. Nothing is copied.
    pub fn extents(&self) -> [usize; N] {
        let current = self.host.iter().chain([&self.device]).find_map(|side| side.current.get());
        current.expect("one side is current").extents()
    }

    /// The elements for a kernel to read.
    pub fn device(&self) -> Result<&ViewRef<T, N>> {
        self.device.read(self.host.as_ref())
    }

    /// The elements for a kernel to write. The host's become stale.
    pub fn device_mut(&mut self) -> Result<&mut ViewRef<T, N>> {
        Ok(self.device.write(self.host.as_mut())?)
    }

    /// The elements for host code to read. If they are stale, this waits for the device.
    pub fn host(&self) -> Result<&ViewRef<T, N>> {
        self.host.as_ref().map_or_else(|| self.device(), |host| host.read(Some(&self.device)))
    }

    /// The elements for host code to write. The device's become stale.
    pub fn host_mut(&mut self) -> Result<&mut ViewRef<T, N>> {
        Ok(match &mut self.host {
            Some(host) => host.write(Some(&mut self.device))?,
            None => self.device.write(None)?,
        })
    }
}
