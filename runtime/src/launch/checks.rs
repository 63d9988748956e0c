//! Checks a launch's views and numbers against its kernel and its device.

use super::prepared::{Prepared, fits_32_bits};
use crate::allocation::Backing;
use crate::device::Device;
use crate::policy::Bounds;
use crate::types::{Arguments, Treatment};
use crate::{Error, Result};
use einkorn_abi::{AddressSpace, Memory, ViewArg};
use einkorn_ir::{Access, Domain, Kernel, Scalar};

/// Each capture of scratch gets its own memory, which would part two copies of one atomic view.
fn repeats_scratch(kernel: &Kernel, views: &[ViewArg], view: usize) -> bool {
    let is_copy =
        |other: &ViewArg| other.memory != Memory::Global && other.span > 0 && other.offset == views[view].offset;
    kernel.views[view].access == Access::Atomic && views[view].span > 0 && views[..view].iter().any(is_copy)
}

pub(super) fn check_views(kernel: &Kernel, arguments: &Arguments, device: &'static Device) -> Result<()> {
    let mut scratch = [0_usize; 2];
    for (view, &(_, bytes)) in arguments.allocations.iter().enumerate() {
        let allocation = arguments.allocation(view);
        match allocation.backing {
            Backing::Device(_) => allocation.check_reach(device)?,
            Backing::Scratch { .. } if kernel.domain != Domain::Teams => {
                return Err(Error::invalid(format_args!(
                    "it captures {allocation}, which only a launch over `Teams` has"
                )));
            }
            Backing::Scratch { .. } if repeats_scratch(kernel, &arguments.views, view) => {
                return Err(Error::invalid(format_args!(
                    "it captures two copies of one atomic view of {allocation}; use one of them"
                )));
            }
            Backing::Scratch { large, .. } => {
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
    Ok(())
}

pub(super) fn check_atomics(prepared: &Prepared, arguments: &Arguments, treatments: &[Treatment]) -> Result<()> {
    let applies =
        |view: usize, memory| (arguments.views[view].memory == Memory::Scratch) == (memory == AddressSpace::Scratch);
    match prepared.refusals.iter().find(|(view, memory, _)| applies(*view, *memory)) {
        None => Ok(()),
        Some((view, _, error)) if treatments[*view].atomic => Err(error.clone().during(format_args!(
            "iterations may update one element of {} at once, unless it is borrowed with `as_disjoint()`",
            arguments.allocation(*view)
        ))),
        Some((.., error)) => Err(error.clone()),
    }
}

/// For a device without 64-bit integers. The range holds `items`.
pub(super) fn check_32_bits(
    kernel: &Kernel,
    Arguments { words, views, .. }: &Arguments,
    (bounds, items): (&Bounds, u64),
    device: &Device,
) -> Result<()> {
    let ty = kernel.index_type();
    let ends = (0..kernel.domain.rank()).filter(|_| items > 0).flat_map(|axis| <[_; 2]>::from(bounds.ends(axis)));
    let ends = ends.map(|end| (ty, ty.wrap(end)));
    let sizes = views.iter().flat_map(|view| view.extents).chain([items.saturating_mul(2)]);
    let params = kernel.params.iter().copied().zip(words.iter().copied());
    if params.chain(ends).chain(sizes.map(|size| (Scalar::Usize, size))).all(|(ty, word)| fits_32_bits(ty, word)) {
        return Ok(());
    }
    Err(Error::unsupported(format_args!(
        "{device} has no 64-bit integers, so a `usize` must fit 32 bits and a range must have under 2^31 indices; split the work"
    )))
}
