//! Operands of LLVM's instructions, with what is known of their lanes.

use einkorn_ir::Scalar;
use std::fmt;
use std::rc::Rc;

/// A scalar if it has one lane.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Type {
    pub scalar: Scalar,
    pub lanes: u32,
}

pub const WORD: Type = Type { scalar: Scalar::U64, lanes: 1 };

impl Type {
    pub fn of(self, scalar: Scalar) -> Self {
        Self { scalar, ..self }
    }

    /// As it lies in memory, where a `bool` is a byte.
    pub fn stored(self) -> Self {
        self.of(if self.scalar == Scalar::Bool { Scalar::U8 } else { self.scalar })
    }

    pub fn bits(self) -> u32 {
        if self.scalar == Scalar::Bool { 1 } else { self.scalar.bits() }
    }

    /// Its part of an intrinsic's name.
    pub fn suffix(self) -> String {
        let scalar = format!("{}{}", if self.scalar.is_float() { 'f' } else { 'i' }, self.bits());
        if self.lanes == 1 { scalar } else { format!("v{}{scalar}", self.lanes) }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.lanes, self.scalar) {
            (1, Scalar::F32) => f.write_str("float"),
            (1, Scalar::F64) => f.write_str("double"),
            (1, _) => write!(f, "i{}", self.bits()),
            (lanes, scalar) => write!(f, "<{lanes} x {}>", Self { scalar, lanes: 1 }),
        }
    }
}

/// How an integer changes from one lane to the next.
#[derive(Clone)]
pub enum Slope {
    /// Each lane is `step` more than the one before, wrapping.
    Exact {
        first: Rc<Value>,
        step: i64,
    },
    /// By this much in most vectors, as a quotient or a remainder of the index does.
    Usual(i64),
    Unknown,
}

/// It prints as its type and then its text.
#[derive(Clone)]
pub struct Value {
    pub ty: Type,
    pub text: Rc<str>,
    /// That of an integer which is the same in every lane.
    pub constant: Option<i128>,
    pub slope: Slope,
}

impl Value {
    pub fn new(ty: Type, text: impl Into<Rc<str>>) -> Self {
        Self { ty, text: text.into(), constant: None, slope: Slope::Unknown }
    }

    /// The value with these bits in every lane.
    pub fn from_bits(ty: Type, word: u64) -> Self {
        let Type { scalar, lanes } = ty;
        let text = match scalar {
            Scalar::Bool => (word != 0).to_string(),
            Scalar::F32 => format!("bitcast (i32 {} to float)", word as i32),
            Scalar::F64 => format!("0x{word:016X}"),
            _ => (word.cast_signed() << (64 - ty.bits()) >> (64 - ty.bits())).to_string(),
        };
        let one = Self {
            constant: scalar.is_integer().then(|| scalar.integer(word)),
            ..Self::new(Type { scalar, lanes: 1 }, text)
        };
        if lanes == 1 { one } else { Self { constant: one.constant, ..Self::vector(ty, |_| one.clone()) } }
    }

    pub fn integer(ty: Type, value: impl Into<i128>) -> Self {
        Self::from_bits(ty, ty.scalar.wrap(value.into()))
    }

    pub fn float(ty: Type, value: f64) -> Self {
        Self::from_bits(ty, ty.scalar.float(value))
    }

    /// A constant vector of integers.
    pub fn by_lane(ty: Type, lane: impl Fn(i64) -> i64) -> Self {
        Self::vector(ty, |at| Self::integer(Type { lanes: 1, ..ty }, lane(at.into())))
    }

    fn vector(ty: Type, lane: impl Fn(u32) -> Self) -> Self {
        Self::new(ty, format!("<{}>", Vec::from_iter((0..ty.lanes).map(|at| lane(at).to_string())).join(", ")))
    }

    pub fn is_uniform(&self) -> bool {
        self.ty.lanes == 1
    }

    /// The first lane and the step, if they give all the others.
    pub fn line(&self) -> Option<(&Self, i64)> {
        match &self.slope {
            _ if self.is_uniform() => Some((self, 0)),
            Slope::Exact { first, step } => Some((first, *step)),
            _ => None,
        }
    }

    pub fn usual_step(&self) -> Option<i64> {
        if let Slope::Usual(step) = self.slope { Some(step) } else { self.line().map(|(_, step)| step) }
    }

    /// The same bits under another of the IR's names for them.
    pub fn retyped(&self, scalar: Scalar) -> Self {
        Self::new(self.ty.of(scalar), self.text.clone())
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.ty, self.text)
    }
}

pub fn word(value: impl Into<i128>) -> Value {
    Value::integer(WORD, value)
}
