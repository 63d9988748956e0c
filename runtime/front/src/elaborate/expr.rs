//! Places, constants and constructors, and the dispatch on every other expression.

use super::access::writes_views;
use super::blocks::Emits;
use super::flow::{Flow, Stop, ill_typed, reached, refuse};
use super::place::SHORT_ARRAY;
use super::state::Elaborator;
use super::value::{Place, Value, position, variant};
use crate::syntax::{Expr, Literal, Member, Node, Receiver, Slot};
use crate::{Fact, Intrinsic, Kind, Type, site};
use einkorn_ir::{Binary, Scalar, Var};

impl Elaborator {
    pub(super) fn constant(&mut self, slot: Slot) -> Flow<Value> {
        let Fact::Constant(ty, words, shape) = self.frame.fact(slot)? else { return ill_typed() };
        self.ir.literal(ty, words, shape)
    }

    pub(super) fn literal(&mut self, literal: &Literal, ty: Scalar) -> Var {
        match ty {
            Scalar::F32 => self.ir.constant(ty, literal.single.to_bits().into()),
            Scalar::F64 => self.ir.constant(ty, literal.double.to_bits()),
            _ => self.ir.integer(ty, literal.integer),
        }
    }

    /// The place of a constant or a capture. One with a long array is stored once, before the pattern starts.
    pub(super) fn invariant(&mut self, value: Value) -> Flow<Place> {
        if value.longest_array() <= SHORT_ARRAY {
            return Ok(Place::Value(value));
        }
        let (stores, place) = self.block(|this| this.ir.frozen(&value))?;
        self.ir.setup.extend(stores);
        place.ok_or(Stop::Diverged)
    }

    /// Runs `work` with the position of an expression as that of any fault or refusal.
    pub(super) fn at<T>(&mut self, expr: &Expr, work: impl FnOnce(&mut Self) -> Flow<T>) -> Flow<T> {
        let Some(at) = expr.at else { return work(self) };
        let file = self.frame.body.unit.files.get(at.file as usize).map_or_else(ill_typed, Ok)?;
        let file = match &self.ir.source {
            Some((same, _)) if **same == **file => same.clone(),
            _ => file.as_str().into(),
        };
        let outer = self.ir.source.replace((file, at.line));
        let outcome = work(self);
        match (outcome, std::mem::replace(&mut self.ir.source, outer)) {
            (Err(Stop::Refused(reason, None)), source) => Err(Stop::Refused(reason, source)),
            (outcome, _) => outcome,
        }
    }

    /// If the place is to be `changed`, a temporary at its root becomes a variable.
    pub(super) fn place(&mut self, expr: &Expr, changed: bool) -> Flow<Place> {
        match &expr.node {
            Node::Local(local) => self.frame.local(*local),
            Node::Constant(slot) if !changed => self.constant(*slot).and_then(|value| self.invariant(value)),
            Node::Field(base, member) => {
                self.place(base, changed).and_then(|base| self.ir.field(&base.referent(), member))
            }
            Node::Index { callee, base, index } => self.at(expr, |this| this.indexed(*callee, base, index, changed)),
            Node::Deref(reference) => Ok(self.place(reference, false)?.referent()),
            _ if changed => self.value(expr).and_then(|value| self.ir.variable(&value)),
            _ => self.value(expr).map(Place::Value),
        }
    }

    fn indexed(&mut self, callee: Slot, base: &Expr, index: &Expr, changed: bool) -> Flow<Place> {
        let mut base = self.place(base, changed)?.referent();
        let (inner, index) = self.pending(|this| this.value(index))?;
        // The host copies an element before it runs an index into it, which shows only if that index writes.
        if matches!(base, Place::Element(_)) && !changed && writes_views(&inner.stmts) {
            base = Place::Value(self.ir.load(&base)?);
        }
        self.ir.splice(inner);
        let index = index.ok_or(Stop::Diverged)?;
        match self.frame.fact(callee)?.clone() {
            Fact::Intrinsic(Intrinsic::Index) => self.ir.index(&base, &index),
            Fact::Intrinsic(Intrinsic::Borrow { .. }) => {
                self.ir.index(&base, &index).inspect(|item| self.ir.lend(item))
            }
            Fact::Helper(describe) => {
                let helper = describe();
                if helper.unit.receiver == Receiver::Mutable {
                    self.ir.lend(&base);
                }
                let receiver = self.receive(base, helper.unit.receiver)?;
                Ok(Place::Value(self.inline(helper, &[receiver, index], None)?).referent())
            }
            _ => ill_typed(),
        }
    }

    pub(super) fn values(&mut self, exprs: &[Expr]) -> Flow<Vec<Value>> {
        exprs.iter().map(|expr| self.value(expr)).collect()
    }

    pub(super) fn scalar(&mut self, expr: &Expr) -> Flow<Var> {
        self.value(expr)?.scalar()
    }

    pub(super) fn value(&mut self, expr: &Expr) -> Flow<Value> {
        self.budget.enter_expression()?;
        let value = reached(self.at(expr, |this| this.evaluate(expr)))?;
        self.budget.leave_expression(value.as_ref().map_or(1, Value::size))?;
        value.ok_or(Stop::Diverged)
    }

