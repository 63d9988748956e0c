//! The methods of `Ordering`.

use einkorn_macros::kernel_library;
use std::cmp::Ordering;

#[kernel_library(OrderingMethods)]
impl Ordering {
    fn is_eq(self) -> bool {
        matches!(self, Ordering::Equal)
    }

    fn is_ne(self) -> bool {
        !matches!(self, Ordering::Equal)
    }

    fn is_lt(self) -> bool {
        matches!(self, Ordering::Less)
    }

    fn is_ge(self) -> bool {
        !matches!(self, Ordering::Less)
    }

    fn is_gt(self) -> bool {
        matches!(self, Ordering::Greater)
    }

    fn is_le(self) -> bool {
        !matches!(self, Ordering::Greater)
    }

    fn reverse(self) -> Ordering {
        0_i8.cmp(&(self as i8))
    }

    fn then(self, other: Ordering) -> Ordering {
        if self.is_eq() { other } else { self }
    }

    fn then_with<F: FnOnce() -> Ordering>(self, make: F) -> Ordering {
        if self.is_eq() { make() } else { self }
    }
}
