//! Expands the intrinsics.

use super::flow::{Flow, ill_typed};
use super::state::Elaborator;
use super::value::{Place, Value};
use crate::{Intrinsic, Kind, site};
use einkorn_ir::{AtomicOp, Binary, Expr, Scalar, Stmt};

impl Elaborator {
    pub(super) fn intrinsic(&mut self, intrinsic: Intrinsic, args: &[Value]) -> Flow<Value> {
        let referent = |value: &Value| Place::Value(value.clone()).referent();
        Ok(match (intrinsic, args) {
            (Intrinsic::Wrap, [inner]) => Value::Record(Kind::Tuple, vec![self.ir.callable(inner)?]),
            (Intrinsic::Call, [callee, args @ ..]) => self.invoke(referent(callee), args)?,
            (Intrinsic::FromFn(len), [closure]) => {
                let closure = referent(&self.ir.callable(closure)?);
                self.array_from(len, |this, position| this.invoke(closure.clone(), &[Value::Scalar(position)]))?
            }
            (Intrinsic::Borrow { mutable }, [wrapped, index]) => {
                let items = self.ir.part(&referent(wrapped), 0)?.referent();
                let item = self.ir.index(&items, index)?;
                self.ir.lend(&item);
                if mutable { item.borrow_mut()? } else { self.ir.borrow(&item)? }
            }
            (Intrinsic::Counter, []) => {
                let zero = Value::Scalar(self.ir.size(0));
                Value::Record(Kind::Tuple, vec![self.ir.variable(&zero)?.borrow_mut()?])
            }
            (Intrinsic::Count, [wrapped, step]) => {
                let counter = self.ir.part(&referent(wrapped), 0)?.referent();
                let old = self.ir.load(&counter)?;
                let new = self.ir.operate(Binary::Add, &old, step)?;
                self.ir.store(&counter, &new).map(|()| old)?
            }
            (Intrinsic::OptionRef { mutable }, [option]) => {
                let (flag, value) = (self.ir.part(&referent(option), 0)?, self.ir.part(&referent(option), 1)?);
                let value = if mutable { value.borrow_mut()? } else { self.ir.borrow(&value)? };
                Value::Record(Kind::Option, vec![self.ir.load(&flag)?, value])
            }
            (Intrinsic::Copy, [value]) => self.ir.load(&referent(value))?,
            _ => {
                let args = args.iter().map(|arg| self.ir.snapshot(arg)).collect::<Flow<Vec<_>>>()?;
                self.computed(intrinsic, &args)?
            }
        })
    }

    /// The intrinsics to which a reference is as good as its referent.
    fn computed(&mut self, intrinsic: Intrinsic, args: &[Value]) -> Flow<Value> {
        let ir = &mut self.ir;
        Ok(match (intrinsic, args) {
            (Intrinsic::Binary(op), [a, b]) | (Intrinsic::Swapped(op), [b, a]) => ir.operate(op, a, b)?,
            (Intrinsic::Order { partial }, [a, b]) => ir.ordering(a, b, partial)?,
            (Intrinsic::Unary(op), [value]) => value.map(&mut |var| ir.unary(op, var)),
            (Intrinsic::Math(function), _) => {
                let args = args.iter().map(Value::scalar).collect::<Flow<Vec<_>>>()?;
                let ty = ir.ty(*args.first().map_or_else(ill_typed, Ok)?);
                Value::Scalar(ir.define(ty, Expr::Math(function, args)))
            }
            (Intrinsic::Select, [condition, a, b]) => ir.choose(condition.scalar()?, a, b)?,
            (Intrinsic::Cast(to), [value]) => Value::Scalar(ir.cast(value.scalar()?, to)),
            (Intrinsic::Bitcast(to), [value]) => Value::Scalar(ir.bitcast(value.scalar()?, to)),
            (Intrinsic::Complex, [_, _]) => Value::Record(Kind::Complex, args.to_vec()),
            (Intrinsic::SkipNan, [_]) => Value::Record(Kind::SkipNan, args.to_vec()),
            (Intrinsic::Commutative, [_]) => Value::Record(Kind::Commutative, args.to_vec()),
            (Intrinsic::Lift, [reducer, value, location]) => self.lift(reducer, value, location)?,
            (Intrinsic::Join, [reducer, earlier, later]) => self.join(reducer, earlier, later)?,
            (Intrinsic::Unwrap, [record]) => record.field(0)?.clone(),
            (Intrinsic::Ends, [range]) => Value::Record(Kind::Tuple, range.fields()?.to_vec()),
            (Intrinsic::TeamIndex, &[Value::Team(index)]) => Value::Scalar(index),
            (Intrinsic::TeamCount, [Value::Team(_)]) => Value::Scalar(ir.define(Scalar::Usize, Expr::TeamCount)),
            (Intrinsic::Draw, [origin]) => {
                let marker = ir.var(Scalar::Bool);
                ir.push(Stmt::Declare(marker));
                ir.draws.push((marker, origin.leaves()));
                Value::UNIT
            }
            (Intrinsic::Len, [Value::Record(Kind::Array, items)]) => Value::Scalar(ir.size(items.len())),
            (Intrinsic::Len, [Value::View(view)]) => {
                let (extents, one) = (ir.extents(view), ir.size(1));
                let len = extents.into_iter().reduce(|len, extent| ir.binary(Binary::Mul, len, extent));
                Value::Scalar(len.unwrap_or(one))
            }
            (Intrinsic::Extents, [Value::View(view)]) => Value::of(Kind::Array, ir.extents(view)),
            (Intrinsic::Extent, [Value::View(view), axis]) => {
                let extents = Place::Value(Value::of(Kind::Array, ir.extents(view)));
                ir.checked_item(&extents, axis, &site::AXIS).and_then(|extent| ir.load(&extent))?
            }
            (Intrinsic::Slice, [Value::View(view), parts]) => ir.slice(view, parts)?,
            (Intrinsic::Atomic(op), [Value::View(view), index, operands @ ..]) => {
                let element = Place::Element(ir.element(view, index)?);
                match (op, operands) {
                    (AtomicOp::Load, []) => ir.load(&element)?,
                    (AtomicOp::Store, [value]) => ir.store(&element, value).map(|()| Value::UNIT)?,
                    _ => ir.update(op, &element, operands)?,
                }
            }
            _ => return ill_typed(),
        })
    }
}
