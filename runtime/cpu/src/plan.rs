//! Decides which patterns run their iterations side by side, and how many at a time.

use crate::divergence::Divergence;
use crate::{Facts, InstructionSet};
use einkorn_ir::{AtomicOp, Closure, ElementId, Expr, Kernel, Math, Pattern, Scalar, Stmt, ViewId};
use std::collections::{HashMap, HashSet};
use std::ops::Range;

/// The bytes of a worker's stack that the lanes' copies of local arrays may take.
const ARRAY_BYTES: u64 = 128 << 10;

/// The multiply-adds of a few polynomials. Twice the lanes for more than those would take too long to compile.
const CHAINED_STEPS: Range<u32> = 8..400;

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
}

pub fn each_statement<'a>(closures: impl IntoIterator<Item = &'a Closure>, mut visit: impl FnMut(&'a Stmt)) {
    closures.into_iter().flat_map(|closure| &closure.body).for_each(|stmt| stmt.walk(&mut visit));
}

/// Whether no atomic operation is in a branch or a loop. Each lane can then make them all at the end, in its turn.
pub fn has_updates_at_top(closure: &Closure) -> bool {
    let mut inner = closure.body.iter().flat_map(Stmt::blocks).flatten();
    !inner.any(|stmt| stmt.contains(|stmt| matches!(stmt, Stmt::Atomic { .. })))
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
        Self { kernel, facts, loaded: loaded.collect(), commutes: commutes.collect(), may_be_private, views }
    }

    /// Whether no iteration could tell that the others ran beside it, and not before it.
    pub fn runs_side_by_side(&self, pattern: &Pattern, is_nested: bool) -> bool {
        let (mut loaded, mut stored, mut is_allowed) = (HashSet::new(), HashSet::new(), true);
        let keeps_order =
            pattern.indexed_closures().all(has_updates_at_top) && !matches!(pattern, Pattern::Scan { .. });
        each_statement(pattern.indexed_closures(), |stmt| match stmt {
            Stmt::Load { at, .. } => _ = loaded.insert(self.views[&at.element]),
            Stmt::Store { at, .. } => _ = stored.insert(self.views[&at.element]),
            Stmt::Atomic { at, .. } => {
                let view = self.views[&at.element].index();
                is_allowed &= self.commutes[view] || (self.may_be_private[view] && keeps_order);
            }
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
        let lanes = match (self.facts.instruction_set, has_doubles) {
            (InstructionSet::Avx512, _) | (InstructionSet::Avx2, false) => 16,
            (InstructionSet::Avx2, true) | (InstructionSet::Baseline, false) => 8,
            (InstructionSet::Baseline, true) => 4,
        };
        // A polynomial, or a loop that only computes, waits for each of its results. Elsewhere more lanes would only spill.
        let (mut only_computes, mut steps) = (false, 0);
        each_statement(pattern.closures(), |stmt| match stmt {
            Stmt::Let(_, Expr::Math(Math::MulAdd, _)) => steps += 1,
            Stmt::Loop(_) | Stmt::For { .. } => {
                only_computes |= !stmt.contains(|inner| matches!(inner, Stmt::Locate { .. }))
            }
            _ => {}
        });
        let has_chains = only_computes || CHAINED_STEPS.contains(&steps);
        // Only AVX-512 has the registers for them.
        if has_chains && self.facts.instruction_set == InstructionSet::Avx512 && matches!(pattern, Pattern::For(_)) {
            2 * lanes
        } else {
            lanes
        }
    }
}
