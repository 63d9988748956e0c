//! Finds where the order in which iterations run, or in which values are joined, could show in a result.

use crate::{AtomicOp, Expr, Kernel, Math, Reducer, Scalar, Stmt, Var, ViewId};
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
                AtomicOp::Min | AtomicOp::Max => Some(Effect::Update(op)),
                _ if ty.is_float() => None,
                AtomicOp::Add | AtomicOp::Sub => Some(Effect::Update(AtomicOp::Add)),
                AtomicOp::Mul | AtomicOp::And | AtomicOp::Or | AtomicOp::Xor => Some(Effect::Update(op)),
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
