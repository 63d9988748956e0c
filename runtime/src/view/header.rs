//! The part that every kind of view has: where its elements are, and how native code may reach them.

use super::Layout;
use crate::Element;
use crate::allocation::{Allocation, Backing};
use crate::fault;
use crate::types::operators::Atomics;
use crate::types::{Arguments, Mode, Type};
use einkorn_abi::{Memory, ViewArg};
use einkorn_front::site;
use einkorn_ir::MAX_RANK;
use std::ptr::NonNull;

/// How native code reaches the elements. Inside a launch each field is a constant of the compiled loop.
#[derive(Clone, Copy)]
pub(crate) struct Access {
    /// Whether `data` points to the elements.
    pub reachable: bool,
    /// Cleared only where a proof covers every index.
    pub checked: bool,
    /// Set where another iteration may write the same element.
    pub relaxed: bool,
    pub atomics: Atomics,
    /// Whether the user has said that no two iterations update one element.
    pub disjoint: bool,
    /// Whether `slice` made it. A kernel's IR then checks it apart from the view, with a message of its own.
    pub sliced: bool,
}

/// The layout, moved by `offset`, lies inside the allocation, which outlives the view that holds this.
#[derive(Clone, Copy)]
pub(crate) struct Header<const N: usize> {
    /// The first element, if it is reachable. Aligned and not null even if there is none.
    pub data: *mut u8,
    pub layout: Layout<N>,
    /// Elements from the start of the allocation.
    pub offset: usize,
    pub allocation: NonNull<Allocation>,
    pub access: Access,
}

// SAFETY: a header is only numbers and pointers. The types that hold one follow Rust's borrowing rules.
unsafe impl<const N: usize> Send for Header<N> {}
// SAFETY: as for `Send`.
unsafe impl<const N: usize> Sync for Header<N> {}

/// Fills the unused dimensions.
pub(super) fn padded<const N: usize>(values: [usize; N], unused: u64) -> [u64; MAX_RANK] {
    const { assert!(N <= MAX_RANK, "a view has at most 8 dimensions") };
    std::array::from_fn(|axis| values.get(axis).map_or(unused, |&value| value as u64))
}

impl<const N: usize> Header<N> {
    /// The header of a whole allocation.
    ///
    /// # Safety
    ///
    /// The allocation holds `layout.span()` elements of `T`, or is scratch, and it outlives every use of the header.
    pub unsafe fn new<T: Element>(allocation: NonNull<Allocation>, layout: Layout<N>) -> Self {
        const { assert!(size_of::<T>() > 0, "an element cannot be empty") };
        const { assert!(align_of::<T>() <= 64, "an element can be aligned to at most 64 bytes") };
        // SAFETY: the allocation is alive.
        let Allocation { backing, buffer, .. } = unsafe { allocation.as_ref() };
        let reachable = matches!(backing, Backing::Device(device) if device.capabilities.host_memory);
        let data =
            if reachable && !layout.is_empty() { buffer.0 as *mut u8 } else { std::ptr::dangling_mut::<T>().cast() };
        Self {
            data,
            layout,
            offset: 0,
            allocation,
            access: Access {
                reachable,
                checked: true,
                relaxed: false,
                atomics: Atomics::NATIVE,
                disjoint: false,
                sliced: false,
            },
        }
    }

    pub fn allocation(&self) -> &Allocation {
        // SAFETY: the allocation outlives the view that holds this header.
        unsafe { self.allocation.as_ref() }
    }

    /// The header of some of these elements: those of `layout`, from the index `first` on.
    #[inline(always)]
    pub fn part<T, const M: usize>(&self, first: [usize; N], layout: Layout<M>) -> Header<M> {
        // An empty part's first index may lie past the end.
        let skipped = if layout.is_empty() { 0 } else { self.position(first) };
        let data = self.data.cast::<T>().wrapping_add(skipped).cast();
        Header {
            data,
            layout,
            offset: self.offset.wrapping_add(skipped),
            allocation: self.allocation,
            access: self.access,
        }
    }

    #[inline(always)]
    fn position(&self, index: [usize; N]) -> usize {
        let mut position = 0_usize;
        for (coordinate, stride) in index.into_iter().zip(self.layout.strides) {
            position = position.wrapping_add(coordinate.wrapping_mul(stride));
        }
        position
    }

