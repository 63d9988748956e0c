//! std's `Result`, as the derive would describe it.

use super::{Arguments, Capture, Chosen, Comparer, Kind, Survey, Tags, Type, Value, total_words, zeros};
use einkorn_ir::Scalar;
use std::cmp::Ordering;

const TAGS: Tags = Tags { scalar: Scalar::U32, variants: &[("Ok", 0), ("Err", 1)] };

// SAFETY: a tag, and then the words of both variants.
unsafe impl<T: Value, E: Value> Capture for Result<T, E> {
    const WORDS: Option<usize> = total_words(&[Some(1), T::WORDS, E::WORDS]);
    type Storage = ();

    fn ty() -> Type {
        TAGS.ty::<Self>([T::ty(), E::ty()].map(|field| Type::record::<Self>(Kind::Struct(&["0"]), [(0, field)])).into())
    }

    fn gather(&self, into: &mut Arguments) {
        into.push(self.is_err().into());
        match self {
            Ok(value) => value.gather(into),
            Err(_) => into.push_zeros(T::WORDS),
        }
        match self {
            Ok(_) => into.push_zeros(E::WORDS),
            Err(error) => error.gather(into),
        }
    }

    fn each_variant(visit: &mut dyn FnMut(&'static str, Option<&Self>)) {
        visit("Ok", Some(&Ok(zeros())));
        visit("Err", Some(&Err(zeros())));
    }
}

// SAFETY: it is no element, so it is never shared between threads while written.
unsafe impl<T: Value, E: Value> Value for Result<T, E> {
    const HAS_FLOAT: bool = T::HAS_FLOAT || E::HAS_FLOAT;

    #[inline]
    fn from_words(words: &mut impl Iterator<Item = u64>) -> Self {
        let tag = words.next();
        [Ok(T::from_words(words)), Err(E::from_words(words))][TAGS.position(tag)]
    }

    fn comparer(survey: &mut Survey) -> Comparer {
        let [ok, error] = [T::comparer(survey), E::comparer(survey)].map(|field| Comparer::of_parts(vec![field]));
        Comparer::of_parts(vec![Comparer::Scalars, ok, error])
    }

    #[inline(always)]
    fn same(&self, other: &Self) -> bool {
        match (self, other) {
            (Ok(a), Ok(b)) => a.same(b),
            (Err(a), Err(b)) => a.same(b),
            _ => false,
        }
    }

    #[inline(always)]
    fn order(&self, other: &Self) -> Option<Ordering> {
        match (self, other) {
            (Ok(a), Ok(b)) => a.order(b),
            (Err(a), Err(b)) => a.order(b),
            _ => self.is_err().order(&other.is_err()),
        }
    }
}

#[diagnostic::do_not_recommend]
impl<T: Value, E: Value> Chosen for Result<T, E> {}
