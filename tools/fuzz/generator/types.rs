//! The types that generated kernels compute with.

use std::fmt;

#[derive(Clone, Copy, PartialEq)]
pub struct Scalar(&'static str);

impl Scalar {
    pub const BOOL: Self = Self("bool");
    pub const F32: Self = Self("f32");
    pub const F64: Self = Self("f64");
    pub const I32: Self = Self("i32");
    pub const U8: Self = Self("u8");
    pub const U32: Self = Self("u32");
    pub const U64: Self = Self("u64");
    pub const USIZE: Self = Self("usize");
    pub const ALL: [Self; 13] = [
        Self("i8"),
        Self("i16"),
        Self::I32,
        Self("i64"),
        Self("isize"),
        Self::U8,
        Self("u16"),
        Self::U32,
        Self::U64,
        Self::USIZE,
        Self::F32,
        Self::F64,
        Self::BOOL,
    ];
    pub const INTEGERS: [Self; 10] = *Self::ALL.first_chunk().unwrap();

    pub fn is_float(self) -> bool {
        self.0.starts_with('f')
    }

    pub fn is_signed(self) -> bool {
        self.0.starts_with('i')
    }

    pub fn is_integer(self) -> bool {
        self.0.starts_with(['i', 'u'])
    }

    pub fn bits(self) -> u32 {
        self.0[1..].parse().unwrap_or(64)
    }

    /// An integer type's least and greatest values.
    pub fn bounds(self) -> (i128, i128) {
        let least = if self.is_signed() { -1 << (self.bits() - 1) } else { 0 };
        (least, least + (1 << self.bits()) - 1)
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Type {
    Scalar(Scalar),
    Array(Scalar, usize),
    Pair(Scalar, Scalar),
    Option(Scalar),
    Duo(Scalar),
    Stack(Scalar),
    Shape(Scalar),
    Phase,
}

impl Type {
    /// Whether a field or an item has the type `part`, or this is that type.
    pub fn holds(self, part: Scalar) -> bool {
        match self {
            Self::Scalar(item) | Self::Array(item, _) | Self::Duo(item) | Self::Stack(item) => item == part,
            Self::Pair(first, second) => first == part || second == part,
            Self::Option(_) | Self::Shape(_) | Self::Phase => false,
        }
    }
}

impl From<Scalar> for Type {
    fn from(scalar: Scalar) -> Self {
        Self::Scalar(scalar)
    }
}
