//! Atomic operations. The lanes of a vector take turns.

use super::function::{Element, Function, Lanes, Update};
use super::value::{Type, Value, WORD, word};
use super::writer::Slot;
use einkorn_ir::{Address, AtomicOp, Binary, Scalar, ViewId};

impl Function<'_> {
    pub fn atomic(&mut self, op: AtomicOp, at: Address, scalar: Scalar, operands: &[Value]) -> Value {
        if self.group.lanes == 1
            && let Element { view, lanes: Lanes::Same(address) } = self.address(at)
        {
            return self.update_one(op, view, &address, WORD.of(scalar), operands);
        }
        let update = self.prepare_update(op, at, &operands[0]);
        self.take_turns(&[update]);
        // No vector code reads what an update found.
        Value::from_bits(WORD.of(scalar), 0)
    }

    pub fn prepare_update(&mut self, op: AtomicOp, at: Address, operand: &Value) -> Update {
        let Element { view, lanes } = self.address(at);
        let (base, offsets) = self.scattered(lanes);
        Update { op, view, base, offsets: self.spill(&offsets), operands: self.spill(operand) }
    }

    /// Each running lane makes all of its updates before the next lane starts.
    pub fn take_turns(&mut self, updates: &[Update]) {
        self.each_lane(|this, lane| {
            for Update { op, view, base, offsets, operands } in updates {
                let (offset, operand) = (this.spilt(offsets, lane), this.spilt(operands, lane));
                let address = this.out.offset(base, &offset);
                this.update_one(*op, *view, &address, operand.ty, &[operand]);
            }
        });
    }

    fn update_one(&mut self, op: AtomicOp, view: ViewId, address: &str, ty: Type, operands: &[Value]) -> Value {
        if !self.plan.may_be_private[view.index()] {
            return self.shared_update(op, address, ty, operands);
        }
        let ([private, end], flag) = (self.out.blocks(), Value::new(WORD, format!("%private{}", view.0)));
        let is_private = self.out.compare("ne", &flag, &word(0));
        self.out.jump_if(&is_private, true, private);
        self.shared_update(op, address, ty, operands);
        self.out.jump(end);
        self.out.enter(private);
        let slot = Slot { ty, address: address.to_owned() };
        let old = self.out.get(&slot);
        let new = self.updated(op, &old, &operands[0]);
        self.out.set(&slot, &new);
        self.out.enter(end);
        Value::from_bits(ty, 0)
    }

    fn updated(&mut self, op: AtomicOp, old: &Value, operand: &Value) -> Value {
        let Some(op) = op.binary() else { return operand.clone() };
        if !(matches!(op, Binary::Div | Binary::Rem) && old.ty.scalar.is_signed()) {
            return self.binary(op, old, operand);
        }
        // The least integer may be divided by -1, which wraps.
        let negates = self.out.compare("eq", operand, &Value::integer(old.ty, -1));
        let (negated, one) = (self.out.op("sub", &Value::integer(old.ty, 0), old), Value::integer(old.ty, 1));
        let (dividend, divisor) = (self.out.select(&negates, &negated, old), self.out.select(&negates, &one, operand));
        self.binary(op, &dividend, &divisor)
    }

    fn shared_update(&mut self, op: AtomicOp, address: &str, ty: Type, operands: &[Value]) -> Value {
        let (bits, align) = (ty.of(ty.scalar.unsigned()), ty.scalar.size());
        let convert = |this: &mut Self, value: &Value, to: Type| this.out.convert("bitcast", value, to.scalar);
        let load = |this: &mut Self| {
            this.out.define(bits, format_args!("load atomic {bits}, ptr {address} monotonic, align {align}"))
        };
        let exchange = |this: &mut Self, expected: &Value, new: &Value| {
            let pair = this
                .out
                .name(format_args!("cmpxchg ptr {address}, {expected}, {new} monotonic monotonic, align {align}"));
            this.out.define(bits, format_args!("extractvalue {{ {bits}, i1 }} {pair}, 0"))
        };
        let given = Vec::from_iter(operands.iter().map(|operand| convert(self, operand, bits)));
        let instruction = match (op, ty.scalar.is_signed()) {
            _ if self.plan.facts.swaps_only => None,
            (AtomicOp::Swap, _) => Some("xchg"),
            _ if ty.scalar.is_float() => None,
            (AtomicOp::Add, _) => Some("add"),
            (AtomicOp::Sub, _) => Some("sub"),
            (AtomicOp::And, _) => Some("and"),
            (AtomicOp::Or, _) => Some("or"),
            (AtomicOp::Xor, _) => Some("xor"),
            (AtomicOp::Min, is_signed) => Some(if is_signed { "min" } else { "umin" }),
            (AtomicOp::Max, is_signed) => Some(if is_signed { "max" } else { "umax" }),
            _ => None,
        };
        let found = match (op, instruction) {
            (AtomicOp::Load, _) => load(self),
            (AtomicOp::Store, _) => {
                self.out.line(format_args!("store atomic {}, ptr {address} monotonic, align {align}", given[0]));
                Value::from_bits(bits, 0)
            }
            (AtomicOp::CompareExchange, _) => exchange(self, &given[0], &given[1]),
            (_, Some(name)) => self
                .out
                .define(bits, format_args!("atomicrmw {name} ptr {address}, {} monotonic, align {align}", given[0])),
            (_, None) => {
                let first = load(self);
                let ([again], seen) = (self.out.blocks(), self.out.variable(&first));
                self.out.enter(again);
                let expected = self.out.get(&seen);
                let old = convert(self, &expected, ty);
                let new = self.updated(op, &old, &operands[0]);
                let new = convert(self, &new, bits);
                let found = exchange(self, &expected, &new);
                self.out.set(&seen, &found);
                let has_changed = self.out.compare("ne", &found, &expected);
                self.out.jump_if(&has_changed, true, again);
                found
            }
        };
        convert(self, &found, ty)
    }
}
