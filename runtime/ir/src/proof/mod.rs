//! What the numbers of one launch prove: which indices are in bounds, where iterations can meet, and which scratch is
//! stored before it is read.

mod accesses;
mod affine;
mod bounds;
mod counters;
mod cover;
mod divisions;
mod exclusive;
mod interval;
mod race;
mod sharing;

use crate::{Expr, Kernel, Scalar, Stmt, ViewId};
use accesses::Accesses;
use bounds::{Bounds, Tables};
use cover::Cover;
pub use race::Race;
pub use sharing::Sharing;
use sharing::{EXCLUSIVE, ViewSharing};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, PoisonError};

/// A program may alternate between a few sizes, as the levels of a multigrid solver do.
const REMEMBERED_LAUNCHES: usize = 16;

/// The numbers of one launch.
#[doc(hidden)]
pub struct Inputs<'a> {
    pub params: &'a [u64],
    /// The first and last index in each dimension of a range that is not empty.
    pub indices: &'a [(i128, i128)],
    pub extent: &'a dyn Fn(ViewId, usize) -> u64,
    /// If not, `usize` and `isize` have 32 bits on the device.
    pub wide_usize: bool,
}

impl Inputs<'_> {
    /// The value of a parameter, an extent or the number of teams, as an integer of type `ty`.
    fn value(&self, input: &Expr, ty: Scalar) -> i128 {
        match *input {
            Expr::Param(param) => ty.integer(self.params[param as usize]),
            Expr::Extent(view, d) => (self.extent)(view, d.into()).into(),
            _ => self.indices[0].1 + 1,
        }
    }
}

/// What holds for one launch. Reusing a proof saves its allocations.
#[derive(Default)]
#[doc(hidden)]
pub struct Proof {
    /// All that it depends on, and room to gather those of the next launch.
    numbers: Vec<i128>,
    spare_numbers: Vec<i128>,
    bounds: Bounds,
    /// `None` if every view is exclusive at every level.
    sharing: Option<Arc<[ViewSharing]>>,
    reads_unstored: Vec<bool>,
}

impl Proof {
    /// Whether every index into the view is within its extents.
    #[inline]
    pub fn in_bounds(&self, view: usize) -> bool {
        self.bounds.in_bounds[view]
    }

    /// Whether the launch might fault for any reason.
    #[inline]
    pub fn can_fault(&self) -> bool {
        self.bounds.can_fail || self.bounds.in_bounds.contains(&false)
    }

    /// Whether no view needs atomics or zeros, and none has a race. If not, that may still be so.
    #[inline]
    pub fn is_plain(&self) -> bool {
        self.sharing.is_none() && !self.reads_unstored.contains(&true)
    }

    /// How the launch's iterations, or its teams, share a view that is written plainly. It means nothing for scratch.
    #[inline]
    pub fn between_iterations(&self, view: usize) -> &Sharing {
        self.sharing.as_ref().map_or(&EXCLUSIVE, |sharing| &sharing[view].between_iterations)
    }

    /// How the iterations of each pattern that is nested in a team share such a view.
    #[inline]
    pub fn within_teams(&self, view: usize) -> &Sharing {
        self.sharing.as_ref().map_or(&EXCLUSIVE, |sharing| &sharing[view].within_teams)
    }

    /// Whether a team might read a part of the view that it has not stored.
    #[inline]
    pub fn reads_unstored(&self, view: usize) -> bool {
        self.reads_unstored.get(view).is_some_and(|&reads| reads)
    }
}

/// The numbers that decided a recent launch's sharing, and that sharing.
type Remembered = (Vec<i128>, Arc<[ViewSharing]>);

/// A valid kernel, with the tables that make each proof quick.
#[doc(hidden)]
pub struct Prover {
    number: usize,
    tables: Tables,
    deciding: Vec<(Expr, Scalar)>,
    /// `None` if every view is exclusive at every level in every launch.
    accesses: Option<Accesses>,
    /// One for each view of a kernel over teams.
    covers: Vec<Cover>,
    /// Sharing takes longer to prove than a short launch takes to run.
    remembered: Mutex<Vec<Remembered>>,
}

