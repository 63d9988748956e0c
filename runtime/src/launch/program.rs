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
    pub sites: Vec<Site>,
    /// The tag of its first print, if it has any.
    pub first_tag: Option<u32>,
    pub shared_draws: SharedDraws,
    /// The view whose layout should order the range, and the position in its index that each dimension feeds.
    pub guide: Option<(usize, [Option<usize>; MAX_DIMENSIONS])>,
    forms: Chain<Vec<Treatment>, Form>,
}

impl Program {
    fn new(request: fn() -> Request) -> Result<Self> {
        let Elaborated { kernel, sites, prints, shared_draws } = elaborate(request)?;
        kernel.validate().map_err(Error::unsupported)?;
        let guide = guide(&kernel);
        let first_tag = (!prints.is_empty()).then(|| print::register(prints));
        Ok(Self { guide, shared_draws, sites, first_tag, prover: Prover::new(kernel), forms: Chain::new() })
    }

    pub fn kernel(&self) -> &Kernel {
        self.prover.kernel()
    }

    pub fn form(&self, treatments: &[Treatment]) -> Result<&Form> {
        self.forms.get(treatments, || Form::new(self.kernel(), treatments))
    }
}
