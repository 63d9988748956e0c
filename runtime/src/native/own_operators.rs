//! A built-in reducer works field by field. These find a struct whose own operator does something else.

use crate::native::ops::{Add, Compound, Mul, Operator};
use crate::types::{Fold, gathered_words, sample_pairs};
use crate::{Max, Min, Prod, Sum, Value, fault};
use std::cmp::Ordering;
use std::marker::PhantomData;

/// Each inherent function comes before that of [`NoOperator`], if its bounds are known to hold.
pub struct Operators<T>(PhantomData<T>);

fn differs<T: Value>(own: impl Fn(T, T) -> T, fieldwise: fn(T, T) -> T) -> bool {
    let differs = |(a, b)| gathered_words(&own(a, b)) != gathered_words(&fieldwise(a, b));
    sample_pairs().into_iter().any(|pair| fault::contain(|| differs(pair)).unwrap_or(false))
}

impl<T: Fold<Sum> + Operator<Add, T, Output = T>> Operators<T> {
    pub fn adds_otherwise() -> bool {
        differs(|a: T, b| a.apply(b).into_result(), T::fold_join)
    }
}

impl<T: Fold<Sum> + Compound<Add, T>> Operators<T> {
    pub fn accumulates_otherwise() -> bool {
        let own = |mut a: T, b| {
            a.assign(b).into_result();
            a
        };
        differs(own, T::fold_join)
    }
}

impl<T: Fold<Prod> + Operator<Mul, T, Output = T>> Operators<T> {
    pub fn multiplies_otherwise() -> bool {
        differs(|a: T, b| a.apply(b).into_result(), T::fold_join)
    }
}

impl<T: Fold<Min> + Fold<Max> + PartialOrd> Operators<T> {
    /// The derived order does not count, as vectors have it, and their least parts make a box.
    pub fn orders_otherwise() -> bool {
        let is_derived = || sample_pairs::<T>().iter().all(|(a, b)| a.partial_cmp(b) == a.order_fields(b));
        let least = |a: T, b: T| match a.partial_cmp(&b) {
            Some(Ordering::Less) => a,
            Some(Ordering::Greater) => b,
            _ => <T as Fold<Min>>::fold_join(a, b),
        };
        !fault::contain(is_derived).unwrap_or(true) && differs(least, <T as Fold<Min>>::fold_join)
    }
}

pub trait NoOperator {
    fn adds_otherwise() -> bool {
        false
    }

    fn accumulates_otherwise() -> bool {
        false
    }

    fn multiplies_otherwise() -> bool {
        false
    }

    fn orders_otherwise() -> bool {
        false
    }
}

impl<T> NoOperator for Operators<T> {}
