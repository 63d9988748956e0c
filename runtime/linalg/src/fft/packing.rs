//! Shows a plan's steps any view as a flat run of memory, through a copy if it has gaps or another order.

use super::lines::Flat;
use crate::error::{check_extents, invalid};
use einkorn::{Element, Layout, Result, Space, View, ViewRef, deep_copy};

pub(super) struct Packing<T, const N: usize> {
    space: Space,
    pub layout: Layout<N>,
    /// The dimensions from the slowest to the fastest.
    order: [usize; N],
    alignment: Option<usize>,
    /// Allocated when it is first needed.
    staging: Option<View<T, N>>,
}

/// The dimensions from the slowest to the fastest.
pub(super) fn order_of<const N: usize>(layout: Layout<N>) -> [usize; N] {
    let mut order = std::array::from_fn(|axis| axis);
    order.sort_by_key(|&axis| std::cmp::Reverse(layout.strides()[axis]));
    order
}

impl<T: Element, const N: usize> Packing<T, N> {
    pub fn new(space: &Space, extents: [usize; N], order: [usize; N], alignment: Option<usize>) -> Result<Self> {
        let layout = Layout::ordered(extents, std::array::from_fn(|k| order[N - 1 - k]))?;
        Ok(Self { space: space.clone(), layout, order, alignment, staging: None })
    }

    /// Refuses a view that the plan is not for.
    pub fn check(&self, view: &ViewRef<T, N>) -> Result<()> {
        let memory = |space: &Space| (!space.limits().host_memory).then(|| (space.backend(), space.device_number()));
        let (label, own, planned) = (view.label(), view.space(), &self.space);
        if memory(&own) != memory(planned) {
            return Err(invalid(format_args!(
                "fft: view `{label}` is in the memory of {own:?}, and the plan is for {planned:?}"
            )));
        }
        check_extents("fft", view, self.layout.extents())
    }

    fn fits(&self, view: &ViewRef<T, N>) -> Result<bool> {
        let (own, planned) = (view.layout().strides(), self.layout.strides());
        let is_aligned = |alignment| view.as_ptr(&self.space).map(|first| first.addr().is_multiple_of(alignment));
        Ok((0..N).all(|axis| view.extent(axis) <= 1 || own[axis] == planned[axis])
            && self.alignment.map_or(Ok(true), is_aligned)?)
    }

    fn staging(&mut self) -> Result<&mut ViewRef<T, N>> {
        let staging = self.staging.take().map_or_else(|| View::zeros(&self.space, "fft: staging", self.layout), Ok)?;
        Ok(self.staging.insert(staging))
    }

    pub fn read(&mut self, view: &ViewRef<T, N>, work: impl FnOnce(&Flat<T>) -> Result<()>) -> Result<()> {
        let (order, len) = (self.order, view.len());
        let packed =
            if self.fits(view)? { view } else { self.staging().and_then(|to| deep_copy(to, view).map(|()| &*to))? };
        work(&*packed.permuted_axes(order)?.reshape([len])?)
    }

    /// Unless the view `is_read` too, `work` sets every element.
    pub fn write(
        &mut self,
        view: &mut ViewRef<T, N>,
        is_read: bool,
        work: impl FnOnce(&mut Flat<T>) -> Result<()>,
    ) -> Result<()> {
        let (order, len) = (self.order, view.len());
        let work = |packed: &mut ViewRef<T, N>| work(&mut *packed.permuted_axes_mut(order)?.reshape_mut([len])?);
        if self.fits(view)? {
            return work(view);
        }
        let staging = self.staging()?;
        if is_read {
            deep_copy(staging, view)?;
        }
        work(staging)?;
        deep_copy(view, staging)
    }
}
