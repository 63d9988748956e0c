//! Operations on numbers. None gives poison in a running lane.

use super::function::Function;
use super::value::{Slope, Type, Value, WORD};
use super::writer::{CALLEES, Slot};
use crate::maths;
use einkorn_ir::{Binary, Math, Scalar, Unary};

/// Below this, an integer's quotient can be had from a product of doubles.
const EXACT_BITS: u32 = 49;

/// A double with these bits, and an integer in its last 52, is 2^52 and that integer.
const BIAS: u64 = 0x4330 << 48;

impl Function<'_> {
    pub fn unary(&mut self, op: Unary, a: &Value) -> Value {
        let count = |this: &mut Self, name: &str, operands: &[Value]| {
            let count = this.out.intrinsic(name, operands);
            this.cast(&count.retyped(a.ty.scalar.unsigned()), Scalar::U32)
        };
        let defined_at_zero = [a.clone(), Value::from_bits(WORD.of(Scalar::Bool), 0)];
        match op {
            Unary::Neg if a.ty.scalar.is_float() => self.out.define(a.ty, format_args!("fneg {a}")),
            Unary::Neg => self.binary(Binary::Sub, &Value::integer(Type { lanes: 1, ..a.ty }, 0), a),
            Unary::Not => self.out.not(a),
            Unary::CountOnes => count(self, "ctpop", &defined_at_zero[..1]),
            Unary::LeadingZeros => count(self, "ctlz", &defined_at_zero),
            Unary::TrailingZeros => count(self, "cttz", &defined_at_zero),
            Unary::ReverseBits => self.out.intrinsic("bitreverse", &defined_at_zero[..1]),
            _ => self.refuse("it has an unknown operation", a.ty),
        }
    }

    pub fn binary(&mut self, op: Binary, a: &Value, b: &Value) -> Value {
        if a.ty.scalar.is_float() {
            return self.float_binary(op, a, b);
        }
        let mut result = self.integer_binary(op, a, b);
        if !result.is_uniform() && result.ty.scalar.is_integer() {
            result.slope = self.slope(op, a, b);
        }
        result
    }

    fn float_binary(&mut self, op: Binary, a: &Value, b: &Value) -> Value {
        let out = &mut self.out;
        match op {
            Binary::Add => out.op("fadd", a, b),
            Binary::Sub => out.op("fsub", a, b),
            Binary::Mul => out.op("fmul", a, b),
            Binary::Div => out.op("fdiv", a, b),
            Binary::Rem => self.call_for_each_lane(maths::remainder(a.ty.scalar), &[a.clone(), b.clone()]),
            Binary::Min | Binary::Max => {
                let wins = out.compare(if op == Binary::Min { "olt" } else { "ogt" }, b, a);
                let (better, is_nan) = (out.select(&wins, b, a), out.compare("uno", a, a));
                out.select(&is_nan, b, &better)
            }
            Binary::Eq => out.compare("oeq", a, b),
            Binary::Ne => out.compare("une", a, b),
            Binary::Lt => out.compare("olt", a, b),
            Binary::Le => out.compare("ole", a, b),
            _ => self.refuse("it has an unknown operation", a.ty),
        }
    }

    fn integer_binary(&mut self, op: Binary, a: &Value, b: &Value) -> Value {
        let (scalar, sign) = (a.ty.scalar, if a.ty.scalar.is_signed() { 's' } else { 'u' });
        if let (Some(x), Some(y), true) = (a.constant, b.constant, a.is_uniform() && b.is_uniform())
            && let Some(bits) = op.evaluate(scalar, scalar.wrap(x), b.ty.scalar.wrap(y)).filter(|_| !op.compares())
        {
            return Value::from_bits(a.ty, bits);
        }
        let out = &mut self.out;
        match op {
            Binary::Add => out.op("add", a, b),
            Binary::Sub => out.op("sub", a, b),
            Binary::Mul => out.op("mul", a, b),
            Binary::And => out.op("and", a, b),
            Binary::Or => out.op("or", a, b),
            Binary::Xor => out.op("xor", a, b),
            Binary::Div | Binary::Rem => self.divide(op, a, b),
            Binary::Shl | Binary::Shr => {
                let count = self.cast(b, scalar);
                let count = self.out.op("and", &count, &Value::integer(count.ty, scalar.bits() - 1));
                let right = if scalar.is_signed() { "ashr" } else { "lshr" };
                self.out.op(if op == Binary::Shl { "shl" } else { right }, a, &count)
            }
            Binary::Min | Binary::Max => {
                let operands = out.alike([a, b]);
                out.intrinsic(&format!("{sign}{}", if op == Binary::Min { "min" } else { "max" }), &operands)
            }
            Binary::Eq => out.compare("eq", a, b),
            Binary::Ne => out.compare("ne", a, b),
            Binary::Lt => out.compare(&format!("{sign}lt"), a, b),
            Binary::Le => out.compare(&format!("{sign}le"), a, b),
            _ => self.refuse("it has an unknown operation", a.ty),
        }
    }

    fn slope(&mut self, op: Binary, a: &Value, b: &Value) -> Slope {
        let constant = |value: &Value| i64::try_from(value.constant?).ok();
        let linear = |a_step: i64, b_step: i64| match op {
            Binary::Add => a_step.checked_add(b_step),
            Binary::Sub => a_step.checked_sub(b_step),
            Binary::Mul => constant(b).map_or_else(|| b_step.checked_mul(constant(a)?), |b| a_step.checked_mul(b)),
            Binary::Shl => a_step.checked_mul(1 << constant(b).filter(|count| (0..8).contains(count))?),
            _ => None,
        };
        let is_short = |step: &i64| step.unsigned_abs() < 1 << 20;
        if let (Some((a_first, a_step)), Some((b_first, b_step))) = (a.line(), b.line())
            && let Some(step) = linear(a_step, b_step).filter(is_short)
        {
            return Slope::Exact { first: self.integer_binary(op, a_first, b_first).into(), step };
        }
        let usual = a.usual_step().zip(b.usual_step()).and_then(|(a_step, b_step)| match (op, a_step, b_step) {
            (_, 0, 0) | (Binary::Div | Binary::Shr, 1, 0) => Some(0),
            (Binary::Rem | Binary::And | Binary::Min | Binary::Max, 1, 0) | (Binary::Min | Binary::Max, 0, 1) => {
                Some(1)
            }
            _ => linear(a_step, b_step).filter(is_short),
        });
        usual.map_or(Slope::Unknown, Slope::Usual)
    }

    /// No processor divides vectors of integers, so most are divided as doubles.
    fn divide(&mut self, op: Binary, a: &Value, b: &Value) -> Value {
        let scalar = a.ty.scalar;
        let name =
            format!("{}{}", if scalar.is_signed() { 's' } else { 'u' }, if op == Binary::Div { "div" } else { "rem" });
        if a.is_uniform() && b.is_uniform() {
            return self.out.op(&name, a, b);
        }
        let is_quick = |divisor: i128| divisor > 0 && (scalar.size() < 8 || divisor.count_ones() == 1);
        if b.constant.is_some_and(is_quick) {
            return self.out.op(&name, a, b);
        }
        // An idle lane may hold anything.
        let mut running = |value: &Value| match &self.group.mask {
            Some(mask) if !value.is_uniform() => self.out.select(mask, value, &Value::integer(value.ty, 1)),
            _ => value.clone(),
        };
        let (a, b) = (&running(a), &running(b));
        if scalar.size() < 8 {
            let (widen, narrow) = if scalar.is_signed() { ("sitofp", "fptosi") } else { ("uitofp", "fptoui") };
            let [x, y] = [a, b].map(|value| self.out.convert(widen, value, Scalar::F64));
            let quotient = self.quotient(&x, &y, scalar.is_signed());
            let quotient = self.out.convert(narrow, &quotient, scalar);
            return self.quotient_or_remainder(op, [a, b], quotient);
        }
        let both = self.out.op("or", a, b);
        let is_large = self.out.compare("uge", &both, &Value::integer(both.ty, 1_u64 << EXACT_BITS));
        let ([slow, end], result, any) = (self.out.blocks(), self.out.slots(both.ty, 1), self.out.any(&is_large));
        self.out.jump_if(&any, true, slow);
        let bias = Value::from_bits(WORD.of(Scalar::F64), BIAS);
        let [x, y] = [a, b].map(|value| {
            let biased = self.out.op("or", value, &Value::from_bits(value.ty, BIAS));
            let biased = self.out.convert("bitcast", &biased, Scalar::F64);
            self.out.op("fsub", &biased, &bias)
        });
        let quotient = self.quotient(&x, &y, false);
        // The sum rounds to the nearest, and no quotient is half way.
        let quotient = self.out.op("fsub", &quotient, &Value::float(quotient.ty, 0.5));
        let quotient = self.out.op("fadd", &quotient, &Value::float(quotient.ty, 1.5 * 2_f64.powi(52)));
        let quotient = self.out.convert("bitcast", &quotient, scalar);
        let quotient = self.out.op("and", &quotient, &Value::integer(quotient.ty, (1_u64 << EXACT_BITS) - 1));
        let quick = self.quotient_or_remainder(op, [a, b], quotient);
        self.out.set(&result, &quick);
        self.out.jump(end);
        self.out.enter(slow);
        let exact = self.out.op(&name, a, b);
        self.out.set(&result, &exact);
        self.out.enter(end);
        self.out.get(&result)
    }

    /// Half a unit more in the dividend keeps the result further from an integer than the roundings can move it.
    fn quotient(&mut self, x: &Value, y: &Value, is_signed: bool) -> Value {
        let half = Value::float(x.ty, 0.5);
        let half = if is_signed { self.out.intrinsic("copysign", &[half, x.clone()]) } else { half };
        let (moved, reciprocal) = (self.out.op("fadd", x, &half), self.out.op("fdiv", &Value::float(y.ty, 1.0), y));
        self.out.op("fmul", &moved, &reciprocal)
    }

    fn quotient_or_remainder(&mut self, op: Binary, [a, b]: [&Value; 2], quotient: Value) -> Value {
        if op == Binary::Div {
            return quotient;
        }
        let multiple = self.out.op("mul", &quotient, b);
        self.out.op("sub", a, &multiple)
    }

    pub fn cast(&mut self, value: &Value, to: Scalar) -> Value {
        let (from, is_signed) = (value.ty.scalar, value.ty.scalar.is_signed());
        match (from.is_float(), to.is_float()) {
            _ if from == to => value.clone(),
            (true, true) => self.out.convert(if to == Scalar::F64 { "fpext" } else { "fptrunc" }, value, to),
            (false, true) => self.out.convert(if is_signed { "sitofp" } else { "uitofp" }, value, to),
            (true, false) => self.saturate(value, to),
            (false, false) => {
                if let Some(constant) = value.constant {
                    return Value::integer(value.ty.of(to), constant);
                }
                let widens = value.ty.bits() < to.bits();
                let mut cast = match widens {
                    true => self.out.convert(if is_signed { "sext" } else { "zext" }, value, to),
                    false if value.ty.bits() == to.bits() => value.retyped(to),
                    false => self.out.convert("trunc", value, to),
                };
                cast.slope = match &value.slope {
                    // The narrow lanes may have wrapped.
                    Slope::Exact { step, .. } if widens => Slope::Usual(*step),
                    Slope::Exact { first, step } => Slope::Exact { first: self.cast(first, to).into(), step: *step },
                    other => other.clone(),
                };
                cast
            }
        }
    }

    /// LLVM's own saturating conversion goes lane by lane.
    fn saturate(&mut self, value: &Value, to: Scalar) -> Value {
        let ((least, greatest), ty, out) = (to.bounds(), value.ty.of(to), &mut self.out);
        let converted = out.convert(if to.is_signed() { "fptosi" } else { "fptoui" }, value, to);
        let is_above_least = out.compare("ogt", value, &Value::float(value.ty, least as f64));
        let is_too_large = out.compare("oge", value, &Value::float(value.ty, (greatest + 1) as f64));
        let is_nan = out.compare("uno", value, value);
        let floor = out.select(&is_nan, &Value::integer(ty, 0), &Value::integer(ty, least));
        let raised = out.select(&is_above_least, &converted, &floor);
        out.select(&is_too_large, &Value::integer(ty, greatest), &raised)
    }

    /// The intrinsic for a function that the instruction set has.
    pub fn instruction(&self, function: Math) -> Option<&'static str> {
        let rounds = self.plan.facts.instruction_set.rounds_and_fuses();
        Some(match function {
            Math::Abs => "fabs",
            Math::Sqrt => "sqrt",
            Math::Copysign => "copysign",
            Math::Floor if rounds => "floor",
            Math::Ceil if rounds => "ceil",
            Math::Trunc if rounds => "trunc",
            Math::Round if rounds => "round",
            Math::RoundTiesEven if rounds => "roundeven",
            Math::MulAdd if rounds => "fma",
            _ => return None,
        })
    }

    pub fn math(&mut self, function: Math, operands: &[Value]) -> Value {
        let lanes = operands.iter().map(|operand| operand.ty.lanes).max().unwrap_or(1);
        match (self.instruction(function), maths::function(function, operands[0].ty.scalar)) {
            (Some(name), _) => {
                let operands = Vec::from_iter(operands.iter().map(|operand| self.out.spread(operand, lanes)));
                self.out.intrinsic(name, &operands)
            }
            (None, Some(address)) => self.call_for_each_lane(address, operands),
            (None, None) => self.refuse("it has an unknown function", operands[0].ty),
        }
    }

    fn call_for_each_lane(&mut self, address: usize, operands: &[Value]) -> Value {
        let ty = Type { lanes: 1, ..operands[0].ty };
        let (table, entry) = (CALLEES.to_string_lossy(), self.out.globals.callees.len());
        self.out.globals.callees.push(address);
        let call = |this: &mut Self, operands: &[Value]| {
            let [a, b, c] = [0, 1, 2].map(|position| operands.get(position).unwrap_or(&operands[0]));
            let load = format_args!("load ptr, ptr getelementptr (ptr, ptr @{table}, i64 {entry})");
            let callee = this.out.define(WORD, load).text;
            this.out.define(ty, format_args!("call {ty} {callee}({a}, {b}, {c}) nounwind readnone willreturn"))
        };
        if operands.iter().all(Value::is_uniform) {
            return call(self, operands);
        }
        let slots = Vec::from_iter(operands.iter().map(|operand| self.spill(operand)));
        self.each_lane(|this, lane| {
            let operands = Vec::from_iter(slots.iter().map(|slot| this.spilt(slot, lane)));
            let (result, slot) = (call(this, &operands), this.out.at(&slots[0], lane));
            this.out.set(&slot, &result);
        });
        self.out.get(&Slot { ty: self.lane_type(ty.scalar), ..slots[0].clone() })
    }
}
