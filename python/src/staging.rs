//! Puts arrays where a space reaches them, and brings back what was written.

use crate::array::{Array, Owner};
use crate::errors::{Result, bad_type, bad_value};
use crate::place::Region;
use crate::space::Space;
use einkorn::__dynamic::{Geometry, Memory, Window};
use parking_lot::ReentrantMutex;
use pyo3::prelude::*;
use pyo3::sync::MutexExt;
use smallvec::SmallVec;
use std::sync::Arc;

/// What CUDA's backend needs of an address.
const DEVICE_ALIGNMENT: u64 = 8;

/// A copy is written back whole, so two launches at once would lose each other's elements of one array.
static COPYING: ReentrantMutex<()> = ReentrantMutex::new(());

/// One array of a launch.
#[derive(Clone, Copy)]
pub struct Use<'a> {
    pub array: &'a Array,
    pub name: &'a str,
    pub is_written: bool,
}

type Located = (Arc<Memory>, Geometry);

struct Staged {
    /// What the space uses.
    own: Located,
    /// The host's array, if that is a copy of it.
    original: Option<Box<Located>>,
}

fn window((memory, geometry): &Located) -> Result<Window<'_>> {
    Ok(Window::new(memory, *geometry)?)
}

/// A dimension that repeats one element is copied once.
fn without_repeats(located: &Located) -> Located {
    let mut geometry = located.1;
    for (extent, _) in geometry.extents.iter_mut().zip(located.1.strides).filter(|&(_, stride)| stride == 0) {
        *extent = 1.min(*extent);
    }
    (located.0.clone(), geometry)
}

fn copy(to: &Located, from: &Located) -> Result<()> {
    let (to, from) = (without_repeats(to), without_repeats(from));
    // SAFETY: one of them is this launch's own, and the other is an array that it has checked.
    Ok(unsafe { window(&to)?.copy_from(&window(&from)?) }?)
}

impl Staged {
    fn new(Use { array, name, .. }: Use, space: &Space) -> Result<Self> {
        let (place, device) = (&array.place, (!space.is_host).then_some(&space.inner));
        let size = u64::from(place.element_size);
        let irregular =
            || bad_value(format_args!("`{name}` is misaligned or has a negative stride; pass a copy of it"));
        if let (Owner::Storage(storage, geometry), false) = (&array.owner, place.region == Region::Host) {
            return Ok(Self { own: (storage.on(device)?, *geometry), original: None });
        }
        let on_host = match (&array.owner, place.region, place.geometry()) {
            (Owner::Storage(storage, geometry), ..) => (storage.on(None)?, *geometry),
            (_, Region::Host, Some(geometry)) if place.address.is_multiple_of(array.dtype.part().size().into()) => {
                // SAFETY: the owner keeps these bytes alive, and outlives what is staged.
                (
                    unsafe { Memory::adopt(None, name, place.address, geometry.span().saturating_mul(size)) }?.into(),
                    geometry,
                )
            }
            (&Owner::Library { device_number, .. }, Region::Cuda, Some(geometry)) => {
                if (space.inner.backend(), space.inner.device_number()) != ("cuda", device_number) {
                    return bad_value(format_args!(
                        "`{name}` is in the memory of cuda:{device_number}, which {:?} cannot reach; launch there, or copy it",
                        space.inner
                    ));
                }
                let before = place.address % DEVICE_ALIGNMENT;
                if !before.is_multiple_of(size) {
                    return irregular();
                }
                let bytes = geometry.span().saturating_mul(size).saturating_add(before);
                // SAFETY: as above. CUDA's allocations start at multiples of 256, so the bytes before it are in its own.
                let memory = unsafe { Memory::adopt(device, name, place.address - before, bytes) }?;
                return Ok(Self {
                    own: (memory.into(), Geometry { offset: before / size, ..geometry }),
                    original: None,
                });
            }
            _ => return irregular(),
        };
        if space.is_host {
            return Ok(Self { own: on_host, original: None });
        }
        let mut packed = Geometry { extents: on_host.1.extents, ..without_repeats(&on_host).1.packed() };
        packed.strides.iter_mut().zip(on_host.1.strides).for_each(|(stride, given)| *stride *= u64::from(given != 0));
        let own = (Memory::zeros(device, name, packed.span().saturating_mul(size))?.into(), packed);
        copy(&own, &on_host).map(|()| Self { own, original: Some(on_host.into()) })
    }
}

