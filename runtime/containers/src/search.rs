//! Binary search, for kernels and for host code with a host view.

use einkorn::prelude::*;

/// The first of `start..end` that fails `is_before`, or `end`. Whatever the test says, the result lies in `start..=end`.
#[kernel_fn]
pub(crate) fn boundary<I: Integer>(start: I, end: I, is_before: impl Fn(I) -> bool) -> I {
    let (mut low, mut high) = (start, end);
    while low < high {
        let middle = low + ((high - low) >> 1_usize);
        if is_before(middle) {
            low = middle + I::ONE;
        } else {
            high = middle;
        }
    }
    low
}

/// The number of elements that pass `is_before`, which must all come before those that fail it.
#[kernel_fn]
pub fn partition_point<T: Element>(items: &ViewRef<T, 1>, is_before: impl Fn(T) -> bool) -> usize {
    boundary(0, items.len(), |at: usize| is_before(items[at]))
}

/// The position of the first element of an ascending view that is not less than `value`, or else its length.
#[kernel_fn]
pub fn lower_bound<T: Element + PartialOrd>(sorted: &ViewRef<T, 1>, value: T) -> usize {
    partition_point(sorted, |item: T| item < value)
}

/// The position of the first element of an ascending view that is greater than `value`, or else its length.
#[kernel_fn]
pub fn upper_bound<T: Element + PartialOrd>(sorted: &ViewRef<T, 1>, value: T) -> usize {
    partition_point(sorted, |item: T| item <= value)
}

/// `Ok` with the first position of `value` in an ascending view, or `Err` with the position at which it would go.
#[kernel_fn]
pub fn binary_search<T: Element + PartialOrd>(sorted: &ViewRef<T, 1>, value: T) -> Result<usize, usize> {
    let at = lower_bound(sorted, value);
    if at < sorted.len() && sorted[at] == value { Ok(at) } else { Err(at) }
}
