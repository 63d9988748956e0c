//! Blocks and branches of IR, and the values that come out of them.

use super::emitter::{Emitter, Pending};
use super::flow::{Flow, Stop, ill_typed, reached};
use super::value::{Place, Targets, Value};
use einkorn_ir::{Binary, Block, Expr, Stmt, Var};
use std::rc::Rc;

/// Variables that take the value of whichever branch or jump arrives.
pub(super) struct Join {
    pub value: Option<Value>,
    pub vars: Vec<Var>,
    /// The numbers of variables and of arrays that were there before the branches.
    pub before: (usize, usize),
}

impl Join {
    pub fn new(ir: &Emitter) -> Self {
        Self { value: None, vars: Vec::new(), before: (ir.vars.len(), ir.arrays.len()) }
    }

    pub fn variable(&mut self, ir: &mut Emitter, like: Var) -> Var {
        self.vars.push(ir.var(ir.ty(like)));
        self.vars[self.vars.len() - 1]
    }
}

/// Whatever emits IR, and can be given back to the closures that build a block.
pub(super) trait Emits: Sized {
    fn ir(&mut self) -> &mut Emitter;

    fn pending<T>(&mut self, build: impl FnOnce(&mut Self) -> Flow<T>) -> Flow<(Pending, Option<T>)> {
        let outer = self.ir().open();
        let value = reached(build(self))?;
        Ok((self.ir().close(outer), value))
    }

    fn block<T>(&mut self, build: impl FnOnce(&mut Self) -> Flow<T>) -> Flow<(Block, Option<T>)> {
        self.pending(build).map(|(inner, value)| (self.ir().seal(inner), value))
    }

    fn branch(
        &mut self,
        condition: Var,
        then: impl FnOnce(&mut Self) -> Flow<Value>,
        otherwise: impl FnOnce(&mut Self) -> Flow<Value>,
    ) -> Flow<Value> {
        match self.ir().word_of(condition) {
            Some(0) => return otherwise(self),
            Some(_) => return then(self),
            None => {}
        }
        let mut join = Join::new(self.ir());
        let (then, _) = self.block(|this| then(this).and_then(|value| this.ir().arrive(&mut join, &value)))?;
        let (otherwise, _) =
            self.block(|this| otherwise(this).and_then(|value| this.ir().arrive(&mut join, &value)))?;
        self.ir().around(join, Stmt::If { condition, then, otherwise })
    }

    /// Runs `visit` for the one of the rising `numbers` that `selector` is.
    fn switch(
        &mut self,
        selector: Var,
        numbers: &[usize],
        visit: &impl Fn(&mut Self, usize) -> Flow<Value>,
    ) -> Flow<Value> {
        if let &[only] = numbers {
            return visit(self, only);
        }
        // In halves, as the depth of blocks is limited.
        let (low, high) = numbers.split_at(numbers.len() / 2);
        let middle = self.ir().size(high[0]);
        let is_low = self.ir().binary(Binary::Lt, selector, middle);
        self.branch(is_low, |this| this.switch(selector, low, visit), |this| this.switch(selector, high, visit))
    }
}

impl Emits for Emitter {
    fn ir(&mut self) -> &mut Emitter {
        self
    }
}

impl Emitter {
    pub fn arrive(&mut self, join: &mut Join, value: &Value) -> Flow<()> {
        let mut arrived = join.value.take().unwrap_or(Value::Absent);
        let outcome = self.merge(&mut arrived, value, join);
        join.value = Some(arrived);
        outcome
    }

    /// Sets the variables of `target`, and makes those that it lacks so far.
    pub fn merge(&mut self, target: &mut Value, value: &Value, join: &mut Join) -> Flow<()> {
        match (&*target, value) {
            (Value::Absent, &Value::Scalar(like)) => *target = Value::Scalar(join.variable(self, like)),
            (Value::Absent, Value::Record(kind, fields)) => {
                *target = Value::Record(*kind, vec![Value::Absent; fields.len()]);
            }
            (Value::Absent, Value::View(view)) => {
                let mut own = Rc::clone(view);
                Rc::make_mut(&mut own).selector = join.variable(self, view.selector);
                *target = Value::View(own);
            }
            (Value::Absent, Value::Reference(_)) => {
                let like = self.size(0);
                let targets = Targets { selector: join.variable(self, like), copy: Value::Absent, places: Vec::new() };
                *target = Value::Reference(Place::Chosen(targets.into()).into());
            }
            _ => {}
        }
        match (target, value) {
            (_, Value::Absent) => {}
            (Value::Reference(place), _) => {
                let Place::Chosen(arrived) = Rc::make_mut(place) else { return ill_typed() };
                self.merge_reference(Rc::make_mut(arrived), value, join)?;
            }
            // Only a shared reference can meet a copy.
            (target, Value::Reference(_)) => self.snapshot(value).and_then(|copy| self.merge(target, &copy, join))?,
            (&mut Value::Scalar(target), &Value::Scalar(value)) => self.push(Stmt::Set { target, value }),
            (Value::Record(_, targets), Value::Record(_, fields)) => {
                super::choice::check_lengths(targets.len(), fields.len())?;
                targets.iter_mut().zip(fields).try_for_each(|(target, field)| self.merge(target, field, join))?;
            }
            (Value::View(target), Value::View(view)) => {
                *target = target.or(view, target.selector)?.into();
                self.push(Stmt::Set { target: target.selector, value: view.selector });
            }
            _ => return ill_typed(),
        }
        Ok(())
    }

    /// Adds a statement in which control arrives at `join`, and gives the value that it brought.
    pub fn around(&mut self, join: Join, stmt: Stmt) -> Flow<Value> {
        join.vars.iter().for_each(|&var| self.push(Stmt::Declare(var)));
        self.push(stmt);
        let mut value = join.value.ok_or(Stop::Diverged)?;
        self.read_join(&mut value, &join.vars);
        Ok(value)
    }

    fn read_join(&mut self, value: &mut Value, vars: &[Var]) {
        let mut read = |var: Var| match vars.binary_search_by_key(&var.index(), |var| var.index()) {
            Ok(_) => self.define(self.ty(var), Expr::Get(var)),
            Err(_) => var,
        };
        match value {
            Value::Scalar(var) => *var = read(*var),
            Value::View(view) => Rc::make_mut(view).selector = read(view.selector),
            Value::Record(_, fields) => fields.iter_mut().for_each(|field| self.read_join(field, vars)),
            Value::Reference(place) if let Place::Chosen(arrived) = &**place => {
                let places = arrived.places.iter().map(|place| place.readdressed(&mut read)).collect();
                let mut targets = Targets { selector: read(arrived.selector), copy: arrived.copy.clone(), places };
                self.read_join(&mut targets.copy, vars);
                *value = targets.into_reference();
            }
            _ => {}
        }
    }
}
