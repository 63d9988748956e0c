//! Copies and fills, between any spaces and layouts.

use super::header::padded;
use super::{Layout, ViewRef};
use crate::allocation::{Allocation, Claim};
use crate::device::{Device, Usage, Use, Work};
use crate::profile::{self, Activity, Place};
use crate::space::staging_device;
use crate::{Element, Error, ErrorKind, Result};
use einkorn_abi::{Buffer, Region, Shape, ViewArg};
use einkorn_ir::MAX_RANK;

/// A copy that needs a temporary goes in pieces of at most this size.
const STAGING_BYTES: u64 = 64 << 20;

/// Copies each element of `from` to the same index of `to`. The two may differ in space and in layout.
///
/// A copy that touches host memory is done when this returns. One within a device is queued.
///
/// ```
/// use einkorn::prelude::*;
///
/// let rows = View::from_slice(&Space::auto()?, "rows", [2, 2], &[1, 2, 3, 4])?;
/// let mut columns = View::zeros(&Space::open("serial")?, "columns", Layout::left([2, 2]))?;
/// deep_copy(&mut columns, &rows)?;
/// assert_eq!(columns.as_slice()?, [1, 3, 2, 4]);
/// # Ok::<(), einkorn::Error>(())
/// ```
pub fn deep_copy<T: Element, const N: usize>(to: &mut ViewRef<T, N>, from: &ViewRef<T, N>) -> Result<()> {
    deep_copy_on(None, to, from)
}

/// A queue of the destination's device stands in for the one that allocated it.
pub(super) fn deep_copy_on<T: Element, const N: usize>(
    queue: Option<&'static Device>,
    to: &mut ViewRef<T, N>,
    from: &ViewRef<T, N>,
) -> Result<()> {
    let task = |error: Error| error.during(format_args!("cannot copy view `{}` to `{}`", from.label(), to.label()));
    if to.extents() != from.extents() {
        return Err(task(Error::invalid(format_args!(
            "their extents {:?} and {:?} differ",
            from.extents(),
            to.extents()
        ))));
    }
    let _span = tracing::debug_span!("copy", from = from.label(), to = to.label()).entered();
    let side = to.side()?;
    // SAFETY: the borrows keep both sides alive and apart.
    unsafe { watched_copy(to.shape(), Side { device: queue.unwrap_or(side.device), ..side }, from.side()?) }
}

/// Copies the elements of one argument of a launch to those of another, on the destination's queue.
///
/// # Safety
///
/// Each argument lies in its allocation, and they have the same extents. Nothing else uses `to`, and nothing writes `from`.
pub(crate) unsafe fn copy_argument(
    element_size: u32,
    to: (&Allocation, &ViewArg),
    from: (&Allocation, &ViewArg),
) -> Result<()> {
    let (device, shape) = (to.0.device()?, Shape { element_size: element_size.into(), extents: to.1.extents });
    let [to, from] = [to, from].map(|(allocation, &ViewArg { buffer, offset, strides, .. })| Side {
        device,
        allocation: Some(allocation),
        region: Region { buffer, offset, strides },
    });
    // SAFETY: the contracts are the same.
    unsafe { copy(shape, to, from) }
}

/// Copies between two allocations of any devices.
///
/// # Safety
///
/// Each region lies in its allocation. Nothing else writes the second or uses the first meanwhile, and they share no element.
pub(super) unsafe fn copy_regions(shape: Shape, to: (&Allocation, Region), from: (&Allocation, Region)) -> Result<()> {
    let [to, from] = [to, from]
        .map(|(allocation, region)| Ok(Side { device: allocation.device()?, allocation: Some(allocation), region }));
    // SAFETY: the contracts are the same.
    unsafe { watched_copy(shape, to?, from?) }
}

pub(super) fn check_len<const N: usize>(label: &str, layout: &Layout<N>, len: usize) -> Result<()> {
    if layout.len() == len {
        return Ok(());
    }
    let (extents, needed) = (layout.extents, layout.len());
    Err(Error::invalid(format_args!(
        "view `{label}` with extents {extents:?} has {needed} elements, but the slice has {len}"
    )))
}

