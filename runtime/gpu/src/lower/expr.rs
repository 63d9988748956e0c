//! Builds expressions, folding integer constants so that baked numbers simplify the code around them.

use crate::code::{Binary, Expr, Node, Scalar, Unary};
use std::ops;

impl Expr {
    pub(super) fn new(ty: Scalar, node: Node) -> Self {
        Self { ty, node: node.into() }
    }

    pub(super) fn constant(ty: Scalar, word: u64) -> Self {
        Self::new(ty, Node::Const(ty.wrap(word.into())))
    }

    pub(super) fn u32(value: u32) -> Self {
        Self::constant(Scalar::U32, value.into())
    }

    pub(super) fn local_id() -> Self {
        Self::new(Scalar::U32, Node::LocalId)
    }

    pub(super) fn group_id() -> Self {
        Self::new(Scalar::U32, Node::GroupId)
    }

    pub(super) fn word(&self) -> Option<u64> {
        if let Node::Const(word) = *self.node { Some(word) } else { None }
    }

    pub(super) fn binary(&self, op: Binary, other: impl Operand) -> Self {
        use Binary::{Add, And, Div, Mul, Or, Rem, Shl, Shr, Sub, Xor};
        let other = other.with_type(if matches!(op, Shl | Shr) { Scalar::U32 } else { self.ty });
        let ty = if op.compares() { Scalar::Bool } else { self.ty };
        let words = if self.ty.is_float() { (None, None) } else { (self.word(), other.word()) };
        match (op, words) {
            // A constant divisor of 0 is never reached.
            (_, (Some(a), Some(b))) => Self::constant(ty, op.evaluate(self.ty, a, b).unwrap_or(0)),
            (Add | Sub | Or | Xor | Shl | Shr, (_, Some(0)))
            | (Mul | Div, (_, Some(1)))
            | (Mul | And, (Some(0), _)) => self.clone(),
            (Add | Or | Xor, (Some(0), _)) | (Mul, (Some(1), _)) | (Mul | And | Div | Rem, (_, Some(0))) => other,
            (Rem, (_, Some(1))) => Self::constant(ty, 0),
            _ => Self::new(ty, Node::Binary(op, self.clone(), other)),
        }
    }

    pub(super) fn equals(&self, other: impl Operand) -> Self {
        self.binary(Binary::Eq, other)
    }

    pub(super) fn differs(&self, other: impl Operand) -> Self {
        self.binary(Binary::Ne, other)
    }

    pub(super) fn below(&self, other: impl Operand) -> Self {
        self.binary(Binary::Lt, other)
    }

    pub(super) fn at_most(&self, other: impl Operand) -> Self {
        self.binary(Binary::Le, other)
    }

    pub(super) fn inverted(&self) -> Self {
        match self.word() {
            Some(word) => Self::constant(self.ty, if self.ty == Scalar::Bool { word ^ 1 } else { !word }),
            None => Self::new(self.ty, Node::Unary(Unary::Not, self.clone())),
        }
    }

    pub(super) fn negated(&self) -> Self {
        if self.ty.is_float() {
            Self::new(self.ty, Node::Unary(Unary::Neg, self.clone()))
        } else {
            Self::constant(self.ty, 0) - self
        }
    }

    pub(super) fn select(&self, then: &Self, otherwise: impl Operand) -> Self {
        let otherwise = otherwise.with_type(then.ty);
        match self.word() {
            Some(0) => otherwise,
            Some(_) => then.clone(),
            None => Self::new(then.ty, Node::Select(self.clone(), then.clone(), otherwise)),
        }
    }

    /// A numeric conversion, where a float that becomes an integer is in range.
    pub(super) fn to(&self, ty: Scalar) -> Self {
        match (self.ty, self.word()) {
            (from, _) if from == ty => self.clone(),
            (Scalar::Bool, _) => self.select(&Self::constant(Scalar::U32, 1).to(ty), 0),
            (from, Some(word)) if from.is_integer() => Self::constant(
                ty,
                match ty {
                    Scalar::F32 => (from.integer(word) as f32).to_bits().into(),
                    Scalar::F64 => (from.integer(word) as f64).to_bits(),
                    _ => ty.wrap(from.integer(word)),
                },
            ),
            _ => Self::new(ty, Node::Convert(self.clone())),
        }
    }

    /// The bits, as an unsigned integer of at least 32.
    pub(super) fn bits(&self) -> Self {
        self.reinterpreted(if self.ty == Scalar::Bool { Scalar::U32 } else { self.ty.unsigned() })
    }

    /// The same bits as another type of the same size. A `Bool` counts as a `U32`.
    pub(super) fn reinterpreted(&self, ty: Scalar) -> Self {
        match self.word() {
            _ if self.ty == ty => self.clone(),
            _ if ty == Scalar::Bool => self.differs(0),
            Some(word) => Self::constant(ty, word),
            None if self.ty.is_float() => Self::new(self.ty.unsigned(), Node::Bitcast(self.clone())).reinterpreted(ty),
            None if ty.is_float() => Self::new(ty, Node::Bitcast(self.to(ty.unsigned()))),
            None => self.to(ty),
        }
    }

    /// The bits as 32-bit words, the low one first.
    pub(super) fn words(&self) -> Vec<Self> {
        let bits = self.bits();
        (0..bits.ty.size() / 4).map(|word| (&bits >> (32 * word)).to(Scalar::U32)).collect()
    }

    pub(super) fn from_words(ty: Scalar, words: &mut impl Iterator<Item = Self>) -> Self {
        let mut next = || words.next().expect("there is a word for every 32 bits");
        if ty.size() == 8 { next().to(Scalar::U64) | (next().to(Scalar::U64) << 32) } else { next() }.reinterpreted(ty)
    }
}

/// An expression, or a number that takes the type of the other operand.
pub(super) trait Operand {
    fn with_type(self, ty: Scalar) -> Expr;
}

impl Operand for Expr {
    fn with_type(self, _: Scalar) -> Expr {
        self
    }
}

impl Operand for &Expr {
    fn with_type(self, _: Scalar) -> Expr {
        self.clone()
    }
}

impl Operand for u32 {
    fn with_type(self, ty: Scalar) -> Expr {
        Expr::constant(ty, self.into())
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident $op:ident,)*) => {$(
        operators!(Expr, $trait $method $op);
        operators!(&Expr, $trait $method $op);
    )*};
    ($T:ty, $trait:ident $method:ident $op:ident) => {
        impl<O: Operand> ops::$trait<O> for $T {
            type Output = Expr;

            fn $method(self, other: O) -> Expr {
                self.binary(Binary::$op, other)
            }
        }
    };
}

operators! {
    Add add Add, Sub sub Sub, Mul mul Mul, Div div Div, Rem rem Rem,
    BitAnd bitand And, BitOr bitor Or, Shl shl Shl, Shr shr Shr,
}
