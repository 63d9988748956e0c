//! Blocks, branches and jumps.

use super::blocks::{Emits, Join};
use super::emitter::Repeated;
use super::flow::{Flow, Stop, ill_typed, reached, refuse};
use super::state::Elaborator;
use super::value::{Place, Value};
use crate::Kind;
use crate::syntax::{self, Arm, Expr, Node, Slot, Target};
use einkorn_ir::{Binary, Scalar, Stmt, Var};
use std::borrow::Cow;

/// The most operations that are run needlessly to spare a branch.
const SPECULATED: usize = 16;

/// A longer `match` is not nested, as compilers and the IR limit the depth of blocks.
const NESTED_ARMS: usize = 16;

/// The most arms that one `match` gains from alternatives that bind names.
const MAX_ALTERNATIVES: usize = 256;

/// The arms, with one for each way in which alternatives bind names.
fn separated(arms: &[Arm]) -> Flow<Cow<'_, [Arm]>> {
    let (mut all, mut position) = (Cow::Borrowed(arms), 0);
    while let Some(Arm { pat, guard, body }) = all.get(position) {
        let Some(cases) = pat.split() else {
            position += 1;
            continue;
        };
        let cases = Vec::from_iter(cases.into_iter().map(|pat| Arm { pat, guard: guard.clone(), body: body.clone() }));
        all.to_mut().splice(position..=position, cases);
        if all.len() > arms.len() + MAX_ALTERNATIVES {
            return refuse(format_args!(
                "a `match` binds names in over {MAX_ALTERNATIVES} ways; match in several steps"
            ));
        }
    }
    Ok(all)
}

impl Elaborator {
    /// `left && right`, or `left || right`. A harmless right side runs anyway, so that the result stays a formula
    /// which proofs can see through.
    pub(super) fn lazy(&mut self, or: bool, left: Var, right: impl FnOnce(&mut Self) -> Flow<Var>) -> Flow<Var> {
        if let Some(word) = self.ir.word_of(left) {
            return if (word == 1) == or { Ok(left) } else { right(self) };
        }
        let (inner, right) = self.pending(right)?;
        // Whatever could fault has a check before it, which is no `Let`.
        let harmless = inner.stmts.len() <= SPECULATED && inner.stmts.iter().all(|stmt| matches!(stmt, Stmt::Let(..)));
        if let Some(right) = right.filter(|_| harmless) {
            self.ir.splice(inner);
            return Ok(self.ir.binary(if or { Binary::Or } else { Binary::And }, left, right));
        }
        let (mut then, target) = (self.ir.seal(inner), self.ir.var(Scalar::Bool));
        then.extend(right.map(|value| Stmt::Set { target, value }));
        let decided = vec![Stmt::Set { target, value: left }];
        let (then, otherwise) = if or { (decided, then) } else { (then, decided) };
        let join = Join { value: Some(Value::Scalar(target)), vars: vec![target], ..Join::new(&self.ir) };
        self.ir.around(join, Stmt::If { condition: left, then, otherwise })?.scalar()
    }

    pub(super) fn labelled(&mut self, target: Target, body: impl FnOnce(&mut Self) -> Flow<Value>) -> Flow<Value> {
        let label = self.ir.label();
        self.frame.targets.insert(target, (label, Join::new(&self.ir)));
        let outer = self.ir.open();
        let value = reached(body(self))?;
        let (_, mut join) = self.frame.targets.remove(&target).map_or_else(ill_typed, Ok)?;
        if join.value.is_none() && self.ir.exits.contains(&label) {
            join.value = Some(Value::UNIT);
        }
        if let (Some(value), Some(_)) = (&value, &join.value) {
            self.ir.arrive(&mut join, value)?;
        }
        let inner = self.ir.close(outer);
        if join.value.is_none() {
            self.ir.splice(inner);
            return value.ok_or(Stop::Diverged);
        }
        let body = self.ir.seal(inner);
        self.ir.around(join, Stmt::Block(label, body))
    }

    pub(super) fn control(&mut self, expr: &Expr) -> Flow<Value> {
        match &expr.node {
            Node::Block { stmts, tail } => {
                stmts.iter().try_for_each(|stmt| self.statement(stmt))?;
                self.optional(tail.as_deref())
            }
            Node::If { condition, then, otherwise } => {
                let condition = self.scalar(condition)?;
                self.branch(condition, |this| this.value(then), |this| this.optional(otherwise.as_deref()))
            }
            Node::Lazy { or, left, right } => {
                self.scalar(left).and_then(|left| self.lazy(*or, left, |this| this.scalar(right))).map(Value::Scalar)
            }
            Node::Match(scrutinee, arms) => {
                let arms = separated(arms)?;
                self.value(scrutinee).and_then(|scrutinee| self.arms(&scrutinee, &arms))
            }
            Node::Loop(body) => {
                let (body, _) = self.block(|this| this.value(body))?;
                self.ir.push(Stmt::Loop(body));
                Err(Stop::Diverged)
            }
            Node::For { pat, range, adaptors, body } => self.for_loop(pat, range, adaptors, body).map(|()| Value::UNIT),
            Node::Labelled(target, body) => self.labelled(*target, |this| this.value(body)),
            Node::Jump(target, value) => self.optional(value.as_deref()).and_then(|value| self.jump(*target, &value)),
            Node::Try { tried, function, ty } => match self.frame.on_none {
                Some((left, label)) if left == *function => self.required(tried, label),
                _ => self.value(tried).and_then(|tried| self.leave_on_failure(&tried, *function, *ty)),
            },
            Node::Require(option, target) => match self.frame.targets.get(target) {
                Some(&(label, _)) => self.required(option, label),
                None => ill_typed(),
            },
            _ => ill_typed(),
        }
    }

