//! Kernels that another language's front end builds while the program runs. They have no native body, and can be freed.

use super::call::{Call, Workspace};
use super::dispatch::faulted;
use super::program::{Program, build_error};
use super::{prints, trial};
use crate::allocation::Allocation;
use crate::policy::{Bounds, MAX_DIMENSIONS};
use crate::print::{Format, Stream, join, replay};
use crate::profile::{self, Activity};
use crate::types::Arguments;
use crate::view::dynamic::{Geometry, Window};
use crate::{Capture, Error, Result, Space};
use einkorn_abi::{Buffer, Memory};
use einkorn_front::records::{CAPACITY, CURSOR, HEADER, LOST};
use einkorn_front::{Outcome, Request, elaborate};
use einkorn_ir::{Access, Domain, Scalar, ViewParam};
use std::sync::Arc;

/// What a kernel runs over.
pub struct Span<'a> {
    /// The start and the end of each dimension, or of the teams' numbers.
    pub ranges: &'a [(i64, i64)],
    /// Hints for teams, where 0 is none.
    pub team_size: u32,
    pub lanes: u32,
}

/// One of a launch's views.
pub enum Argument<'a> {
    View(Window<'a>),
    Scratch { geometry: Geometry, large: bool },
}

pub struct DynamicKernel {
    program: Box<Program>,
    /// What errors call each view.
    labels: Vec<Arc<str>>,
}

/// A print that hands the word of each of its numbers to `receive`, at the latest in the next fence.
pub fn print_format(receive: impl Fn(&[u64]) + Send + Sync + 'static) -> einkorn_front::Format {
    let write = move |numbers: &[u64], _: &mut dyn std::fmt::Write| {
        receive(numbers);
        Ok(())
    };
    Arc::new(Format { stream: Stream::Out, write: Arc::new(write) })
}

/// The word of each scalar that a kernel would capture.
pub fn words_of(value: &impl Capture) -> Vec<u64> {
    let mut arguments = Arguments::default();
    value.gather(&mut arguments);
    arguments.words
}

impl DynamicKernel {
    /// There is a label for each view that the kernel captures.
    pub fn new(request: &Request, labels: Vec<Arc<str>>) -> Result<Self> {
        let Outcome::Kernel(mut built) = elaborate(request, &[], &[]).map_err(build_error)? else {
            return Err(Error::unsupported("it picks from a list of views"));
        };
        built.kernel.narrow_counters();
        let program = Box::new(Program::new(*built)?);
        let (kernel, own) = (program.kernel(), usize::from(program.first_tag.is_some()));
        if kernel.views.len() != labels.len() + own || kernel.domain.rank() > MAX_DIMENSIONS || kernel.sink.is_some() {
            return Err(Error::invalid("its request does not fit its labels, or has too many dimensions"));
        }
        Ok(Self { program, labels })
    }

    /// Whether it may write the view at this position.
    pub fn writes(&self, view: usize) -> bool {
        self.program.kernel().views[view].access != Access::Read
    }

    pub fn result_types(&self) -> impl Iterator<Item = Scalar> {
        self.program.kernel().result_types()
    }

    /// Gives the words of the result, or none if the range is empty. It waits as the typed launches do.
    ///
    /// # Safety
    ///
    /// The elements are aligned. Until the work is done, nothing else uses an element that the kernel [writes](Self::writes),
    /// whether through another of these views or from another thread, and nothing writes one that it reads.
    pub unsafe fn launch(
        &self,
        space: &Space,
        label: &str,
        span: &Span,
        words: &[u64],
        views: &[Argument],
    ) -> Result<Option<Vec<u64>>> {
        let _span = tracing::debug_span!("launch", kernel = label, backend = space.backend()).entered();
        let bounds = self.check(span, words, views).map_err(|error| error.in_kernel(label))?;
        let relabel = |(view, label): (&Argument, &Arc<str>)| match view {
            Argument::View(window) => window.memory.allocation.relabelled(label.clone()),
            Argument::Scratch { large, .. } => Allocation::scratch(*large, Some(label)),
        };
        let allocations = Vec::from_iter(views.iter().zip(&self.labels).map(relabel));
        let mut workspace = Workspace::take();
        self.gather(words, views.iter().zip(&allocations), &mut workspace.arguments);
        let call =
            Call::new(space, label, &self.program, &bounds, &mut workspace).map_err(|error| error.in_kernel(label));
        let outcome = call.and_then(|mut call| run(space, &mut call));
        workspace.put_back();
        outcome
    }

