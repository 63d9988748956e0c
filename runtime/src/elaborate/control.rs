//! Blocks, branches, loops and jumps.

use super::builder::{Builder, Pending, Repeated};
use super::{Elaborator, Flow, Join, Place, Stop, Value, ill_typed};
use crate::fault;
use crate::types::Kind;
use einkorn_ir::syntax::{self, Adaptor, Arm, Expr, Pat, Target};
use einkorn_ir::{self as ir, Binary, Block, Scalar, Steps, Stmt, Var};

/// The most operations that are run needlessly to spare a branch.
const SPECULATED: usize = 16;

/// A longer `match` is not nested, as compilers and the IR limit the depth of blocks.
const NESTED_ARMS: usize = 16;

impl Builder {
    fn arrive(&mut self, join: &mut Join, value: &Value) -> Flow<()> {
        if !value.is_data() {
            return ill_typed();
        }
        let targets = join.0.get_or_insert_with(|| self.fresh(value)).leaves();
        targets.into_iter().zip(value.leaves()).for_each(|(target, value)| self.push(Stmt::Set { target, value }));
        Ok(())
    }

    /// Adds a statement in which control arrives at `join`, and gives the value that it brought.
    fn around(&mut self, join: Join, stmt: Stmt) -> Flow {
        join.0.iter().flat_map(Value::leaves).for_each(|var| self.push(Stmt::Declare(var)));
        self.push(stmt);
        Ok(join.0.ok_or(Stop::Diverged)?.map(&mut |var| self.define(self.ty(var), ir::Expr::Get(var))))
    }
}

/// A flow's value, or `None` if it diverges.
pub(super) fn reached<T>(flow: Flow<T>) -> Flow<Option<T>> {
    match flow {
        Err(Stop::Diverged) => Ok(None),
        other => other.map(Some),
    }
}

impl Elaborator {
    fn pending<T>(&mut self, build: impl FnOnce(&mut Self) -> Flow<T>) -> Flow<(Pending, Option<T>)> {
        let outer = self.builder.open();
        let value = reached(build(self))?;
        Ok((self.builder.close(outer), value))
    }

    pub(super) fn block<T>(&mut self, build: impl FnOnce(&mut Self) -> Flow<T>) -> Flow<(Block, Option<T>)> {
        self.pending(build).map(|(inner, value)| (self.builder.seal(inner), value))
    }

    pub(super) fn branch(
        &mut self,
        condition: Var,
        then: impl FnOnce(&mut Self) -> Flow,
        otherwise: impl FnOnce(&mut Self) -> Flow,
    ) -> Flow {
        match self.builder.word_of(condition) {
            Some(0) => return otherwise(self),
            Some(_) => return then(self),
            None => {}
        }
        let mut join = Join::default();
        let (then, _) = self.block(|this| then(this).and_then(|value| this.builder.arrive(&mut join, &value)))?;
        let (otherwise, _) =
            self.block(|this| otherwise(this).and_then(|value| this.builder.arrive(&mut join, &value)))?;
        self.builder.around(join, Stmt::If { condition, then, otherwise })
    }

    /// `left && right`, or `left || right`. A harmless right side runs anyway, so that the result stays a formula
    /// which proofs can see through.
    fn lazy(&mut self, or: bool, left: Var, right: impl FnOnce(&mut Self) -> Flow<Var>) -> Flow<Var> {
        if let Some(word) = self.builder.word_of(left) {
            return if (word == 1) == or { Ok(left) } else { right(self) };
        }
        let (inner, right) = self.pending(right)?;
        // Whatever could fault has a check before it, which is no `Let`.
        let harmless = inner.stmts.len() <= SPECULATED && inner.stmts.iter().all(|stmt| matches!(stmt, Stmt::Let(..)));
        if let Some(right) = right.filter(|_| harmless) {
            self.builder.splice(inner);
            return Ok(self.builder.binary(if or { Binary::Or } else { Binary::And }, left, right));
        }
        let (mut then, target) = (self.builder.seal(inner), self.builder.var(Scalar::Bool));
        then.extend(right.map(|value| Stmt::Set { target, value }));
        let decided = vec![Stmt::Set { target, value: left }];
        let (then, otherwise) = if or { (decided, then) } else { (then, decided) };
        self.builder.around(Join(Some(Value::Scalar(target))), Stmt::If { condition: left, then, otherwise })?.scalar()
    }

