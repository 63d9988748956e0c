//! Plain data: what kernels compute with and what views hold.

mod derived;

pub(crate) use derived::DerivedOrd;
pub use derived::{Survey, Unmarked};

use super::comparison::Comparison;
use super::{Capture, Chosen, Type, gathered_words};
use crate::slots::{Called, Callee};
use derived::{DerivedEq, DerivedPartialOrd};
use einkorn_front::Comparer;
use einkorn_ir::Scalar;
use std::cmp::Ordering;

/// A type that kernels compute with: an [`Element`], or an `Option`, array or tuple of values.
///
/// # Safety
///
/// Only the derives implement this.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot compute with `{Self}`",
    note = "kernels have numbers of up to 64 bits, `bool`, arrays, tuples, `Option`, `Complex`, and structs and enums that derive `Element`",
    note = "a generic type needs a bound such as `Element`, `Real` or `Arithmetic`"
)]
pub unsafe trait Value: Chosen + Copy + Send + 'static {
    #[doc(hidden)]
    const HAS_FLOAT: bool;

    /// Undoes [`Capture::gather`].
    #[doc(hidden)]
    fn from_words(words: &mut impl Iterator<Item = u64>) -> Self;

    /// The type's marked `default()`, or else [`Self::blank_fields`].
    #[doc(hidden)]
    #[inline(always)]
    fn blank() -> Self {
        zeros()
    }

    /// The type's marked `==`, or else [`Self::same_fields`].
    #[doc(hidden)]
    fn same(&self, other: &Self) -> bool;

    /// The type's marked `partial_cmp`, or else [`Self::order_fields`].
    #[doc(hidden)]
    fn order(&self, other: &Self) -> Option<Ordering>;

    /// What [`Self::same`] or [`Self::order`] does, for the IR.
    #[doc(hidden)]
    fn comparer(survey: &mut Survey) -> Comparer;

    /// What `derive(Default)` would give. Only a type of the user's tells these three from those above.
    #[doc(hidden)]
    #[inline(always)]
    fn blank_fields() -> Self {
        Self::blank()
    }

    /// What `derive(PartialEq)` would give.
    #[doc(hidden)]
    #[inline(always)]
    fn same_fields(&self, other: &Self) -> bool {
        self.same(other)
    }

    /// What `derive(PartialOrd)` would give.
    #[doc(hidden)]
    #[inline(always)]
    fn order_fields(&self, other: &Self) -> Option<Ordering> {
        self.order(other)
    }

    /// A kernel's `partial_cmp`.
    #[doc(hidden)]
    #[inline(always)]
    fn kernel_partial_cmp(self, other: Self) -> Called<impl Callee, Option<Ordering>>
    where
        for<'any> Self: PartialOrd,
    {
        Called::<DerivedPartialOrd<Self>, _>::marked(self.order(&other))
    }

    /// A kernel's `<` and its kin, which mean what [`Self::kernel_partial_cmp`] implies.
    #[doc(hidden)]
    #[inline(always)]
    fn kernel_compare<O: Comparison>(self, other: Self) -> bool
    where
        for<'any> Self: PartialOrd,
    {
        matches!(self.kernel_partial_cmp(other).into_result(), Some(order) if O::holds(order as i8, 0))
    }

    /// A kernel's `==`.
    #[doc(hidden)]
    #[inline(always)]
    fn kernel_eq(self, other: Self) -> Called<impl Callee, bool>
    where
        for<'any> Self: PartialEq,
    {
        Called::<DerivedEq<Self>, _>::marked(self.same(&other))
    }

    /// A kernel's `default()`.
    #[doc(hidden)]
    #[inline(always)]
    fn kernel_default() -> Called<impl Callee, Self>
    where
        for<'any> Self: Default,
    {
        Unmarked::__marked_default()
    }

    /// Gives the address of each part of an element that threads share as a whole: a scalar, or an enum.
    #[doc(hidden)]
    fn each_part(&self, _visit: &mut impl FnMut(*const u8, Exchange)) {
        unreachable!("it is no element")
    }

    /// Reads an element scalar by scalar, where another thread may be writing. Other values are never shared.
    ///
    /// # Safety
    ///
    /// `from` is valid, and any concurrent access is atomic and of the same scalars.
    #[doc(hidden)]
    unsafe fn load_relaxed(from: *mut Self) -> Self {
        // SAFETY: `from` is valid.
        unsafe { *from }
    }

    /// # Safety
    ///
    /// As for [`Self::load_relaxed`].
    #[doc(hidden)]
    unsafe fn store_relaxed(to: *mut Self, value: Self) {
        // SAFETY: `to` is valid.
        unsafe { *to = value }
    }
}

#[diagnostic::do_not_recommend]
impl<T: Value> Chosen for &mut T {}

/// A type that views can hold: a number, `bool`, [`Complex`](crate::Complex), an array or tuple of elements, or a struct or an enum with
/// [`#[derive(Element)]`](macro@crate::Element).
///
/// # Safety
///
/// Only the derive implements this. Zeroed bytes are a valid element, as is any mix of the scalars of valid ones.
#[diagnostic::on_unimplemented(
    message = "a view cannot hold `{Self}`",
    note = "elements are numbers of up to 64 bits, `bool`, `Complex`, arrays, tuples, and structs and enums that derive `Element`",
    note = "a generic type needs the bound `Element`; for an `Option`, write an enum of your own with `#[repr(u8)]`"
)]
pub unsafe trait Element: Value {}

/// What a variant of an enum in a view can hold. A race on a device may leave the bytes of another variant in it.
///
/// # Safety
///
/// Any bytes are a valid value.
#[diagnostic::on_unimplemented(
    message = "an enum in a view cannot have a field of type `{Self}`",
    note = "a race may leave another variant's bytes in the field, so it can hold only numbers, and no `bool` or enum",
    note = "use a `u8`, or one more variant"
)]
pub unsafe trait OnlyNumbers: Element {}

/// The bound that keeps an enum with fields and no integer `repr` out of views. Errors show its name.
///
/// # Safety
///
/// Nothing implements it.
#[diagnostic::on_unimplemented(
    message = "a view cannot hold `{Self}`, as Rust does not define its layout",
    note = "give the enum `#[repr(u8)]`, or a wider integer"
)]
pub unsafe trait HasIntegerRepr {}

/// Compare-and-swap for a part of an element. It returns whether `at` had the expected bits. If not, `expected` gets those
/// that it had. Each pointer is to such a part, and any concurrent access to `at` is through [`Value`]'s functions.
pub type Exchange = unsafe fn(at: *mut u8, expected: *mut u8, new: *const u8) -> bool;

pub fn element_field<S, F: Element>(_: fn(&S) -> &F) {}

pub fn value_field_type<S, F: Value>(_: fn(&S) -> &F) -> Type {
    F::ty()
}

/// The value whose scalars are all 0.
#[inline(always)]
pub(crate) fn zeros<T: Value>() -> T {
    T::from_words(&mut std::iter::repeat(0))
}

/// A value for a fault's message, which shows only numbers.
#[cold]
pub fn shown<T: Capture>(value: T) -> Option<(Scalar, u64)> {
    let mut ty = T::ty();
    while let Type::Reference { target, .. } = ty {
        ty = *target;
    }
    if let Type::Scalar(scalar) = ty { Some((scalar, gathered_words(&value)[0])) } else { None }
}
