//! Decides which patterns run their iterations side by side, and how many at a time.

use crate::divergence::Divergence;
use crate::{Facts, InstructionSet};
use einkorn_ir::{AtomicOp, Closure, ElementId, Expr, Kernel, Pattern, Scalar, Steps, Stmt, Var, ViewId};
use std::collections::{HashMap, HashSet};

/// The bytes of a worker's stack that the lanes' copies of local arrays may take.
const ARRAY_BYTES: u64 = 128 << 10;

/// What a loop of unknown length is taken to run.
const ASSUMED_ROUNDS: u64 = 32;

pub struct Plan<'a> {
    pub kernel: &'a Kernel,
    pub facts: &'a Facts,
    pub views: HashMap<ElementId, ViewId>,
    /// The views that the kernel loads from.
    pub loaded: HashSet<ViewId>,
    /// For each view, whether its atomic updates give the same in any order.
    commutes: Vec<bool>,
    /// For each view, whether a worker may be given a copy of its own to update.
    pub may_be_private: Vec<bool>,
    pub costs: Costs,
}

pub fn each_statement<'a>(closures: impl IntoIterator<Item = &'a Closure>, mut visit: impl FnMut(&'a Stmt)) {
    closures.into_iter().flat_map(|closure| &closure.body).for_each(|stmt| stmt.walk(&mut visit));
}

impl<'a> Plan<'a> {
    pub fn new(kernel: &'a Kernel, facts: &'a Facts) -> Self {
        let views = kernel.element_views();
        let loaded = kernel.statements().into_iter().filter_map(|stmt| match stmt {
            Stmt::Load { at, .. } => Some(views[&at.element]),
            _ => None,
        });
        let accumulations = kernel.accumulations();
        let may_be_private = accumulations.iter().map(Option::is_some).collect();
        let commutes = accumulations.into_iter().map(|accumulation| {
            accumulation.is_some_and(|updates| !updates.ty.is_float() || updates.op != AtomicOp::Add)
        });
        Self {
            kernel,
            facts,
            loaded: loaded.collect(),
            commutes: commutes.collect(),
            may_be_private,
            views,
            costs: Costs::of(kernel),
        }
    }

    /// Whether no iteration could tell that the others ran beside it, and not before it.
    pub fn runs_side_by_side(&self, pattern: &Pattern, is_nested: bool) -> bool {
        let (mut loaded, mut stored, mut is_allowed) = (HashSet::new(), HashSet::new(), true);
        each_statement(pattern.indexed_closures(), |stmt| match stmt {
            Stmt::Load { at, .. } => _ = loaded.insert(self.views[&at.element]),
            Stmt::Store { at, .. } => _ = stored.insert(self.views[&at.element]),
            Stmt::Atomic { at, .. } => is_allowed &= self.commutes[self.views[&at.element].index()],
            Stmt::Nested { .. } => is_allowed = false,
            _ => {}
        });
        is_allowed
            && loaded.iter().all(|view| {
                let facts = &self.facts.views[view.index()];
                !(facts.meets || (is_nested && facts.meets_in_teams && stored.contains(view)))
            })
    }

    /// The most lanes whose local arrays fit.
    pub fn room(&self, pattern: &Pattern) -> u32 {
        let mut bytes = 1;
        for closure in pattern.closures() {
            let divergence = Divergence::of(closure);
            let arrays = (0..).map(einkorn_ir::ArrayId).zip(&self.kernel.arrays);
            let varying = arrays.filter(|(id, _)| divergence.array_varies(*id));
            bytes += varying.map(|(_, array)| u64::from(array.len) * u64::from(array.item.size())).sum::<u64>();
        }
        1 << (ARRAY_BYTES / bytes).max(1).ilog2()
    }

    /// Enough to fill two registers with the widest float, which hides some of each operation's latency.
    pub fn preferred_lanes(&self, pattern: &Pattern) -> u32 {
        let mut has_doubles = false;
        each_statement(pattern.closures(), |stmt| {
            has_doubles |=
                matches!(*stmt, Stmt::Let(var, _) | Stmt::Load { into: var, .. } if self.kernel.ty(var) == Scalar::F64);
        });
        match (self.facts.instruction_set, has_doubles) {
            (InstructionSet::Avx512, _) | (InstructionSet::Avx2, false) => 16,
            (InstructionSet::Avx2, true) | (InstructionSet::Baseline, false) => 8,
            (InstructionSet::Baseline, true) => 4,
        }
    }
}

/// Estimates of how much a kernel's parts do.
pub struct Costs {
    constants: HashMap<Var, i128>,
}

impl Costs {
    pub fn of(kernel: &Kernel) -> Self {
        let constants = kernel.statements().into_iter().filter_map(|stmt| match *stmt {
            Stmt::Let(var, Expr::Const(word)) => Some((var, kernel.ty(var).integer(word))),
            _ => None,
        });
        Self { constants: constants.collect() }
    }

    pub fn rounds(&self, steps: Steps) -> Option<u64> {
        let of = |var| self.constants.get(&var).copied();
        let rounds = match steps {
            Steps::Below { start, end } => (of(end)? - of(start)?).max(0),
            Steps::Through { first, last, step, .. } => (of(last)? - of(first)?).abs().checked_div(of(step)?)? + 1,
            _ => return None,
        };
        u64::try_from(rounds).ok()
    }

    /// The statements that a block runs.
    pub fn operations(&self, block: &[Stmt]) -> u64 {
        block.iter().fold(0_u64, |total, stmt| {
            let rounds = match *stmt {
                Stmt::For { steps, .. } => self.rounds(steps).unwrap_or(ASSUMED_ROUNDS),
                Stmt::Loop(_) => ASSUMED_ROUNDS,
                Stmt::Nested { ref ranges, .. } => ranges.iter().fold(1_u64, |rounds, &(start, end)| {
                    rounds.saturating_mul(self.rounds(Steps::Below { start, end }).unwrap_or(ASSUMED_ROUNDS))
                }),
                _ => 1,
            };
            let inner =
                stmt.blocks().into_iter().fold(1_u64, |inner, block| inner.saturating_add(self.operations(block)));
            total.saturating_add(rounds.saturating_mul(inner))
        })
    }
}
