//! One launch: its checks, which are the same for every backend.

use super::MAX_DIMENSIONS;
use super::policy::Bounds;
use super::prepared::{Prepared, fits_32_bits};
use super::program::Program;
use super::scratch::HostScratch;
use crate::print::Records;
use crate::space::Device;
use crate::types::Arguments;
use crate::view::{Home, Origin};
use crate::{Error, Result};
use einkorn_abi::{AddressSpace, Dimension, Memory, ViewArg};
use einkorn_ir::{Access, Domain, Inputs, Proof, Scalar};
use std::cell::Cell;

/// Buffers that a thread reuses, so that a launch allocates nothing.
#[derive(Default)]
pub(super) struct Workspace {
    pub arguments: Arguments,
    pub proof: Proof,
    pub results: Vec<u64>,
}

thread_local! {
    static WORKSPACE: Cell<Option<Box<Workspace>>> = const { Cell::new(None) };
}

impl Workspace {
    pub fn take() -> Box<Self> {
        let mut workspace = WORKSPACE.try_with(Cell::take).ok().flatten().unwrap_or_default();
        let Arguments { words, views, origins } = &mut workspace.arguments;
        _ = (words.clear(), views.clear(), origins.clear());
        workspace
    }

    pub fn put_back(self: Box<Self>) {
        _ = WORKSPACE.try_with(|slot| slot.set(Some(self)));
    }
}

/// A launch that has passed its checks.
pub(super) struct Call<'a> {
    pub device: &'static Device,
    pub label: &'a str,
    pub program: &'static Program,
    pub prepared: &'static Prepared,
    pub workspace: &'a mut Workspace,
    pub bounds: &'a Bounds,
    pub range: [Dimension; MAX_DIMENSIONS],
    /// The number of indices.
    pub items: u64,
    /// Both kinds of scratch together, on the host.
    pub scratch: HostScratch,
}

impl<'a> Call<'a> {
    /// The origins in the workspace must outlive the call.
    pub fn new(
        device: &'static Device,
        label: &'a str,
        program: &'static Program,
        bounds: &'a Bounds,
        workspace: &'a mut Workspace,
    ) -> Result<Self> {
        let prepared = program.prepared(device)?;
        if let Some(first_tag) = program.first_tag {
            Records::gather(device, first_tag, &mut workspace.arguments)?;
        }
        let mut call = Self {
            device,
            label,
            program,
            prepared,
            workspace,
            bounds,
            range: Default::default(),
            items: 0,
            scratch: HostScratch::none(device),
        };
        call.check_views()?;
        call.lay_out_range()?;
        if !device.capabilities.has_i64 {
            call.check_32_bits()?;
        }
        if call.items > 0 {
            call.prove();
        }
        Ok(call)
    }

    /// From the fastest dimension to the slowest.
    pub fn range(&self) -> &[Dimension] {
        &self.range[..self.program.kernel().domain.rank()]
    }

    pub fn origin(arguments: &Arguments, view: usize) -> &Origin {
        // SAFETY: the kernel borrows its views for the whole call.
        unsafe { &*arguments.origins[view].0 }
    }

    /// Each capture of scratch gets its own memory, which would part two copies of one atomic view.
    fn repeats_scratch(&self, view: usize) -> bool {
        let views = &self.workspace.arguments.views;
        let is_copy =
            |other: &ViewArg| other.memory != Memory::Global && other.span > 0 && other.offset == views[view].offset;
        self.program.kernel().views[view].access == Access::Atomic
            && views[view].span > 0
            && views[..view].iter().any(is_copy)
    }

