//! Rust coerces a reference where the IR does not, and as a trait object a value could run the user's own `Deref`.

use crate::{BEYOND, threads};
use einkorn::prelude::*;
use einkorn::{ErrorKind, Result};
use std::ops::Deref;

trait Opaque {}

impl Opaque for usize {}

impl Deref for dyn Opaque {
    type Target = usize;

    fn deref(&self) -> &usize {
        &BEYOND
    }
}

type Hidden = dyn Opaque;

#[kernel_fn]
fn through_a_parameter(index: &Hidden) -> usize {
    **index
}

#[kernel_fn]
fn through_a_generic_parameter<T: Deref<Target = usize> + ?Sized>(index: &T) -> usize {
    **index
}

#[kernel_fn]
impl dyn Opaque {
    fn through_a_receiver(&self) -> usize {
        **self
    }
}

#[kernel_fn]
fn through_a_variable(index: usize) -> usize {
    let (hidden, _): (&Hidden, _) = (&index, 0);
    **hidden
}

#[kernel_fn]
fn a_slice_fails_a_pattern_that_its_array_would_pass(pair: [usize; 2]) -> usize {
    let &[_]: &[usize] = &pair else { return BEYOND };
    0
}

#[test]
fn dyn_behind_an_alias_is_refused() -> Result<()> {
    assert_each_fails!(Unsupported, |x| [
        |i| x[through_a_parameter(&i)],
        |i| x[through_a_generic_parameter::<Hidden>(&i)],
        |i| x[Hidden::through_a_receiver(&i)],
        |i| x[through_a_variable(i)],
        |i| x[(|index: &Hidden| **index)(&i)],
    ]);
    Ok(())
}

#[test]
fn a_slice_keeps_the_length_of_its_array() -> Result<()> {
    assert_each_fails!(Fault, |x| [|i| x[a_slice_fails_a_pattern_that_its_array_would_pass([i, i])]]);
    Ok(())
}