    pub(super) fn labelled(&mut self, target: Target, body: impl FnOnce(&mut Self) -> Flow) -> Flow {
        let label = self.builder.label();
        self.frame.targets.insert(target, (label, Join::default()));
        let outer = self.builder.open();
        let value = reached(body(self))?;
        let (_, mut join) = self.frame.targets.remove(&target).map_or_else(ill_typed, Ok)?;
        if let (Some(value), Some(_)) = (&value, &join.0) {
            self.builder.arrive(&mut join, value)?;
        }
        let inner = self.builder.close(outer);
        if join.0.is_none() {
            self.builder.splice(inner);
            return value.ok_or(Stop::Diverged);
        }
        let body = self.builder.seal(inner);
        self.builder.around(join, Stmt::Block(label, body))
    }

    pub(super) fn control(&mut self, expr: &Expr) -> Flow {
        match expr {
            Expr::Block { stmts, tail } => {
                stmts.iter().try_for_each(|stmt| self.statement(stmt))?;
                self.optional(tail.as_deref())
            }
            Expr::If { condition, then, otherwise } => {
                let condition = self.scalar(condition)?;
                self.branch(condition, |this| this.value(then), |this| this.optional(otherwise.as_deref()))
            }
            Expr::Lazy { or, left, right } => {
                self.scalar(left).and_then(|left| self.lazy(*or, left, |this| this.scalar(right))).map(Value::Scalar)
            }
            Expr::Match(scrutinee, arms) => self.value(scrutinee).and_then(|scrutinee| self.arms(&scrutinee, arms)),
            Expr::Loop(body) => {
                let (body, _) = self.block(|this| this.value(body))?;
                self.builder.push(Stmt::Loop(body));
                Err(Stop::Diverged)
            }
            Expr::For { pat, source, adaptors, body } => {
                self.for_loop(pat, source, adaptors, body).map(|()| Value::UNIT)
            }
            Expr::Labelled(target, body) => self.labelled(*target, |this| this.value(body)),
            Expr::Jump(target, value) => {
                let value = self.optional(value.as_deref())?;
                let Some((label, join)) = self.frame.targets.get_mut(target) else { return ill_typed() };
                self.builder.arrive(join, &value)?;
                self.builder.push(Stmt::Exit(*label));
                Err(Stop::Diverged)
            }
            _ => ill_typed(),
        }
    }

    fn optional(&mut self, expr: Option<&Expr>) -> Flow {
        expr.map_or(Ok(Value::UNIT), |expr| self.value(expr))
    }