    /// The address of an element, which is valid for as long as the view.
    #[inline(always)]
    #[track_caller]
    pub fn locate<T>(&self, index: [usize; N]) -> *mut T {
        let mut inside = self.access.reachable;
        for (coordinate, extent) in index.into_iter().zip(self.layout.extents) {
            inside &= coordinate < extent;
        }
        if self.access.checked && !inside {
            // Copies, as a reference to the header would keep it out of registers.
            refuse_index(
                self.allocation,
                index.map(|i| i),
                self.layout.extents.map(|i| i),
                self.access.reachable,
                self.access.sliced,
            );
        }
        // SAFETY: the index is within the extents, by the check or by proof, so within the span.
        unsafe { self.data.cast::<T>().add(self.position(index)) }
    }

    pub fn ty<T: Element>(atomic: bool) -> Type {
        Type::View { element: T::ty().into(), rank: N, atomic }
    }

    #[inline]
    pub fn gather<T: Element>(&self, into: &mut Arguments) {
        let allocation = self.allocation();
        let (memory, scratch_bytes) = match allocation.backing {
            Backing::Device(_) => (Memory::Global, 0),
            Backing::Scratch { large: false, .. } => (Memory::Scratch, self.layout.scratch_bytes::<T>()),
            Backing::Scratch { large: true, .. } => (Memory::LargeScratch, self.layout.scratch_bytes::<T>()),
        };
        into.allocations.push((allocation, scratch_bytes));
        into.disjoint.push(self.access.disjoint);
        into.views.push(ViewArg {
            memory,
            in_bounds: false,
            buffer: allocation.buffer,
            offset: self.offset as u64,
            span: self.layout.span() as u64,
            extents: padded(self.layout.extents, 1),
            strides: padded(self.layout.strides, 0),
        });
    }

    /// See `Capture::localize`.
    #[inline(always)]
    pub fn localize<T: Element>(&self, mode: &mut Mode, atomic: bool) -> Self {
        let is_atomic = mode.next_view_is_contended() | atomic;
        let (mut local, mut private, Self { data, access, .. }) = (*self, !is_atomic, *self);
        // A host launch refuses device views, so what is not reachable is scratch.
        if let Some(unclaimed) = mode.scratch {
            let bytes = if access.reachable { 0 } else { scratch_bytes::<T, N>(self) };
            mode.scratch = Some(unclaimed.wrapping_add(bytes));
            if !access.reachable {
                local.data = unclaimed.map_addr(|address| address.next_multiple_of(align_of::<T>().max(8)));
                // A team is one worker.
                private |= mode.fallbacks == 0;
            }
        }
        if is_atomic
            && access.reachable
            && let Some(copy) = mode.private.find(data)
        {
            (local.data, private) = (copy.as_ptr(), true);
        }
        if let (true, [.., stride]) = (mode.is_contiguous, local.layout.strides.as_mut_slice()) {
            *stride = 1;
        }
        local.access = Access {
            reachable: true,
            checked: !mode.is_proved,
            relaxed: !mode.is_contiguous && mode.writable,
            atomics: Atomics { fallbacks: mode.fallbacks, private },
            sliced: false,
            ..access
        };
        local
    }
}

/// Out of line, as every form of every team kernel would have a copy for each view.
#[inline(never)]
fn scratch_bytes<T: Element, const N: usize>(header: &Header<N>) -> usize {
    header.layout.scratch_bytes::<T>()
}

#[cold]
#[inline(never)]
#[track_caller]
fn refuse_index<const N: usize>(
    allocation: NonNull<Allocation>,
    index: [usize; N],
    extents: [usize; N],
    reachable: bool,
    sliced: bool,
) -> ! {
    // SAFETY: the view being indexed keeps its allocation alive.
    let allocation @ Allocation { label, backing, .. } = unsafe { allocation.as_ref() };
    let (index, outside) = (index.map(|i| i as u64), (0..N).find(|&axis| index[axis] >= extents[axis]));
    fault::raise_at_caller(match backing {
        _ if let (true, Some(axis)) = (reachable && sliced, outside) => {
            site::outside_slice(label, axis, index[axis], extents[axis] as u64)
        }
        _ if reachable => site::out_of_bounds(label, &index, &extents),
        Backing::Device(device) => {
            format!("view `{label}` is in the memory of {device}; index it in a kernel, or copy it with `to_vec`")
        }
        Backing::Scratch { .. } => format!("{allocation} can be indexed only inside a team's kernel"),
    })
}
