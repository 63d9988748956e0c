//! A kernel's IR and what follows from it, built at its first launch and kept.

use super::Site;
use super::chain::Chain;
use super::form::Form;
use super::guide::guide;
use crate::elaborate::{Elaborated, Request, SharedDraws, elaborate};
use crate::policy::MAX_DIMENSIONS;
use crate::types::Treatment;
use crate::{Error, ErrorKind, Result, print};
use einkorn_ir::{Kernel, Prover};
use std::sync::{Arc, OnceLock};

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
        self.0.get(&(request as usize), build)?.as_ref().map_err(Error::clone)
    }
}

pub(super) struct Program {
    pub prover: Prover,
    pub sites: Arc<[Site]>,
    /// For each view, whether the kernel reaches its elements.
    pub is_indexed: Vec<bool>,
    /// The tag of its first print, if it has any.
    pub first_tag: Option<u32>,
    pub shared_draws: SharedDraws,
    /// The view whose layout should order the range, and the position in its index that each dimension feeds.
    pub guide: Option<(usize, [Option<usize>; MAX_DIMENSIONS])>,
    forms: Chain<Vec<Treatment>, Form>,
    stepped: OnceLock<Box<Self>>,
}

impl Program {
    fn new(request: fn() -> Request) -> Result<Self> {
        let Elaborated { kernel, sites, prints, shared_draws } = elaborate(request)?;
        kernel.validate().map_err(Error::unsupported)?;
        let first_tag = (!prints.is_empty()).then(|| print::register(prints));
        Ok(Self::of(kernel, sites.into(), first_tag, shared_draws))
    }

    fn of(kernel: Kernel, sites: Arc<[Site]>, first_tag: Option<u32>, shared_draws: SharedDraws) -> Self {
        let (guide, is_indexed, prover) = (guide(&kernel), kernel.indexed_views(), Prover::new(kernel));
        Self {
            guide,
            is_indexed,
            shared_draws,
            sites,
            first_tag,
            prover,
            forms: Chain::new(),
            stepped: OnceLock::new(),
        }
    }

    /// The same kernel for a range with steps. Its last parameters are those of [`Kernel::step_index`].
    pub fn stepped(&self) -> &Self {
        self.stepped.get_or_init(|| {
            let mut kernel = self.kernel().clone();
            kernel.step_index();
            Self::of(kernel, self.sites.clone(), self.first_tag, self.shared_draws).into()
        })
    }

    pub fn kernel(&self) -> &Kernel {
        self.prover.kernel()
    }

    pub fn form(&self, treatments: &[Treatment]) -> Result<&Form> {
        self.forms.get(treatments, || Form::new(self.kernel(), treatments))
    }
}
