//! The value that an iterator's `sum` starts from.

use crate::native::library::Standard;
use crate::native::ops::{Add, Operator};
use crate::slots::{Called, Callee};
use crate::types::{gathered_words, sample_pairs};
use crate::{Value, fault};
use einkorn_front::{Fact, is_small_enough};
use std::any::{TypeId, type_name};
use std::marker::PhantomData;

/// All its numbers are 0. As in std, a bare float is -0.0, which changes no other.
pub struct Zero<T>(PhantomData<T>);

impl Standard {
    #[inline(always)]
    pub fn zero_marked_kernel_fn<T: Value>() -> Called<Zero<T>, T> {
        let is_float = [TypeId::of::<f32>(), TypeId::of::<f64>()].contains(&TypeId::of::<T>());
        let word = if is_float { 1 << (8 * size_of::<T>() - 1) } else { 0 };
        Called::marked(T::from_words(&mut std::iter::repeat(word)))
    }
}

impl<T: Value + Operator<Add, T, Output = T>> Callee for Zero<T> {
    /// A type may have another zero, as a logarithm does. Adding this one to some values shows that.
    fn fact() -> Fact {
        let ty = T::ty();
        if !is_small_enough(&ty) {
            return Fact::Type(ty);
        }
        let (zero, add) = (Standard::zero_marked_kernel_fn::<T>().into_result(), |a: T, b| a.apply(b).into_result());
        // A sum is in whatever normal form the type has.
        let is_kept = |(a, b)| fault::contain(|| gathered_words(&add(zero, add(a, b))) == gathered_words(&add(a, b)));
        if sample_pairs().into_iter().all(|pair| is_kept(pair).unwrap_or(true)) {
            return Fact::Constant(ty, gathered_words(&zero), Vec::new());
        }
        let name = type_name::<T>();
        Fact::Refusal(format!("`sum` starts from zeros, which change a `{name}`; write `fold(zero, |a, b| a + b)`"))
    }
}
