//! What the lowering needs to know about a kernel, whatever its launch.

use einkorn_ir::{AtomicOp, Binary, Block, ElementId, Expr, Kernel, Scalar, Stmt, Var, ViewId};
use std::collections::HashMap;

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
    /// For each variable, whether anything reads it.
    pub read: Vec<bool>,
    /// The integer parameters that flow into a loop's bounds or a divisor, where a constant pays.
    pub shaping_params: Vec<usize>,
    /// Whether the body is short and has no loop, so that several items for each work-item pay.
    pub is_light: bool,
    /// The levels of nested patterns.
    pub nesting: u32,
    /// The most 32-bit words in the values of one reducer.
    pub reducer_words: u32,
}

pub fn repeats(stmt: &Stmt) -> bool {
    matches!(stmt, Stmt::Loop(_) | Stmt::For { .. } | Stmt::Nested { .. })
}

fn nesting(block: &Block) -> u32 {
    let depth = |stmt: &Stmt| {
        u32::from(matches!(stmt, Stmt::Nested { .. })) + stmt.blocks().into_iter().map(nesting).max().unwrap_or(0)
    };
    block.iter().map(depth).max().unwrap_or(0)
}

impl Analysis {
    pub fn new(kernel: Kernel) -> Self {
        let (statements, element_views) = (kernel.statements(), kernel.element_views());
        let mut usage: Vec<_> =
            kernel.exclusive_views().into_iter().map(|exclusive| Usage { exclusive, ..Usage::default() }).collect();
        let (mut indices, mut shapes, mut patterns) = (Vec::new(), Vec::new(), vec![&kernel.pattern]);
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
                    shapes.push(divisor)
                }
                Stmt::For { .. } => shapes.extend(stmt.operands()),
                Stmt::Nested { ref pattern, .. } => {
                    shapes.extend(stmt.operands());
                    patterns.push(pattern);
                }
                _ => {}
            }
        }
        let mut read = vec![false; kernel.vars.len()];
        let results =
            patterns.iter().flat_map(|pattern| pattern.closures()).flat_map(|closure| closure.results.clone());
        statements.iter().flat_map(|stmt| stmt.operands()).chain(results).for_each(|var| read[var.index()] = true);

        // A loop's bounds decide which indices it reaches, so they count as indices too.
        let indexes = kernel.sources_of(indices.into_iter().chain(shapes.iter().copied()));
        let shaping = kernel.sources_of(shapes);
        let shaping_params = kernel.setup.iter().filter_map(|stmt| match *stmt {
            Stmt::Let(var, Expr::Param(param)) if shaping[var.index()] && kernel.ty(var).is_integer() => {
                Some(param as usize)
            }
            _ => None,
        });
        let words = |vars: &[Var]| vars.iter().map(|&var| kernel.ty(var).size().div_ceil(4)).sum();
        let bodies = || kernel.pattern.indexed_closures().map(|closure| &closure.body);
        Self {
            shaping_params: shaping_params.collect(),
            is_light: statements.len() < 200 && !bodies().flatten().any(|stmt| stmt.contains(repeats)),
            nesting: bodies().map(nesting).max().unwrap_or(0),
            reducer_words: patterns
                .iter()
                .filter_map(|pattern| pattern.reducer())
                .map(|reducer| words(&reducer.identity.results))
                .max()
                .unwrap_or(0),
            usage,
            element_views,
            indexes,
            read,
            kernel,
        }
    }
}
