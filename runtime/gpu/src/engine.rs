//! Runs launches on a driver, and brings back their results and faults.

use crate::analysis::Analysis;
use crate::control::{self, FAULTED, MAILBOX_BYTES, RECORDS_BYTES, RESULT, SEQUENCE, SEQUENCES};
use crate::dispatch::{Dispatch, WorkingBuffers};
use crate::lower::Binding;
use crate::memory::{Memory as Buffers, allocate_zeroed};
use crate::plan::{Plan, Word};
use crate::staging::Staging;
use crate::transfer_kernels::Transfer;
use crate::variants::Variants;
use crate::{Byte, Driver, Target};
use einkorn_abi::{Buffer, Dependency, Failure, Fault, KernelId, Launch, Memory, Result};
use einkorn_ir::Pattern;
use slab::Slab;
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

pub struct Engine<D: Driver> {
    pub driver: D,
    pub target: Target,
    pub transfers: HashMap<Transfer, KernelId>,
    pub buffers: Buffers<D::Buffer>,
    pub staging: Staging,
    /// During a recording, what it has held back.
    pub recording: Option<Vec<Dispatch<D::Module>>>,
    /// Why some of that was never queued. The recording's end returns it, as another thread may have met it.
    pub lost_recording: Option<Failure>,
    /// How often a working buffer has been replaced.
    pub replacements: u64,
    kernels: Slab<Variants<D::Module>>,
    plan: Plan,
    pub working: WorkingBuffers<D::Buffer>,
    mapping: Option<Mapping>,
    sequence: u32,
    /// Whether a launch that could fault has been queued since the mailbox was last found clear.
    unchecked: bool,
}

impl<D: Driver> Engine<D> {
    pub fn new(mut driver: D) -> Result<Self> {
        let (mailbox, mapping) =
            match D::PINNING.map(|calls| (calls.allocate)(&mut driver, MAILBOX_BYTES)).transpose()? {
                Some(mailbox) => (mailbox.buffer, Some(Mapping(mailbox.host.cast()))),
                None => (allocate_zeroed(&mut driver, MAILBOX_BYTES)?, None),
            };
        let (target, records) = (driver.target(), allocate_zeroed(&mut driver, RECORDS_BYTES)?);
        Ok(Self {
            buffers: Buffers::new(target.spare_bytes),
            target,
            driver,
            transfers: HashMap::new(),
            staging: Staging::default(),
            recording: None,
            lost_recording: None,
            replacements: 0,
            kernels: Slab::new(),
            plan: Plan::default(),
            working: WorkingBuffers(vec![
                (Binding::Mailbox, mailbox, MAILBOX_BYTES),
                (Binding::Records, records, RECORDS_BYTES),
            ]),
            mapping,
            sequence: 0,
            unchecked: false,
        })
    }

    pub fn prepare(&mut self, analysis: Analysis) -> KernelId {
        KernelId(self.kernels.insert(Variants::new(analysis)) as u64)
    }

    /// A module outlives the launches that are running it.
    pub fn release(&mut self, kernel: KernelId) {
        self.kernels.remove(kernel.0 as usize);
    }

    /// Queues what a recording has held back, and gives that recording up.
    pub fn interrupt(&mut self) -> Result {
        // SAFETY: each was valid when it was recorded, and freeing a buffer interrupts first.
        let run = |dispatch: &Dispatch<_>| unsafe { dispatch.run(&mut self.driver, &self.working) };
        self.recording
            .take()
            .iter()
            .flatten()
            .try_for_each(run)
            .inspect_err(|failure| self.lost_recording = Some(failure.clone()))
    }

    /// Queues all that has been put off, as the host or another queue is about to rely on this one's work.
    pub fn settle(&mut self) -> Result {
        self.interrupt()?;
        self.buffers.zero(&mut self.driver, |_, _| true)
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
        let most_results = (MAILBOX_BYTES / 8 - 1) as usize;
        if results.len() > most_results {
            return Err(Failure::unsupported(format_args!(
                "its result has {} numbers, and the most is {most_results}",
                results.len()
            )));
        }
        let (number, plan) = (launch.kernel.0 as usize, &mut self.plan);
        plan.variant.is_dependent = dependency.is_some();
        self.kernels[number].select(&mut self.driver, &self.target, launch, plan)?;
        let has_run = self.kernels[number].compiled[0].has_run;
        // A ticket, and the tags of a one-pass scan, serve only once.
        if !results.is_empty() || dependency.is_some() || plan.variant.can_fault || plan.variant.one_pass || !has_run {
            self.interrupt()?;
        }
        self.zero_unless_overwritten(launch, dependency.is_none(), !results.is_empty())?;
        self.reserve(launch)?;

        let (plan, variants) = (&mut self.plan, &mut self.kernels[number]);
        let (kernel, compiled, groups) = (&variants.analysis.kernel, &mut variants.compiled[0], plan.groups);
        self.unchecked |= plan.variant.can_fault;
        plan.set(kernel, Word::Sequence, self.sequence.into());
        if let Some(Dependency { ticket, on }) = dependency {
            plan.set(kernel, Word::Ticket, (*ticket).into());
            let nth = |position: usize| u64::from(on[position.min(on.len() - 1)]);
            for pair in 0..Word::DEPENDENCY_PAIRS {
                plan.set(kernel, Word::Dependencies(pair), nth(2 * pair) | nth(2 * pair + 1) << 16);
            }
        }
        let second_pass = match kernel.pattern {
            _ if kernel.pattern.is_reduction() && groups > 1 && !self.target.warps => Some(1),
            Pattern::Scan { .. } if groups > 1 && !plan.variant.one_pass => Some(groups),
            _ => None,
        };
        // Only a reduction's result is its last act.
        let signalled = self.target.warps && kernel.pattern.is_reduction();
        for (groups, partials) in [(groups, 0)].into_iter().chain(second_pass.map(|second| (second, groups))) {
            plan.set(kernel, Word::Groups, groups.into());
            plan.set(kernel, Word::Partials, partials.into());
            if partials > 0 && kernel.pattern.is_reduction() {
                plan.set(kernel, Word::Positions, 0);
            }
            let buffer =
                |binding| if let Binding::View(at) = binding { launch.views[at].buffer } else { Buffer::default() };
            let dispatch = Dispatch {
                module: compiled.module.clone(),
                groups,
                bindings: compiled.bindings.iter().map(|&binding| (binding, buffer(binding))).collect(),
                params: compiled.words.iter().map(|&word| plan.words[word]).collect(),
            };
            match &mut self.recording {
                Some(dispatches) => dispatches.push(dispatch),
                // SAFETY: only views with elements are bound, and each lies in a live buffer.
                None => unsafe { dispatch.run(&mut self.driver, &self.working) }?,
            }
        }
        launch.views.iter().for_each(|view| self.buffers.forgive(view.buffer));
        // PoCL and lavapipe finish compiling during the first launch, and crash if the process ends meanwhile.
        if !std::mem::replace(&mut compiled.has_run, true) {
            self.driver.finish()?;
        }
        if results.is_empty() { Ok(false) } else { self.collect(signalled, results) }
    }

