//! What the lowering needs to know about a kernel, whatever its launch.

use crate::Target;
use einkorn_abi::{AddressSpace, RouteKind};
use einkorn_ir::{
    Accumulation, AtomicOp, Binary, Block, Closure, ElementId, Expr, Kernel, Pattern, Scalar, Stmt, Var, ViewId,
};
use std::collections::{HashMap, HashSet};

/// How a kernel touches one view.
#[derive(Clone, Default)]
pub struct Usage {
    pub types: Vec<Scalar>,
    pub atomics: Vec<(AtomicOp, Scalar)>,
    /// Whether no two iterations touch the same element.
    pub exclusive: bool,
}

pub struct Analysis {
    pub kernel: Kernel,
    pub usage: Vec<Usage>,
    pub element_views: HashMap<ElementId, ViewId>,
    /// For each variable, whether it flows into an index.
    pub indexes: Vec<bool>,
    pub accumulations: Vec<Option<Accumulation>>,
    /// For each variable, whether anything reads it.
    pub read: Vec<bool>,
    /// The integer parameters that flow into a loop's bounds, where a small constant pays.
    pub bound_params: Vec<usize>,
    /// Those that flow into a divisor, where any constant pays.
    pub divisor_params: Vec<usize>,
    /// Whether the body is short and has no loop, so that several items for each work-item pay.
    pub is_light: bool,
    /// The levels of nested patterns.
    pub nesting: u32,
    /// Whether a nested pattern is a [`Row`].
    pub has_rows: bool,
    /// The most 32-bit words in the values of one reducer.
    pub reducer_words: u32,
    /// The bytes of the local arrays that each work-item needs, where no item has under 4.
    pub array_bytes: u64,
}

pub fn repeats(stmt: &Stmt) -> bool {
    matches!(stmt, Stmt::Loop(_) | Stmt::For { .. } | Stmt::Nested { .. })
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
        let is_reduction =
            |stmt: &Stmt| matches!(stmt, Stmt::Nested { pattern, .. } if matches!(**pattern, Pattern::Reduce { .. }));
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

fn params_behind(kernel: &Kernel, vars: Vec<Var>) -> Vec<usize> {
    let sources = kernel.sources_of(vars);
    let params = kernel.setup.iter().filter_map(|stmt| match *stmt {
        Stmt::Let(var, Expr::Param(param)) if sources[var.index()] && kernel.ty(var).is_integer() => {
            Some(param as usize)
        }
        _ => None,
    });
    params.collect()
}

impl Analysis {
    /// Whether the device could do all of a view's atomics on the chip.
    pub fn has_scratch_atomics(&self, target: &Target, view: usize) -> bool {
        self.usage[view]
            .atomics
            .iter()
            .all(|&(op, ty)| target.atomics.kind(op, ty, AddressSpace::Scratch) != RouteKind::Unsupported)
    }

    pub fn new(kernel: Kernel) -> Self {
        let (statements, element_views) = (kernel.statements(), kernel.element_views());
        let mut usage: Vec<_> =
            kernel.exclusive_views().into_iter().map(|exclusive| Usage { exclusive, ..Usage::default() }).collect();
        let (mut indices, mut bounds, mut divisors) = (Vec::new(), Vec::new(), Vec::new());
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
                Stmt::Let(_, Expr::Binary(Binary::Div | Binary::Rem, _, divisor))
                    if kernel.ty(divisor).is_integer() =>
                {
                    divisors.push(divisor)
                }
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
        let words = |vars: &[Var]| vars.iter().map(|&var| kernel.ty(var).size().div_ceil(4)).sum();
        let used = statements.iter().filter_map(|stmt| match **stmt {
            Stmt::SetItem { array, .. } | Stmt::Let(_, Expr::Item(array, _)) => Some(array),
            _ => None,
        });
        let arrays = used.collect::<HashSet<_>>().into_iter().map(|array| kernel.arrays[array.index()]);
        let bodies = || kernel.pattern.indexed_closures().map(|closure| &closure.body);
        Self {
            bound_params: params_behind(&kernel, bounds),
            divisor_params: params_behind(&kernel, divisors),
            is_light: statements.len() < 200 && !bodies().flatten().any(|stmt| stmt.contains(repeats)),
            nesting: bodies().map(nesting).max().unwrap_or(0),
            reducer_words: patterns
                .iter()
                .filter_map(|pattern| pattern.reducer())
                .map(|reducer| words(&reducer.identity.results))
                .max()
                .unwrap_or(0),
            has_rows: patterns[1..].iter().any(|pattern| Row::of(pattern).is_some()),
            array_bytes: arrays.map(|array| u64::from(array.len) * u64::from(array.item.size().max(4))).sum(),
            usage,
            element_views,
            indexes,
            read: kernel.read_vars(),
            accumulations: kernel.accumulations(),
            kernel,
        }
    }
}
