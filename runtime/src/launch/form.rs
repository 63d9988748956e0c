//! A program's IR with what one launch needs added: atomic updates where they may meet, and zeros in scratch.

use super::chain::Chain;
use super::prepared::Prepared;
use super::vector_forms::VectorForms;
use crate::device::Device;
use crate::types::{Arguments, Treatment};
use crate::{Error, Result};
use einkorn_abi::Memory;
use einkorn_cpu::Estimate;
use einkorn_ir::{Accumulation, AtomicRole, Kernel, Proof, Scalar, Site, ViewId};

impl Treatment {
    pub fn of(view: usize, arguments: &Arguments, proof: &Proof, is_host: bool) -> Self {
        let is_scratch = arguments.views[view].memory != Memory::Global;
        // Each team has its own scratch, and on the host a team is one worker.
        let meet = (!is_scratch && proof.between_iterations(view).updates_meet)
            || (!is_host && proof.within_teams(view).updates_meet);
        Self { atomic: meet && !arguments.disjoint[view], zeroed: is_scratch && proof.reads_unstored(view) }
    }
}

pub(super) struct Form {
    pub kernel: Kernel,
    /// For each view, how its atomic updates may be gathered in private copies.
    pub accumulations: Vec<Option<Accumulation>>,
    /// A guess at the number of those updates in one iteration.
    pub updates: u64,
    /// The views with an update that has no atomic form.
    pub inexact: Vec<ViewId>,
    /// The first view whose atomic operations could show their order, and their type.
    pub order_dependent: Chain<AtomicRole, Option<(ViewId, Scalar, Site)>>,
    pub vector: VectorForms,
    prepared: Chain<(usize, bool), Prepared>,
}

impl Form {
    pub fn new(written: &Kernel, treatments: &[Treatment]) -> Result<Self> {
        let mut kernel = written.clone();
        if treatments.iter().any(|view| view.zeroed) {
            kernel.zero_first(|view| treatments[view].zeroed);
        }
        let (elements, inexact) = (kernel.element_views(), kernel.make_atomic(|view| treatments[view].atomic));
        let inexact = inexact.iter().map(|element| elements[element]).collect();
        if kernel != *written {
            kernel.validate().map_err(Error::unsupported)?;
        }
        let accumulations = kernel.accumulations();
        let updates = accumulations.iter().any(Option::is_some).then(|| Estimate::of(&kernel).atomics);
        Ok(Self {
            updates: updates.unwrap_or(0),
            accumulations,
            order_dependent: Chain::new(),
            kernel,
            inexact,
            vector: VectorForms::new(),
            prepared: Chain::new(),
        })
    }

    pub fn prepared(&self, device: &'static Device, is_reproducible: bool) -> Result<&Prepared> {
        let accumulates = || self.accumulations.iter().any(Option::is_some);
        self.prepared.get(&[(std::ptr::from_ref(device).addr(), is_reproducible)], || {
            Prepared::new(&self.kernel, accumulates(), device, is_reproducible)
        })
    }
}
