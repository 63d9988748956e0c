//! Gathers a host launch's atomic updates in a private copy for each worker, and merges the copies at the end.
//!
//! Copies go to the threads in the order in which they arrive. A thread that comes too late for one updates the views
//! atomically, so large views get as many copies as are worth their memory.

use super::call::Call;
use super::dispatch::dispatch;
use super::merge::{BLOCK, Copies};
use super::working::WorkingMemory;
use crate::Result;
use crate::device::Device;
use crate::types::{Mirrored, PrivateCopy};
use einkorn_abi::{KernelId, Memory};
use einkorn_ir::Access;
use std::cell::Cell;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

/// A shorter launch is over before copies could pay.
const MIN_ITEMS: u64 = 1024;

/// A view has a copy for each update that each of its scalars can expect, beyond those that pay for its merge.
const UPDATES_FOR_MERGE: u64 = 3;

/// The launching thread keeps the copies for its next launch, so they take no more than this, or than this share of memory.
const MAX_BYTES: u64 = 512 << 20;
const MEMORY_SHARE: u64 = 32;

const MAX_COPIES: usize = 256;

/// Processors fetch cache lines in pairs, and no two workers should share one.
const SEPARATION: usize = 128;

/// Runs the units `first..end` with the calling thread's copy.
pub(super) type Work<'a> = &'a (dyn Fn(u64, u64, PrivateCopy) + Sync);

/// What a launching thread reuses, so that a launch allocates nothing.
#[derive(Default)]
struct Store {
    views: Vec<Mirrored>,
    memory: Option<WorkingMemory>,
    /// A merge leaves its copies as they began. This many hold only identities, for views like `clean_views`.
    clean_copies: usize,
    clean_views: Vec<Mirrored>,
}

thread_local! {
    static STORE: Cell<Store> = Cell::default();
    /// Its address tells the threads apart.
    static IDENTITY: u8 = const { 0 };
}

impl Store {
    /// Picks the views to mirror, and finds memory for their copies.
    fn plan(&mut self, call: &Call) -> Option<Copies> {
        let (views, params) = (&call.workspace.arguments.views, &call.form.kernel.views);
        let most_bytes = MAX_BYTES.min(call.device.capabilities.max_allocation_bytes / MEMORY_SHARE) as usize;
        let updates = call.items.saturating_mul(call.form.updates);
        let affordable = |scalars: usize, bytes: usize| {
            (most_bytes / bytes)
                .min((updates / scalars as u64).saturating_sub(UPDATES_FOR_MERGE) as usize)
                .min(MAX_COPIES)
        };
        let (mut all_scalars, mut pitch) = (0, 0);
        self.views.clear();
        for ((view, param), accumulation) in views.iter().zip(params).zip(&call.form.accumulations) {
            let Some(accumulation) = *accumulation else { continue };
            let sharers = views.iter().zip(params).filter(|(other, param)| {
                param.access == Access::Atomic && other.memory == Memory::Global && other.buffer.0 == view.buffer.0
            });
            if view.memory != Memory::Global || view.span == 0 || sharers.count() > 1 {
                continue;
            }
            let bytes = view.span as usize * param.element_size as usize;
            let scalars = bytes / accumulation.ty.size() as usize;
            let end = (pitch + bytes).next_multiple_of(SEPARATION);
            if affordable(all_scalars + scalars, end) > 0 {
                let data = (view.buffer.0 + view.offset * u64::from(param.element_size)) as *mut u8;
                self.views.push(Mirrored { data, scalars, offset: pitch, accumulation });
                (all_scalars, pitch) = (all_scalars + scalars, end);
            }
        }
        let count = (pitch > 0).then(|| affordable(all_scalars, pitch))?;
        let form = |view: &Mirrored| (view.scalars, view.accumulation);
        if !self.views.iter().map(form).eq(self.clean_views.iter().map(form)) {
            self.clean_copies = 0;
            self.clean_views.clone_from(&self.views);
        }
        Some(Copies { start: self.reserve(call.device, count * pitch)?, pitch, count })
    }

