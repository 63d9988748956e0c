//! A mistake inside a kernel is not reported again at its launch.
use einkorn::prelude::*;

type Line = ViewRef<f32, 1>;
type Grid = ViewRef<f32, 2>;

fn mixed_numbers<T: Real>(space: &Space, y: &mut Line, x: &ViewRef<f64, 1>, t: &mut ViewRef<T, 1>) {
    _ = space.parallel_for("floats", 0..4, kernel!(|i| y[i] = y[i] * x[i]));
    _ = space.parallel_for("integer", 0..4, kernel!(|i| y[i] = y[i] * 2));
    _ = space.parallel_for("generic", 0..4, kernel!(|i| t[i] = t[i] * 0.5));
    _ = space.parallel_for("assigned", 0..4, kernel!(|i| y[i] = i as f64));
    _ = space.parallel_for("added", 0..4, kernel!(|i| y[i] += x[i]));
}

fn wrong_ranks(space: &Space, y: &mut Line, grid: &mut Grid) {
    _ = space.parallel_for("write", 0..4, kernel!(|i| grid[i] = 1.0));
    _ = space.parallel_for("tuple", [0..4, 0..4], kernel!(|[i, j]| grid[(i, j)] = 1.0));
    _ = space.parallel_for("slice", 0..4, kernel!(|i| y[i] = grid.slice((i,))[0]));
}

fn parentheses_for_an_index(space: &Space, y: &mut Line) {
    _ = space.parallel_for("call", 0..4, kernel!(|i| y(i) = 1.0));
}

fn a_team_without_its_type(space: &Space, y: &mut Line) {
    _ = space.parallel_for("team", Teams::new(2), kernel!(|team| team.for_each(0..2, |k| y[k] = 1.0)));
}

fn host_memory(space: &Space, y: &mut Line, mut weights: Vec<f32>) {
    _ = space.parallel_for("read", 0..4, kernel!(|i| y[i] = weights[i]));
    _ = space.parallel_for("write", 0..4, kernel!(|i| weights[i] = y[i]));
}

#[derive(Clone, Copy)]
struct Generator(u32);

fn missing_derives<T: Copy>(space: &Space, y: &mut Line, generator: Generator, any: T) {
    _ = space.parallel_for("local", 0..4, kernel!(|i| y[i] = Generator(1).0 as f32));
    _ = space.parallel_for("captured", 0..4, kernel!(|_| _ = generator));
    _ = space.parallel_for("generic", 0..4, kernel!(|_| _ = any));
}

#[derive(Clone, Copy, Element)]
struct Metres(f32);

#[kernel_fn]
impl std::ops::AddAssign for Metres {
    fn add_assign(&mut self, other: Self) {
        self.0 += other.0;
    }
}

fn missing_operators(space: &Space, a: Metres, tally: AtomicView<Metres, 1>) {
    _ = space.parallel_for("equal", 0..4, kernel!(|_| _ = a == a));
    _ = space.parallel_for("less", 0..4, kernel!(|_| _ = a < a));
    _ = space.parallel_for("atomic", 0..4, kernel!(|_| tally[0] += a));
}

fn main() {}
