//! A kernel's IR and what follows from it, built at its first launch and kept.

use super::chain::Chain;
use super::guide::guide;
use super::prepared::Prepared;
use super::{MAX_DIMENSIONS, Site};
use crate::elaborate::{Elaborated, Request, elaborate};
use crate::space::Device;
use crate::{Error, ErrorKind, Result, print};
use einkorn_ir::{Access, Accumulation, Kernel, Prover, Stmt};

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
        let mut racy =
            Vec::from_iter(written.zip(kernel.exclusive_views()).map(|(written, exclusive)| written && !exclusive));
        // No iteration writes a reduction's result.
        for stmt in kernel.sink.iter().flat_map(|sink| &sink.body) {
            if let Stmt::Locate { view, .. } = stmt {
                racy[view.index()] = false;
            }
        }
        let (guide, accumulations) = (guide(&kernel), kernel.accumulations());
        let first_tag = (!prints.is_empty()).then(|| print::register(prints));
        Ok(Self { guide, racy, accumulations, sites, first_tag, prover: Prover::new(kernel), prepared: Chain::new() })
    }

    pub fn kernel(&self) -> &Kernel {
        self.prover.kernel()
    }

    pub fn prepared(&self, device: &'static Device) -> Result<&Prepared> {
        device.check_not_nested()?;
        let accumulates = || self.accumulations.iter().any(Option::is_some);
        self.prepared.get(std::ptr::from_ref(device).addr(), || Prepared::new(self.kernel(), accumulates(), device))
    }
}
