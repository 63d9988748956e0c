//! The elements that files hold, and their bytes.

use einkorn::{Complex, Element};
use std::fmt;

/// An element that a file can hold: an integer, `f32`, `f64`, `bool`, a [`Complex`] number, or an array of those.
///
/// With the feature `half`, a `.npy` file can hold `f16` too.
#[diagnostic::on_unimplemented(
    message = "a file cannot hold `{Self}`",
    note = "files hold numbers, `bool`, `Complex` and arrays of them; copy each field of a struct to a view of its own"
)]
pub trait Storable: Element + Encoding {}

/// Users cannot name this trait, which seals [`Storable`]. An element's bytes are little-endian, and as many as its size.
pub trait Encoding: Sized {
    const NUMBER: Number;

    /// The lengths of an array and of those within it, from the outermost.
    fn inner_extents() -> Vec<usize> {
        Vec::new()
    }

    fn encode(self, bytes: &mut [u8]);

    fn decode(bytes: &[u8]) -> Self;
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Bool,
    Signed,
    Unsigned,
    Float,
    Complex,
}

/// The type of the numbers in an element.
#[derive(Clone, Copy, PartialEq)]
pub struct Number {
    pub kind: Kind,
    pub bytes: usize,
}

impl Number {
    /// The type of a complex number's parts. Any other is its own.
    pub fn part(self) -> Self {
        if self.kind == Kind::Complex { Self { kind: Kind::Float, bytes: self.bytes / 2 } } else { self }
    }
}

/// As Rust spells it.
impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.kind {
            Kind::Bool => f.write_str("bool"),
            Kind::Signed => write!(f, "i{}", 8 * self.bytes),
            Kind::Unsigned => write!(f, "u{}", 8 * self.bytes),
            Kind::Float => write!(f, "f{}", 8 * self.bytes),
            Kind::Complex => write!(f, "Complex<{}>", self.part()),
        }
    }
}

macro_rules! numbers {
    ($($kind:ident: $($T:ty),*;)*) => {$($(
        impl Storable for $T {}

        impl Encoding for $T {
            const NUMBER: Number = Number { kind: Kind::$kind, bytes: size_of::<Self>() };

            #[inline]
            fn encode(self, bytes: &mut [u8]) {
                bytes.copy_from_slice(&self.to_le_bytes());
            }

            #[inline]
            fn decode(bytes: &[u8]) -> Self {
                Self::from_le_bytes(bytes.try_into().expect("a number has as many bytes as its size"))
            }
        }
    )*)*};
}

numbers! {
    Signed: i8, i16, i32, i64, isize;
    Unsigned: u8, u16, u32, u64, usize;
    Float: f32, f64;
}

#[cfg(feature = "half")]
numbers! {
    Float: einkorn::f16;
}

impl Storable for bool {}

impl Encoding for bool {
    const NUMBER: Number = Number { kind: Kind::Bool, bytes: 1 };

    #[inline]
    fn encode(self, bytes: &mut [u8]) {
        bytes[0] = self.into();
    }

    #[inline]
    fn decode(bytes: &[u8]) -> Self {
        bytes[0] != 0
    }
}

impl<T: Storable> Storable for Complex<T> where Self: Element {}

impl<T: Encoding> Encoding for Complex<T> {
    const NUMBER: Number = Number { kind: Kind::Complex, bytes: size_of::<Self>() };

    fn encode(self, bytes: &mut [u8]) {
        [self.re, self.im].encode(bytes);
    }

    fn decode(bytes: &[u8]) -> Self {
        let [re, im] = Encoding::decode(bytes);
        Self { re, im }
    }
}

impl<T: Storable, const K: usize> Storable for [T; K] {}

impl<T: Encoding, const K: usize> Encoding for [T; K] {
    const NUMBER: Number = T::NUMBER;

    fn inner_extents() -> Vec<usize> {
        [vec![K], T::inner_extents()].concat()
    }

    fn encode(self, bytes: &mut [u8]) {
        self.into_iter().zip(bytes.chunks_exact_mut(size_of::<T>())).for_each(|(item, bytes)| item.encode(bytes));
    }

    fn decode(bytes: &[u8]) -> Self {
        std::array::from_fn(|position| T::decode(&bytes[position * size_of::<T>()..][..size_of::<T>()]))
    }
}
