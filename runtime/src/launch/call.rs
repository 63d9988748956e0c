//! One launch, from its arguments to the form of its kernel that will run.

use super::checks::{check_32_bits, check_atomics, check_views};
use super::form::Form;
use super::prepared::Prepared;
use super::prints;
use super::program::Program;
use super::races::{check_draws, check_races};
use super::reproducible::check_order;
use super::scratch::HostScratch;
use super::selection::Selected;
use super::vector_forms::Choice;
use crate::device::Device;
use crate::policy::{Bounds, MAX_DIMENSIONS};
use crate::space::Strictness;
use crate::types::{Arguments, Treatment};
use crate::{Error, Result, Space, instruction_set};
use einkorn_abi::{Dimension, STRIPPED_RANGE};
use einkorn_cpu::{Facts, Launch};
use einkorn_ir::{Domain, Inputs, Pattern, Proof, ViewId};
use std::cell::Cell;

const PROOFS: usize = 32;

/// Buffers that a thread reuses, so that a launch allocates nothing.
#[derive(Default)]
pub(super) struct Workspace {
    pub arguments: Arguments,
    pub shape: Vec<usize>,
    pub selected: Selected,
    /// Each kernel uses one, by its prover's number, so that a launch that repeats its last need not be proved again.
    pub proofs: [Proof; PROOFS],
    /// One for each view.
    pub treatments: Vec<Treatment>,
    pub results: Vec<u64>,
}

thread_local! {
    static WORKSPACE: Cell<Option<Box<Workspace>>> = const { Cell::new(None) };
}

impl Workspace {
    pub fn take() -> Box<Self> {
        let mut workspace = WORKSPACE.try_with(Cell::take).ok().flatten().unwrap_or_default();
        let Arguments { words, views, allocations, disjoint, shared } = &mut workspace.arguments;
        _ = (words.clear(), views.clear(), allocations.clear(), disjoint.clear(), shared.clear());
        workspace
    }

    pub fn put_back(self: Box<Self>) {
        _ = WORKSPACE.try_with(|slot| slot.set(Some(self)));
    }
}

/// A launch that has passed its checks.
pub(super) struct Call<'a, 'program> {
    pub device: &'static Device,
    pub strictness: Strictness,
    pub label: &'a str,
    pub program: &'program Program,
    pub form: &'program Form,
    pub prepared: &'program Prepared,
    pub workspace: &'a mut Workspace,
    pub bounds: &'a Bounds,
    pub range: [Dimension; MAX_DIMENSIONS],
    /// The number of indices.
    pub items: u64,
    /// Both kinds of scratch together, on the host.
    pub scratch: HostScratch,
    /// What a host runs.
    pub choice: Choice<'program>,
}

// A compile in the background outlasts the launch.
impl Call<'_, 'static> {
    /// Lets a host run vector code in place of the native body, which alone can print.
    pub fn choose_code(&mut self) -> Result<()> {
        if self.device.capabilities.host_memory && self.items > 0 && self.program.first_tag.is_none() {
            self.choice = self.form.vector.choose(&self.form.kernel, self.items, self.numbers(), || self.facts())?;
        }
        Ok(())
    }
}

impl<'a, 'program> Call<'a, 'program> {
    /// The allocations in the workspace must outlive the call.
    pub fn new(
        &Space { device, strictness }: &Space,
        label: &'a str,
        program: &'program Program,
        bounds: &'a Bounds,
        workspace: &'a mut Workspace,
    ) -> Result<Self> {
        device.check_usable()?;
        let program = if bounds.steps.is_some() { program.stepped() } else { program };
        let Workspace { arguments, proofs, treatments, .. } = workspace;
        let proof = &mut proofs[program.prover.number() % PROOFS];
        if let Some(first_tag) = program.first_tag {
            prints::gather(device, first_tag, arguments)?;
        }
        let (kernel, can) = (program.kernel(), &device.capabilities);
        let indices = &bounds.indices[..kernel.domain.rank()];
        for (&(first, _), &step) in indices.iter().zip(bounds.steps.iter().flatten()) {
            arguments.words.extend([first, step.into()].map(|number| kernel.index_type().wrap(number)));
        }
        // A trial has the views that have passed, and a shadow that the user's scratch need leave no room for.
        if !program.is_trial {
            check_views(kernel, arguments, device)?;
        }
        let is_reproducible = strictness == Strictness::Reproducible;
        let is_row_major =
            matches!(kernel.pattern, Pattern::OrderedReduce { .. }) || (is_reproducible && program.rounds);
        let (range, items) = lay_out_range(program, bounds, arguments, is_row_major, can.prefers_left)?;
        if !can.has_i64 {
            check_32_bits(kernel, arguments, (bounds, items), device)?;
        }
        treatments.clear();
        treatments.resize(kernel.views.len(), Treatment::default());
        if items > 0 {
            let Arguments { words, views, .. } = arguments;
            let extent = |view: ViewId, axis: usize| views[view.index()].extents[axis];
            program.prover.prove(&Inputs { params: words, indices, extent: &extent, wide_usize: can.has_i64 }, proof);
            views.iter_mut().enumerate().for_each(|(position, view)| view.in_bounds = proof.in_bounds(position));
            check_draws(program.shared_draws, items)?;
        }
        let needs_care = items > 0 && !proof.is_plain();
        if needs_care {
            // The buffer for prints comes last, and needs nothing.
            for (view, treatment) in treatments.iter_mut().enumerate().take(arguments.allocations.len()) {
                *treatment = Treatment::of(view, arguments, proof, can.host_memory);
            }
        }
        let form = program.form(treatments)?;
        if needs_care && !program.is_trial {
            check_races(form, arguments, bounds, proof)?;
        }
        if is_reproducible && items > 0 {
            check_order(program, arguments, proof)?;
        }
        let prepared = form.prepared(device, is_reproducible && !can.host_memory)?;
        check_atomics(prepared, arguments, treatments)?;
        let mut scratch = HostScratch::none(device);
        if can.host_memory && kernel.domain == Domain::Teams {
            scratch.reserve(
                arguments.allocations.iter().zip(treatments).map(|(&(_, bytes), view)| (bytes, view.zeroed)),
            )?;
        }
        let choice = Choice::default();
        Ok(Self {
            device,
            strictness,
            label,
            program,
            form,
            prepared,
            workspace,
            bounds,
            range,
            items,
            scratch,
            choice,
        })
    }

