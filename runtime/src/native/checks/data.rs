//! Where a kernel takes only some types. Each place has a trait of its own, for the sake of its error.

use crate::types::{Chosen, Primitive};
use crate::{Number, Value};
use std::ops::{Range, RangeInclusive};

/// What a variable can be set to.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot assign or clone a `{Self}`",
    note = "references, views and closures are fixed where they are named; keep an index or a value in the variable",
    note = "a generic type needs a bound such as `Element`, and a type of your own needs `Copy`"
)]
pub trait Data {}

#[diagnostic::do_not_recommend]
impl<T: Value> Data for T {}
#[diagnostic::do_not_recommend]
impl<T: Number> Data for Range<T> {}
#[diagnostic::do_not_recommend]
impl<T: Number> Data for RangeInclusive<T> {}

#[inline(always)]
pub fn data<T: Data>(value: T) -> T {
    value
}

#[inline(always)]
pub fn chosen<T: Chosen>(value: T) -> T {
    value
}

/// An array's item, which an index may choose.
#[inline(always)]
pub fn item<T: Chosen>(value: T) -> T {
    value
}

#[diagnostic::on_unimplemented(
    message = "a kernel cannot cast `{Self}`",
    note = "`as` takes a number, a `bool`, or an enum without fields that derives `Element` or `Capture`"
)]
pub trait Castable {
    const IS_NARROW_SIGNED: bool = false;
}

#[diagnostic::do_not_recommend]
impl<T: Primitive> Castable for T {
    const IS_NARROW_SIGNED: bool = T::SCALAR.is_signed() && size_of::<T>() <= 2;
}

impl Castable for std::cmp::Ordering {
    const IS_NARROW_SIGNED: bool = true;
}

/// The operand of a cast. Widening a narrow signed one takes a shift, which rustc can miscompile for AVX-512 if it sees
/// where the value came from.
#[inline(always)]
pub fn scalar<T: Castable>(value: T) -> T {
    if const { cfg!(miscompiles_shifts) && T::IS_NARROW_SIGNED } { std::hint::black_box(value) } else { value }
}

/// Each function has a type of its own.
#[inline(always)]
pub fn same_function<F>(_: &F, _: &F) {}

#[inline(always)]
pub fn typed<T>(value: T) -> T {
    value
}

/// A value of any type, for code that never runs.
pub fn unreached<T>() -> T {
    never()
}

pub fn never() -> ! {
    unreachable!("only inference looks at this call")
}
