//! Assignments.
//!
//! An update loads and stores through a located element of its own, with only its formula between. That is what lets
//! `Kernel::make_atomic` find it.

use super::blocks::Emits;
use super::flow::{Flow, Stop, ill_typed, refuse};
use super::state::Elaborator;
use super::value::{Element, Place, Value};
use crate::syntax::{Expr, Local, Node, Pat, Receiver, Slot, Stmt};
use crate::{Fact, Intrinsic};
use einkorn_ir::{AtomicOp, Binary, Scalar};

impl Elaborator {
    pub(super) fn assign(&mut self, place: &Expr, callee: Option<Slot>, value: &Expr) -> Flow<()> {
        let value = self.value(value)?;
        let Some(callee) = callee else {
            let place = self.place(place, true)?;
            return self.taken.check_assigned(&place).and_then(|()| self.ir.store(&place, &value));
        };
        let place = self.updated_place(place)?;
        match (self.frame.fact(callee)?.clone(), &place) {
            (Fact::Intrinsic(Intrinsic::Binary(op)), Place::Element(element)) if self.ir.is_atomic(&element.view) => {
                let (op, value) =
                    (AtomicOp::ALL.iter().find(|atomic| atomic.binary() == Some(op)), self.ir.snapshot(&value)?);
                op.map_or_else(ill_typed, |&op| self.ir.update(op, &place, &[value]).map(drop))
            }
            (Fact::Intrinsic(Intrinsic::Binary(op)), _) => {
                self.revise(&place, |this, old| this.ir.operate(op, &old, &value))
            }
            (Fact::Helper(describe), _) => match describe() {
                helper if helper.unit.receiver == Receiver::Mutable => self.in_place(&place, &|this, place| {
                    this.inline(helper.clone(), &[place.clone().borrow_mut()?, value.clone()], None).map(drop)
                }),
                helper => self.revise(&place, |this, old| this.inline(helper.clone(), &[old, value.clone()], None)),
            },
            _ => ill_typed(),
        }
    }

    /// An element that a reference has located, and may have used, is located again.
    fn updated_place(&mut self, place: &Expr) -> Flow<Place> {
        let earlier = self.ir.handle();
        Ok(match self.place(place, true)? {
            Place::Element(element) => {
                Place::Element(Element { located: element.located.filter(|located| located.0 > earlier), ..element })
            }
            other => other,
        })
    }

    pub(super) fn update(
        &mut self,
        operands: &[Stmt],
        place: &Expr,
        indices: &[(Local, Local)],
        old: Local,
        formula: &Expr,
    ) -> Flow<()> {
        let (stores, has_helper) = (self.ir.stores.clone(), self.has_helper(place)?);
        let mut source = None;
        for stmt in operands {
            match stmt {
                Stmt::Let { pat: pat @ Pat::Bind { local, .. }, value, .. } if has_helper && *local == old => {
                    let outer = std::mem::replace(&mut self.ir.refers_to_elements, true);
                    let read = self.place(value, false);
                    self.ir.refers_to_elements = outer;
                    let value = self.ir.load(source.insert(read?))?;
                    self.bind(pat, &value)?;
                }
                _ => self.statement(stmt)?,
            }
        }
        let place = self.updated_place(place)?;
        let elements = place.elements();
        let is_element = match &place {
            Place::Chosen(targets) => elements.len() == targets.places.len(),
            _ => !elements.is_empty(),
        };
        // An operand that writes the view may have made the old value stale, and Rust would still use it.
        let mut views = elements.iter().flat_map(|element| &element.view.candidates);
        let is_fresh = is_element && views.all(|id| stores.get(id) == self.ir.stores.get(id));
        let is_atomic = elements.iter().any(|element| self.ir.is_atomic(&element.view));
        if !is_fresh && is_atomic {
            return refuse("an update's operand writes the same atomic view; give that operand a `let` of its own");
        }
        let mut is_update = self.ir.truth(is_fresh);
        // Behind the user's `Index`, equal indices need not mean one element. The host cannot tell, and never retries.
        if let Some(source) = &source {
            let same = self.ir.is_same_element(source, &place);
            is_update = self.ir.binary(Binary::And, is_update, same);
            self.ir.lend(&place);
        }
        for &(read, written) in indices.iter().filter(|_| !has_helper) {
            let (read, written) = (self.ir.load(&self.frame.local(read)?)?, self.ir.load(&self.frame.local(written)?)?);
            for (read, written) in read.leaves().into_iter().zip(written.leaves()) {
                let [read, written] = [read, written].map(|index| self.ir.cast(index, Scalar::Usize));
                let same = self.ir.binary(Binary::Eq, read, written);
                is_update = self.ir.binary(Binary::And, is_update, same);
            }
        }
        let read = self.frame.local(old)?;
        let apply = |this: &mut Self, value: Place| {
            this.frame.locals.insert(old, value);
            match is_atomic {
                // The host repeats a plain view's formula too, but only in launches that rely on no proof.
                true => this.repeated("a call in an atomic view's update", formula),
                false => this.value(formula),
            }
        };
        let updated = |this: &mut Self| this.revise(&place, |this, old| apply(this, Place::Value(old)));
        let stored = |this: &mut Self| {
            // A load that stood before the branch would look like a read beside every update.
            let read =
                source.filter(|_| is_fresh).map_or(Ok(read), |source| this.ir.load(&source).map(Place::Value))?;
            apply(this, read).and_then(|new| this.ir.store(&place, &new))
        };
        self.branch(is_update, |this| updated(this).map(|()| Value::UNIT), |this| stored(this).map(|()| Value::UNIT))
            .map(drop)
    }

    /// Whether the way to a place leads through an `IndexMut` of the user's.
    fn has_helper(&self, place: &Expr) -> Flow<bool> {
        match &place.node {
            Node::Index { callee, .. } if matches!(self.frame.fact(*callee)?, Fact::Helper(_)) => Ok(true),
            Node::Index { base, .. } | Node::Field(base, _) | Node::Deref(base) => self.has_helper(base),
            _ => Ok(false),
        }
    }

    fn revise(&mut self, place: &Place, formula: impl Fn(&mut Self, Value) -> Flow<Value>) -> Flow<()> {
        self.in_place(place, &|this, place| {
            let old = this.ir.load(place)?;
            formula(this, old.clone()).and_then(|new| this.ir.store_revised(place, &old, &new))
        })
    }

    /// Nothing later reuses what `change` computes, as it may come to stand in a loop.
    fn in_place(&mut self, place: &Place, change: &dyn Fn(&mut Self, &Place) -> Flow<()>) -> Flow<()> {
        let apart = |this: &mut Self, place: &Place| {
            let stores = |this: &Self| this.ir.stores.values().sum::<u32>();
            let before = stores(this);
            let (stmts, reached) = this.block(|this| {
                change(this, place)?;
                // The host stores an element even if nothing has changed it, and the proofs must know of that.
                if matches!(place, Place::Element(_)) && stores(this) == before {
                    this.ir.store_back(place)?;
                }
                Ok(())
            })?;
            stmts.into_iter().for_each(|stmt| this.ir.push(stmt));
            reached.map(|()| Value::UNIT).ok_or(Stop::Diverged)
        };
        match place {
            Place::Element(element) => {
                element.with(self, |this, element| apart(this, &Place::Element(element.clone())))
            }
            Place::Chosen(targets) => {
                targets.with(self, |this, place| this.in_place(place, change).map(|()| Value::UNIT))
            }
            _ => apart(self, place),
        }
        .map(drop)
    }
}
