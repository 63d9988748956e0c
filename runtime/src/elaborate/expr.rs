//! Constants, operators and constructors.

use super::access::writes_views;
use super::builder::Builder;
use super::control::reached;
use super::place::SHORT_ARRAY;
use super::value::position;
use super::{Elaborator, Flow, Place, Stop, Value, ill_typed, refuse};
use crate::fault;
use crate::native::quotient;
use crate::slots::Fact;
use crate::types::{Kind, Type};
use einkorn_ir::syntax::{Expr, Slot, Unit};
use einkorn_ir::{self as ir, Binary, Scalar, Unary, Var};

impl Builder {
    pub fn check_divisor(&mut self, divisor: Var) -> Flow<()> {
        let ty = self.ty(divisor);
        if ty.is_float() {
            return Ok(());
        }
        let zero = self.constant(ty, 0);
        let is_zero = self.binary(Binary::Eq, divisor, zero);
        self.fail_if(is_zero, &[fault::DIVISION_BY_ZERO], &[])
    }

    /// An operator, with its checks.
    pub fn operate(&mut self, op: Binary, left: &Value, right: &Value) -> Flow {
        let (&Value::Scalar(a), &Value::Scalar(b)) = (left, right) else {
            return Ok(match op {
                Binary::Eq => Value::Scalar(self.equal(left, right)?),
                Binary::Ne => Value::Scalar(self.equal(left, right).map(|same| self.not(same))?),
                _ => Value::of(Kind::Complex, self.complex(op, &left.leaves(), &right.leaves())?),
            });
        };
        let ty = self.ty(a);
        if matches!(op, Binary::Div | Binary::Rem) {
            if ty.is_signed() {
                let (least, minus_one) = (self.least(ty), self.integer(ty, -1));
                let (is_least, is_minus_one) =
                    (self.binary(Binary::Eq, a, least), self.binary(Binary::Eq, b, minus_one));
                let overflows = self.binary(Binary::And, is_least, is_minus_one);
                self.fail_if(overflows, &fault::DIVISION_OVERFLOW, &[a])?;
            }
            self.check_divisor(b)?;
        }
        Ok(Value::Scalar(self.binary(op, a, b)))
    }

    /// The least value of an integer type. That of `isize` is computed, as a device's may have 32 bits.
    pub fn least(&mut self, ty: Scalar) -> Var {
        if ty != Scalar::Isize {
            return self.integer(ty, ty.bounds().0);
        }
        let (one, count) = (self.integer(ty, 1), self.integer(Scalar::U32, 63));
        self.binary(Binary::Shl, one, count)
    }

    /// The greatest value of an integer type.
    pub fn greatest(&mut self, ty: Scalar) -> Var {
        let least = self.least(ty);
        if ty == Scalar::Usize { self.define(ty, ir::Expr::Unary(Unary::Not, least)) } else { self.not(least) }
    }

    /// The formulas of `native::ops`, where either operand may be real.
    fn complex(&mut self, op: Binary, left: &[Var], right: &[Var]) -> Flow<[Var; 2]> {
        use Binary::{Add, Div, Mul, Sub};
        let zero = self.constant(self.ty(left[0]), 0);
        let mut products = |op, a, b, c, d| {
            let (first, second) = (self.binary(Mul, a, b), self.binary(Mul, c, d));
            self.binary(op, first, second)
        };
        Ok(match (op, left, right) {
            (Mul, &[a, b], &[c, d]) => [products(Sub, a, c, b, d), products(Add, a, d, b, c)],
            (Add | Sub, &[a, b], &[c, d]) => [self.binary(op, a, c), self.binary(op, b, d)],
            (Add | Sub, &[a, b], &[c]) => [self.binary(op, a, c), b],
            (Add, &[a], &[c, d]) => [self.binary(Add, a, c), d],
            (Sub, &[a], &[c, d]) => [self.binary(Sub, a, c), self.binary(Sub, zero, d)],
            (Mul | Div, &[a, b], &[c]) => [a, b].map(|part| self.binary(op, part, c)),
            (Mul, &[a], &[c, d]) => [c, d].map(|part| self.binary(Mul, a, part)),
            _ => return ill_typed(),
        })
    }
}

