//! Finds where the order in which iterations run, or in which values are joined, could show in a result.

use crate::{AtomicOp, Binary, Expr, Kernel, Math, Reducer, Scalar, Stmt, Var, ViewId};
use std::collections::HashMap;

/// What an atomic operation does to a scalar. Those of one effect commute.
#[derive(Clone, Copy, PartialEq)]
enum Effect {
    Load,
    Update(AtomicOp),
    /// Of a constant or a parameter.
    Store(Var),
}

impl Kernel {
    /// Whether the grouping of a reducer's joins can show in the result's bits.
    #[doc(hidden)]
    pub fn rounds(&self, reducer: &Reducer) -> bool {
        let rounds = |stmt: &Stmt| match stmt {
            Stmt::Let(_, Expr::Math(Math::Copysign, _)) => false,
            Stmt::Let(var, Expr::Binary(..) | Expr::Math(..) | Expr::Cast(_)) => self.ty(*var).is_float(),
            _ => false,
        };
        // A user's join that only chooses may still favour an operand, between two zeros or two NaNs.
        reducer.identity.results.iter().any(|&var| self.ty(var).is_float())
            && (!reducer.commutative || reducer.join.body.iter().any(|stmt| stmt.contains(rounds)))
    }

    /// Writes each float `min` and `max` as the comparison that the host makes, which keeps the first of two zeros.
    #[doc(hidden)]
    pub fn spell_out_extremes(&mut self) {
        self.rewrite(|writer, stmt| match stmt {
            Stmt::Let(var, Expr::Binary(op @ (Binary::Min | Binary::Max), a, b)) if writer.ty(var).is_float() => {
                let wins =
                    if op == Binary::Min { writer.binary(Binary::Lt, b, a) } else { writer.binary(Binary::Lt, a, b) };
                let is_nan = writer.binary(Binary::Ne, a, a);
                let takes_second = writer.binary(Binary::Or, wins, is_nan);
                writer.block.push(Stmt::Let(var, Expr::Select(takes_second, b, a)));
            }
            other => writer.block.push(other),
        });
    }

    /// The first view whose atomic operations could give other results in another order, with the type of one of them.
    #[doc(hidden)]
    pub fn first_order_dependent_view(&self) -> Option<(ViewId, Scalar)> {
        let (views, is_read, definitions) = (self.element_views(), self.read_vars(), self.definitions());
        // By view and offset, where an offset that is chosen at run time is none.
        let mut effects = HashMap::<_, Vec<(Option<u32>, Effect)>>::new();
        let dependent = self.statements().into_iter().filter_map(|stmt| {
            let &Stmt::Atomic { old, op, at, ref operands } = stmt else { return None };
            let (view, ty, offset) = (views[&at.element], self.ty(old), at.dynamic.is_none().then_some(at.offset));
            let effect = match op {
                AtomicOp::Load => Some(Effect::Load),
                _ if is_read[old.index()] => None,
                AtomicOp::Store | AtomicOp::Swap => {
                    let is_constant = matches!(definitions[operands[0].index()], Some(Expr::Const(_) | Expr::Param(_)));
                    is_constant.then_some(Effect::Store(operands[0]))
                }
                // Even a float's minimum does, in the sign of a zero.
                _ if ty.is_float() => None,
                AtomicOp::Add | AtomicOp::Sub => Some(Effect::Update(AtomicOp::Add)),
                AtomicOp::Mul | AtomicOp::Min | AtomicOp::Max | AtomicOp::And | AtomicOp::Or | AtomicOp::Xor => {
                    Some(Effect::Update(op))
                }
                _ => None,
            };
            let earlier = effects.entry(view).or_default();
            let clashes = |&(other, theirs): &(Option<u32>, Effect)| {
                other.zip(offset).is_none_or(|(a, b)| a == b) && Some(theirs) != effect
            };
            let is_dependent = effect.is_none() || earlier.iter().any(clashes);
            earlier.extend(effect.map(|effect| (offset, effect)).filter(|new| !earlier.contains(new)));
            is_dependent.then_some((view, ty))
        });
        dependent.min_by_key(|(view, _)| view.0)
    }
}
