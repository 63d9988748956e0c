//! Each row of "What it lacks" in docs/kernel-language.md, in its order.
use einkorn::prelude::*;

fn a_vec_of_numbers(weights: Vec<f64>) {
    _ = kernel!(|i| weights[i]);
}

fn a_new_vec() {
    _ = kernel!(|i| vec![i; 3][0]);
}

fn collect() {
    _ = kernel!(|i| (0..i).collect::<Vec<_>>().len());
}

fn text() {
    _ = kernel!(|_| "four".len());
}

fn captured_text(name: String) {
    _ = kernel!(|_| _ = &name);
}

fn plain(value: f64) -> f64 {
    value
}

fn a_plain_function() {
    _ = kernel!(|_| plain(1.0));
}

#[derive(Clone, Copy, Element)]
struct Clock(u32);

impl Clock {
    fn hours(self) -> u32 {
        self.0 / 60
    }
}

fn a_plain_method(clocks: View<Clock, 1>) {
    _ = kernel!(|i| clocks[i].hours());
}

#[macro_export]
macro_rules! twice {
    ($value:expr) => {
        2 * $value
    };
}

fn a_macro() {
    _ = kernel!(|i| twice!(i));
}

#[kernel_fn]
fn factorial(n: u32) -> u32 {
    if n == 0 { 1 } else { n * factorial(n - 1) }
}

#[kernel_fn]
fn a_dyn_parameter(f: &dyn Fn(usize) -> f64) -> f64 {
    f(0)
}

fn a_captured_dyn(f: &dyn Fn(usize) -> f64) {
    _ = kernel!(|_| _ = f);
}

impl Iterator for Clock {
    type Item = u32;
    fn next(&mut self) -> Option<u32> {
        None
    }
}

fn an_iterator_of_your_own() {
    _ = kernel!(|_| for _ in Clock(0) {});
}

fn a_view_in_a_box(boxed: Box<View<f64, 1>>) {
    _ = kernel!(|i| boxed[i]);
}

#[kernel_fn]
fn a_closure_that_writes_in_a_team(team: &Team, mut write: impl FnMut(usize)) {
    team.for_each(0..4, |k| write(k));
}

fn a_named_closure_in_a_team(mut y: View<usize, 1>) {
    _ = kernel!(|team: Team| {
        let write = |k: usize| y[k] = k;
        team.for_each(0..4, write)
    });
}

fn a_variable_given_another_view(a: View<f64, 1>, b: View<f64, 1>) {
    _ = kernel!(|i| {
        let mut source = &a;
        source = &b;
        source[i]
    });
}

fn a_part_of_an_array(a: [u32; 4]) {
    _ = kernel!(|_| (&a[1..3]).len());
}

fn windows(a: [u32; 4]) {
    _ = kernel!(|_| a.windows(2).count());
}

fn chunks(a: View<u32, 1>) {
    _ = kernel!(|_| a.chunks(2).count());
}

fn flat_map() {
    _ = kernel!(|i| (0..i).flat_map(|j| 0..j).count());
}

fn subview(a: View<u32, 1>) {
    _ = kernel!(|i| a.subview([0..i]).unwrap()[0]);
}

fn as_atomic(mut a: View<u32, 1>) {
    _ = kernel!(|i| a.as_atomic().fetch_add(i, 1));
}

fn a_barrier() {
    _ = kernel!(|team: Team| team.barrier());
}

fn a_guard_that_changes_something() {
    _ = kernel!(|mut k| match k { _ if { k = 5; false } => 0, j => j });
}

fn cfg() {
    _ = kernel!(|i| match i { #[cfg(any())] 0 => 1, _ => 2 });
    _ = kernel!(|_| cfg!(debug_assertions));
}

fn a_new_reducer() {
    _ = kernel!(|team: Team| team.reduce(0..4, reducer!(0, |a, b| a ^ b), |k| k));
}

fn main() {}