impl Elaborator {
    pub(super) fn slot_type(&self, slot: Slot) -> Flow<Type> {
        if let Fact::Type(ty) = &self.frame.facts[slot as usize] { Ok(ty.clone()) } else { ill_typed() }
    }

    fn slot_scalar(&self, slot: Slot) -> Flow<Scalar> {
        if let Type::Scalar(scalar) = self.slot_type(slot)? { Ok(scalar) } else { ill_typed() }
    }

    pub(super) fn zeros(&mut self, slot: Slot) -> Flow {
        self.builder.zeros(&self.slot_type(slot)?)
    }

    pub(super) fn constant(&mut self, slot: Slot) -> Flow {
        let Fact::Constant(ty, words) = &self.frame.facts[slot as usize] else { return ill_typed() };
        let mut words = words.iter();
        self.builder
            .instantiate(ty, |builder, scalar| builder.constant(scalar, words.next().copied().unwrap_or_default()))
    }

    /// The place of a constant or a capture. One with a long array is stored once, before the pattern starts.
    pub(super) fn invariant(&mut self, value: Value) -> Flow<Place> {
        if value.longest_array() <= SHORT_ARRAY {
            return Ok(Place::Value(value));
        }
        let outer = self.builder.open();
        let place = self.builder.frozen(&value)?;
        let stores = self.builder.close(outer);
        let stores = self.builder.seal(stores);
        self.builder.setup.extend(stores);
        Ok(place)
    }

    pub(super) fn place(&mut self, expr: &Expr) -> Flow<Place> {
        match expr {
            Expr::Local(local) => self.frame.locals.get(local).cloned().map_or_else(ill_typed, Ok),
            Expr::Constant(slot) => self.constant(*slot).and_then(|value| self.invariant(value)),
            Expr::Field(base, member) => self.place(base).and_then(|base| self.builder.field(&base.referent(), member)),
            Expr::Index(base, index) => self.place(base).and_then(|base| self.indexed(base.referent(), index)),
            Expr::Deref(reference) => Ok(self.place(reference)?.referent()),
            _ => self.value(expr).map(Place::Value),
        }
    }

    /// The native body copies an element before it runs an index into it, which shows only if that index writes.
    fn indexed(&mut self, mut base: Place, index: &Expr) -> Flow<Place> {
        let outer = self.builder.open();
        let index = reached(self.value(index))?;
        let inner = self.builder.close(outer);
        if matches!(base, Place::Element { .. }) && writes_views(&inner.stmts) {
            base = Place::Value(self.builder.load(&base)?);
        }
        self.builder.splice(inner);
        self.builder.index(&base, &index.ok_or(Stop::Diverged)?)
    }

    pub(super) fn values(&mut self, exprs: &[Expr]) -> Flow<Vec<Value>> {
        exprs.iter().map(|expr| self.value(expr)).collect()
    }

    pub(super) fn scalar(&mut self, expr: &Expr) -> Flow<Var> {
        self.value(expr)?.scalar()
    }

    pub(super) fn value(&mut self, expr: &Expr) -> Flow {
        self.budget.enter_expression()?;
        let value = reached(self.evaluate(expr))?;
        self.budget.leave_expression(value.as_ref().map_or(1, Value::size))?;
        value.ok_or(Stop::Diverged)
    }

