//! What the type checker refuses.
use einkorn::prelude::*;

#[kernel_fn]
fn increment(count: &mut u32) {
    *count += 1;
}

fn borrows_a_captured_scalar_mutably(space: &Space, mut count: u32) {
    _ = space.parallel_for("count", 0..4, kernel!(|_| increment(&mut count)));
}

fn writes_to_a_captured_array(space: &Space, mut counts: [u32; 4]) {
    _ = space.parallel_for("count", 0..4, kernel!(|i| counts[i] += 1));
}

fn nested_closure_assigns_to_an_outer_array(space: &Space) {
    _ = space.parallel_for("fill", Teams::new(4), kernel!(|team: Team| {
        let mut row = [0; 8];
        team.for_each(0..8, |k| row[k] = k);
    }));
}

trait Length {
    fn len(&self) -> usize {
        usize::MAX
    }
}

impl Length for u32 {}

fn takes_len_from_its_own_trait(space: &Space, x: &ViewRef<u32, 1>) {
    _ = space.parallel_reduce("len", 0..4, Sum, kernel!(|i| x[i].len()));
}

fn swaps_two_views(a: &mut ViewRef<f64, 1>, b: &mut ViewRef<f64, 1>) {
    std::mem::swap(a, b);
}

#[derive(Clone, Copy, Element)]
struct Metres(f64);

impl std::ops::Deref for Metres {
    type Target = f64;

    fn deref(&self) -> &f64 {
        &self.0
    }
}

fn prints_what_it_cannot(space: &Space, x: &ViewRef<f64, 1>) {
    _ = space.parallel_for("view", 0..4, kernel!(|_| println!("{x:?}")));
    _ = space.parallel_for("float", 0..4, kernel!(|i| println!("{}", (i, x[i]))));
}

fn indexes_one_dimension_at_a_time(space: &Space, u: &ViewRef<f64, 2>) {
    _ = space.parallel_reduce("column", 0..4, Sum, kernel!(|i| u[i][0]));
}

fn mixes_two_types_of_number(x: &ViewRef<f64, 1>, scale: f32) {
    _ = kernel!(|i| {
        let first = x[0];
        first + x[i] * scale
    });
}

fn main() {}
