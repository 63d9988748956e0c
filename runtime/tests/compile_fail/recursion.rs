//! Recursion that the macros cannot see, as each sees one function.
use einkorn::prelude::*;

#[kernel_fn]
fn is_even(n: u32) -> bool {
    n == 0 || is_odd(n - 1)
}

#[kernel_fn]
fn is_odd(n: u32) -> bool {
    n != 0 && is_even(n - 1)
}

#[derive(Clone, Copy, Element)]
struct Steps(u32);

#[kernel_fn]
impl Steps {
    fn count(self) -> u32 {
        if self.0 == 0 { 0 } else { 1 + Steps(self.0 - 1).count() }
    }
}

fn main() {}