    fn leave_on_failure(&mut self, tried: &Value, function: Target, ty: Option<Slot>) -> Flow<Value> {
        let mut failure = match ty {
            Some(ty) => self.ir.zeros(&self.frame.ty(ty)?)?,
            None => Value::Record(Kind::Option, vec![Value::Scalar(self.ir.truth(false)), Value::Absent]),
        };
        let (tag, mut value) = (tried.field(0)?.scalar()?, tried.field(1)?);
        let mut succeeds = self.ir.is_some(tried)?;
        if let Value::Record(Kind::Enum(_), parts) = &mut failure {
            let [ok, error] = [0, 1].map(|tag| self.ir.constant(Scalar::U32, tag));
            (parts[0], parts[2]) = (Value::Scalar(error), tried.field(2)?.clone());
            (succeeds, value) = (self.ir.binary(Binary::Eq, tag, ok), value.field(0)?);
        }
        self.branch(succeeds, |_| Ok(Value::UNIT), |this| this.jump(function, &failure)).map(|_| value.clone())
    }

    fn jump(&mut self, target: Target, value: &Value) -> Flow<Value> {
        let Some((label, join)) = self.frame.targets.get_mut(&target) else { return ill_typed() };
        self.ir.arrive(join, value)?;
        self.ir.exit(*label)
    }

    pub(super) fn optional(&mut self, expr: Option<&Expr>) -> Flow<Value> {
        expr.map_or(Ok(Value::UNIT), |expr| self.value(expr))
    }

    pub(super) fn statement(&mut self, stmt: &syntax::Stmt) -> Flow<()> {
        match stmt {
            syntax::Stmt::Expr(expr) => self.value(expr).map(drop),
            syntax::Stmt::Declare(local, slot) => {
                let like = self.ir.zeros(&self.frame.ty(*slot)?)?;
                self.frame.locals.insert(*local, Place::local(self.ir.storage(&like, None), None));
                Ok(())
            }
            syntax::Stmt::Let { pat, value, otherwise } => {
                let value = self.value(value)?;
                if let Some(otherwise) = otherwise {
                    let matches = self.test(pat, &Place::Value(value.clone()))?;
                    self.branch(matches, |_| Ok(Value::UNIT), |this| this.value(otherwise))?;
                }
                self.bind(pat, &value)
            }
        }
    }

    fn arms(&mut self, scrutinee: &Value, arms: &[Arm]) -> Flow<Value> {
        let Some((arm, rest)) = arms.split_first() else { return self.no_arm() };
        if arms.len() > NESTED_ARMS {
            return self.arms_in_a_row(scrutinee, arms);
        }
        let matches = self.arm_matches(scrutinee, arm, rest.is_empty())?;
        self.branch(matches, |this| this.arm_body(scrutinee, arm), |this| this.arms(scrutinee, rest))
    }

    /// Each arm leaves a block that holds them all.
    fn arms_in_a_row(&mut self, scrutinee: &Value, arms: &[Arm]) -> Flow<Value> {
        let (label, mut join) = (self.ir.label(), Join::new(&self.ir));
        let (body, _) = self.block(|this| {
            arms.iter().enumerate().try_for_each(|(position, arm)| {
                let matches = this.arm_matches(scrutinee, arm, position + 1 == arms.len())?;
                let taken = |this: &mut Self| {
                    this.arm_body(scrutinee, arm).and_then(|value| this.ir.arrive(&mut join, &value))?;
                    this.ir.exit(label)
                };
                this.branch(matches, taken, |_| Ok(Value::UNIT)).map(drop)
            })
        })?;
        self.ir.around(join, Stmt::Block(label, body))
    }

    fn arm_matches(&mut self, scrutinee: &Value, Arm { pat, guard, .. }: &Arm, is_last: bool) -> Flow<Var> {
        let test = |this: &mut Self| this.test(pat, &Place::Value(scrutinee.clone()));
        // rustc has checked that the arms cover every value. The last may be for a variant that is absent.
        if is_last && self.block(test)?.1.is_some_and(|matches| self.ir.word_of(matches) == Some(0)) {
            return self.no_arm();
        }
        let matches = if is_last { self.ir.truth(true) } else { test(self)? };
        let Some(guard) = guard else { return Ok(matches) };
        self.lazy(false, matches, |this| this.bind(pat, scrutinee).and_then(|()| this.guard(guard)))
    }

    /// Ends a path that no value takes.
    fn no_arm<T>(&mut self) -> Flow<T> {
        let always = self.ir.truth(true);
        self.ir.fail_if(always, &["no arm of a `match` fits its value"], &[]).and(Err(Stop::Diverged))
    }

    fn arm_body(&mut self, scrutinee: &Value, arm: &Arm) -> Flow<Value> {
        self.bind(&arm.pat, scrutinee).and_then(|()| self.value(&arm.body))
    }

    /// Rust may run a guard several times, and binds later arms from the matched place as the guard left it. So a guard
    /// may change only its own variables.
    fn guard(&mut self, guard: &Expr) -> Flow<Var> {
        self.repeated("a guard", guard)?.scalar()
    }

    /// The value of an expression that is [`Repeated`].
    pub(super) fn repeated(&mut self, name: &'static str, expr: &Expr) -> Flow<Value> {
        let (vars, arrays) = (self.ir.vars.len(), self.ir.arrays.len());
        let outer = self.ir.repeated.replace(Repeated { name, vars, arrays });
        let value = self.value(expr);
        self.ir.repeated = outer;
        value
    }
}
