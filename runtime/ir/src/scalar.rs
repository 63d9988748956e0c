//! Scalar types, and their values as 64-bit words.

use serde::{Deserialize, Serialize};
use std::fmt;

/// A scalar type. A value of it travels as its bits, zero-extended to a `u64`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[repr(u8)]
#[non_exhaustive]
pub enum Scalar {
    /// `bool`: one byte, which is 0 or 1.
    Bool,
    /// `i8`.
    I8,
    /// `i16`.
    I16,
    /// `i32`.
    I32,
    /// `i64`.
    I64,
    /// `isize`: as wide as [`Self::Usize`].
    Isize,
    /// `u8`.
    U8,
    /// `u16`.
    U16,
    /// `u32`.
    U32,
    /// `u64`.
    U64,
    /// `usize`: 64 bits, or 32 in the variables of a device without 64-bit integers.
    Usize,
    /// `f32`.
    F32,
    /// `f64`.
    F64,
}

impl Scalar {
    /// Every type, in the order of its tag.
    pub const ALL: &[Scalar] = {
        use Scalar::*;
        &[Bool, I8, I16, I32, I64, Isize, U8, U16, U32, U64, Usize, F32, F64]
    };

    /// Bytes in memory.
    pub const fn size(self) -> u32 {
        match self {
            Self::Bool | Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::Isize | Self::U64 | Self::Usize | Self::F64 => 8,
        }
    }

    /// Bits in memory.
    pub const fn bits(self) -> u32 {
        8 * self.size()
    }

    /// Whether this is a floating-point type.
    pub const fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }

    /// Whether this is an integer, which `bool` is not.
    pub const fn is_integer(self) -> bool {
        !self.is_float() && !matches!(self, Self::Bool)
    }

    /// Whether this is a signed integer.
    pub const fn is_signed(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64 | Self::Isize)
    }

    /// The unsigned integer of the same size.
    pub const fn unsigned(self) -> Self {
        match self {
            Self::Isize | Self::Usize => Self::Usize,
            _ => match self.size() {
                1 => Self::U8,
                2 => Self::U16,
                4 => Self::U32,
                _ => Self::U64,
            },
        }
    }

    /// The least and greatest value of an integer or `bool`.
    pub const fn bounds(self) -> (i128, i128) {
        match self {
            Self::Bool => (0, 1),
            _ if self.is_signed() => (-(1 << (self.bits() - 1)), (1 << (self.bits() - 1)) - 1),
            _ => (0, (1 << self.bits()) - 1),
        }
    }

    /// The word that holds `value`, wrapped to this integer type.
    pub const fn wrap(self, value: i128) -> u64 {
        value as u64 & (u64::MAX >> (64 - self.bits()))
    }

    /// The integer that `word` holds.
    pub const fn integer(self, word: u64) -> i128 {
        let unused = 64 - self.bits();
        if self.is_signed() { ((word << unused) as i64 >> unused) as i128 } else { (word << unused >> unused) as i128 }
    }

    /// The word that holds `value`, rounded to this float type.
    pub const fn float(self, value: f64) -> u64 {
        if matches!(self, Self::F32) { (value as f32).to_bits() as u64 } else { value.to_bits() }
    }

    /// Writes `word` as Rust's `Display` writes a value of this type.
    #[doc(hidden)]
    pub fn show(self, word: u64) -> String {
        match self {
            Self::Bool => (word != 0).to_string(),
            Self::F32 => f32::from_bits(word as u32).to_string(),
            Self::F64 => f64::from_bits(word).to_string(),
            _ => self.integer(word).to_string(),
        }
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}
