//! Runs launches on a driver, and brings back their results and faults.

use crate::control::{self, FAULTED, MAILBOX_BYTES, RECORDS_BYTES, RESULT, SEQUENCE, SEQUENCES};
use crate::lower::Binding;
use crate::plan::{Plan, Word};
use crate::transfer_kernels::Transfer;
use crate::variants::Variants;
use crate::{Arguments, Byte, Driver, Target, buffer};
use einkorn_abi::{Dependency, Failure, Fault, KernelId, Launch, Memory, Result};
use einkorn_ir::{Kernel, Pattern};
use smallvec::SmallVec;
use std::collections::HashMap;
use std::ptr::NonNull;
use std::sync::atomic::{AtomicU32, Ordering};

/// Polls of the mailbox between two questions to the driver, which is how a lost device ends the wait.
const POLLS: u32 = 1 << 14;

/// The mailbox as the host sees it.
struct Mapping(NonNull<u32>);

// SAFETY: the memory belongs to the driver, which moves with it.
unsafe impl Send for Mapping {}

impl Mapping {
    fn word(&self, position: u32) -> &AtomicU32 {
        assert!(u64::from(position) < MAILBOX_BYTES / 4);
        // SAFETY: the word is inside the mapping, which lives as long as the driver.
        unsafe { AtomicU32::from_ptr(self.0.as_ptr().add(position as usize)) }
    }
}

/// A working buffer, which grows to the largest size asked of it.
struct GrowingBuffer<B>(Option<(B, u64)>);

impl<B> GrowingBuffer<B> {
    fn reserve<D: Driver<Buffer = B>>(&mut self, driver: &mut D, bytes: u64) -> Result {
        if self.0.as_ref().is_none_or(|(_, size)| *size < bytes) {
            let bytes = bytes.next_multiple_of(64 << 10);
            if let Some((old, _)) = self.0.replace((driver.allocate(bytes)?, bytes)) {
                driver.free(old);
            }
        }
        Ok(())
    }

    fn get(&self) -> &B {
        &self.0.as_ref().expect("a launch reserves what it binds").0
    }
}

pub struct Engine<D: Driver> {
    pub driver: D,
    pub target: Target,
    pub transfers: HashMap<Transfer, KernelId>,
    kernels: Vec<Variants<D::Module>>,
    plan: Plan,
    records: D::Buffer,
    mailbox: D::Buffer,
    mapping: Option<Mapping>,
    partials: GrowingBuffer<D::Buffer>,
    tiles: GrowingBuffer<D::Buffer>,
    /// By the position of the view.
    large_scratch: Vec<GrowingBuffer<D::Buffer>>,
    sequence: u32,
    /// Whether a launch that could fault has been queued since the mailbox was last found clear.
    unchecked: bool,
}

impl<D: Driver> Engine<D> {
    pub fn new(mut driver: D) -> Result<Self> {
        let (mailbox, mapping) = match driver.mailbox(MAILBOX_BYTES)? {
            Some(mailbox) => (mailbox.buffer, Some(Mapping(mailbox.host))),
            None => (driver.allocate(MAILBOX_BYTES)?, None),
        };
        Ok(Self {
            target: driver.target(),
            records: driver.allocate(RECORDS_BYTES)?,
            driver,
            transfers: HashMap::new(),
            kernels: Vec::new(),
            plan: Plan::default(),
            mailbox,
            mapping,
            partials: GrowingBuffer(None),
            tiles: GrowingBuffer(None),
            large_scratch: Vec::new(),
            sequence: 0,
            unchecked: false,
        })
    }

    pub fn prepare(&mut self, kernel: Kernel) -> KernelId {
        self.kernels.push(Variants::new(kernel));
        KernelId(self.kernels.len() as u64 - 1)
    }

