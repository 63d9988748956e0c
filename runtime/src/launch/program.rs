//! A kernel's IR and what follows from it, built at its first launch and kept.

use super::MAX_DIMENSIONS;
use crate::elaborate::{Elaborated, Request, elaborate};
use crate::native::fault;
use crate::space::Device;
use crate::{Error, ErrorKind, Result, print};
use einkorn_abi::{AddressSpace, Capabilities, KernelId, RouteKind};
use einkorn_ir::{Access, Accumulation, Expr, Kernel, MAX_RANK, Prover, Scalar, Stmt};
use std::sync::OnceLock;

/// A list that only grows, and is read without a lock.
struct Chain<K, V>(OnceLock<Box<(K, V, Self)>>);

impl<K: PartialEq + Copy, V> Chain<K, V> {
    const fn new() -> Self {
        Self(OnceLock::new())
    }

    /// An error is not kept, as its cause may pass. Threads that race may each make a value, and one is kept.
    fn get(&self, key: K, make: impl Fn() -> Result<V>) -> Result<&V> {
        let mut link = self;
        loop {
            let (found, value, next) = &**match link.0.get() {
                Some(entry) => entry,
                None => make().map(|value| link.0.get_or_init(|| Box::new((key, value, Self::new()))))?,
            };
            if *found == key {
                return Ok(value);
            }
            link = next;
        }
    }
}

/// The programs of one `kernel!`. A `static` in a generic function is shared by all its instantiations, so each
/// program is keyed on the address of the function that describes it.
#[doc(hidden)]
pub struct Programs(Chain<usize, Result<Program>>);

impl Programs {
    #[expect(clippy::new_without_default)]
    pub const fn new() -> Self {
        Self(Chain::new())
    }

    pub(super) fn get(&'static self, request: fn() -> Request) -> Result<&'static Program> {
        // Only a refusal is for good.
        let build = || match Program::new(request) {
            Err(error) if error.kind() != ErrorKind::Unsupported => Err(error),
            built => Ok(built),
        };
        self.0.get(request as usize, build)?.as_ref().map_err(Error::clone)
    }
}

/// A place in a kernel that can fault.
pub(crate) enum Site {
    Index { view: usize, rank: usize },
    Message { pieces: Vec<String>, types: Vec<Scalar> },
}

impl Site {
    /// The message that the native body would give. `view` finds a view's label and extents.
    pub fn message<'a>(
        &self,
        values: &[u64],
        view: impl Fn(usize) -> Option<(&'a str, &'a [u64; MAX_RANK])>,
    ) -> String {
        match self {
            &Self::Index { view: position, rank } => {
                let (label, extents) = view(position).unwrap_or(("?", &[0; MAX_RANK]));
                fault::out_of_bounds(label, &values[..rank], &extents[..rank])
            }
            Self::Message { pieces, types } => {
                fault::interleave(pieces, types.iter().copied().zip(values.iter().copied()))
            }
        }
    }
}

/// A program as one device has it.
pub(super) struct Prepared {
    pub id: KernelId,
    /// The name under which a host merges private copies, if the kernel can have any there.
    pub merge_id: Option<KernelId>,
    /// The atomics that the device lacks, which matter if the view turns out to be in that address space.
    pub refusals: Vec<(usize, AddressSpace, Error)>,
    /// A bit for each atomic operation that has been rerouted to its fallback.
    pub fallbacks: u16,
}

pub(super) struct Program {
    pub prover: Prover,
    pub sites: Vec<Site>,
    /// The tag of its first print, if it has any.
    pub first_tag: Option<u32>,
    /// For each view, whether it is written plainly and iterations might meet in it.
    pub racy: Vec<bool>,
    /// For each view, how its atomic updates may be gathered in private copies.
    pub accumulations: Vec<Option<Accumulation>>,
    /// The view whose layout should order the range, and the position in its index that each dimension feeds.
    pub guide: Option<(usize, [Option<usize>; MAX_DIMENSIONS])>,
    prepared: Chain<usize, Prepared>,
}

impl Program {
    fn new(request: fn() -> Request) -> Result<Self> {
        let Elaborated { kernel, sites, prints } = elaborate(request)?;
        kernel.validate().map_err(Error::unsupported)?;
        let written = kernel.views.iter().map(|view| view.access == Access::Write);
        let racy = written.zip(kernel.exclusive_views()).map(|(written, exclusive)| written && !exclusive).collect();
        let (guide, accumulations) = (guide(&kernel), kernel.accumulations());
        let first_tag = (!prints.is_empty()).then(|| print::register(prints));
        Ok(Self { guide, racy, accumulations, sites, first_tag, prover: Prover::new(kernel), prepared: Chain::new() })
    }

    pub fn kernel(&self) -> &Kernel {
        self.prover.kernel()
    }

    pub fn prepared(&self, device: &'static Device) -> Result<&Prepared> {
        device.check_not_nested()?;
        self.prepared.get(std::ptr::from_ref(device).addr(), || self.prepare(device))
    }

    fn prepare(&self, device: &Device) -> Result<Prepared> {
        let kernel = self.kernel();
        if let Some(missing) = missing_type(kernel, &device.capabilities) {
            return Err(Error::unsupported(format_args!("{device} has no {missing}, or choose another backend")));
        }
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
        let prepare = || device.ask(|space| space.prepare(&kernel.encode()));
        // Whoever reroutes an operation by hand wants to see that route taken.
        let merges =
            device.capabilities.host_memory && fallbacks == 0 && self.accumulations.iter().any(Option::is_some);
        Ok(Prepared { id: prepare()?, merge_id: merges.then(prepare).transpose()?, refusals, fallbacks })
    }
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

/// Picks the access that uses the most dimensions of the range, and among those one to a written view.
fn guide(kernel: &Kernel) -> Option<(usize, [Option<usize>; MAX_DIMENSIONS])> {
    let rank = Some(kernel.domain.rank()).filter(|&rank| rank > 1)?;
    let mut feeds = vec![0_u8; kernel.vars.len()];
    for closure in kernel.pattern.indexed_closures() {
        (0..rank).for_each(|axis| feeds[closure.params[axis].index()] = 1 << axis);
    }
    let mut accesses = Vec::new();
    for stmt in kernel.statements() {
        match stmt {
            Stmt::Let(var, _) | Stmt::Set { target: var, .. } => {
                feeds[var.index()] |= stmt.operands().iter().fold(0, |axes, operand| axes | feeds[operand.index()]);
            }
            Stmt::Locate { view, indices, .. } => {
                let positions =
                    std::array::from_fn(|axis| indices.iter().position(|index| feeds[index.index()] == 1 << axis));
                accesses.push((view.index(), positions));
            }
            _ => {}
        }
    }
    let merit = |(view, positions): &(usize, [Option<usize>; MAX_DIMENSIONS])| {
        (positions.iter().flatten().count(), kernel.views[*view].access != Access::Read)
    };
    accesses.into_iter().rev().max_by_key(merit)
}