    /// After a launch that `waits`, the runtime takes the queue to be idle.
    fn zero_unless_overwritten(&mut self, launch: &Launch, is_sure_to_run: bool, waits: bool) -> Result {
        let analysis = &self.kernels[launch.kernel.0 as usize].analysis;
        self.buffers.zero(&mut self.driver, |name, bytes| {
            let mut views = (0..launch.views.len()).filter(|&at| launch.views[at].buffer == name);
            let stored = |at: usize| {
                let elements = analysis.overwrites[at].as_ref()?.elements(launch, at)?;
                Some(elements * u64::from(analysis.kernel.views[at].element_size))
            };
            waits || views.any(|at| !is_sure_to_run || stored(at) != Some(bytes))
        })
    }

    /// Makes room for the planned launch in the working buffers, and gives it its sequence number.
    fn reserve(&mut self, launch: &Launch) -> Result {
        let (analysis, groups) = (&self.kernels[launch.kernel.0 as usize].analysis, u64::from(self.plan.groups));
        self.sequence += 1;
        if self.sequence == SEQUENCES {
            // Old tags would pass for new ones.
            self.working.take(Binding::Tiles).into_iter().for_each(|tiles| self.driver.free(tiles));
            self.sequence = 1;
        }
        let words = groups * u64::from(analysis.reducer_words);
        let totals =
            if self.plan.variant.one_pass { (Binding::Tiles, 8 * words) } else { (Binding::Partials, 4 * words) };
        let scratch = launch.views.iter().enumerate().filter(|(_, view)| view.memory == Memory::LargeScratch).map(
            |(at, view)| {
                (Binding::LargeScratch(at), 8 + groups * view.span * u64::from(analysis.kernel.views[at].element_size))
            },
        );
        let arrays = Some((Binding::Arrays, groups * analysis.spill.group_bytes(self.plan.variant.group_size)));
        let own = [analysis.kernel.pattern.reducer().map(|_| totals), arrays.filter(|&(_, bytes)| bytes > 0)];
        for (binding, bytes) in own.into_iter().flatten().chain(scratch) {
            let reserve = |driver: &mut D| self.working.reserve(driver, binding, bytes);
            self.replacements += u64::from(self.buffers.with_room(&mut self.driver, reserve)?);
        }
        Ok(())
    }

    /// Waits, reads the mailbox, and returns whether there are faults.
    fn collect(&mut self, signalled: bool, results: &mut [u64]) -> Result<bool> {
        let len = RESULT + 2 * results.len() as u32;
        let mut words = SmallVec::<[u32; 64]>::from_elem(0, len as usize);
        match &self.mapping {
            // SAFETY: the mailbox is the engine's own.
            None => unsafe { self.driver.read_words(self.working.get(Binding::Mailbox), &mut words) }?,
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
        self.settle()?;
        if !self.unchecked {
            return self.driver.finish().map(|()| Vec::new());
        }
        if !self.collect(false, &mut [])? {
            return Ok(Vec::new());
        }
        let mut records = vec![0_u32; RECORDS_BYTES as usize / 4];
        // SAFETY: the records are the engine's own.
        unsafe { self.driver.read_words(self.working.get(Binding::Records), &mut records) }?;
        self.driver.write(self.working.get(Binding::Records), 0, &vec![Byte::new(0); RECORDS_BYTES as usize])?;
        match &self.mapping {
            Some(mapping) => mapping.word(FAULTED).store(0, Ordering::Release),
            None => {
                self.driver.write(self.working.get(Binding::Mailbox), 4 * u64::from(FAULTED), &[Byte::new(0); 4])?
            }
        }
        self.unchecked = false;
        Ok(control::faults(&records))
    }
}
