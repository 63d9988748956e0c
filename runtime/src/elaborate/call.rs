//! Inlines helpers, and expands the primitives of `native::primitives`.

use super::builder::Builder;
use super::{Elaborator, Flow, Frame, Place, Value, ill_typed};
use crate::slots::{Description, Fact};
use crate::types::{Kind, Type};
use einkorn_ir::syntax::{Expr, Function, Receiver, Slot, Unit};
use einkorn_ir::{self as ir, AtomicOp, Binary, Math, Scalar, Unary, Var, ViewId};

impl Elaborator {
    pub(super) fn call(&mut self, callee: Slot, name: &str, method: bool, args: &[Expr]) -> Flow {
        let fact = self.frame.facts[callee as usize].clone();
        let helper = if let Fact::Helper(describe) = fact { Some(describe()) } else { None };
        let unit = helper.as_ref().map(|helper| Unit::decode(helper.syntax));
        let mut values = Vec::new();
        if method {
            let mut receiver = self.place(&args[0])?.referent();
            if let (Some(len), None) = (Builder::array_len(&receiver), &unit) {
                return Ok(Value::Scalar(self.builder.size(len)));
            }
            let taken = unit.as_ref().map_or(Receiver::Value, |unit| unit.receiver);
            // These give plain data, where another temporary might be a reference.
            if let (Receiver::Mutable, Expr::Call { .. } | Expr::Struct { .. }, Place::Value(value)) =
                (taken, &args[0], &receiver)
            {
                receiver = self.builder.variable(value)?;
            }
            let borrowed = receiver.reference().filter(|_| taken != Receiver::Value);
            values.push(borrowed.map_or_else(|| self.builder.load(&receiver), Ok)?);
        }
        values.extend(self.values(&args[usize::from(method)..])?);
        match (helper.zip(unit), fact) {
            (Some((helper, unit)), _) => self.inline(helper, &unit, &values),
            (None, Fact::Kernel(describe)) => self.inline_kernel(describe(), &values[0].fields()?[0], &values[1..]),
            (None, Fact::Builtin(result)) => self.builder.primitive(name, &values, &result),
            _ => ill_typed(),
        }
    }

    pub(super) fn inline(&mut self, helper: Description, unit: &Unit, args: &[Value]) -> Flow {
        self.budget.call()?;
        let caller = (std::mem::replace(&mut self.frame, Frame::new(helper.facts)?), self.budget.held);
        let result = self.apply(&unit.functions[0], args);
        (self.frame, self.budget.held) = caller;
        result
    }

    /// Runs a function's body here. It may leave out its last parameters.
    pub(super) fn apply(&mut self, function: &Function, args: &[Value]) -> Flow {
        function.params.iter().zip(args).try_for_each(|(pat, value)| self.bind(pat, value))?;
        self.labelled(function.target, |this| this.value(&function.body))
    }
}

impl Builder {
    fn primitive(&mut self, name: &str, args: &[Value], result: &Type) -> Flow {
        match (name, args) {
            (_, [view @ Value::View(id, _), rest @ ..]) => self.view_method(name, view, *id, rest),
            ("index", &[Value::Team(index)]) => Ok(Value::Scalar(index)),
            ("count", [Value::Team(_)]) => Ok(Value::Scalar(self.define(Scalar::Usize, ir::Expr::TeamCount))),
            ("draws_from", [origin]) => {
                let marker = self.var(Scalar::Bool);
                self.push(ir::Stmt::Declare(marker));
                self.draws.push((marker, origin.leaves()));
                Ok(Value::UNIT)
            }
            ("new", _) => Ok(Value::Record(Kind::Complex, args.to_vec())),
            ("skip_nan", _) => Ok(Value::Record(Kind::SkipNan, args.to_vec())),
            ("commutative", _) => Ok(Value::Record(Kind::Commutative, args.to_vec())),
            ("ends", [range]) => Ok(Value::Record(Kind::Tuple, range.fields()?.to_vec())),
            _ => {
                let &Type::Scalar(ty) = result else { return ill_typed() };
                let args = args.iter().map(Value::scalar).collect::<Flow<Vec<_>>>()?;
                self.scalar_method(name, &args, ty).map(Value::Scalar)
            }
        }
    }

    pub fn scalar_method(&mut self, name: &str, args: &[Var], ty: Scalar) -> Flow<Var> {
        let expr = match (name, args) {
            ("cast" | "from" | "of", &[value]) => return Ok(self.cast(value, ty)),
            ("min", &[a, b]) => return Ok(self.binary(Binary::Min, a, b)),
            ("max", &[a, b]) => return Ok(self.binary(Binary::Max, a, b)),
            ("to_bits" | "from_bits", &[value]) => match self.word_of(value) {
                Some(word) => ir::Expr::Const(word),
                None => ir::Expr::Bitcast(value),
            },
            ("count_ones", &[value]) => ir::Expr::Unary(Unary::CountOnes, value),
            ("leading_zeros", &[value]) => ir::Expr::Unary(Unary::LeadingZeros, value),
            ("trailing_zeros", &[value]) => ir::Expr::Unary(Unary::TrailingZeros, value),
            ("reverse_bits", &[value]) => ir::Expr::Unary(Unary::ReverseBits, value),
            _ => match Math::ALL.iter().find(|function| function.name() == name) {
                Some(&function) => ir::Expr::Math(function, args.to_vec()),
                None => return ill_typed(),
            },
        };
        Ok(self.define(ty, expr))
    }

    fn view_method(&mut self, name: &str, view: &Value, id: ViewId, args: &[Value]) -> Flow {
        let extents: Vec<_> = (0..self.views[id.index()].rank)
            .map(|axis| self.define(Scalar::Usize, ir::Expr::Extent(id, axis)))
            .collect();
        let mut len = || {
            let one = self.size(1);
            extents.iter().copied().reduce(|len, extent| self.binary(Binary::Mul, len, extent)).unwrap_or(one)
        };
        match (name, args) {
            ("len", []) => Ok(Value::Scalar(len())),
            ("is_empty", []) => {
                let (len, zero) = (len(), self.size(0));
                Ok(Value::Scalar(self.binary(Binary::Eq, len, zero)))
            }
            ("extents", []) => Ok(Value::of(Kind::Array, extents)),
            ("extent", [axis]) => {
                self.index(&Place::Value(Value::of(Kind::Array, extents)), axis).and_then(|extent| self.load(&extent))
            }
            (_, [index, operands @ ..]) => {
                let element = self.index(&Place::Value(view.clone()), index)?;
                match AtomicOp::ALL.iter().find(|op| op.to_string() == name.trim_start_matches("fetch_")) {
                    Some(AtomicOp::Load) => self.load(&element),
                    Some(AtomicOp::Store) => self.store(&element, &operands[0]).map(|()| Value::UNIT),
                    Some(&op) => self.update(op, &element, operands),
                    None => ill_typed(),
                }
            }
            _ => ill_typed(),
        }
    }
}