    fn check_views(&mut self) -> Result<()> {
        let (arguments, device) = (&self.workspace.arguments, self.device);
        let mut scratch = [0_usize; 2];
        for (view, &(_, bytes)) in arguments.origins.iter().enumerate() {
            let origin = Self::origin(arguments, view);
            match origin.home {
                Home::Device(_) => origin.check_reach(device)?,
                Home::Scratch { .. } if self.program.kernel().domain != Domain::Teams => {
                    return Err(Error::invalid("it captures scratch, which only a launch over `Teams` has"));
                }
                Home::Scratch { .. } if self.repeats_scratch(view) => {
                    return Err(Error::invalid("it captures two copies of one atomic scratch view; use one of them"));
                }
                Home::Scratch { large } => {
                    scratch[usize::from(large)] = scratch[usize::from(large)].saturating_add(bytes)
                }
            }
        }
        let limits = [
            (device.capabilities.scratch_bytes, "scratch", "use less, or `Scratch::large`"),
            (device.capabilities.large_scratch_bytes, "large scratch", "use less, or a view with a row for each team"),
        ];
        for (bytes, (limit, kind, remedy)) in scratch.into_iter().zip(limits) {
            if bytes as u64 > limit {
                return Err(Error::unsupported(format_args!(
                    "it needs {bytes} bytes of {kind}, and a team on {device} has {limit}; {remedy}"
                )));
            }
        }
        if device.capabilities.host_memory {
            self.scratch.reserve(scratch[0] + scratch[1])?;
        }
        let applies = |view: usize, memory| {
            (arguments.views[view].memory == Memory::Scratch) == (memory == AddressSpace::Scratch)
        };
        self.prepared
            .refusals
            .iter()
            .find(|(view, memory, _)| applies(*view, *memory))
            .map_or(Ok(()), |(.., error)| Err(error.clone()))
    }

    fn index_type(&self) -> Scalar {
        let kernel = self.program.kernel();
        kernel.pattern.indexed_closures().next().map_or(Scalar::Usize, |closure| kernel.ty(closure.params[0]))
    }

    fn lay_out_range(&mut self) -> Result<()> {
        let (rank, ty) = (self.program.kernel().domain.rank(), self.index_type());
        let indices = &self.bounds.indices[..rank];
        if indices.iter().any(|(first, last)| first > last) {
            return Ok(());
        }
        // The margin keeps the sums in a backend's loops from overflowing.
        let items = indices.iter().try_fold(1_i128, |items, (first, last)| {
            items.checked_mul(last - first + 1).filter(|&items| items < 1 << 62)
        });
        self.items = items.ok_or_else(|| {
            Error::invalid(format_args!("its range, from first to last {indices:?}, has 2^62 indices or more"))
        })? as u64;
        for (axis, &(first, last)) in indices.iter().enumerate() {
            self.range[axis] = Dimension { axis: axis as u32, start: ty.wrap(first), len: (last - first + 1) as u64 };
        }
        let (views, prefers_left) = (&self.workspace.arguments.views, self.device.capabilities.prefers_left);
        self.range[..rank].sort_unstable_by_key(|&Dimension { axis, .. }| {
            let stride =
                self.program.guide.and_then(|(view, positions)| Some(views[view].strides[positions[axis as usize]?]));
            (stride.unwrap_or(u64::MAX), if prefers_left { axis } else { u32::MAX - axis })
        });
        Ok(())
    }

    fn check_32_bits(&self) -> Result<()> {
        let (Arguments { words, views, .. }, ty) = (&self.workspace.arguments, self.index_type());
        let ends = self.bounds.indices[..self.range().len()].iter().filter(|_| self.items > 0);
        let ends = ends.flat_map(|&(first, last)| [first, last]).map(|end| (ty, ty.wrap(end)));
        let sizes = views
            .iter()
            .flat_map(|view| view.extents)
            .chain([self.items.saturating_mul(2)])
            .map(|size| (Scalar::Usize, size));
        let mut numbers =
            self.program.kernel().params.iter().copied().zip(words.iter().copied()).chain(ends).chain(sizes);
        match numbers.find(|&(ty, word)| !fits_32_bits(ty, word)) {
            None => Ok(()),
            Some(_) => Err(Error::unsupported(format_args!(
                "{} has no 64-bit integers, so a `usize` must fit 32 bits and a range must have under 2^31 indices; split the work",
                self.device
            ))),
        }
    }

    fn prove(&mut self) {
        let Workspace { arguments: Arguments { words, views, .. }, proof, .. } = &mut *self.workspace;
        let indices = &self.bounds.indices[..self.program.kernel().domain.rank()];
        let extent = |view: einkorn_ir::ViewId, axis: usize| views[view.index()].extents[axis];
        let wide_usize = self.device.capabilities.has_i64;
        self.program.prover.prove(&Inputs { params: words, indices, extent: &extent, wide_usize }, proof);
        views.iter_mut().enumerate().for_each(|(position, view)| view.in_bounds = proof.in_bounds(position));
    }
}
