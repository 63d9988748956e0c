//! The methods of ranges.

use crate::Number;
use einkorn_macros::kernel_library;
use std::ops::{Range, RangeInclusive};

#[kernel_library(RangeMethods)]
impl<T: Number> Range<T> {
    fn contains(&self, value: &T) -> bool {
        self.start <= *value && *value < self.end
    }

    fn is_empty(&self) -> bool {
        !(self.start < self.end)
    }

    fn len(&self) -> usize {
        if self.is_empty() { 0 } else { usize::cast(self.end) - usize::cast(self.start) }
    }
}

#[kernel_library(InclusiveMethods)]
impl<T: Number> RangeInclusive<T> {
    fn contains(&self, value: &T) -> bool {
        let (start, end) = self.ends();
        start <= *value && *value <= end
    }
}
