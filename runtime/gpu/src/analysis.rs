//! What the lowering needs to know about a kernel, whatever its launch.

use crate::Target;
use crate::overwrite::Overwrite;
use crate::spill::Spill;
use einkorn_abi::{AddressSpace, Failure, Result, RouteKind};
use einkorn_ir::{
    Accumulation, AtomicOp, Binary, Block, Candidate, Closure, ElementId, Expr, Kernel, Math, Pattern, RareOperands,
    Reducer, Scalar, Stmt, ViewId,
};
use std::collections::HashMap;

/// The most bytes that a work-item spends on stacks of subtotals.
const STACK_BYTES: u64 = 8 << 10;

/// The statements that a call of `exp` or the like counts as, and an atomic update with its search for neighbours.
const CALL_WEIGHT: usize = 40;
const ATOMIC_WEIGHT: usize = 30;

/// How a kernel touches one view.
#[derive(Clone, Default)]
pub struct Usage {
    pub types: Vec<Scalar>,
    pub atomics: Vec<(AtomicOp, Scalar)>,
    /// Whether no two iterations touch the same element.
    pub exclusive: bool,
}

impl Usage {
    /// Whether an iteration touches enough elements that its neighbours are likely to touch some of them.
    pub fn is_stencil(&self) -> bool {
        self.types.len() > 2
    }

    /// Whether it touches more than the six faces of a cell, so that neighbours in two directions share much.
    pub fn is_wide_stencil(&self) -> bool {
        self.types.len() > 8
    }
}

pub struct Analysis {
    pub kernel: Kernel,
    pub usage: Vec<Usage>,
    pub overwrites: Vec<Option<Overwrite>>,
    /// Whether it holds Einkorn's maths functions in place of the device's, which fast maths would ruin.
    pub must_be_exact: bool,
    pub is_reproducible: bool,
    pub element_views: HashMap<ElementId, ViewId>,
    /// For each variable, whether it flows into an index.
    pub indexes: Vec<bool>,
    pub accumulations: Vec<Option<Accumulation>>,
    /// For each variable, whether anything reads it.
    pub read: Vec<bool>,
    pub constant_candidates: Vec<Candidate>,
    /// Whether the body is short and has no loop, so that several items for each work-item pay.
    pub is_light: bool,
    /// The operations that [have a slow path](has_slow_path).
    pub slow_paths: usize,
    /// The levels of nested patterns.
    pub nesting: u32,
    /// Whether a nested pattern is a [`Row`].
    pub has_rows: bool,
    /// The most 32-bit words in the values of one reducer.
    pub reducer_words: u32,
    pub spill: Spill,
    /// How the pattern at the top joins its values, as in [`Joins`].
    pub rounds: bool,
    pub is_free: bool,
    /// The most stacks of subtotals that a work-item needs at once, and the most words in one entry.
    stacks: u32,
    pub stack_words: u32,
}

/// A pattern's reducer, with the liberties that may be taken in joining.
#[derive(Clone, Copy)]
pub struct Joins<'a> {
    reducer: &'a Reducer,
    /// The most 32-bit words in a value.
    pub words: u32,
    /// Whether the grouping can show in the result's bits.
    pub rounds: bool,
    /// Whether a join gives the same bits with its operands swapped.
    pub swaps: bool,
    /// Whether this is a reduction in which neither the grouping nor the order can show.
    pub is_free: bool,
}

impl<'a> Joins<'a> {
    pub fn of(kernel: &Kernel, pattern: &'a Pattern) -> Option<Self> {
        let reducer = pattern.reducer()?;
        let types = || reducer.identity.results.iter().map(|&var| kernel.ty(var));
        let rounds = kernel.rounds(reducer);
        Some(Self {
            reducer,
            words: types().map(|ty| ty.size().div_ceil(4)).sum(),
            rounds,
            swaps: reducer.commutative,
            is_free: matches!(pattern, Pattern::Reduce { .. }) && !rounds,
        })
    }
}

impl std::ops::Deref for Joins<'_> {
    type Target = Reducer;

    fn deref(&self) -> &Reducer {
        self.reducer
    }
}

pub fn repeats(stmt: &Stmt) -> bool {
    matches!(stmt, Stmt::Loop(_) | Stmt::For { .. } | Stmt::Nested { .. })
}

