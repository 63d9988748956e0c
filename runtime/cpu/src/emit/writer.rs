//! Appends LLVM's instructions to one function.

use super::value::{Type, Value, WORD};
use einkorn_ir::Scalar;
use std::collections::BTreeSet;
use std::fmt::{self, Display, Write};

#[derive(Clone, Copy)]
pub struct Block(u32);

impl Display for Block {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "label %b{}", self.0)
    }
}

/// Room on the stack, which LLVM turns into registers where it can.
#[derive(Clone)]
pub struct Slot {
    pub ty: Type,
    pub address: String,
}

/// The table of the host's functions that a module calls. It is filled after linking, so that the code suits any process.
pub const CALLEES: &std::ffi::CStr = c"einkorn_callees";

/// What the functions of a module share.
#[derive(Default)]
pub struct Globals {
    pub declarations: BTreeSet<String>,
    pub callees: Vec<usize>,
}

pub struct Writer<'a> {
    pub globals: &'a mut Globals,
    /// The size of all slots together.
    pub stack_bytes: u64,
    slots: String,
    code: String,
    names: u32,
}

impl<'a> Writer<'a> {
    pub fn new(globals: &'a mut Globals) -> Self {
        Self { globals, stack_bytes: 0, slots: String::new(), code: String::new(), names: 0 }
    }

    pub fn finish(self) -> String {
        self.slots + &self.code
    }

    pub fn line(&mut self, instruction: impl Display) {
        _ = writeln!(self.code, "  {instruction}");
    }

    /// The name of an instruction's result.
    pub fn name(&mut self, instruction: impl Display) -> String {
        self.names += 1;
        let name = format!("%t{}", self.names);
        self.line(format_args!("{name} = {instruction}"));
        name
    }

    pub fn define(&mut self, ty: Type, instruction: impl Display) -> Value {
        Value::new(ty, self.name(instruction))
    }

    pub fn blocks<const N: usize>(&mut self) -> [Block; N] {
        [(); N].map(|()| {
            self.names += 1;
            Block(self.names)
        })
    }

    /// Goes on in `block`, from here too.
    pub fn enter(&mut self, block: Block) {
        _ = writeln!(self.code, "  br {block}\nb{}:", block.0);
    }

    /// Ends the present block. What follows is dead until another is begun.
    pub fn leave(&mut self, terminator: impl Display) {
        let [dead] = self.blocks();
        _ = writeln!(self.code, "  {terminator}\nb{}:", dead.0);
    }

    pub fn jump(&mut self, to: Block) {
        self.leave(format_args!("br {to}"));
    }

    /// Jumps if `condition` is `when`, and otherwise goes on.
    pub fn jump_if(&mut self, condition: &Value, when: bool, to: Block) {
        let [next] = self.blocks();
        let (then, otherwise) = if when { (to, next) } else { (next, to) };
        _ = writeln!(self.code, "  br {condition}, {then}, {otherwise}\nb{}:", next.0);
    }

    pub fn slots(&mut self, ty: Type, count: u64) -> Slot {
        self.names += 1;
        let (address, align) = (format!("%s{}", self.names), (ty.lanes * ty.scalar.size()).min(64));
        self.stack_bytes += count * u64::from(ty.lanes * ty.scalar.size());
        _ = writeln!(self.slots, "  {address} = alloca [{count} x {ty}], align {align}");
        Slot { ty, address }
    }

    pub fn variable(&mut self, first: &Value) -> Slot {
        let slot = self.slots(first.ty, 1);
        self.set(&slot, first);
        slot
    }

    /// One of several slots.
    pub fn at(&mut self, slots: &Slot, position: &Value) -> Slot {
        let address = self.name(format_args!("getelementptr {}, ptr {}, {position}", slots.ty, slots.address));
        Slot { ty: slots.ty, address }
    }

    pub fn get(&mut self, Slot { ty, address }: &Slot) -> Value {
        self.define(*ty, format_args!("load {ty}, ptr {address}, align {}", ty.scalar.size()))
    }

    pub fn set(&mut self, slot: &Slot, value: &Value) {
        let value = self.spread(value, slot.ty.lanes);
        self.line(format_args!("store {value}, ptr {}, align {}", slot.address, slot.ty.scalar.size()));
    }

    /// The value in each of that many lanes.
    pub fn spread(&mut self, value: &Value, lanes: u32) -> Value {
        let ty = Type { lanes, ..value.ty };
        match value.constant {
            _ if value.ty == ty => value.clone(),
            Some(constant) => Value::integer(ty, constant),
            None => {
                let one = self.define(ty, format_args!("insertelement {ty} poison, {value}, i32 0"));
                self.define(ty, format_args!("shufflevector {one}, {ty} poison, <{lanes} x i32> zeroinitializer"))
            }
        }
    }

    /// The values, with as many lanes as the widest has.
    pub fn alike<const N: usize>(&mut self, values: [&Value; N]) -> [Value; N] {
        let lanes = values.iter().map(|value| value.ty.lanes).max().unwrap_or(1);
        values.map(|value| self.spread(value, lanes))
    }

    /// An instruction with two operands and a result of one type.
    pub fn op(&mut self, name: &str, a: &Value, b: &Value) -> Value {
        let [a, b] = self.alike([a, b]);
        self.define(a.ty, format_args!("{name} {a}, {}", b.text))
    }

    pub fn compare(&mut self, predicate: &str, a: &Value, b: &Value) -> Value {
        let ([a, b], kind) = (self.alike([a, b]), if a.ty.scalar.is_float() { 'f' } else { 'i' });
        self.define(a.ty.of(Scalar::Bool), format_args!("{kind}cmp {predicate} {a}, {}", b.text))
    }