    pub fn facts(&self) -> Facts {
        let (Form { kernel, vector, .. }, numbers) = (self.form, self.numbers());
        let mut facts = Facts::of(kernel, &numbers, self.proof(), instruction_set::allowed());
        facts.fix_params(kernel, vector.candidates(kernel), numbers.params);
        facts.swaps_only = self.prepared.fallbacks != 0;
        facts
    }

    /// Whether the leaves of a reduction on the host are strips.
    pub fn has_strips(&self) -> bool {
        let (kernel, must_match_devices) =
            (self.program.kernel(), self.strictness == Strictness::Reproducible && self.program.rounds);
        matches!((&kernel.pattern, kernel.domain), (Pattern::Reduce { .. }, Domain::Range(_)))
            && (!must_match_devices || (self.items >= STRIPPED_RANGE && !kernel.is_wide_reduction(true)))
    }

    pub fn is_native(&self) -> bool {
        self.device.capabilities.host_memory && self.choice.code.is_none()
    }

    pub fn numbers(&self) -> Launch<'_> {
        let Arguments { words, views, .. } = &self.workspace.arguments;
        Launch { range: self.range(), params: words, views }
    }

    pub fn proof(&self) -> &Proof {
        &self.workspace.proofs[self.program.prover.number() % PROOFS]
    }

    /// From the fastest dimension to the slowest.
    pub fn range(&self) -> &[Dimension] {
        &self.range[..self.program.kernel().domain.rank()]
    }
}

/// The dimensions from the fastest to the slowest, and the number of indices.
fn lay_out_range(
    program: &Program,
    bounds: &Bounds,
    arguments: &Arguments,
    is_row_major: bool,
    prefers_left: bool,
) -> Result<([Dimension; MAX_DIMENSIONS], u64)> {
    let (mut range, ty) = ([Dimension::default(); MAX_DIMENSIONS], program.kernel().index_type());
    let indices = &bounds.indices[..program.kernel().domain.rank()];
    if indices.iter().any(|(first, last)| first > last) {
        return Ok((range, 0));
    }
    // The margin keeps the sums in a backend's loops from overflowing.
    let items = indices
        .iter()
        .try_fold(1_i128, |items, (first, last)| items.checked_mul(last - first + 1).filter(|&items| items < 1 << 62));
    let items = items.ok_or_else(|| {
        let ends = Vec::from_iter((0..indices.len()).map(|axis| bounds.ends(axis)));
        Error::invalid(format_args!("its range, from first to last {ends:?}, has 2^62 indices or more"))
    })?;
    for (axis, &(first, last)) in indices.iter().enumerate() {
        range[axis] = Dimension { axis: axis as u32, start: ty.wrap(first), len: (last - first + 1) as u64 };
    }
    if is_row_major {
        range[..indices.len()].reverse();
        return Ok((range, items as u64));
    }
    if let Some(guide) = &program.guide {
        let distances = guide.distances(program.kernel(), &arguments.words, &arguments.views);
        // Positive floats are ordered as their bits are.
        range[..indices.len()].sort_unstable_by_key(|&Dimension { axis, .. }| {
            (distances[axis as usize].to_bits(), if prefers_left { axis } else { u32::MAX - axis })
        });
    } else if !prefers_left {
        range[..indices.len()].reverse();
    }
    Ok((range, items as u64))
}