/// Whether a device is likely to do this operation by a routine that branches on rare operands.
pub fn has_slow_path(kernel: &Kernel, stmt: &Stmt) -> bool {
    match *stmt {
        Stmt::Let(var, Expr::Binary(Binary::Div | Binary::Rem, ..)) => kernel.ty(var).is_float(),
        Stmt::Let(_, Expr::Math(function, _)) => function == Math::Sqrt || function.is_in_library(),
        _ => false,
    }
}

/// Whether some closures have no loop, and fewer statements than `limit`.
pub fn is_short<'a>(closures: impl IntoIterator<Item = &'a Closure>, limit: usize) -> bool {
    let mut len = 0;
    for stmt in closures.into_iter().flat_map(|closure| &closure.body) {
        stmt.walk(&mut |stmt| {
            len += match stmt {
                Stmt::Let(_, Expr::Math(function, _)) if function.is_in_library() => CALL_WEIGHT,
                Stmt::Atomic { .. } => ATOMIC_WEIGHT,
                _ if repeats(stmt) => limit,
                _ => 1,
            }
        });
    }
    len < limit
}

/// A nested `for_each` whose closure reads, reduces over a further range, and then finishes without a loop, as in a row
/// of a matrix times a vector. Its lanes meet at one place that every thread reaches, so barriers can stand in for warps.
pub struct Row<'a> {
    pub closure: &'a Closure,
    pub head: &'a [Stmt],
    pub reduction: &'a Stmt,
    pub tail: &'a [Stmt],
}

impl<'a> Row<'a> {
    pub fn of(pattern: &'a Pattern) -> Option<Self> {
        let Pattern::For(closure) = pattern else { return None };
        let is_reduction = |stmt: &Stmt| matches!(stmt, Stmt::Nested { pattern, .. } if pattern.is_reduction());
        let (head, rest) = closure.body.split_at(closure.body.iter().position(is_reduction)?);
        let (reduction, tail) = rest.split_first()?;
        // Each lane runs the head, and lanes have no order among them.
        let writes = |stmt: &Stmt| stmt.contains(|inner| matches!(inner, Stmt::Store { .. } | Stmt::Atomic { .. }));
        let fits = !head.iter().chain([reduction]).any(writes) && !tail.iter().any(|stmt| stmt.contains(repeats));
        fits.then_some(Self { closure, head, reduction, tail })
    }
}

fn nesting(block: &Block) -> u32 {
    let depth = |stmt: &Stmt| {
        u32::from(matches!(stmt, Stmt::Nested { .. })) + stmt.blocks().into_iter().map(nesting).max().unwrap_or(0)
    };
    block.iter().map(depth).max().unwrap_or(0)
}

impl Analysis {
    /// The entries in each stack of subtotals. Only values of hundreds of bytes get fewer than a range can need.
    pub fn stack_capacity(&self, target: &Target) -> u32 {
        let room = u64::from(target.max_array_bytes).saturating_sub(self.spill.private_bytes).min(STACK_BYTES) as u32;
        (room / (4 * self.stacks * self.stack_words).max(1)).min(u32::BITS)
    }

    /// The bytes of a work-item's local arrays and stacks.
    pub fn private_bytes(&self, target: &Target) -> u64 {
        self.spill.private_bytes + u64::from(4 * self.stacks * self.stack_words * self.stack_capacity(target))
    }

    /// Refuses a kernel whose bits could differ from the host's.
    pub fn check_reproducible(&self, target: &Target) -> Result {
        let computed = |stmt: &Stmt| match *stmt {
            Stmt::Let(var, ref expr @ (Expr::Binary(..) | Expr::Math(..) | Expr::Cast(_))) => {
                [vec![var], expr.operands()].concat()
            }
            Stmt::Atomic { old, .. } => vec![old],
            _ => Vec::new(),
        };
        let mut types = self.kernel.statements().into_iter().flat_map(computed).map(|var| self.kernel.ty(var));
        if let Some(ty) = types.find(|ty| target.inexact_floats.contains(ty)) {
            return Err(Failure::unsupported(format_args!(
                "it is not reproducible, as this device may round {ty} loosely or flush its subnormals; choose another backend"
            )));
        }
        if self.stacks > 0 && self.stack_capacity(target) < u32::BITS {
            return Err(Failure::unsupported(format_args!(
                "it is not reproducible, as this device has no room for the subtotals of a value of {} bytes; reduce it in parts",
                4 * self.stack_words
            )));
        }
        Ok(())
    }

