//! Checks a kernel against what a device can do, and hands it over.

use super::selection::Selection;
use crate::device::{self, Device};
use crate::{Error, Result};
use einkorn_abi::{AddressSpace, Capabilities, ExecutionSpace, KernelId, RouteKind};
use einkorn_ir::{Expr, Kernel, Scalar, Stages, Stmt};
use std::borrow::Cow;

/// A device's compiler copes with shorter runs of stores, and may keep their values in registers.
const LEAST_ROLLED: usize = 256;

/// A kernel that a device has been given.
pub(super) struct Entry {
    device: &'static Device,
    pub id: KernelId,
    /// None if the device takes all the arguments.
    pub selection: Option<Selection>,
}

/// The [`Stages`] of a wide reduction, after the first.
pub(super) struct Staged {
    pub join: Entry,
    pub lanes: u64,
    pub sink: Option<Entry>,
    pub slot_bytes: u32,
    pub identity: Vec<Expr>,
    /// Whether any part of the reducer is from `reducer!`.
    pub is_users: bool,
}

/// A program as one device has it.
pub(super) struct Prepared {
    pub entry: Entry,
    pub staged: Option<Staged>,
    /// The name under which a host merges private copies, if the kernel can have any there.
    pub merge: Option<Entry>,
    /// The atomics that the device lacks, which matter if the view turns out to be in that address space.
    pub refusals: Vec<(usize, AddressSpace, Error)>,
    /// A bit for each atomic operation that has been rerouted to its fallback.
    pub fallbacks: u16,
}

impl Prepared {
    pub fn new(kernel: &Kernel, accumulates: bool, device: &'static Device, is_reproducible: bool) -> Result<Self> {
        check_types(kernel, device)?;
        let (views, mut refusals, mut fallbacks) = (kernel.element_views(), Vec::new(), 0);
        for stmt in kernel.statements() {
            let &Stmt::Atomic { old, op, at, .. } = stmt else { continue };
            let ty = kernel.ty(old);
            for memory in AddressSpace::ALL {
                let route = device.space.atomic_route(op, ty, memory);
                if route.kind() == RouteKind::Unsupported {
                    let message = format_args!(
                        "{device} has no atomic {op} on {ty} in {memory} memory ({}); use another type, or another backend",
                        route.reason()
                    );
                    refusals.push((views[&at.element].index(), memory, Error::unsupported(message)));
                }
                let is_rerouted = einkorn_host::has_instruction(op, ty) && route.kind() == RouteKind::Fallback;
                fallbacks |= u16::from(is_rerouted) << op as u16;
            }
        }
        let is_host = device.capabilities.host_memory;
        let prepare = |kernel: &Kernel| Entry::new(kernel, device, is_reproducible);
        // A device whose `usize` has 32 bits cannot keep one in a row.
        let stages = (!is_host).then(|| kernel.stages(is_reproducible)).flatten();
        let (entry, staged) = match stages.filter(|stages| check_types(&stages.join, device).is_ok()) {
            None => (prepare(kernel)?, None),
            Some(Stages { map, join, lanes, sink, slot_bytes, identity }) => {
                let (join, sink) = (prepare(&join)?, sink.as_ref().map(prepare).transpose()?);
                let is_users = kernel.pattern.reducer().is_some_and(|reducer| !reducer.commutative);
                (prepare(&map)?, Some(Staged { join, lanes, sink, slot_bytes, identity, is_users }))
            }
        };
        // Whoever reroutes an operation by hand wants to see that route taken.
        let merge = (is_host && fallbacks == 0 && accumulates).then(|| prepare(kernel)).transpose()?;
        Ok(Self { entry, staged, merge, refusals, fallbacks })
    }
}

impl Entry {
    fn new(kernel: &Kernel, device: &'static Device, is_reproducible: bool) -> Result<Self> {
        let (mut selection, mut kernel) = (None, Cow::Borrowed(kernel));
        if !device.capabilities.host_memory {
            kernel.to_mut().roll(LEAST_ROLLED);
            selection = Selection::of(kernel.to_mut());
        }
        let ir = kernel.encode();
        let id =
            device.ask(|space| if is_reproducible { space.prepare_reproducible(&ir) } else { space.prepare(&ir) })?;
        Ok(Self { device, id, selection })
    }
}

impl Drop for Entry {
    fn drop(&mut self) {
        let (device, id) = (self.device, self.id);
        let release = move |space: &dyn ExecutionSpace| {
            // SAFETY: this queue prepared it, and only the entry had its id.
            unsafe { space.release_kernel(id) };
            Ok(())
        };
        // A device that is lost, or is a parent process's, has nothing to free.
        device::outside_a_launch(move || _ = device.unheard(|| device.ask(release)));
    }
}

fn check_types(kernel: &Kernel, device: &Device) -> Result<()> {
    let refusal = |missing| Error::unsupported(format_args!("{device} has no {missing}, or choose another backend"));
    missing_type(kernel, &device.capabilities).map(refusal).map_or(Ok(()), Err)
}

/// Whether a `usize` or `isize` survives on a device where it has 32 bits.
pub(super) fn fits_32_bits(ty: Scalar, word: u64) -> bool {
    match ty {
        Scalar::Usize => u32::try_from(word).is_ok(),
        Scalar::Isize => i32::try_from(word as i64).is_ok(),
        _ => true,
    }
}

/// What the kernel needs and the device lacks, with the remedy.
fn missing_type(kernel: &Kernel, can: &Capabilities) -> Option<String> {
    let narrow_usize = |ty| !can.has_i64 && matches!(ty, Scalar::Usize | Scalar::Isize);
    let lacking = |ty: Scalar| (!can.supports(ty)).then(|| format!("{ty}; use a 32-bit type"));
    let params = kernel.closures().flat_map(|closure| &closure.params);
    params.into_iter().find_map(|&param| lacking(kernel.ty(param))).or_else(|| {
        kernel.statements().into_iter().find_map(|stmt| match *stmt {
            Stmt::Let(var, Expr::Const(word))
                if narrow_usize(kernel.ty(var)) && !fits_32_bits(kernel.ty(var), word) =>
            {
                Some(format!(
                    "64-bit integers, so its {} cannot hold {}; use a smaller constant",
                    kernel.ty(var),
                    kernel.ty(var).show(word)
                ))
            }
            Stmt::Load { into: var, .. } | Stmt::Store { value: var, .. } | Stmt::Atomic { old: var, .. }
                if narrow_usize(kernel.ty(var)) =>
            {
                Some(format!(
                    "64-bit integers, so its kernels cannot use views of {}; use a 32-bit type",
                    kernel.ty(var)
                ))
            }
            Stmt::Let(var, _) | Stmt::Declare(var) | Stmt::Load { into: var, .. } | Stmt::Atomic { old: var, .. } => {
                lacking(kernel.ty(var))
            }
            _ => None,
        })
    })
}
