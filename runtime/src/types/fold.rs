//! The names of the built-in reducers. They are here since the traits for numbers say which of them apply.

use super::{Arguments, Capture, Kind, Type, Value};
use einkorn_ir::Binary;

/// A value that the reducer `R` combines scalar by scalar.
#[diagnostic::on_unimplemented(message = "`{R}` cannot reduce values of type `{Self}`")]
#[doc(hidden)]
pub trait Fold<R>: Value {
    fn fold_identity() -> Self;
    fn fold_join(a: Self, b: Self) -> Self;

    /// The name of a struct in this whose own operator is not `op` on each field.
    fn with_other_operator(_op: Binary) -> Option<&'static str> {
        None
    }
}

macro_rules! markers {
    ($($(#[$doc:meta])* $name:ident = $kind:ident($op:ident);)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default)]
        pub struct $name;

        // SAFETY: it has no fields.
        unsafe impl Capture for $name {
            const WORDS: Option<usize> = Some(0);
            type Storage = ();

            fn ty() -> Type {
                Type::record::<Self>(Kind::$kind(Binary::$op), [])
            }

            #[inline]
            fn gather(&self, _: &mut Arguments) {}
        }
    )*};
}

markers! {
    /// Adds numbers, complex numbers, or each field of an array, tuple or struct. Integers wrap.
    Sum = Fold(Add);
    /// Multiplies, as [`Sum`] adds.
    Prod = Fold(Mul);
    /// The least value, field by field, or NaN if any is NaN. With no value it gives infinity or the type's maximum.
    Min = Fold(Min);
    /// The greatest value, as [`Min`] is the least.
    Max = Fold(Max);
    /// Whether every `bool` is true.
    All = Fold(And);
    /// Whether some `bool` is true.
    Any = Fold(Or);
    /// The bits that are set in every integer.
    BitAnd = Fold(And);
    /// The bits that are set in some integer.
    BitOr = Fold(Or);
    /// The bits that are set in an odd number of integers.
    BitXor = Fold(Xor);
    /// The least number and its index, or `None` if there is none. A NaN beats every number, and the lowest index wins
    /// a tie.
    MinLoc = Located(Min);
    /// The greatest number and its index, as [`MinLoc`] finds the least.
    MaxLoc = Located(Max);
}