    /// Whether the device could do all of a view's atomics on the chip.
    pub fn has_scratch_atomics(&self, target: &Target, view: usize) -> bool {
        self.usage[view]
            .atomics
            .iter()
            .all(|&(op, ty)| target.atomics.kind(op, ty, AddressSpace::Scratch) != RouteKind::Unsupported)
    }

    pub fn new(written: &Kernel, target: &Target, is_reproducible: bool) -> Self {
        let mut kernel = written.unrolled();
        if is_reproducible {
            kernel.spell_out_extremes();
        }
        let is_special = |function| matches!(function, Math::Erf | Math::Erfc | Math::Gamma | Math::LnGamma);
        let is_light = is_short(kernel.pattern.indexed_closures(), 200);
        let is_expanded = |function| is_reproducible || !target.has_maths || is_special(function);
        let must_be_exact = kernel.expand_maths(is_expanded, RareOperands::Expanded);
        let (statements, element_views) = (kernel.statements(), kernel.element_views());
        let mut usage: Vec<_> =
            written.exclusive_views().into_iter().map(|exclusive| Usage { exclusive, ..Usage::default() }).collect();
        let (mut indices, mut bounds) = (Vec::new(), Vec::new());
        let mut patterns = vec![&kernel.pattern];
        for &stmt in &statements {
            match *stmt {
                Stmt::Load { into: var, at } | Stmt::Store { value: var, at } | Stmt::Atomic { old: var, at, .. } => {
                    let usage = &mut usage[element_views[&at.element].index()];
                    usage.types.push(kernel.ty(var));
                    usage.atomics.extend(if let Stmt::Atomic { op, .. } = *stmt {
                        Some((op, kernel.ty(var)))
                    } else {
                        None
                    });
                    indices.extend(at.dynamic);
                }
                Stmt::Locate { .. } => indices.extend(stmt.operands()),
                Stmt::SetItem { index, .. } | Stmt::Let(_, Expr::Item(_, index)) => indices.push(index),
                Stmt::For { .. } => bounds.extend(stmt.operands()),
                Stmt::Nested { ref pattern, .. } => {
                    bounds.extend(stmt.operands());
                    patterns.push(pattern);
                }
                _ => {}
            }
        }
        // A loop's bounds decide which indices it reaches, so they count as indices too.
        let indexes = kernel.sources_of(indices.into_iter().chain(bounds.iter().copied()));
        let joins = Vec::from_iter(patterns.iter().filter_map(|pattern| Joins::of(&kernel, pattern)));
        let (top, rounding) = (Joins::of(&kernel, &kernel.pattern), || joins.iter().filter(|joins| joins.rounds));
        let spill = Spill::of(&kernel, target);
        let bodies = || kernel.pattern.indexed_closures().map(|closure| &closure.body);
        let nesting = bodies().map(nesting).max().unwrap_or(0);
        // A scan at the top also reduces the totals of earlier groups.
        let at_top = top.map_or(0, |top| u32::from(top.rounds) << u32::from(!kernel.pattern.is_reduction()));
        Self {
            constant_candidates: written.constant_candidates(),
            is_light: is_light && !must_be_exact && spill.words == 0,
            slow_paths: statements.iter().filter(|stmt| has_slow_path(&kernel, stmt)).count(),
            must_be_exact,
            is_reproducible,
            overwrites: (0..kernel.views.len() as u32).map(|view| Overwrite::of(&kernel, ViewId(view))).collect(),
            nesting,
            reducer_words: joins.iter().map(|joins| joins.words).max().unwrap_or(0),
            rounds: top.is_some_and(|top| top.rounds),
            is_free: top.is_some_and(|top| top.is_free),
            stacks: at_top + nesting.min(rounding().count() as u32),
            stack_words: rounding().map(|joins| joins.words).max().unwrap_or(0),
            has_rows: patterns[1..].iter().any(|pattern| Row::of(pattern).is_some()),
            spill,
            usage,
            element_views,
            indexes,
            read: kernel.read_vars(),
            accumulations: kernel.accumulations(),
            kernel,
        }
    }
}