    pub(super) fn statement(&mut self, stmt: &syntax::Stmt) -> Flow<()> {
        match stmt {
            syntax::Stmt::Expr(expr) => self.value(expr).map(drop),
            syntax::Stmt::Declare(local, slot) => {
                let like = self.zeros(*slot)?;
                self.frame.locals.insert(*local, Place::local(self.builder.storage(&like, None), None));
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

    fn arms(&mut self, scrutinee: &Value, arms: &[Arm]) -> Flow {
        let Some((arm, rest)) = arms.split_first() else { return Err(Stop::Diverged) };
        if arms.len() > NESTED_ARMS {
            return self.arms_in_a_row(scrutinee, arms);
        }
        let matches = self.arm_matches(scrutinee, arm, rest.is_empty())?;
        self.branch(matches, |this| this.arm_body(scrutinee, arm), |this| this.arms(scrutinee, rest))
    }

    /// Each arm leaves a block that holds them all.
    fn arms_in_a_row(&mut self, scrutinee: &Value, arms: &[Arm]) -> Flow {
        let (label, mut join) = (self.builder.label(), Join::default());
        let (body, _) = self.block(|this| {
            arms.iter().enumerate().try_for_each(|(position, arm)| {
                let matches = this.arm_matches(scrutinee, arm, position + 1 == arms.len())?;
                let taken = |this: &mut Self| {
                    this.arm_body(scrutinee, arm).and_then(|value| this.builder.arrive(&mut join, &value))?;
                    this.builder.push(Stmt::Exit(label));
                    Err(Stop::Diverged)
                };
                this.branch(matches, taken, |_| Ok(Value::UNIT)).map(drop)
            })
        })?;
        self.builder.around(join, Stmt::Block(label, body))
    }

    fn arm_matches(&mut self, scrutinee: &Value, Arm { pat, guard, .. }: &Arm, is_last: bool) -> Flow<Var> {
        // rustc has checked that the arms cover every value.
        let matches =
            if is_last { self.builder.truth(true) } else { self.test(pat, &Place::Value(scrutinee.clone()))? };
        let Some(guard) = guard else { return Ok(matches) };
        self.lazy(false, matches, |this| this.bind(pat, scrutinee).and_then(|()| this.guard(guard)))
    }

    fn arm_body(&mut self, scrutinee: &Value, arm: &Arm) -> Flow {
        self.bind(&arm.pat, scrutinee).and_then(|()| self.value(&arm.body))
    }

    /// Rust may run a guard several times, and binds later arms from the matched place as the guard left it. So a guard
    /// may change only its own variables.
    fn guard(&mut self, guard: &Expr) -> Flow<Var> {
        self.repeated("a guard", guard)?.scalar()
    }

    /// The value of an expression that is [`Repeated`].
    pub(super) fn repeated(&mut self, name: &'static str, expr: &Expr) -> Flow {
        let (vars, arrays) = (self.builder.vars.len(), self.builder.arrays.len());
        let outer = self.builder.repeated.replace(Repeated { name, vars, arrays });
        let value = self.value(expr);
        self.builder.repeated = outer;
        value
    }

    fn for_loop(&mut self, pat: &Pat, source: &Expr, adaptors: &[Adaptor], body: &Expr) -> Flow<()> {
        let source = self.place(source).and_then(|place| self.builder.load(&place.referent()))?;
        let (start, end, inclusive, array) = match &source {
            Value::Record(Kind::Range { inclusive }, ends) => (ends[0].scalar()?, ends[1].scalar()?, *inclusive, None),
            Value::Record(Kind::Array, items) => {
                let stored = self.builder.frozen(&source)?;
                (self.builder.size(0), self.builder.size(items.len()), false, Some(stored))
            }
            _ => return ill_typed(),
        };
        let (steps, nonempty) = match (inclusive, adaptors) {
            (false, []) => (Steps::Below { start, end }, self.builder.truth(true)),
            _ => self.adapted(start, end, inclusive, adaptors)?,
        };
        let index = self.builder.var(self.builder.ty(start));
        let repeat = |this: &mut Self| {
            let (body, _) = this.block(|this| {
                let item = match &array {
                    Some(array) => this.builder.item(array, index).and_then(|item| this.builder.load(&item))?,
                    None => Value::Scalar(index),
                };
                this.bind(pat, &item).and_then(|()| this.value(body))
            })?;
            this.builder.push(Stmt::For { index, steps, body });
            Ok(Value::UNIT)
        };
        self.branch(nonempty, repeat, |_| Ok(Value::UNIT)).map(drop)
    }

    /// The steps of a range with `rev` and `step_by` applied, and whether there are any.
    fn adapted(&mut self, start: Var, end: Var, inclusive: bool, adaptors: &[Adaptor]) -> Flow<(Steps, Var)> {
        let ty = self.builder.ty(start);
        let nonempty = self.builder.binary(if inclusive { Binary::Le } else { Binary::Lt }, start, end);
        let one = self.builder.integer(ty, 1);
        let (mut first, mut last) = (start, if inclusive { end } else { self.builder.binary(Binary::Sub, end, one) });
        let (mut step, mut descending) = (self.builder.size(1), false);
        for adaptor in adaptors {
            if let Adaptor::StepBy(factor) = adaptor {
                let (factor, b) = (self.scalar(factor)?, &mut self.builder);
                let zero = b.size(0);
                let is_zero = b.binary(Binary::Eq, factor, zero);
                b.fail_if(is_zero, &[fault::ZERO_STEP], &[])?;
                step = b.saturating_product(step, factor);
                continue;
            }
            let b = &mut self.builder;
            if b.word_of(step) != Some(1) {
                let distance =
                    if descending { b.binary(Binary::Sub, first, last) } else { b.binary(Binary::Sub, last, first) };
                let distance = b.cast(distance, ty.unsigned());
                let distance = b.cast(distance, Scalar::Usize);
                let excess = b.binary(Binary::Rem, distance, step);
                let excess = b.cast(excess, ty);
                last = b.binary(if descending { Binary::Add } else { Binary::Sub }, last, excess);
            }
            (first, last, descending) = (last, first, !descending);
        }
        Ok((Steps::Through { first, last, step, descending }, nonempty))
    }
}

impl Builder {
    /// The product of two `usize` above 0.
    fn saturating_product(&mut self, a: Var, b: Var) -> Var {
        if self.word_of(a) == Some(1) {
            return b;
        }
        let most = self.greatest(Scalar::Usize);
        let room = self.binary(Binary::Div, most, a);
        let (fits, product) = (self.binary(Binary::Le, b, room), self.binary(Binary::Mul, a, b));
        self.select(fits, product, most)
    }
}
