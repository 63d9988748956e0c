//! Blocks and branches of IR, and the values that come out of them.

use super::emitter::{Emitter, Pending};
use super::flow::{Flow, Stop, ill_typed, reached};
use super::value::Value;
use einkorn_ir::{Block, Expr, Stmt, Var};
use std::rc::Rc;

/// Variables that take the value of whichever branch or jump arrives.
#[derive(Default)]
pub(super) struct Join {
    pub value: Option<Value>,
    pub vars: Vec<Var>,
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
        let mut join = Join::default();
        let (then, _) = self.block(|this| then(this).and_then(|value| this.ir().arrive(&mut join, &value)))?;
        let (otherwise, _) =
            self.block(|this| otherwise(this).and_then(|value| this.ir().arrive(&mut join, &value)))?;
        self.ir().around(join, Stmt::If { condition, then, otherwise })
    }
}

impl Emits for Emitter {
    fn ir(&mut self) -> &mut Emitter {
        self
    }
}

impl Emitter {
    pub fn arrive(&mut self, join: &mut Join, value: &Value) -> Flow<()> {
        let value = self.snapshot(value)?;
        self.merge(join.value.get_or_insert(Value::Absent), &value, &mut join.vars)
    }

    /// Sets the variables of `target`, and makes those that it lacks so far.
    fn merge(&mut self, target: &mut Value, value: &Value, vars: &mut Vec<Var>) -> Flow<()> {
        let mut variable = |like: Var| {
            vars.push(self.var(self.ty(like)));
            vars[vars.len() - 1]
        };
        match (&*target, value) {
            (Value::Absent, &Value::Scalar(like)) => *target = Value::Scalar(variable(like)),
            (Value::Absent, Value::Record(kind, fields)) => {
                *target = Value::Record(*kind, vec![Value::Absent; fields.len()]);
            }
            (Value::Absent, Value::View(view)) => {
                let mut own = Rc::clone(view);
                Rc::make_mut(&mut own).selector = variable(view.selector);
                *target = Value::View(own);
            }
            _ => {}
        }
        match (target, value) {
            (_, Value::Absent) => {}
            (&mut Value::Scalar(target), &Value::Scalar(value)) => self.push(Stmt::Set { target, value }),
            (Value::Record(_, targets), Value::Record(_, fields)) => {
                super::choice::check_lengths(targets, fields)?;
                targets.iter_mut().zip(fields).try_for_each(|(target, field)| self.merge(target, field, vars))?;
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
        self.read_join(&mut value);
        Ok(value)
    }

    fn read_join(&mut self, value: &mut Value) {
        let var = match value {
            Value::Scalar(var) => var,
            Value::View(view) => &mut Rc::make_mut(view).selector,
            Value::Record(_, fields) => return fields.iter_mut().for_each(|field| self.read_join(field)),
            _ => return,
        };
        *var = self.define(self.ty(*var), Expr::Get(*var));
    }
}