    pub fn select(&mut self, condition: &Value, a: &Value, b: &Value) -> Value {
        let [_, a, b] = self.alike([condition, a, b]);
        self.define(a.ty, format_args!("select {condition}, {a}, {b}"))
    }

    pub fn convert(&mut self, name: &str, value: &Value, to: Scalar) -> Value {
        let ty = value.ty.of(to);
        self.define(ty, format_args!("{name} {value} to {ty}"))
    }

    pub fn not(&mut self, value: &Value) -> Value {
        self.op("xor", value, &Value::integer(value.ty, -1))
    }

    /// Calls `llvm.NAME`, whose operands are given as their types and their text.
    pub fn call(&mut self, result: impl Display, name: impl Display, operands: &[(String, &str)]) -> String {
        let types = Vec::from_iter(operands.iter().map(|(ty, _)| &**ty)).join(", ");
        self.globals.declarations.insert(format!("declare {result} @llvm.{name}({types})"));
        let operands = Vec::from_iter(operands.iter().map(|(ty, text)| format!("{ty} {text}"))).join(", ");
        format!("call {result} @llvm.{name}({operands})")
    }

    /// An intrinsic that is named for the type of its first operand, and gives that type.
    pub fn intrinsic(&mut self, name: &str, operands: &[Value]) -> Value {
        let (ty, operands) =
            (operands[0].ty, Vec::from_iter(operands.iter().map(|each| (each.ty.to_string(), &*each.text))));
        let call = self.call(ty, format_args!("{name}.{}", ty.suffix()), &operands);
        self.define(ty, call)
    }

    pub fn lane(&mut self, value: &Value, lane: &Value) -> Value {
        if value.is_uniform() {
            return value.clone();
        }
        self.define(Type { lanes: 1, ..value.ty }, format_args!("extractelement {value}, {lane}"))
    }

    pub fn with_lane(&mut self, vector: &Value, lane: &Value, value: &Value) -> Value {
        self.define(vector.ty, format_args!("insertelement {vector}, {value}, {lane}"))
    }

    /// For each of `lanes`, the lane of `a` and then `b` that `source` gives.
    pub fn shuffle(&mut self, [a, b]: [&Value; 2], lanes: u32, source: impl Fn(i64) -> i64) -> Value {
        let sources = Value::by_lane(Type { scalar: Scalar::I32, lanes }, source);
        self.define(Type { lanes, ..a.ty }, format_args!("shufflevector {a}, {b}, {sources}"))
    }

    /// A bit for each lane.
    pub fn bits_of(&mut self, mask: &Value) -> Value {
        let lanes = mask.ty.lanes;
        let bits = self.name(format_args!("bitcast {mask} to i{lanes}"));
        self.define(WORD, format_args!("zext i{lanes} {bits} to i64"))
    }

    pub fn any(&mut self, mask: &Value) -> Value {
        if mask.is_uniform() {
            return mask.clone();
        }
        let bits = self.bits_of(mask);
        self.compare("ne", &bits, &Value::integer(WORD, 0))
    }

    /// The position of the lowest bit that is set.
    pub fn lowest(&mut self, bits: &Value) -> Value {
        self.intrinsic("cttz", &[bits.clone(), Value::from_bits(WORD.of(Scalar::Bool), 0)])
    }

    /// Runs `visit` for the position of each bit that is set, from the lowest.
    pub fn each_bit<E>(
        this: &mut E,
        writer: impl Fn(&mut E) -> &mut Self,
        bits: &Value,
        visit: impl FnOnce(&mut E, &Value),
    ) {
        let out = writer(this);
        let ([top, end], left) = (out.blocks(), out.variable(bits));
        out.enter(top);
        let bits = out.get(&left);
        let is_done = out.compare("eq", &bits, &Value::integer(WORD, 0));
        out.jump_if(&is_done, true, end);
        let (position, below) = (out.lowest(&bits), out.op("sub", &bits, &Value::integer(WORD, 1)));
        let rest = out.op("and", &bits, &below);
        out.set(&left, &rest);
        visit(this, &position);
        writer(this).jump(top);
        writer(this).enter(end);
    }

    /// The address that lies some bytes on, or one for each lane.
    pub fn offset(&mut self, address: &str, bytes: &Value) -> String {
        self.name(format_args!("getelementptr i8, ptr {address}, {bytes}"))
    }

    pub fn stored(&mut self, value: &Value) -> Value {
        if value.ty.scalar == Scalar::Bool { self.convert("zext", value, Scalar::U8) } else { value.clone() }
    }

    pub fn loaded(&mut self, stored: Value, scalar: Scalar) -> Value {
        if scalar == Scalar::Bool { self.compare("ne", &stored, &Value::integer(stored.ty, 0)) } else { stored }
    }

    /// The bits of a scalar, zero-extended.
    pub fn word_of(&mut self, value: &Value) -> Value {
        let bits = if value.ty.scalar.is_float() {
            &self.convert("bitcast", value, value.ty.scalar.unsigned())
        } else {
            value
        };
        if bits.ty.bits() < 64 { self.convert("zext", bits, Scalar::U64) } else { bits.retyped(Scalar::U64) }
    }

    pub fn number_in(&mut self, word: &Value, scalar: Scalar) -> Value {
        let integer = if scalar.is_float() { scalar.unsigned() } else { scalar };
        let bits =
            if word.ty.of(integer).bits() < 64 { self.convert("trunc", word, integer) } else { word.retyped(integer) };
        if scalar.is_float() { self.convert("bitcast", &bits, scalar) } else { bits }
    }
}
