//! Races and dangling views, which the borrow checker refuses.
use einkorn::{Result, Subview, Unmanaged, UnmanagedMut};
use einkorn::prelude::*;
use std::thread;

fn two_threads_write_one_view(space: &Space, y: &mut ViewRef<u32, 1>) {
    thread::scope(|scope| {
        scope.spawn(|| space.parallel_for("first", 0..4, kernel!(|i| y[i] = 1)));
        scope.spawn(|| y.fill(2));
    });
}

fn one_kernel_is_launched_twice(space: &Space, y: &mut ViewRef<u32, 1>) -> Result<()> {
    let clear = kernel!(|i| y[i] = 0);
    space.parallel_for("first", 0..4, clear)?;
    space.parallel_for("second", 0..4, clear)
}

fn subviews_overlap(y: &mut ViewRef<u32, 1>) -> Result<()> {
    let mut head = y.subview_mut([0..3])?;
    deep_copy(&mut head, &*y.subview([1..4])?)
}

fn plain_access_beside_atomics(space: &Space, y: &mut ViewRef<u32, 1>) -> Result<()> {
    let atomic = y.as_atomic();
    space.parallel_for("mixed", 0..4, kernel!(|i| atomic[0] += y[i]))
}

fn a_slice_beside_a_launch(space: &Space, y: &mut ViewRef<u32, 1>) -> Result<u32> {
    let elements = y.as_slice()?;
    space.parallel_for("clear", 0..4, kernel!(|i| y[i] = 0))?;
    Ok(elements[0])
}

fn a_result_goes_to_a_view_that_is_read(space: &Space, total: &mut ViewRef<u32, 0>) -> Result<()> {
    space.parallel_reduce_into("sum", 0..4, Sum, total, kernel!(|_| total[[]]))
}

fn a_resize_under_a_kernel(space: &Space, mut y: View<u32, 1>) -> Result<u32> {
    let sum = kernel!(|i| y[i]);
    y.resize([0])?;
    space.parallel_reduce("sum", 0..4, Sum, sum)
}

fn an_atomic_copy_outlives_its_view(mut y: View<u32, 1>) -> AtomicView<'static, u32, 1> {
    y.as_atomic()
}

fn a_chain_of_subviews_outlives_its_view(y: View<u32, 1>) -> Result<Subview<'static, u32, 1>> {
    y.subview([0..4])?.subview([0..2])
}

fn a_slice_dies_under_its_view(space: &Space) -> Result<Vec<u32>> {
    let elements = vec![1, 2];
    let view = Unmanaged::from_slice(space, "x", [2], &elements)?;
    drop(elements);
    view.to_vec()
}

fn a_slice_is_read_beside_its_writer(space: &Space, elements: &mut [u32]) -> Result<()> {
    let mut view = UnmanagedMut::from_slice(space, "y", [2], elements)?;
    view.fill(elements[0])
}

fn a_shared_slice_is_written(space: &Space, mut view: Unmanaged<u32, 1>) -> Result<()> {
    space.parallel_for("clear", 0..4, kernel!(|i| view[i] = 0))
}

#[derive(Capture)]
struct Pair {
    first: View<u32, 1>,
}

#[kernel_fn]
fn consume(_: View<u32, 1>) {}

#[kernel_fn]
fn drops_a_captured_view(pair: &mut Pair) {
    consume(pair.first);
}

fn main() {}
