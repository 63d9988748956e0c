//! Views whose element and rank are known only at run time.

use super::copy::copy_regions;
use super::header::Header;
use super::wrappers::view_type;
use super::{Layout, ViewRef};
use crate::allocation::Allocation;
use crate::device::Use;
use crate::space::staging_device;
use crate::{Element, Error, Result, Space};
use einkorn_abi::{Region, Shape, ViewArg};
use einkorn_ir::MAX_RANK;
use std::marker::PhantomData;
use std::ptr::NonNull;

/// Some bytes of a space. Where it takes an optional space, none means the host.
pub struct Memory {
    pub(crate) allocation: Allocation,
    bytes: u64,
}

impl Memory {
    pub fn zeros(space: Option<&Space>, label: &str, bytes: u64) -> Result<Self> {
        let device = space.map_or_else(staging_device, |space| Ok(space.device))?;
        let allocation = Allocation::allocate(device, label, bytes)
            .map_err(|error| error.during(format_args!("cannot allocate view `{label}`")))?;
        Ok(Self { allocation, bytes })
    }

    /// Dropping it waits for its last use.
    ///
    /// # Safety
    ///
    /// The bytes are in that space's memory, and stay valid until this is dropped.
    pub unsafe fn adopt(space: Option<&Space>, label: &str, address: u64, bytes: u64) -> Result<Self> {
        let device = space.map_or_else(staging_device, |space| Ok(space.device))?;
        // SAFETY: the contracts are the same.
        Ok(Self { allocation: unsafe { Allocation::unmanaged(device, label, address, bytes) }?, bytes })
    }

    pub fn is_reached_by(&self, space: &Space) -> bool {
        self.allocation.device().is_ok_and(|device| device.shares_memory(space.device))
    }

    /// For another library, which may write there. On a device, work on the memory's own queue sees all earlier writes.
    pub fn address(&self) -> Result<u64> {
        let (device, buffer) = (self.allocation.device()?, self.allocation.buffer);
        if device.capabilities.host_memory || self.bytes == 0 {
            return Ok(buffer.0);
        }
        let handles = device.native_handles()?;
        device.export(self.allocation.usage(Use::Write))?;
        // SAFETY: the buffer is alive.
        unsafe { handles.address(buffer) }.map_err(Error::from_backend)
    }
}

/// Where a view's elements lie. The offset and the strides count elements.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Geometry {
    pub element_size: u32,
    pub rank: usize,
    pub offset: u64,
    /// Those past the rank are 1.
    pub extents: [u64; MAX_RANK],
    pub strides: [u64; MAX_RANK],
}

impl Geometry {
    /// The elements from the first to the last. It saturates.
    pub fn span(&self) -> u64 {
        let reach = |axis: usize| self.extents[axis].saturating_sub(1).saturating_mul(self.strides[axis]);
        if self.extents.contains(&0) { 0 } else { (0..MAX_RANK).map(reach).fold(1, u64::saturating_add) }
    }

    /// The same extents with no gaps, and with the dimensions in the same order of speed.
    pub fn packed(&self) -> Self {
        let (mut axes, mut strides, mut stride) =
            (std::array::from_fn::<_, MAX_RANK, _>(|axis| axis), [0; MAX_RANK], 1);
        axes[..self.rank].sort_unstable_by_key(|&axis| (self.strides[axis], self.extents[axis]));
        for &axis in &axes[..self.rank] {
            (strides[axis], stride) = (stride, self.extents[axis].max(1).saturating_mul(stride));
        }
        Self { offset: 0, strides, ..*self }
    }

    /// Fails unless all the elements lie in so many bytes.
    pub fn within(mut self, bytes: u64) -> Result<Self> {
        let span = self.span();
        // An empty part's first element may lie past the end.
        self.offset *= u64::from(span > 0);
        let end = self.offset.saturating_add(span).saturating_mul(self.element_size.into());
        let len = self.extents.iter().fold(1_u64, |len, &extent| len.saturating_mul(extent.max(1)));
        let is_padded = self.extents.get(self.rank..).is_some_and(|rest| rest.iter().all(|&one| one == 1));
        if end > bytes || len >= 1 << 62 || !is_padded {
            return Err(Error::invalid(format_args!("{self:?} does not fit the {bytes} bytes of a view")));
        }
        Ok(self)
    }

    /// Whether each stride steps past all that the smaller ones reach, which a view needs to be written.
    pub(crate) fn is_writable(&self) -> bool {
        Layout::strided(self.extents.map(|extent| extent as usize), self.strides.map(|stride| stride as usize)).is_ok()
    }

    pub(crate) fn argument(&self, memory: einkorn_abi::Memory, allocation: &Allocation) -> ViewArg {
        let Self { offset, extents, strides, .. } = *self;
        ViewArg { memory, in_bounds: false, buffer: allocation.buffer, offset, span: self.span(), extents, strides }
    }
}

/// Elements that lie inside some memory.
#[derive(Clone, Copy)]
pub struct Window<'a> {
    pub(crate) memory: &'a Memory,
    pub(crate) geometry: Geometry,
}

impl<'a> Window<'a> {
    pub fn new(memory: &'a Memory, geometry: Geometry) -> Result<Self> {
        Ok(Self { memory, geometry: geometry.within(memory.bytes)? })
    }

    /// # Safety
    ///
    /// The two share no element, and nothing else writes `from` or uses this one meanwhile.
    pub unsafe fn copy_from(&self, from: &Window) -> Result<()> {
        let shape = |Geometry { element_size, extents, .. }| Shape { element_size: element_size.into(), extents };
        let (own, other) = (self.geometry, from.geometry);
        if (own.element_size, own.extents) != (other.element_size, other.extents) || !own.is_writable() {
            return Err(Error::invalid(format_args!("cannot copy {other:?} to {own:?}")));
        }
        let [to, from] = [self, from].map(|Window { memory: Memory { allocation, .. }, geometry }| {
            (allocation, Region { buffer: allocation.buffer, offset: geometry.offset, strides: geometry.strides })
        });
        // SAFETY: each lies in its memory, and the caller vouches for the rest.
        unsafe { copy_regions(shape(own), to, from) }
    }

    /// A vector as a typed view.
    ///
    /// # Safety
    ///
    /// The elements are aligned and valid. While the result lives nothing else writes them, or reads them if it does.
    pub unsafe fn lend<T: Element>(&self) -> Result<Lent<'a, T, 1>> {
        let Geometry { element_size, rank, offset, extents, strides } = self.geometry;
        if (element_size as usize, rank) != (size_of::<T>(), 1) {
            return Err(Error::invalid(format_args!(
                "{:?} is no vector of {}",
                self.geometry,
                std::any::type_name::<T>()
            )));
        }
        let whole = Layout::right([self.memory.bytes as usize / size_of::<T>()]);
        // SAFETY: the allocation holds that many, and is borrowed.
        let whole = unsafe { Header::new::<T>(NonNull::from(&self.memory.allocation), whole) };
        let layout = Layout::strided([extents[0] as usize], [strides[0] as usize])?;
        Ok(Lent { header: whole.part::<T, 1>([offset as usize], layout), marker: PhantomData })
    }
}

/// What [`Window::lend`] gives. It dereferences to [`ViewRef`].
pub struct Lent<'a, T, const N: usize> {
    header: Header<N>,
    marker: PhantomData<&'a mut T>,
}

view_type!(mut Lent<'_>);