    fn reserve(&mut self, device: &'static Device, bytes: usize) -> Option<*mut u8> {
        self.memory.take_if(|memory| memory.bytes() < bytes + SEPARATION);
        if self.memory.is_none() {
            self.clean_copies = 0;
            self.memory = WorkingMemory::new(device, bytes.next_power_of_two() + SEPARATION).ok();
        }
        Some(self.memory.as_ref()?.start().map_addr(|start| start.next_multiple_of(SEPARATION)))
    }
}

/// The copies of one launch, and the threads that have claimed them.
struct Claims<'a> {
    views: &'a [Mirrored],
    copies: Copies,
    clean_copies: usize,
    owners: [AtomicUsize; MAX_COPIES],
}

// SAFETY: each copy has one owner while the kernel runs, and each block of it has one while it is merged.
unsafe impl Sync for Claims<'_> {}

impl Claims<'_> {
    /// The calling thread's copy, if it has one or one is left.
    fn own(&self) -> PrivateCopy {
        let thread = IDENTITY.with(|identity| std::ptr::from_ref(identity).addr());
        for (position, owner) in self.owners[..self.copies.count].iter().enumerate() {
            let start = self.copies.start.wrapping_add(position * self.copies.pitch);
            if owner.load(Relaxed) == 0
                && owner.compare_exchange(0, thread, Relaxed, Relaxed).is_ok()
                && position >= self.clean_copies
            {
                // SAFETY: this thread has just claimed the copy.
                self.views.iter().for_each(|view| unsafe { view.reset(start) });
            }
            if owner.load(Relaxed) == thread {
                return PrivateCopy { start, views: self.views };
            }
        }
        PrivateCopy::NONE
    }

    fn claimed(&self) -> usize {
        self.owners.iter().take_while(|owner| owner.load(Relaxed) != 0).count()
    }

    /// # Safety
    ///
    /// The kernel has finished, and its views are still borrowed.
    unsafe fn merge(&self, first: u64, end: u64) {
        let count = self.claimed();
        for view in self.views {
            // SAFETY: copies are claimed in order, and each was clean or reset by its owner.
            unsafe { view.merge(Copies { count, ..self.copies }, first as usize..end as usize) };
        }
    }
}

/// Runs each unit once, with private copies where they are allowed and pay. After a fault they are not merged.
pub(super) fn accumulate(call: &Call, units: u64, work: Work) -> Result<()> {
    let Some(merge_id) = call.prepared.merge.as_ref().map(|merge| merge.id).filter(|_| call.items >= MIN_ITEMS) else {
        return run_shared(call, units, work);
    };
    let mut store = STORE.try_with(Cell::take).unwrap_or_default();
    let outcome = match store.plan(call) {
        Some(copies) => run_private(call, units, work, merge_id, &mut store, copies),
        None => run_shared(call, units, work),
    };
    _ = STORE.try_with(|slot| slot.set(store));
    outcome
}

fn run_shared(call: &Call, units: u64, work: Work) -> Result<()> {
    dispatch(call, call.prepared.entry.id, units, call.items, &|first, end| work(first, end, PrivateCopy::NONE))
}

fn run_private(call: &Call, units: u64, work: Work, id: KernelId, store: &mut Store, copies: Copies) -> Result<()> {
    let (views, clean_copies) = (&store.views, std::mem::take(&mut store.clean_copies));
    let claims = Claims { views, copies, clean_copies, owners: [const { AtomicUsize::new(0) }; MAX_COPIES] };
    dispatch(call, call.prepared.entry.id, units, call.items, &|first, end| work(first, end, claims.own()))?;
    let longest = views.iter().map(|view| view.scalars).max().unwrap_or(0);
    // SAFETY: a host backend returns when every unit has run, and the call borrows the views.
    dispatch(call, id, longest.div_ceil(BLOCK) as u64, longest as u64, &|first, end| unsafe {
        claims.merge(first, end)
    })?;
    store.clean_copies = clean_copies.max(claims.claimed());
    Ok(())
}
