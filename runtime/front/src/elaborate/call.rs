//! Inlines helpers.

use super::blocks::Emits;
use super::flow::{Flow, ill_typed, refuse};
use super::state::{Elaborator, Frame, verdict};
use super::value::{Place, Value};
use crate::syntax::{Expr, Function, Receiver, Slot};
use crate::{Description, Fact, Intrinsic};
use einkorn_ir::Label;

/// Undoes the nesting of `count` captures in pairs.
pub(super) fn unnest(value: &Value, count: usize) -> Flow<Vec<Value>> {
    Ok(match count {
        0 => Vec::new(),
        1 => vec![value.clone()],
        _ => [unnest(value.field(0)?, count / 2)?, unnest(value.field(1)?, count - count / 2)?].concat(),
    })
}

impl Elaborator {
    /// A `?` in a helper may jump to `on_none`.
    pub(super) fn call(&mut self, callee: Slot, method: bool, args: &[Expr], on_none: Option<Label>) -> Flow<Value> {
        let fact = self.frame.fact(callee)?.clone();
        let helper = if let Fact::Helper(describe) = &fact { Some(describe()) } else { None };
        let mut values = Vec::new();
        if let (true, Some(receiver)) = (method, args.first()) {
            let taken = match (&helper, &fact) {
                (Some(helper), _) => helper.unit.receiver,
                (_, Fact::Intrinsic(Intrinsic::OptionRef { mutable: true })) => Receiver::Mutable,
                (_, Fact::Intrinsic(Intrinsic::Len | Intrinsic::OptionRef { .. })) => Receiver::Shared,
                _ => Receiver::Value,
            };
            let receiver = self.place(receiver, taken == Receiver::Mutable)?.referent();
            if let (Fact::Intrinsic(Intrinsic::Len), Some(len)) = (&fact, receiver.array_len()) {
                return Ok(Value::Scalar(self.ir.size(len)));
            }
            values.push(self.receive(receiver, taken)?);
        }
        values.extend(self.values(&args[values.len()..])?);
        match (helper, fact) {
            (Some(helper), _) => self.inline(helper, &values, on_none),
            (None, Fact::Intrinsic(intrinsic)) => self.intrinsic(intrinsic, &values),
            (None, Fact::Compared(comparison, comparer)) => self.compared(comparison, &comparer, &values),
            (None, Fact::Constant(..)) => self.constant(callee),
            (None, Fact::Refusal(reason)) => refuse(reason),
            _ => ill_typed(),
        }
    }

    /// What a method gets as `self`.
    pub(super) fn receive(&mut self, receiver: Place, taken: Receiver) -> Flow<Value> {
        match taken {
            Receiver::Value => self.ir.load(&receiver),
            Receiver::Shared => self.ir.borrow(&receiver),
            Receiver::Mutable => receiver.borrow_mut(),
        }
    }

    pub(super) fn inline(&mut self, helper: Description, args: &[Value], on_none: Option<Label>) -> Flow<Value> {
        let unit = helper.unit.clone();
        let function = unit.functions.first().map_or_else(ill_typed, Ok)?;
        let frame = Frame { on_none: on_none.map(|label| (function.target, label)), ..Frame::new(helper)? };
        self.enter(frame, function, args)
    }

    pub(super) fn enter(&mut self, frame: Frame, function: &Function, args: &[Value]) -> Flow<Value> {
        self.budget.call()?;
        let caller = (std::mem::replace(&mut self.frame, frame), self.budget.held);
        let result = self.apply(function, args);
        self.budget.held = caller.1;
        let callee = std::mem::replace(&mut self.frame, caller.0);
        // A closure has the facts of the body around it.
        if callee.is_closure { result } else { verdict(&callee.body, result) }
    }

    /// Runs a function's body here. It may leave out its last parameters.
    pub(super) fn apply(&mut self, function: &Function, args: &[Value]) -> Flow<Value> {
        function.params.iter().zip(args).try_for_each(|(pat, value)| self.bind(pat, value))?;
        self.labelled(function.target, |this| this.value(&function.body))
    }

    /// The value of an option. For `None` control goes to `label`, with no value.
    pub(super) fn required(&mut self, option: &Expr, label: Label) -> Flow<Value> {
        let option = match &option.node {
            crate::syntax::Node::Call { callee, method, args } => {
                self.at(option, |this| this.call(*callee, *method, args, Some(label)))?
            }
            _ => self.value(option)?,
        };
        let is_some = self.ir.is_some(&option)?;
        self.branch(is_some, |_| Ok(Value::UNIT), |this| this.ir.exit(label))?;
        option.field(1).cloned()
    }
}