impl<T: Element, const N: usize> ViewRef<T, N> {
    /// Sets every element.
    pub fn fill(&mut self, value: T) -> Result<()> {
        let _span = tracing::debug_span!("fill", view = self.label()).entered();
        let (mut shape, mut side) = (self.shape(), self.side()?);
        if shape.is_empty() {
            return Ok(());
        }
        let mut unused = side.region;
        simplify(&mut shape, &mut side.region, &mut unused);
        // Stored scalar by scalar over zeros, so that no byte of padding is uninitialised.
        let mut element = std::mem::MaybeUninit::<T>::uninit();
        // SAFETY: `element` is valid, local and then wholly initialised.
        let bytes = unsafe {
            element.as_mut_ptr().write_bytes(0, 1);
            T::store_relaxed(element.as_mut_ptr(), value);
            std::slice::from_raw_parts(element.as_ptr().cast::<u8>(), size_of::<T>())
        };
        let activity = || Activity::Copy { to: side.place(), from: None, bytes: shape.len() * shape.element_size };
        profile::watch(activity, || {
            // SAFETY: the region is this view's, which is borrowed mutably.
            side.device.write(side.uses(Use::Write), 0, |space| unsafe { space.fill(&shape, &side.region, bytes) })
        })
    }

    /// Overwrites the view with `elements`, which are in row-major order whatever the layout.
    pub fn copy_from_slice(&mut self, elements: &[T]) -> Result<()> {
        check_len(self.label(), &self.layout(), elements.len())?;
        let _span = tracing::debug_span!("copy", to = self.label()).entered();
        // SAFETY: the slice has an element for each index, and is only read.
        unsafe { watched_copy(self.shape(), self.side()?, self.slice_side(elements.as_ptr())?) }
    }

    /// The elements in row-major order, whatever the layout. Waits for the work that writes them.
    pub fn to_vec(&self) -> Result<Vec<T>> {
        let _span = tracing::debug_span!("copy", from = self.label()).entered();
        let (side, mut elements) = (self.side()?, Vec::new());
        let refused = |error: Error| {
            error.during(format_args!("the host cannot hold the {} elements of view `{}`", self.len(), self.label()))
        };
        // The vector is then the user's, so it is counted only while it is filled.
        let _claim = Claim::new((self.len() * size_of::<T>()) as u64).map_err(refused)?;
        elements.try_reserve_exact(self.len()).map_err(|error| refused(Error::new(ErrorKind::OutOfMemory, error)))?;
        // SAFETY: the vector has room for an element at each index, and the copy writes them all.
        unsafe {
            watched_copy(self.shape(), self.slice_side(elements.as_mut_ptr())?, side)?;
            elements.set_len(self.len());
        }
        Ok(elements)
    }

    fn shape(&self) -> Shape {
        Shape { element_size: size_of::<T>() as u64, extents: padded(self.extents(), 1) }
    }

    fn side(&self) -> Result<Side<'_>> {
        let (allocation, strides) = (self.header.allocation(), padded(self.layout().strides, 0));
        let region = Region { buffer: allocation.buffer, offset: self.header.offset as u64, strides };
        Ok(Side { device: allocation.device()?, allocation: Some(allocation), region })
    }

    fn slice_side(&self, first: *const T) -> Result<Side<'static>> {
        let region = Region {
            buffer: Buffer(first as u64),
            offset: 0,
            strides: padded(Layout::right(self.extents()).strides, 0),
        };
        Ok(Side { device: staging_device()?, allocation: None, region })
    }
}

/// One side of a copy.
#[derive(Clone, Copy)]
struct Side<'a> {
    device: &'static Device,
    /// None for a slice.
    allocation: Option<&'a Allocation>,
    region: Region,
}

impl<'a> Side<'a> {
    fn on_host(&self) -> bool {
        self.device.capabilities.host_memory
    }

    fn place(&self) -> Place<'a> {
        let label = self.allocation.map_or("(slice)", |allocation| &allocation.label);
        Place { device: self.device, label, buffer: self.region.buffer }
    }

    fn uses(&self, usage: Use) -> impl Iterator<Item = Usage<'a>> + Clone + use<'a> {
        self.allocation.into_iter().map(move |allocation| allocation.usage(usage))
    }

    /// The dimensions from the fastest to the slowest, with those of one element last.
    fn order(&self, shape: &Shape) -> [usize; MAX_RANK] {
        order(shape, &self.region)
    }

    /// The strides of a copy of this side without its gaps.
    fn packed(&self, shape: &Shape) -> [u64; MAX_RANK] {
        let (mut strides, mut stride) = ([0; MAX_RANK], 1);
        for axis in self.order(shape) {
            strides[axis] = stride;
            stride *= shape.extents[axis];
        }
        strides
    }

    fn has_strides(&self, shape: &Shape, strides: &[u64; MAX_RANK]) -> bool {
        (0..MAX_RANK).all(|axis| shape.extents[axis] == 1 || self.region.strides[axis] == strides[axis])
    }
}

fn order(shape: &Shape, region: &Region) -> [usize; MAX_RANK] {
    let mut order = std::array::from_fn(|axis| axis);
    order.sort_by_key(|&axis| (shape.extents[axis] == 1, region.strides[axis]));
    order
}