    fn check(&self, span: &Span, words: &[u64], views: &[Argument]) -> Result<Bounds> {
        let (kernel, own) = (self.program.kernel(), usize::from(self.program.first_tag.is_some()));
        let fits = |(view, param): (&Argument, &ViewParam)| {
            let (Argument::View(Window { geometry, .. }) | Argument::Scratch { geometry, .. }) = view;
            (geometry.element_size, geometry.rank) == (param.element_size, param.rank.into())
                && (param.access == Access::Read || geometry.is_writable())
        };
        let (least, greatest) = kernel.index_type().bounds();
        let is_in_type = |&(start, end): &(i64, i64)| start >= end || (least <= start.into() && greatest >= end.into());
        if (span.ranges.len(), words.len() + own, views.len())
            != (kernel.domain.rank(), kernel.params.len(), self.labels.len())
            || !views.iter().zip(&kernel.views).all(fits)
            || !span.ranges.iter().all(is_in_type)
            || (kernel.domain == Domain::Teams && span.ranges[0].0 != 0)
        {
            return Err(Error::invalid("its range or its arguments are not of the types that it was built for"));
        }
        let mut bounds = Bounds { team_size: span.team_size, lanes: span.lanes, ..Bounds::default() };
        for (indices, &(start, end)) in bounds.indices.iter_mut().zip(span.ranges) {
            *indices = (start.into(), i128::from(end) - 1);
        }
        Ok(bounds)
    }

    fn gather<'a>(
        &self,
        words: &[u64],
        views: impl Iterator<Item = (&'a Argument<'a>, &'a Allocation)>,
        into: &mut Arguments,
    ) {
        // The proofs go by a number's type, so no word may hold more.
        let canonical =
            |(&word, &ty): (&u64, &Scalar)| if ty == Scalar::Bool { (word != 0).into() } else { ty.wrap(word.into()) };
        into.words.extend(words.iter().zip(&self.program.kernel().params).map(canonical));
        for (view, allocation) in views {
            let (argument, scratch_bytes) = match view {
                Argument::View(window) => (window.geometry.argument(Memory::Global, allocation), 0),
                Argument::Scratch { geometry, large } => {
                    let memory = if *large { Memory::LargeScratch } else { Memory::Scratch };
                    let (argument, size) = (
                        Geometry { offset: 0, ..*geometry }.argument(memory, allocation),
                        geometry.element_size as usize,
                    );
                    (argument, (argument.span as usize).saturating_mul(size).saturating_add(size.max(8)))
                }
            };
            into.views.push(argument);
            into.allocations.push((allocation, scratch_bytes));
            into.disjoint.push(false);
        }
    }
}

fn run(space: &Space, call: &mut Call) -> Result<Option<Vec<u64>>> {
    let (device, label, pattern) = (call.device, call.label, &call.program.kernel().pattern);
    if call.items == 0 {
        return pattern.reducer().map_or(Ok(()), |_| space.await_device()).map(|()| None);
    }
    trial::check(space, call)?;
    let is_host = device.capabilities.host_memory;
    if is_host {
        let code = call.form.vector.compiled(&call.form.kernel, call.facts());
        call.choice.code =
            Some(code.map_err(|error| error.during("it cannot be compiled for the host").in_kernel(label))?);
    }
    let mut results = None;
    let mut run = |call: &mut Call| space.run_ir(call).map(|words| results = Some(words.to_vec()));
    profile::watch(
        || Activity::Kernel { device, label, pattern },
        || if is_host && call.program.first_tag.is_some() { with_prints(call, &mut run) } else { run(call) },
    )?;
    Ok(results)
}

/// Gives a host's compiled code a buffer for one launch, and then writes its prints.
fn with_prints(call: &mut Call, run: impl FnOnce(&mut Call) -> Result<()>) -> Result<()> {
    let mut words = vec![0_u32; prints::WORDS as usize];
    let view = call.workspace.arguments.views.last_mut().expect("`prints::gather` has added it");
    view.buffer = Buffer(words.as_mut_ptr().expose_provenance() as u64);
    let outcome = run(call);
    let written = replay(&words[HEADER..][..CAPACITY.min(words[CURSOR] as usize)], Stream::write);
    let written = written.and(match join(&words[LOST..LOST + 2]) {
        0 => Ok(()),
        lost => Err(format!("{lost} of them overflowed the buffer of {} MiB; print less", (4 * CAPACITY) >> 20)),
    });
    outcome.and(written.map_err(|why| faulted(call.label, format!("prints were lost, as {why}"))))
}
