//! The generated kernels, and the functions that they call.

use crate::case::{Case, observe, shown};
use crate::inputs::{Inputs, tame};
use einkorn::Result;
use einkorn::prelude::*;

#[kernel_fn]
fn advance<T: Integer>(state: &mut T) -> T {
    *state = *state * T::cast(5) + T::ONE;
    *state
}

#[kernel_fn]
fn exchange<T: Element>(new: T, place: &mut T) -> T {
    let old = *place;
    *place = new;
    old
}

pub use generated::{CASES, SEED};

#[allow(unused, overflowing_literals, clippy::all)]
mod generated {
    use super::*;

    type Same<T> = T;

    include!(concat!(env!("OUT_DIR"), "/kernels.rs"));
}
