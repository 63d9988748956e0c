//! The methods that take an iterator's items.

use super::steps::Steps;
use crate::Value;
use crate::native::library::Standard;
use crate::native::ops::{Add, Mul, Operator};
use crate::types::{Chosen, Product};
use einkorn_macros::kernel_library;
use std::cmp::Ordering;

/// A `T`, or a reference to one.
#[diagnostic::on_unimplemented(
    message = "items of type `{Self}` do not add up to `{T}`",
    note = "convert each with `map`"
)]
#[kernel_library]
pub trait Holds<T>: Copy {
    fn __value(item: Self) -> T;
}

#[kernel_library]
impl<T: Value> Holds<T> for T {
    fn __value(item: T) -> T {
        item
    }
}

#[kernel_library]
impl<T: Value> Holds<T> for &T {
    fn __value(item: Self) -> T {
        *item
    }
}

#[kernel_library]
pub trait Consumers: Steps {
    fn for_each<F: FnMut(Self::Item)>(self, mut visit: F) {
        for item in self {
            visit(item);
        }
    }

    fn fold<B: Value, F: FnMut(B, Self::Item) -> B>(self, first: B, mut join: F) -> B {
        let mut total = first;
        for item in self {
            total = join(total, item);
        }
        total
    }

    fn reduce<F: FnMut(Self::Item, Self::Item) -> Self::Item>(self, mut join: F) -> Option<Self::Item>
    where
        Self::Item: Chosen + Copy,
    {
        let mut total = None;
        for item in self {
            total = Some(if let Some(earlier) = total { join(earlier, item) } else { item });
        }
        total
    }

    fn sum<T: Value + Operator<Add, T, Output = T>>(self) -> T
    where
        Self::Item: Holds<T>,
    {
        self.__add_to(Standard::zero())
    }

    fn __add_to<T: Value + Operator<Add, T, Output = T>>(self, mut total: T) -> T
    where
        Self::Item: Holds<T>,
    {
        for item in self {
            total = total + <Self::Item as Holds<T>>::__value(item);
        }
        total
    }

    fn product<T: Product + Operator<Mul, T, Output = T>>(self) -> T
    where
        Self::Item: Holds<T>,
    {
        let mut total = T::EMPTY_PRODUCT;
        for item in self {
            total = total * <Self::Item as Holds<T>>::__value(item);
        }
        total
    }

    fn count(self) -> usize {
        let mut count = 0;
        for _ in self {
            count += 1;
        }
        count
    }

    fn any<F: FnMut(Self::Item) -> bool>(self, mut test: F) -> bool {
        for item in self {
            if test(item) {
                return true;
            }
        }
        false
    }

    fn all<F: FnMut(Self::Item) -> bool>(self, mut test: F) -> bool {
        !self.any(|item| !test(item))
    }

    fn position<F: FnMut(Self::Item) -> bool>(self, mut test: F) -> Option<usize> {
        let mut count = 0;
        for item in self {
            if test(item) {
                return Some(count);
            }
            count += 1;
        }
        None
    }

    fn find<F: FnMut(&Self::Item) -> bool>(self, mut test: F) -> Option<Self::Item>
    where
        Self::Item: Chosen,
    {
        for item in self {
            if test(&item) {
                return Some(item);
            }
        }
        None
    }

    fn find_map<U: Chosen, F: FnMut(Self::Item) -> Option<U>>(self, mut change: F) -> Option<U> {
        for item in self {
            if let Some(found) = change(item) {
                return Some(found);
            }
        }
        None
    }

    fn next(self) -> Option<Self::Item>
    where
        Self::Item: Chosen,
    {
        self.find(|_| true)
    }

    fn nth(self, count: usize) -> Option<Self::Item>
    where
        Self::Item: Chosen,
    {
        self.skip(count).next()
    }

    fn last(self) -> Option<Self::Item>
    where
        Self::Item: Chosen + Copy,
    {
        self.reduce(|_, later| later)
    }

    fn min_by<F: FnMut(&Self::Item, &Self::Item) -> Ordering>(self, mut compare: F) -> Option<Self::Item>
    where
        Self::Item: Chosen + Copy,
    {
        self.reduce(|a, b| if compare(&a, &b).is_gt() { b } else { a })
    }

    fn max_by<F: FnMut(&Self::Item, &Self::Item) -> Ordering>(self, mut compare: F) -> Option<Self::Item>
    where
        Self::Item: Chosen + Copy,
    {
        self.reduce(|a, b| if compare(&a, &b).is_gt() { a } else { b })
    }

    fn min_by_key<K: Value + Ord, F: FnMut(&Self::Item) -> K>(self, mut key: F) -> Option<Self::Item>
    where
        Self::Item: Chosen + Copy,
    {
        Some(self.map(|item| (key(&item), item)).reduce(|a, b| if b.0 < a.0 { b } else { a })?.1)
    }

    fn max_by_key<K: Value + Ord, F: FnMut(&Self::Item) -> K>(self, mut key: F) -> Option<Self::Item>
    where
        Self::Item: Chosen + Copy,
    {
        Some(self.map(|item| (key(&item), item)).reduce(|a, b| if b.0 < a.0 { a } else { b })?.1)
    }

    fn min<K: Value + Ord>(self) -> Option<Self::Item>
    where
        Self::Item: Holds<K> + Chosen,
    {
        self.min_by_key(|item| <Self::Item as Holds<K>>::__value(*item))
    }

    fn max<K: Value + Ord>(self) -> Option<Self::Item>
    where
        Self::Item: Holds<K> + Chosen,
    {
        self.max_by_key(|item| <Self::Item as Holds<K>>::__value(*item))
    }
}

impl<S: Steps> Consumers for S {}