    /// # Safety
    ///
    /// As for `ExecutionSpace::launch`.
    pub unsafe fn launch(
        &mut self,
        dependency: Option<&Dependency>,
        launch: &Launch,
        results: &mut [u64],
    ) -> Result<bool> {
        let (driver, plan, variants) = (&mut self.driver, &mut self.plan, &mut self.kernels[launch.kernel.0 as usize]);
        let most_results = (MAILBOX_BYTES / 8 - 1) as usize;
        if results.len() > most_results {
            return Err(Failure::unsupported(format_args!(
                "its result has {} numbers, and the most is {most_results}",
                results.len()
            )));
        }
        plan.variant.is_dependent = dependency.is_some();
        variants.select(driver, &self.target, launch, plan)?;
        let (kernel, compiled, groups) = (&variants.analysis.kernel, &mut variants.compiled[0], plan.groups);
        self.sequence += 1;
        if self.sequence == SEQUENCES {
            // Old tags would pass for new ones.
            self.tiles.0.take().into_iter().for_each(|(tiles, _)| driver.free(tiles));
            self.sequence = 1;
        }
        if plan.variant.one_pass {
            self.tiles.reserve(driver, 8 * u64::from(groups) * u64::from(variants.analysis.reducer_words))?;
        } else if kernel.pattern.reducer().is_some() {
            self.partials.reserve(driver, 4 * u64::from(groups) * u64::from(variants.analysis.reducer_words))?;
        }
        for (at, view) in launch.views.iter().enumerate().filter(|(_, view)| view.memory == Memory::LargeScratch) {
            self.large_scratch.resize_with(self.large_scratch.len().max(at + 1), || GrowingBuffer(None));
            self.large_scratch[at]
                .reserve(driver, 8 + u64::from(groups) * view.span * u64::from(kernel.views[at].element_size))?;
        }
        self.unchecked |= plan.variant.can_fault;
        plan.set(kernel, Word::Sequence, self.sequence.into());
        if let Some(Dependency { ticket, on }) = dependency {
            plan.set(kernel, Word::Ticket, (*ticket).into());
            let nth = |position: usize| u64::from(on[position.min(on.len() - 1)]);
            for pair in 0..Word::DEPENDENCY_PAIRS {
                plan.set(kernel, Word::Dependencies(pair), nth(2 * pair) | nth(2 * pair + 1) << 16);
            }
        }

        let bound = compiled.bindings.iter().map(|binding| match *binding {
            // SAFETY: only views with elements are bound, and each lies in a live buffer.
            Binding::View(at) => unsafe { buffer::get(launch.views[at].buffer) },
            Binding::LargeScratch(at) => self.large_scratch[at].get(),
            Binding::Records => &self.records,
            Binding::Partials => self.partials.get(),
            Binding::Tiles => self.tiles.get(),
            Binding::Mailbox => &self.mailbox,
        });
        let buffers: SmallVec<[_; 32]> = bound.collect();
        let second_pass = match kernel.pattern {
            _ if kernel.pattern.is_reduction() && groups > 1 && !self.target.warps => Some(1),
            Pattern::Scan { .. } if groups > 1 && !plan.variant.one_pass => Some(groups),
            _ => None,
        };
        for (groups, partials) in [(groups, 0)].into_iter().chain(second_pass.map(|second| (second, groups))) {
            plan.set(kernel, Word::Groups, groups.into());
            plan.set(kernel, Word::Partials, partials.into());
            if partials > 0 && kernel.pattern.is_reduction() {
                plan.set(kernel, Word::Positions, 0);
            }
            let params: SmallVec<[_; 128]> = compiled.words.iter().map(|&word| plan.words[word]).collect();
            // SAFETY: the variant's facts hold for this launch, and it checks every index that is not proved.
            unsafe { driver.launch(&mut compiled.module, &Arguments { groups, buffers: &buffers, params: &params }) }?;
        }
        drop(buffers);
        // PoCL and lavapipe finish compiling during the first launch, and crash if the process ends meanwhile.
        if !std::mem::replace(&mut compiled.has_run, true) {
            self.driver.finish()?;
        }
        // Only a reduction's result is its last act.
        let signalled = self.target.warps && kernel.pattern.is_reduction();
        if results.is_empty() { Ok(false) } else { self.collect(signalled, results) }
    }

    /// Waits, reads the mailbox, and returns whether there are faults.
    fn collect(&mut self, signalled: bool, results: &mut [u64]) -> Result<bool> {
        let len = RESULT + 2 * results.len() as u32;
        let mut words = SmallVec::<[u32; 64]>::from_elem(0, len as usize);
        match &self.mapping {
            // SAFETY: the mailbox is the engine's own.
            None => unsafe { self.driver.read_words(&self.mailbox, &mut words) }?,
            Some(mapping) => {
                let arrived = || {
                    std::hint::spin_loop();
                    mapping.word(SEQUENCE).load(Ordering::Acquire) == self.sequence
                };
                if signalled {
                    while !(0..POLLS).any(|_| arrived()) && !self.driver.is_idle()? {
                        std::thread::yield_now();
                    }
                } else {
                    self.driver.finish()?;
                }
                (0..len).for_each(|position| words[position as usize] = mapping.word(position).load(Ordering::Acquire));
            }
        }
        results.iter_mut().enumerate().for_each(|(at, result)| *result = control::wide(&words[RESULT as usize..], at));
        self.unchecked = words[FAULTED as usize] != 0;
        Ok(self.unchecked)
    }

    pub fn fence(&mut self) -> Result<Vec<Fault>> {
        if !self.unchecked {
            return self.driver.finish().map(|()| Vec::new());
        }
        if !self.collect(false, &mut [])? {
            return Ok(Vec::new());
        }
        let mut records = vec![0_u32; RECORDS_BYTES as usize / 4];
        // SAFETY: the records are the engine's own.
        unsafe { self.driver.read_words(&self.records, &mut records) }?;
        self.driver.write(&self.records, 0, &vec![Byte::new(0); RECORDS_BYTES as usize])?;
        match &self.mapping {
            Some(mapping) => mapping.word(FAULTED).store(0, Ordering::Release),
            None => self.driver.write(&self.mailbox, 4 * u64::from(FAULTED), &[Byte::new(0); 4])?,
        }
        self.unchecked = false;
        Ok(control::faults(&records))
    }
}
