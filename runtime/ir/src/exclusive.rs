//! Finds the views in which distinct iterations touch distinct elements.

use crate::{Binary, Expr, Kernel, Scalar, Stmt, Var};

/// A one-to-one function of one coordinate of the index.
#[derive(Clone, PartialEq)]
struct Injection<'a> {
    dimension: usize,
    steps: Vec<Step<'a>>,
}

#[derive(Clone, PartialEq)]
enum Step<'a> {
    Widen(Scalar),
    /// An operation with a value that is the same in every iteration, and whether that value is on the left.
    Combine(Binary, Uniform<'a>, bool),
}

/// The expressions of a value that depends only on the launch, in prefix order, with their operands blanked.
type Uniform<'a> = Vec<(Scalar, Option<Binary>, Option<&'a Expr>)>;

/// Bounds the work on expressions that share subexpressions.
const MAX_STEPS: u32 = 8;

struct Analysis<'a> {
    kernel: &'a Kernel,
    definitions: Vec<Option<&'a Expr>>,
}

impl Kernel {
    /// For each view, whether no two iterations (or teams) can touch the same element.
    ///
    /// That holds if, for each dimension of the range, some position in the view's index is the same one-to-one
    /// function of that coordinate in every access. Two iterations differ in a coordinate, so in that position.
    pub fn exclusive_views(&self) -> Vec<bool> {
        let analysis = Analysis { kernel: self, definitions: self.definitions() };
        let mut shared: Vec<Option<Vec<Option<Injection>>>> = vec![None; self.views.len()];
        for stmt in self.statements() {
            if let Stmt::Locate { view, indices, .. } = stmt {
                let found: Vec<_> = indices.iter().map(|&index| analysis.injection(index, MAX_STEPS)).collect();
                let common = shared[view.index()].get_or_insert_with(|| found.clone());
                for (common, found) in common.iter_mut().zip(found) {
                    common.take_if(|common| Some(&*common) != found.as_ref());
                }
            }
        }
        let covers = |positions: &[Option<Injection>]| {
            (0..self.domain.rank()).all(|d| positions.iter().flatten().any(|injection| injection.dimension == d))
        };
        shared.iter().map(|positions| positions.as_deref().is_none_or(covers)).collect()
    }
}

impl<'a> Analysis<'a> {
    fn injection(&self, var: Var, depth: u32) -> Option<Injection<'a>> {
        let depth = depth.checked_sub(1)?;
        let rank = self.kernel.domain.rank();
        for closure in self.kernel.pattern.indexed_closures() {
            if let Some(dimension) = closure.params[..rank].iter().position(|&param| param == var) {
                return Some(Injection { dimension, steps: Vec::new() });
            }
        }
        let ty = self.kernel.ty(var);
        let (inner, step) = match *self.definitions[var.index()]? {
            Expr::Cast(from) if ty.is_integer() && ty.size() >= self.kernel.ty(from).size() => (from, Step::Widen(ty)),
            Expr::Binary(op @ (Binary::Add | Binary::Sub | Binary::Xor), a, b) => match self.uniform(a, depth) {
                Some(left) => (b, Step::Combine(op, left, op == Binary::Sub)),
                None => (a, Step::Combine(op, self.uniform(b, depth)?, false)),
            },
            _ => return None,
        };
        let mut injection = self.injection(inner, depth)?;
        injection.steps.push(step);
        Some(injection)
    }

    fn uniform(&self, var: Var, depth: u32) -> Option<Uniform<'a>> {
        let depth = depth.checked_sub(1)?;
        let ty = Some(self.kernel.ty(var)).filter(|ty| ty.is_integer())?;
        Some(match self.definitions[var.index()]? {
            leaf @ (Expr::Const(_) | Expr::Param(_) | Expr::Extent(..)) => vec![(ty, None, Some(leaf))],
            Expr::Cast(a) => [vec![(ty, None, None)], self.uniform(*a, depth)?].concat(),
            Expr::Binary(op, a, b) => {
                [vec![(ty, Some(*op), None)], self.uniform(*a, depth)?, self.uniform(*b, depth)?].concat()
            }
            _ => return None,
        })
    }
}
