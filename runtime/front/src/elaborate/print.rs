//! Turns a print into atomic operations on the buffer of [`crate::records`].

use super::blocks::Emits;
use super::emitter::Emitter;
use super::flow::{Flow, ill_typed, refuse};
use super::state::Elaborator;
use super::value::{Place, Value};
use crate::records::{CAPACITY, CURSOR, HEADER, LOST, words_of};
use crate::syntax::{Expr, Slot};
use crate::{Fact, Type};
use einkorn_ir::{AtomicOp, Binary, Scalar, Stmt, Var};

/// Each number costs a store in the compiled kernel.
const MAX_NUMBERS: usize = 256;

impl Elaborator {
    pub(super) fn print(&mut self, format: Slot, values: &[Expr]) -> Flow<()> {
        let Fact::Format(format) = self.frame.fact(format)?.clone() else { return ill_typed() };
        let mut numbers = Vec::new();
        for value in values {
            numbers.extend(self.value(value).and_then(|value| self.ir.snapshot(&value))?.leaves());
        }
        if let Some(name) = self.ir.repeated.map(|code| code.name) {
            return refuse(format_args!("{name} prints, and may run more than once; print in an earlier statement"));
        }
        if numbers.len() > MAX_NUMBERS {
            let count = numbers.len();
            return refuse(format_args!("a print has {count} numbers, and the most is {MAX_NUMBERS}; print in a loop"));
        }
        let b = &mut self.ir;
        let (buffer, first_tag) = match self.prints.arguments.clone() {
            Some(arguments) => arguments,
            None => {
                let buffer = Type::View { element: Type::Scalar(Scalar::U32).into(), rank: 1, atomic: true };
                let buffer = b.captured(&buffer, &mut std::iter::empty())?;
                self.prints.arguments.insert((buffer, b.parameter(Scalar::U32))).clone()
            }
        };
        let earlier = b.word(self.prints.formats.len());
        let mut record = vec![b.binary(Binary::Add, first_tag, earlier)];
        numbers.iter().for_each(|&number| b.split(number, &mut record));
        self.prints.formats.push((format, numbers.iter().map(|&number| b.ty(number)).collect()));
        self.append_record(&Place::Value(buffer), &record)
    }

    fn append_record(&mut self, buffer: &Place, record: &[Var]) -> Flow<()> {
        let b = &mut self.ir;
        let [zero, one, len, last, full, most] =
            [0, 1, record.len(), CAPACITY - record.len(), CAPACITY, u32::MAX as usize].map(|value| b.word(value));
        let start = b.act(AtomicOp::Add, buffer, zero, CURSOR, len)?;
        let fits = b.binary(Binary::Le, start, last);
        let (then, _) = self.block(|this| {
            let mut words = (HEADER..).zip(record);
            words.try_for_each(|(at, &word)| this.ir.act(AtomicOp::Store, buffer, start, at, word).map(drop))
        })?;
        let (otherwise, _) = self.block(|this| {
            // Else the cursor would wrap in the end, and come back to the records.
            this.ir.act(AtomicOp::Store, buffer, zero, CURSOR, full)?;
            let lost = this.ir.act(AtomicOp::Add, buffer, zero, LOST, one)?;
            let condition = this.ir.binary(Binary::Eq, lost, most);
            let (then, _) = this.block(|this| this.ir.act(AtomicOp::Add, buffer, zero, LOST + 1, one))?;
            this.ir.push(Stmt::If { condition, then, otherwise: Vec::new() });
            Ok(())
        })?;
        self.ir.push(Stmt::If { condition: fits, then, otherwise });
        Ok(())
    }
}

impl Emitter {
    fn word(&mut self, value: usize) -> Var {
        self.constant(Scalar::U32, value as u64)
    }

    /// Appends a number's bits, the low word first.
    fn split(&mut self, number: Var, words: &mut Vec<Var>) {
        let ty = self.ty(number);
        let bits = if ty.is_float() { self.bitcast(number, ty.unsigned()) } else { number };
        words.push(self.cast(bits, Scalar::U32));
        if words_of(ty) == 2 {
            // In two steps, as a device's `usize` may have 32 bits, and a shift's count wraps.
            let half = self.word(16);
            let high = (0..2).fold(bits, |bits, _| self.binary(Binary::Shr, bits, half));
            words.push(self.cast(high, Scalar::U32));
        }
    }

    /// An atomic operation on the word at `base + offset`, which gives its old value.
    fn act(&mut self, op: AtomicOp, buffer: &Place, base: Var, offset: usize, operand: Var) -> Flow<Var> {
        let (base, offset) = (self.cast(base, Scalar::Usize), self.size(offset));
        let index = Value::Scalar(self.binary(Binary::Add, base, offset));
        let word = self.index(buffer, &index)?;
        self.update(op, &word, &[Value::Scalar(operand)])?.scalar()
    }
}