    fn evaluate(&mut self, expr: &Expr) -> Flow {
        Ok(match expr {
            Expr::Constant(slot) => self.constant(*slot)?,
            _ if expr.is_place() => self.place(expr).and_then(|place| self.builder.load(&place))?,
            Expr::Tuple(items) => Value::Record(Kind::Tuple, self.values(items)?),
            Expr::Array(items) => Value::Record(Kind::Array, self.values(items)?),
            Expr::Repeat(item, slot) => {
                Value::Record(Kind::Array, vec![self.value(item)?; self.zeros(*slot)?.fields()?.len()])
            }
            Expr::Struct { ty, fields, rest } => {
                let given = fields.iter().map(|(_, value)| self.value(value)).collect::<Flow<Vec<_>>>()?;
                let base = match rest {
                    Some(rest) => self.value(rest)?,
                    None => self.zeros(*ty)?,
                };
                let Value::Record(kind, mut all) = base else { return ill_typed() };
                for ((member, _), value) in fields.iter().zip(given) {
                    let position = position(kind, all.len(), member)?;
                    all[position] = value;
                }
                Value::Record(kind, all)
            }
            Expr::Some(inner) => {
                Value::Record(Kind::Option, vec![Value::Scalar(self.builder.truth(true)), self.value(inner)?])
            }
            Expr::None(slot) => self.zeros(*slot)?,
            Expr::Range { start, end, inclusive } => {
                Value::Record(Kind::Range { inclusive: *inclusive }, vec![self.value(start)?, self.value(end)?])
            }
            Expr::Borrow { place, mutable } => self.borrow(place, *mutable)?,
            Expr::Neg(operand) => self
                .value(operand)?
                .map(&mut |var| self.builder.define(self.builder.ty(var), ir::Expr::Unary(Unary::Neg, var))),
            Expr::Not(operand) => Value::Scalar(self.scalar(operand).map(|operand| self.builder.not(operand))?),
            Expr::Binary { op, swapped, left, right } => {
                let (left, right) = (self.value(left)?, self.value(right)?);
                if *swapped { self.operate(*op, &right, &left)? } else { self.operate(*op, &left, &right)? }
            }
            Expr::Cast(operand, slot) => {
                let (operand, to) = (self.scalar(operand)?, self.slot_scalar(*slot)?);
                Value::Scalar(self.builder.cast(operand, to))
            }
            Expr::Assign { place, op, value } => self.assign(place, *op, value).map(|()| Value::UNIT)?,
            Expr::Update { operands, place, same, old, formula } => {
                self.update(operands, place, same, *old, formula).map(|()| Value::UNIT)?
            }
            Expr::Call { callee, name, method, args } => self.call(*callee, name, *method, args)?,
            Expr::Team { args, closures } => self.nested(args, closures)?,
            Expr::Print { format, values } => self.print(*format, values).map(|()| Value::UNIT)?,
            Expr::Fail { pieces, values } => {
                let values = self.values(values)?.iter().map(Value::scalar).collect::<Flow<Vec<_>>>()?;
                let always = self.builder.truth(true);
                return self.builder.fail_if(always, pieces, &values).and(Err(Stop::Diverged));
            }
            _ => self.control(expr)?,
        })
    }

    fn borrow(&mut self, expr: &Expr, mutable: bool) -> Flow {
        let place = match self.place(expr)? {
            Place::Value(Value::Reference(_)) if mutable => {
                return refuse("it borrows a reference mutably; pass `&mut *r` in place of `&mut r`");
            }
            // Nothing can change behind a shared borrow, so a copy serves, whatever number of `*` follow.
            reference @ Place::Value(Value::Reference(_)) => return self.builder.load(&reference.referent()),
            Place::Value(value) if mutable && !expr.is_place() => self.builder.variable(&value)?,
            place => place,
        };
        place.reference().map_or_else(|| self.builder.load(&place), Ok)
    }

    /// As [`Builder::operate`], and also the quotient by a complex number, which is written in the kernel language.
    pub(super) fn operate(&mut self, op: Binary, left: &Value, right: &Value) -> Flow {
        let (Binary::Div, Value::Record(Kind::Complex, parts)) = (op, right) else {
            return self.builder.operate(op, left, right);
        };
        let ty = self.builder.ty(parts[0].scalar()?);
        let dividend =
            Value::of(Kind::Complex, left.leaves().into_iter().chain([self.builder.constant(ty, 0)]).take(2));
        let helper = if ty == Scalar::F32 { quotient::describe::<f32>() } else { quotient::describe::<f64>() };
        let unit = Unit::decode(helper.syntax);
        self.inline(helper, &unit, &[dividend, right.clone()])
    }
}
