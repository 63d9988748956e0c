//! Plain data: what kernels compute with and what views hold.

use super::comparison::Comparison;
use super::{Capture, Chosen, Type, gathered_words};
use crate::slots::{Called, Callee};
use einkorn_front::{Fact, Intrinsic, is_small_enough};
use einkorn_ir::{Binary, Scalar};
use std::any::type_name;
use std::cmp::Ordering;
use std::marker::PhantomData;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// A type that kernels compute with: an [`Element`], or an `Option`, array or tuple of values.
///
/// # Safety
///
/// Only [`#[derive(Element)]`](macro@crate::Element) implements this.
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

    /// What `derive(Default)` would give.
    #[doc(hidden)]
    #[inline(always)]
    fn blank() -> Self {
        zeros()
    }

    /// What `derive(PartialEq)` would give.
    #[doc(hidden)]
    fn same(&self, other: &Self) -> bool;

    /// What `derive(PartialOrd)` would give.
    #[doc(hidden)]
    fn order(&self, other: &Self) -> Option<Ordering>;

    /// A kernel's `partial_cmp`.
    #[doc(hidden)]
    #[inline(always)]
    fn kernel_partial_cmp(self, other: Self) -> Called<impl Callee, Option<Ordering>>
    where
        for<'any> Self: PartialOrd,
    {
        Unmarked::__marked_partial_cmp(&self, &other)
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
        Unmarked::__marked_eq(&self, &other)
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
    note = "elements are numbers of up to 64 bits, `bool`, `Complex`, arrays, tuples, and structs and enums that derive `Element`"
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

/// `==`, `partial_cmp` and `default()` for a type with no marked `impl` of them. They mean what the derives would.
///
/// No macro can see whether the type's own `impl` is derived, and a kernel cannot run it. So the first launch tries it,
/// and refuses the kernel if it differs.
pub trait Unmarked: Value {
    #[inline(always)]
    fn __marked_eq(&self, other: &Self) -> Called<DerivedEq<Self>, bool> {
        Called::marked(self.same(other))
    }

    #[inline(always)]
    fn __marked_partial_cmp(&self, other: &Self) -> Called<DerivedPartialOrd<Self>, Option<Ordering>> {
        Called::marked(self.order(other))
    }

    #[inline(always)]
    fn __marked_default() -> Called<DerivedDefault<Self>, Self> {
        Called::marked(Self::blank())
    }
}

impl<T: Value> Unmarked for T {}

pub struct DerivedEq<T>(PhantomData<T>);
pub struct DerivedPartialOrd<T>(PhantomData<T>);
pub struct DerivedOrd<T>(PhantomData<T>);
pub struct DerivedDefault<T>(PhantomData<T>);

fn not_derived(name: &str, ty: &str) -> Fact {
    Fact::Refusal(format!(
        "the `{name}` of `{ty}` is not the derived one, or holds one that is not; give that very type an `impl {name}` with `#[kernel_fn]`, for all its generic parameters"
    ))
}

impl<T: Value + Default> Callee for DerivedDefault<T> {
    fn fact() -> Fact {
        if !is_small_enough(&T::ty()) {
            return Fact::Type(T::ty());
        }
        match gathered_words(&T::blank()) {
            words if words == gathered_words(&T::default()) => Fact::Constant(T::ty(), words),
            _ => not_derived("Default", type_name::<T>()),
        }
    }
}

impl<T: Value + PartialEq> Callee for DerivedEq<T> {
    fn fact() -> Fact {
        match agrees(|a: T, b: T| (a == b) == a.same(&b)) {
            true => Fact::Intrinsic(Intrinsic::Binary(Binary::Eq)),
            false => not_derived("PartialEq", type_name::<T>()),
        }
    }
}

impl<T: Value + PartialOrd> Callee for DerivedPartialOrd<T> {
    fn fact() -> Fact {
        match agrees(|a: T, b: T| a.partial_cmp(&b) == a.order(&b)) {
            true => Fact::Intrinsic(Intrinsic::Order { partial: true }),
            false => not_derived("PartialOrd", type_name::<T>()),
        }
    }
}

impl<T: Value + Ord> Callee for DerivedOrd<T> {
    fn fact() -> Fact {
        match agrees(|a: T, b: T| Some(a.cmp(&b)) == a.order(&b)) {
            true => Fact::Intrinsic(Intrinsic::Order { partial: false }),
            false => Fact::Refusal(format!(
                "the `Ord` of `{}` is not the derived one; mark its `impl PartialOrd` with `#[kernel_fn]`, and call `partial_cmp`",
                type_name::<T>()
            )),
        }
    }
}

/// A type that is too large is refused elsewhere.
fn agrees<T: Value>(test: fn(T, T) -> bool) -> bool {
    let (ty, value) = (T::ty(), |words: &[u64]| T::from_words(&mut words.iter().copied()));
    let tried = || always(&ty, &|a, b| test(value(a), value(b)));
    !is_small_enough(&ty) || catch_unwind(AssertUnwindSafe(tried)).unwrap_or(false)
}

/// Whether `agrees` holds for pairs of values that differ in one scalar or in all, as a tolerance, a modulus, a
/// ratio or a field that is left out would notice.
fn always(ty: &Type, agrees: &dyn Fn(&[u64], &[u64]) -> bool) -> bool {
    const NUMBERS: [f64; 14] =
        [0.0, 1.0, 2.0, 3.0, -1.0, -0.0, 1.000_000_2, 1e-30, 4.0, 7.0, 256.0, 360.0, 65_536.0, f64::NAN];
    const TRIED: usize = 64;
    let scalars = ty.scalars();
    let word = |ty: Scalar, number: f64| if ty.is_float() { ty.float(number) } else { ty.wrap(number as i128) };
    let all = |number: f64| Vec::from_iter(scalars.iter().map(|&ty| word(ty, number)));
    NUMBERS[..4].iter().map(|&base| all(base)).all(|base| {
        NUMBERS.iter().all(|&number| {
            let mut positions = (0..scalars.len()).step_by(scalars.len().div_ceil(TRIED).max(1));
            agrees(&base, &all(number))
                && positions.all(|position| {
                    let mut other = base.clone();
                    other[position] = word(scalars[position], number);
                    // With the last scalar moved the other way, an order that ranks the fields differently shows.
                    let mut opposed = base.clone();
                    opposed[scalars.len() - 1] = word(scalars[scalars.len() - 1], number);
                    agrees(&base, &other) && agrees(&other, &other) && agrees(&opposed, &other)
                })
        })
    })
}