    fn evaluate(&mut self, expr: &Expr) -> Flow<Value> {
        Ok(match &expr.node {
            Node::Literal(literal, slot) => Value::Scalar(self.literal(literal, self.frame.scalar(*slot)?)),
            Node::Constant(slot) => self.constant(*slot)?,
            _ if expr.is_place() => self.place(expr, false).and_then(|place| self.ir.load(&place))?,
            Node::Tuple(items) => Value::Record(Kind::Tuple, self.values(items)?),
            Node::Array(items) => Value::Record(Kind::Array, self.values(items)?),
            Node::Repeat(item, slot) => {
                let Type::Array { len, .. } = self.frame.ty(*slot)? else { return ill_typed() };
                Value::Record(Kind::Array, vec![self.value(item)?; len])
            }
            Node::Struct { ty, name, fields, rest } => self.construct(*ty, name, fields, rest.as_deref())?,
            Node::Some(inner) => {
                Value::Record(Kind::Option, vec![Value::Scalar(self.ir.truth(true)), self.value(inner)?])
            }
            Node::None(slot) => self.ir.zeros(&self.frame.ty(*slot)?)?,
            Node::Range { start, end, inclusive } => {
                let ends = vec![self.optional(start.as_deref())?, self.optional(end.as_deref())?];
                Value::Record(Kind::Range { inclusive: *inclusive }, ends)
            }
            Node::Borrow { place, mutable: true } => self.place(place, true)?.borrow_mut()?,
            Node::Borrow { place, .. } => self.place(place, false).and_then(|place| self.ir.borrow(&place))?,
            Node::Equal { callee, negated, left, right } => self.compare(*callee, *negated, left, right)?,
            Node::Cast(operand, slot) => {
                let operand = match self.value(operand)? {
                    variant @ Value::Record(Kind::Enum(_), _) => variant.field(0)?.scalar()?,
                    number => number.scalar()?,
                };
                Value::Scalar(self.ir.cast(operand, self.frame.scalar(*slot)?))
            }
            Node::Assign { place, callee, value } => self.assign(place, *callee, value).map(|()| Value::UNIT)?,
            Node::Update { operands, place, indices, old, formula } => {
                self.update(operands, place, indices, *old, formula).map(|()| Value::UNIT)?
            }
            Node::Call { callee, method, args } => self.call(*callee, *method, args, None)?,
            Node::Closure { function, uses, moves } => self.define_closure(function, uses, *moves)?,
            Node::Apply(callee, args) => {
                let (callee, args) = (self.place(callee, false)?, self.values(args)?);
                self.invoke(callee, &args)?
            }
            Node::Team { args, closures } => self.nested(args, closures)?,
            Node::Print { format, values } => self.print(*format, values).map(|()| Value::UNIT)?,
            Node::Fail { pieces, values } => {
                let values = self.values(values)?;
                return self.fail(pieces, &values);
            }
            _ => self.control(expr)?,
        })
    }

    /// Only numbers are shown.
    fn fail(&mut self, pieces: &[String], values: &[Value]) -> Flow<Value> {
        let (mut text, mut numbers) = (Vec::from_iter(pieces.first().cloned()), Vec::new());
        for (value, piece) in values.iter().zip(pieces.iter().skip(1)) {
            if let Value::Scalar(number) = self.ir.snapshot(value)? {
                numbers.push(number);
                text.push(piece.clone());
            } else if let Some(last) = text.last_mut() {
                last.extend([site::NOT_SHOWN, piece]);
            }
        }
        let always = self.ir.truth(true);
        self.ir.fail_if(always, &text, &numbers).and(Err(Stop::Diverged))
    }

    fn construct(&mut self, ty: Slot, name: &str, fields: &[(Member, Expr)], rest: Option<&Expr>) -> Flow<Value> {
        let given = fields.iter().map(|(_, value)| self.value(value)).collect::<Flow<Vec<_>>>()?;
        let complete = |base: Value| {
            let Value::Record(kind, mut all) = base else { return ill_typed() };
            for ((member, _), value) in fields.iter().zip(given) {
                let position = position(kind, all.len(), member)?;
                all[position] = value;
            }
            Ok(Value::Record(kind, all))
        };
        match (self.frame.ty(ty)?, rest) {
            (_, Some(rest)) => complete(self.value(rest)?),
            (Type::Variants(kind @ Kind::Enum(names), variants), None) => {
                let position = variant(names, name)?.0 - 1;
                let fields = complete(self.ir.zeros(&variants[position])?)?;
                Ok(self.ir.variant(kind, names.len(), position, fields))
            }
            (ty, None) => match self.ir.zeros(&ty)? {
                Value::Record(kind @ Kind::Enum(names), mut all) => {
                    let (position, tag) = variant(names, name)?;
                    all[0] = Value::Scalar(self.ir.constant(self.ir.ty(all[0].scalar()?), tag));
                    all[position] = complete(all[position].clone())?;
                    Ok(Value::Record(kind, all))
                }
                Value::Record(Kind::Option, _) => refuse("it makes an `Option` by another name; write `Some(..)`"),
                zeros => complete(zeros),
            },
        }
    }

    fn compare(&mut self, callee: Slot, negated: bool, left: &Expr, right: &Expr) -> Flow<Value> {
        let operands = [self.value(left)?, self.value(right)?];
        let same = match self.frame.fact(callee)?.clone() {
            Fact::Helper(describe) => self.inline(describe(), &operands, None)?,
            Fact::Compared(comparison, comparer) => self.compared(comparison, &comparer, &operands)?,
            Fact::Refusal(reason) => return refuse(reason),
            _ => return self.ir.operate(if negated { Binary::Ne } else { Binary::Eq }, &operands[0], &operands[1]),
        };
        Ok(if negated { Value::Scalar(self.ir.not(same.scalar()?)) } else { same })
    }
}