pub fn check(uses: &[Use]) -> Result<()> {
    for (position, Use { array, name, .. }) in uses.iter().enumerate().filter(|(_, one)| one.is_written) {
        if array.is_read_only {
            return bad_value(format_args!("`{name}` is read-only, and would be written; pass a copy of it"));
        }
        if !array.place.has_distinct_elements() {
            return bad_value(format_args!(
                "`{name}` would be written, and its strides may repeat an element; pass a copy of it"
            ));
        }
        let mut others = uses[..position].iter().chain(&uses[position + 1..]);
        if let Some(Use { name: other, .. }) = others.find(|other| other.array.place.overlaps(&array.place)) {
            return bad_value(format_args!(
                "`{name}` would be written, and shares memory with `{other}`; pass a copy of `{other}`, or only their whole array"
            ));
        }
    }
    Ok(())
}

/// A NumPy array that a layout describes, with the same numbers.
fn regular_copy<'py>(array: &Bound<'py, PyAny>, dtype: &str) -> Result<(Bound<'py, PyAny>, Array)> {
    let copy = array.py().import("numpy")?.call_method1("array", (array, dtype))?;
    Array::of(&copy, None)?.map_or_else(|| bad_type("NumPy has made no array"), |regular| Ok((copy, *regular)))
}

/// Runs `work` with the GIL released. Its windows are aligned, and those that are written share no element with any other.
///
/// Views may still be in use when it returns. Every other array is then current, and free to change.
pub fn with_windows<T: Send>(
    py: Python,
    space: &Space,
    uses: &[Use],
    work: impl FnOnce(&[Window]) -> Result<T> + Send,
) -> Result<T> {
    check(uses)?;
    let is_copied = |array: &Array| {
        matches!(array.owner, Owner::Numpy { needs_copy: true, .. })
            || (!space.is_host && array.place.region == Region::Host)
    };
    let _copying = uses.iter().any(|one| one.is_written && is_copied(one.array)).then(|| COPYING.lock_py_attached(py));
    let mut copies = Vec::new();
    for (position, one) in uses.iter().enumerate() {
        if let Owner::Numpy { array, needs_copy: true, .. } = &one.array.owner {
            copies.push((position, array, regular_copy(array.bind(py), one.array.dtype.name())?));
        }
    }
    let mut regular = SmallVec::<[_; 8]>::from_slice(uses);
    copies.iter().for_each(|(position, _, (_, copy))| regular[*position].array = copy);
    let outcome = py.detach(|| staged(space, &regular, work))?;
    for (_, original, (copy, _)) in copies.iter().filter(|(position, ..)| uses[*position].is_written) {
        original.bind(py).set_item(py.Ellipsis(), copy)?;
    }
    Ok(outcome)
}

fn staged<T>(space: &Space, uses: &[Use], work: impl FnOnce(&[Window]) -> Result<T>) -> Result<T> {
    let storages = uses
        .iter()
        .filter_map(|one| if let Owner::Storage(storage, _) = &one.array.owner { Some(storage) } else { None });
    let mut storages = SmallVec::<[_; 8]>::from_iter(storages);
    // Every thread locks them in one order.
    storages.sort_unstable_by_key(|storage| storage.identity());
    storages.dedup_by_key(|storage| storage.identity());
    let sides = storages.iter().map(|storage| storage.side());
    let sides = sides.map(|side| if space.is_host { (Some(side.read()), None) } else { (None, Some(side.write())) });
    let _sides = SmallVec::<[_; 8]>::from_iter(sides);
    // Collecting into a result would move each of these large values several times.
    let mut all = Vec::with_capacity(uses.len());
    for &one in uses {
        all.push(Staged::new(one, space)?);
    }
    let mut windows = Vec::with_capacity(uses.len());
    for one in &all {
        windows.push(window(&one.own)?);
    }
    let mut outcome = work(&windows);
    let is_view = |one: &Use| matches!(one.array.place.region, Region::Storage(_));
    // A kernel that uses no array is there for its faults, which no later read would raise.
    if outcome.is_ok() && !space.is_host && (uses.is_empty() || !uses.iter().all(is_view)) {
        outcome = space.inner.fence().map_err(Into::into).and(outcome);
    }
    for (Use { array, .. }, Staged { own, original }) in uses.iter().zip(&all).filter(|(one, _)| one.is_written) {
        if let (Some(original), true) = (original, outcome.is_ok()) {
            outcome = copy(original, own).and(outcome);
        }
        // Work that has failed may have written too.
        if let Owner::Storage(storage, _) = &array.owner {
            let noted = storage.note_write(space.is_host || original.is_some());
            outcome = outcome.and_then(|value| noted.map(|()| value));
        }
    }
    outcome
}
