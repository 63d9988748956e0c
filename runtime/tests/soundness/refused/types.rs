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
fn through_an_option(index: usize) -> usize {
    if let Some(hidden) = Some::<&Hidden>(&index) { **hidden } else { 0 }
}

fn interior_mutability(cell: Cell<usize>) {
    _ = kernel!(|_| _ = &cell);
}

fn a_launch_from_inside_a_launch(space: &Space) {
    _ = kernel!(|_| _ = space.fence());
}

fn main() {}