/// Puts the dimensions in the destination's order, and merges those that continue each other on both sides.
fn simplify(shape: &mut Shape, to: &mut Region, from: &mut Region) {
    let (old_shape, old_to, old_from) = (*shape, *to, *from);
    (shape.extents, to.strides, from.strides) = ([1; MAX_RANK], [1; MAX_RANK], [1; MAX_RANK]);
    let mut rank = 0_usize;
    for axis in order(&old_shape, &old_to).into_iter().filter(|&axis| old_shape.extents[axis] > 1) {
        let continues =
            |last: usize, new: &Region, old: &Region| new.strides[last] * shape.extents[last] == old.strides[axis];
        match rank.checked_sub(1) {
            Some(last) if continues(last, to, &old_to) && continues(last, from, &old_from) => {
                shape.extents[last] *= old_shape.extents[axis]
            }
            _ => {
                (shape.extents[rank], to.strides[rank], from.strides[rank]) =
                    (old_shape.extents[axis], old_to.strides[axis], old_from.strides[axis]);
                rank += 1;
            }
        }
    }
}

/// A whole copy, as a profiler sees it.
///
/// # Safety
///
/// As for [`copy`].
unsafe fn watched_copy(shape: Shape, to: Side, from: Side) -> Result<()> {
    let bytes = || if shape.is_empty() { 0 } else { shape.len() * shape.element_size };
    let activity = || Activity::Copy { to: to.place(), from: Some(from.place()), bytes: bytes() };
    // SAFETY: the contracts are the same.
    profile::watch(activity, || unsafe { copy(shape, to, from) })
}

/// # Safety
///
/// Both regions are valid for `shape`. Nothing else uses `to`, and nothing writes `from`.
unsafe fn copy(mut shape: Shape, mut to: Side, mut from: Side) -> Result<()> {
    if shape.is_empty() {
        return Ok(());
    }
    simplify(&mut shape, &mut to.region, &mut from.region);
    let bytes = shape.len() * shape.element_size;
    let byte_offset = |side: &Side| side.region.offset * shape.element_size;
    let address = |side: &Side| (side.region.buffer.0 + byte_offset(side)) as *mut u8;
    let is_run = shape.is_run(&to.region) && shape.is_run(&from.region);

    // SAFETY: each call covers exactly the elements of the two regions, or parts of them, or a temporary of their size.
    unsafe {
        if to.on_host() && from.on_host() {
            let device = if to.allocation.is_some() { to.device } else { from.device };
            device.check_usable().and_then(|()| device.ask(|space| space.copy(&shape, &to.region, &from.region)))
        } else if to.device.shares_memory(from.device) {
            let uses = to.uses(Use::Write).chain(from.uses(Use::Read));
            let work = Work { kind: "the copy to view", label: to.place().label, checks: None };
            to.device.run(uses, work, false, |_, dependency| {
                let queued = to.device.ask(|space| match dependency {
                    None => space.copy(&shape, &to.region, &from.region),
                    Some(dependency) => space.copy_dependent(dependency, &shape, &to.region, &from.region),
                });
                queued.map(|()| false)
            })
        } else if is_run && from.on_host() {
            to.device.write(to.uses(Use::Write), bytes, |space| {
                space.upload(to.region.buffer, byte_offset(&to), address(&from), bytes)
            })
        } else if is_run && to.on_host() {
            from.device.read(from.uses(Use::Read), |space| {
                space.download(from.region.buffer, byte_offset(&from), address(&to), bytes)
            })
        } else if bytes > STAGING_BYTES && shape.len() > 1 {
            let axis = if from.on_host() { from } else { to }.order(&shape)[shape.rank() - 1];
            let (whole, half) = (shape.extents[axis], shape.extents[axis] / 2);
            shape.extents[axis] = half;
            copy(shape, to, from)?;
            shape.extents[axis] = whole - half;
            [&mut to.region, &mut from.region]
                .into_iter()
                .for_each(|region| region.offset += half * region.strides[axis]);
            copy(shape, to, from)
        } else {
            // The host only closes gaps. Any change of order is left to the device, which is quicker at it.
            let (host, other) = if from.on_host() { (from, to) } else { (to, from) };
            let strides = host.packed(&shape);
            let device =
                if host.on_host() && host.has_strides(&shape, &strides) { other.device } else { staging_device()? };
            let temporary = Allocation::allocate(device, "staging", bytes)?;
            let between = Side {
                device,
                allocation: Some(&temporary),
                region: Region { buffer: temporary.buffer, offset: 0, strides },
            };
            copy(shape, between, from)?;
            copy(shape, to, between)
        }
    }
}