#[doc(hidden)]
impl Prover {
    pub fn new(kernel: Kernel) -> Self {
        static MADE: AtomicUsize = AtomicUsize::new(0);
        let (number, deciding) = (MADE.fetch_add(1, Relaxed), deciding_inputs(&kernel));
        let (accesses, covers, tables) = (Accesses::new(&kernel), Cover::of_views(&kernel), Tables::new(kernel));
        let is_exclusive = |view: &ViewSharing| view.between_iterations.exclusive && view.within_teams.exclusive;
        let is_settled = |wide| sharing::prove(&tables, &accesses, None, wide).iter().all(is_exclusive);
        let accesses = (!(is_settled(true) && is_settled(false))).then_some(accesses);
        Self { number, tables, deciding, accesses, covers, remembered: Mutex::default() }
    }

    pub fn kernel(&self) -> &Kernel {
        &self.tables.kernel
    }

    /// Tells this prover from every other that the process has made.
    pub fn number(&self) -> usize {
        self.number
    }

    /// Does nothing if the proof is this prover's already, for numbers that are the same wherever they matter.
    pub fn prove(&self, inputs: &Inputs, proof: &mut Proof) {
        let Proof { numbers, spare_numbers, .. } = proof;
        spare_numbers.clear();
        spare_numbers.extend([self.number as i128, inputs.wide_usize.into()]);
        inputs.indices.iter().for_each(|&(first, last)| spare_numbers.extend([first, last]));
        spare_numbers.extend(self.deciding.iter().map(|(input, ty)| inputs.value(input, *ty)));
        if numbers == spare_numbers {
            return;
        }
        numbers.clear();
        self.tables.bound(Some(inputs), inputs.wide_usize, &mut proof.bounds, &mut |_, _| ());
        proof.reads_unstored.clear();
        for (view, cover) in (0..).zip(&self.covers) {
            proof.reads_unstored.push(!cover.holds(&proof.bounds, |axis| (inputs.extent)(ViewId(view), axis)));
        }
        proof.sharing = self.accesses.as_ref().map(|accesses| self.sharing(accesses, inputs, &proof.spare_numbers));
        proof.numbers.clone_from(&proof.spare_numbers);
    }

    fn sharing(&self, accesses: &Accesses, inputs: &Inputs, numbers: &[i128]) -> Arc<[ViewSharing]> {
        let mut remembered = self.remembered.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, sharing)) = remembered.iter().find(|(known, _)| known == numbers) {
            return sharing.clone();
        }
        let sharing = Arc::from(sharing::prove(&self.tables, accesses, Some(inputs), inputs.wide_usize));
        remembered.truncate(REMEMBERED_LAUNCHES - 1);
        remembered.insert(0, (numbers.to_vec(), Arc::clone(&sharing)));
        sharing
    }
}

/// The launch's integers that a proof can depend on: each extent, and whatever flows into an index, a condition or a range.
fn deciding_inputs(kernel: &Kernel) -> Vec<(Expr, Scalar)> {
    let statements = kernel.statements();
    let steers =
        |stmt: &&&Stmt| matches!(stmt, Stmt::Locate { .. } | Stmt::If { .. } | Stmt::For { .. } | Stmt::Nested { .. });
    let sources = kernel.sources_of(statements.iter().filter(steers).flat_map(|stmt| stmt.operands()));
    let params = statements.iter().filter_map(|stmt| match **stmt {
        Stmt::Let(var, Expr::Param(param)) if sources[var.index()] && !kernel.ty(var).is_float() => {
            Some((Expr::Param(param), kernel.ty(var)))
        }
        _ => None,
    });
    let extents = (0..)
        .zip(&kernel.views)
        .flat_map(|(view, param)| (0..param.rank).map(move |axis| (Expr::Extent(ViewId(view), axis), Scalar::Usize)));
    params.chain(extents).collect()
}

impl Kernel {
    /// For each view, whether in every launch no iteration (or team) touches an element that another one writes.
    /// Atomic views never count as exclusive.
    pub fn exclusive_views(&self) -> Vec<bool> {
        let (accesses, tables) = (Accesses::new(self), Tables::new(self.clone()));
        let mut exclusive = Vec::from_iter(self.views.iter().map(|view| view.access != crate::Access::Atomic));
        // A device whose `usize` is narrow has no wider index.
        let has_wide_index = matches!(self.index_type(), Scalar::I64 | Scalar::U64);
        for wide_usize in [true, false].into_iter().filter(|&wide| wide || !has_wide_index) {
            for (exclusive, view) in exclusive.iter_mut().zip(sharing::prove(&tables, &accesses, None, wide_usize)) {
                *exclusive &= view.between_iterations.exclusive;
            }
        }
        exclusive
    }
}
