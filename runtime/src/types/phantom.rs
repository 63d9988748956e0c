//! std's `PhantomData`, which is a struct with no fields.

use super::{Arguments, Capture, Chosen, Comparer, Element, Exchange, Kind, OnlyNumbers, Survey, Type, Value};
use std::cmp::Ordering;
use std::marker::PhantomData;

// SAFETY: it has no words.
unsafe impl<T: ?Sized + Sync> Capture for PhantomData<T> {
    const WORDS: Option<usize> = Some(0);
    type Storage = ();

    fn ty() -> Type {
        Type::record::<Self>(Kind::Struct(&[]), [])
    }

    fn gather(&self, _: &mut Arguments) {}
}

// SAFETY: it has no bytes.
unsafe impl<T: ?Sized + Send + Sync + 'static> Value for PhantomData<T> {
    const HAS_FLOAT: bool = false;

    fn from_words(_: &mut impl Iterator<Item = u64>) -> Self {
        Self
    }

    fn comparer(_: &mut Survey) -> Comparer {
        Comparer::Scalars
    }

    fn same(&self, _: &Self) -> bool {
        true
    }

    fn order(&self, _: &Self) -> Option<Ordering> {
        Some(Ordering::Equal)
    }

    fn each_part(&self, _: &mut impl FnMut(*const u8, Exchange)) {}
}

impl<T: ?Sized + Sync> Chosen for PhantomData<T> {}

// SAFETY: it has no bytes.
unsafe impl<T: ?Sized + Send + Sync + 'static> Element for PhantomData<T> {}
// SAFETY: it has no bytes.
unsafe impl<T: ?Sized + Send + Sync + 'static> OnlyNumbers for PhantomData<T> {}
