//! Assignments.
//!
//! An update loads and stores through one located element, with only its formula between. That is what lets
//! `Kernel::make_atomic` find it, and it is the only way that a load and a store come to share an element.

use super::{Elaborator, Flow, Place, Value, ill_typed, refuse};
use einkorn_ir::syntax::{Expr, Local, Stmt};
use einkorn_ir::{AtomicOp, Binary};

impl Elaborator {
    pub(super) fn assign(&mut self, place: &Expr, op: Option<Binary>, value: &Expr) -> Flow<()> {
        let (value, place) = (self.value(value)?, self.place(place)?);
        match (op, &place) {
            (None, _) => self.builder.store(&place, &value),
            (Some(op), Place::Element { atomic: true, .. }) => {
                let op = AtomicOp::ALL.iter().find(|atomic| atomic.binary() == Some(op));
                op.map_or_else(ill_typed, |&op| self.builder.update(op, &place, &[value]).map(drop))
            }
            (Some(op), _) => self.revise(&place, |this, old| this.operate(op, &old, &value)),
        }
    }

    pub(super) fn update(
        &mut self,
        operands: &[Stmt],
        place: &Expr,
        same: &[Expr],
        old: Local,
        formula: &Expr,
    ) -> Flow<()> {
        let stores = self.builder.stores.clone();
        operands.iter().try_for_each(|stmt| self.statement(stmt))?;
        let place = self.place(place)?;
        // An operand that writes the view may have made the old value stale, and Rust would still use it.
        let is_fresh =
            self.builder.view_of(&place).is_some_and(|view| stores.get(&view) == self.builder.stores.get(&view));
        if !is_fresh && matches!(place, Place::Element { atomic: true, .. }) {
            return refuse("an update's operand writes the same atomic view; give that operand a `let` of its own");
        }
        let mut is_update = self.builder.truth(is_fresh);
        for same in same {
            is_update = self.scalar(same).map(|same| self.builder.binary(Binary::And, is_update, same))?;
        }
        let read = self.frame.locals.get(&old).cloned().map_or_else(ill_typed, Ok)?;
        let apply = |this: &mut Self, value: Place| {
            this.frame.locals.insert(old, value);
            match place {
                // The host repeats a plain view's formula too, but only in launches that rely on no proof.
                Place::Element { atomic: true, .. } => this.repeated("a call in an atomic view's update", formula),
                _ => this.value(formula),
            }
        };
        let updated = |this: &mut Self| this.revise(&place, |this, old| apply(this, Place::Value(old)));
        let stored = |this: &mut Self| apply(this, read).and_then(|new| this.builder.store(&place, &new));
        self.branch(is_update, |this| updated(this).map(|()| Value::UNIT), |this| stored(this).map(|()| Value::UNIT))
            .map(drop)
    }

    /// Nothing later reuses what the formula computes, as it may come to stand in a loop.
    fn revise(&mut self, place: &Place, formula: impl FnOnce(&mut Self, Value) -> Flow) -> Flow<()> {
        let (stmts, reached) = self.block(|this| {
            let old = this.builder.load(place)?;
            formula(this, old).and_then(|new| this.builder.store(place, &new))
        })?;
        stmts.into_iter().for_each(|stmt| self.builder.push(stmt));
        reached.ok_or(super::Stop::Diverged)
    }
}
