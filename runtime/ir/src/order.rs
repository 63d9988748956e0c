//! Finds where the order in which iterations run, or in which values are joined, could show in a result.

use crate::{AtomicOp, Expr, Kernel, Math, Reducer, Scalar, Site, Stmt, Var, ViewId};
use std::collections::HashMap;

/// What a launch knows of a view with atomic operations.
#[derive(Clone, Copy, PartialEq)]
#[doc(hidden)]
pub struct AtomicRole {
    /// Views that may overlap have the same number.
    pub memory: usize,
    /// Whether no two teams meet in an element.
    pub is_one_teams: bool,
    /// Whether it was plain as written, so that a load or a store that meets anything is a race.
    pub has_plain_accesses: bool,
}

/// What an atomic operation does to a scalar. Those of one effect commute.
#[derive(Clone, Copy, PartialEq)]
enum Effect {
    Load,
    Update(AtomicOp),
    /// Of a value that all iterations share.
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
        // An `f16` is kept as the bits of a `u16`.
        let may_be_float = |&var: &Var| self.ty(var).is_float() || self.ty(var) == Scalar::U16;
        let chooses = !reducer.commutative && reducer.identity.results.iter().any(may_be_float);
        chooses || reducer.join.body.iter().any(|stmt| stmt.contains(rounds))
    }

    /// The first view whose atomic operations could give other results in another order, with the type and the site of one of them.
    #[doc(hidden)]
    pub fn first_order_dependent_view(&self, roles: &[AtomicRole]) -> Option<(ViewId, Scalar, Site)> {
        let (views, is_read, is_uniform) = (self.element_views(), self.read_vars(), self.uniform_vars());
        // The patterns in a team's body, between which there are barriers, each by a number for its statements.
        let (mut phases, statements) = (HashMap::new(), self.statements());
        for (phase, nested) in statements.iter().enumerate().filter(|(_, stmt)| matches!(stmt, Stmt::Nested { .. })) {
            nested.walk(&mut |stmt| _ = phases.entry(std::ptr::from_ref(stmt)).or_insert(phase));
        }
        // Each comes with its offset, unless that is chosen at run time.
        let mut effects = HashMap::<_, Vec<(Option<u32>, Effect)>>::new();
        let dependent = statements.into_iter().filter_map(|stmt| {
            let &Stmt::Atomic { old, op, at, ref operands } = stmt else { return None };
            let (view, ty, offset) = (views[&at.element], self.ty(old), at.dynamic.is_none().then_some(at.offset));
            let role = roles.get(view.index())?;
            let phase = if role.is_one_teams { Some(*phases.get(&std::ptr::from_ref(stmt))?) } else { None };
            let effect = match op {
                AtomicOp::Load | AtomicOp::Store if role.has_plain_accesses => return None,
                AtomicOp::Load => Some(Effect::Load),
                _ if is_read[old.index()] => None,
                AtomicOp::Store | AtomicOp::Swap => {
                    is_uniform[operands[0].index()].then_some(Effect::Store(operands[0]))
                }
                // Even a float's minimum does, in the sign of a zero.
                _ if ty.is_float() => None,
                AtomicOp::Add | AtomicOp::Sub => Some(Effect::Update(AtomicOp::Add)),
                AtomicOp::Mul | AtomicOp::Min | AtomicOp::Max | AtomicOp::And | AtomicOp::Or | AtomicOp::Xor => {
                    Some(Effect::Update(op))
                }
                _ => None,
            };
            let earlier = effects.entry((role.memory, phase)).or_default();
            let clashes = |&(other, theirs): &(Option<u32>, Effect)| {
                other.zip(offset).is_none_or(|(a, b)| a == b) && Some(theirs) != effect
            };
            let is_dependent = effect.is_none() || earlier.iter().any(clashes);
            earlier.extend(effect.map(|effect| (offset, effect)).filter(|new| !earlier.contains(new)));
            is_dependent.then_some((view, ty, at.element))
        });
        let (view, ty, reached) = dependent.min_by_key(|(view, ..)| view.0)?;
        self.statements().into_iter().find_map(|stmt| match *stmt {
            Stmt::Locate { element, site, .. } if element == reached => Some((view, ty, site)),
            _ => None,
        })
    }
}
