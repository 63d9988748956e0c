//! Types that would let a kernel run the user's host code, or change behind its back.
use einkorn::prelude::*;
use std::cell::Cell;
use std::ops::Deref;

trait Opaque {}

impl Opaque for usize {}

impl Deref for dyn Opaque {
    type Target = usize;

    fn deref(&self) -> &usize {
        &999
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
fn through_an_option(index: usize) -> usize {
    if let Some(hidden) = Some::<&Hidden>(&index) { **hidden } else { 0 }
}

#[kernel_fn]
fn a_slice_fails_a_pattern_that_its_array_would_pass(pair: [usize; 2]) -> usize {
    let &[_]: &[usize] = &pair else { return 999 };
    0
}

fn interior_mutability(cell: Cell<usize>) {
    _ = kernel!(|_| _ = &cell);
}

fn a_launch_from_inside_a_launch(space: &Space) {
    _ = kernel!(|_| _ = space.fence());
}

fn main() {}
