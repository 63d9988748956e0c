//! `==`, `partial_cmp`, `cmp` and `default()` in kernels.
//!
//! For a type with no marked `impl` they mean what the derives would. No macro can see whether the type's own `impl` is
//! derived, and a kernel cannot run it. So the first launch tries it, and refuses the kernel if it differs.

use crate::slots::{Called, Callee};
use crate::types::{Type, Value, gathered_words};
use einkorn_front::{Comparer, Fact, Intrinsic, is_small_enough};
use einkorn_ir::{Binary, Scalar};
use std::any::type_name;
use std::cmp::Ordering;
use std::marker::PhantomData;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// What a type of the user's has in the place of the inherent functions that a marked `impl` would give it.
pub trait Unmarked: Value {
    #[inline(always)]
    fn __marked_eq(&self, other: &Self) -> Called<NotMarked, bool> {
        Called::marked(self.same_fields(other))
    }

    #[inline(always)]
    fn __marked_partial_cmp(&self, other: &Self) -> Called<NotMarked, Option<Ordering>> {
        Called::marked(self.order_fields(other))
    }

    #[inline(always)]
    fn __marked_default() -> Called<DerivedDefault<Self>, Self> {
        Called::marked(Self::blank_fields())
    }
}

impl<T: Value> Unmarked for T {}

pub struct NotMarked;

impl Callee for NotMarked {
    fn fact() -> Fact {
        Fact::Nothing
    }
}

/// A search of a type for its marked `eq`s, or its marked `partial_cmp`s.
pub struct Survey {
    is_order: bool,
    /// Whether it has met a type of the user's that is taken to have the derived one.
    has_unmarked: bool,
}

impl Survey {
    /// The comparer of a type of the user's, from calls of the two functions of [`Unmarked`], which never run.
    pub fn own<T, E: Callee, O: Callee>(
        &mut self,
        _: impl Fn(T) -> (Called<E, bool>, Called<O, Option<Ordering>>),
        parts: impl FnOnce(&mut Self) -> Comparer,
    ) -> Comparer {
        if let Fact::Helper(marked) = if self.is_order { O::fact() } else { E::fact() } {
            return Comparer::Helper(marked);
        }
        self.has_unmarked = true;
        parts(self)
    }

    pub fn field<S, F: Value>(&mut self, _: fn(&S) -> &F) -> Comparer {
        F::comparer(self)
    }
}

pub struct DerivedEq<T>(PhantomData<T>);
pub struct DerivedPartialOrd<T>(PhantomData<T>);
pub struct DerivedOrd<T>(PhantomData<T>);
pub struct DerivedDefault<T>(PhantomData<T>);

fn not_derived(name: &str, ty: &str) -> Fact {
    Fact::Refusal(format!(
        "the `{name}` of `{ty}` is not the derived one, or holds one that is not; put `#[kernel_fn]` on the `impl {name}` that is written by hand, and write it for all the type's generic parameters"
    ))
}

impl<T: Value + Default> Callee for DerivedDefault<T> {
    fn fact() -> Fact {
        if !is_small_enough(&T::ty()) {
            return Fact::Type(T::ty());
        }
        match gathered_words(&T::blank()) {
            words if words == gathered_words(&T::default()) => Fact::Constant(T::ty(), words, Vec::new()),
            _ => not_derived("Default", type_name::<T>()),
        }
    }
}

impl<T: Value + PartialEq> Callee for DerivedEq<T> {
    fn fact() -> Fact {
        comparison(Intrinsic::Binary(Binary::Eq), T::same, |a, b| a == b)
            .unwrap_or_else(|| not_derived("PartialEq", type_name::<T>()))
    }
}

impl<T: Value + PartialOrd> Callee for DerivedPartialOrd<T> {
    fn fact() -> Fact {
        comparison(Intrinsic::Order { partial: true }, T::order, T::partial_cmp)
            .unwrap_or_else(|| not_derived("PartialOrd", type_name::<T>()))
    }
}

impl<T: Value + Ord> Callee for DerivedOrd<T> {
    fn fact() -> Fact {
        comparison(Intrinsic::Order { partial: false }, T::order, |a, b| Some(a.cmp(b))).unwrap_or_else(|| {
            Fact::Refusal(format!(
                "the `Ord` of `{}` is not the derived one; mark its `impl PartialOrd` with `#[kernel_fn]`, and have the two agree",
                type_name::<T>()
            ))
        })
    }
}

/// The fact of a comparison, unless what `kernels` compute is found to differ from the type's `own` method.
fn comparison<T: Value, R: PartialEq>(
    intrinsic: Intrinsic,
    kernels: fn(&T, &T) -> R,
    own: fn(&T, &T) -> R,
) -> Option<Fact> {
    let mut survey = Survey { is_order: matches!(intrinsic, Intrinsic::Order { .. }), has_unmarked: false };
    let (comparer, ty) = (T::comparer(&mut survey), T::ty());
    let is_assumed = survey.has_unmarked || intrinsic == Intrinsic::Order { partial: false };
    let may_abort = cfg!(panic = "abort") && !matches!(comparer, Comparer::Scalars);
    // A type that is too large is refused elsewhere.
    if is_assumed && !may_abort && is_small_enough(&ty) {
        let agrees = |a: &[u64], b: &[u64]| {
            let [a, b] = [a, b].map(|words| T::from_words(&mut words.iter().copied()));
            // A marked method may rightly fault on values that its program never makes.
            let Ok(expected) = crate::fault::contain(|| kernels(&a, &b)) else { return true };
            expected == own(&a, &b)
        };
        catch_unwind(AssertUnwindSafe(|| always(&ty, &agrees))).unwrap_or(false).then_some(())?;
    }
    Some(match comparer {
        Comparer::Scalars => Fact::Intrinsic(intrinsic),
        comparer => Fact::Compared(intrinsic, comparer),
    })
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
