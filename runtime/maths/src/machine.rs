//! The operations that the functions are made of, and operators for them.

use std::ops;

#[derive(Clone, Copy)]
pub enum FloatOp {
    Add,
    Sub,
    Mul,
    Div,
}

/// These wrap, and a shift's count is below the width.
#[derive(Clone, Copy)]
pub enum WordOp {
    Add,
    Sub,
    Mul,
    And,
    Or,
    Xor,
    Shl,
    Shr,
}

/// Something that computes with one float type, or that notes down what it is asked to compute.
pub trait Machine: Copy {
    type Float: Copy;
    /// The unsigned integer of the same width.
    type Word: Copy;
    type Truth: Copy;

    const IS_DOUBLE: bool;

    fn float(value: f64) -> Self::Float;
    fn word(value: u64) -> Self::Word;

    fn float_op(op: FloatOp, a: Self::Float, b: Self::Float) -> Self::Float;
    /// It rounds once.
    fn mul_add(a: Self::Float, b: Self::Float, c: Self::Float) -> Self::Float;
    fn negate(a: Self::Float) -> Self::Float;
    fn abs(a: Self::Float) -> Self::Float;
    fn sqrt(a: Self::Float) -> Self::Float;
    fn to_bits(a: Self::Float) -> Self::Word;
    fn from_bits(a: Self::Word) -> Self::Float;
    fn word_op(op: WordOp, a: Self::Word, b: Self::Word) -> Self::Word;

    fn float_less(a: Self::Float, b: Self::Float) -> Self::Truth;
    fn word_less(a: Self::Word, b: Self::Word) -> Self::Truth;
    fn and(a: Self::Truth, b: Self::Truth) -> Self::Truth;
    fn or(a: Self::Truth, b: Self::Truth) -> Self::Truth;
    fn not(a: Self::Truth) -> Self::Truth;
    fn select(condition: Self::Truth, then: Self::Float, otherwise: Self::Float) -> Self::Float;

    /// The index is in bounds.
    fn look_up(table: &[u64], index: Self::Word) -> Self::Word;
    fn repeat<const N: usize>(
        rounds: u32,
        state: [Self::Word; N],
        step: impl Fn([Self::Word; N]) -> [Self::Word; N],
    ) -> [Self::Word; N];

    /// The only branch. It must be a function's last step, so a machine may call the whole function in place of `rare`.
    fn unless(is_rare: Self::Truth, usual: Self::Float, rare: impl FnOnce() -> Self::Float) -> Self::Float;
}

/// A float of a machine.
#[derive(Clone, Copy)]
pub struct Real<M: Machine>(pub M::Float);

#[derive(Clone, Copy)]
pub(crate) struct Word<M: Machine>(pub M::Word);

#[derive(Clone, Copy)]
pub(crate) struct Truth<M: Machine>(pub M::Truth);

macro_rules! operators {
    ($T:ident, $literal:ty, $constant:ident, $apply:ident, $Op:ident: $($Trait:ident $method:ident $op:ident),*) => {
        impl<M: Machine> From<$literal> for $T<M> {
            #[inline(always)]
            fn from(value: $literal) -> Self {
                Self(M::$constant(value))
            }
        }

        $(impl<M: Machine, Other: Into<Self>> ops::$Trait<Other> for $T<M> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Other) -> Self {
                Self(M::$apply($Op::$op, self.0, other.into().0))
            }
        })*
    };
}

operators!(Real, f64, float, float_op, FloatOp: Add add Add, Sub sub Sub, Mul mul Mul, Div div Div);
operators!(Word, u64, word, word_op, WordOp:
    Add add Add, Sub sub Sub, Mul mul Mul, BitAnd bitand And, BitOr bitor Or, BitXor bitxor Xor, Shl shl Shl, Shr shr Shr);

impl<M: Machine> ops::Neg for Real<M> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self(M::negate(self.0))
    }
}

impl<M: Machine> Real<M> {
    #[inline(always)]
    pub(crate) fn of(value: f64) -> Self {
        value.into()
    }

    #[inline(always)]
    pub(crate) fn mul_add(self, factor: impl Into<Self>, addend: impl Into<Self>) -> Self {
        Self(M::mul_add(self.0, factor.into().0, addend.into().0))
    }

    #[inline(always)]
    pub(crate) fn abs(self) -> Self {
        Self(M::abs(self.0))
    }

    #[inline(always)]
    pub(crate) fn sqrt(self) -> Self {
        Self(M::sqrt(self.0))
    }

    #[inline(always)]
    pub(crate) fn bits(self) -> Word<M> {
        Word(M::to_bits(self.0))
    }

    #[inline(always)]
    pub(crate) fn below(self, other: impl Into<Self>) -> Truth<M> {
        Truth(M::float_less(self.0, other.into().0))
    }

    #[inline(always)]
    pub(crate) fn above(self, other: impl Into<Self>) -> Truth<M> {
        other.into().below(self)
    }

    /// See [`Machine::unless`].
    #[inline(always)]
    pub(crate) fn unless(self, is_rare: Truth<M>, rare: impl FnOnce() -> Self) -> Self {
        Self(M::unless(is_rare.0, self.0, || rare().0))
    }
}

impl<M: Machine> Word<M> {
    #[inline(always)]
    pub fn as_float(self) -> Real<M> {
        Real(M::from_bits(self.0))
    }

    #[inline(always)]
    pub fn below(self, other: impl Into<Self>) -> Truth<M> {
        Truth(M::word_less(self.0, other.into().0))
    }

    #[inline(always)]
    pub fn is_zero(self) -> Truth<M> {
        self.below(1)
    }
}

impl<M: Machine> Truth<M> {
    #[inline(always)]
    pub fn select(self, then: impl Into<Real<M>>, otherwise: impl Into<Real<M>>) -> Real<M> {
        Real(M::select(self.0, then.into().0, otherwise.into().0))
    }
}

impl<M: Machine> ops::BitAnd for Truth<M> {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        Self(M::and(self.0, other.0))
    }
}

impl<M: Machine> ops::BitOr for Truth<M> {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Self(M::or(self.0, other.0))
    }
}

impl<M: Machine> ops::Not for Truth<M> {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        Self(M::not(self.0))
    }
}
