//! Keeps one mistake to one error.
//!
//! rustc reports an unmet bound again wherever the type turns up, and a kernel's type holds those of all its captures and
//! slots. It says nothing of a type that is left open, or that stands for an error. So each check here gives such a type
//! when it fails.

use crate::{Capture, Element, Value};

/// Nothing implements it.
pub trait Never: Value + PartialOrd {}

/// A trait whose parameter becomes `Self` only if the bounds hold. rustc would settle it from a lone `impl` before it
/// looked at the bounds, so there is a second.
macro_rules! settled {
    ($(#[$attribute:meta])* $name:ident: $($bounds:tt)*) => {
        $(#[$attribute])*
        pub trait $name<Settled>: $($bounds)* {}

        #[diagnostic::do_not_recommend]
        impl<T: $($bounds)*> $name<T> for T {}
        #[diagnostic::do_not_recommend]
        impl<T: Never> $name<(T,)> for T {}
    };
}

settled! {
    #[diagnostic::on_unimplemented(
        message = "a kernel cannot use `{Self}`",
        label = "a type in a kernel must derive `Element` or `Capture`",
        note = "put `#[derive(Element)]` on a struct or an enum of plain data, or `#[derive(Capture)]` on one that holds views",
        note = "a generic type needs a bound: `Element`, `Real`, `Arithmetic` or `Capture`"
    )]
    Made: Capture
}

settled! {
    #[diagnostic::on_unimplemented(
        message = "a kernel cannot order values of type `{Self}`",
        label = "this needs `PartialOrd`",
        note = "it orders numbers, `bool`, and arrays, tuples, options and types of your own that derive `Element` and have `PartialOrd`"
    )]
    Ordered: Value + PartialOrd
}

/// Something to check. Its inherent methods come first, and [`Unfit`] has those that report an unmet bound.
pub struct Checked<T>(pub T);

impl<T: Capture> Checked<T> {
    #[inline(always)]
    pub fn capture(self) -> T {
        self.0
    }
}

pub trait Unfit<T> {
    fn capture<Open>(&self) -> Open
    where
        T: Capture,
    {
        super::never()
    }
}

impl<T> Unfit<T> for Checked<T> {}

/// `u8`, unless the constant has an error. A bound on it then holds for every type.
///
/// A derive checks the fields in such a constant, and puts that bound on the code that uses them.
pub type CheckedFields<const ZERO: usize> = <[(); ZERO] as Empty>::Byte;

pub trait Empty {
    type Byte;
}

impl Empty for [(); 0] {
    type Byte = u8;
}

pub const fn is_capture<Field: Capture>() {}

pub const fn is_value<Field: Value>() {}

pub const fn is_element<Field: Element>() {}
