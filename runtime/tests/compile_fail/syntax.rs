//! What the macros refuse by themselves.
#![allow(unconditional_recursion, unused_variables)]
use einkorn::prelude::*;

fn assigns_to_a_captured_scalar(space: &Space, x: &ViewRef<f64, 1>) {
    let mut total = 0.0;
    _ = space.parallel_for("sum", 0..4, kernel!(|i| total += x[i]));
}

fn nested_closure_assigns_to_an_outer_scalar(space: &Space) {
    _ = space.parallel_for("sum", Teams::new(4), kernel!(|team: Team| {
        let mut total = 0;
        team.for_each(0..8, |k| total += k);
    }));
}

fn first_closure_of_a_scan_writes(space: &Space, y: &mut ViewRef<u32, 1>) {
    _ = space.parallel_scan("scan", 0..4, Sum, kernel!(|i| { y[i] = 0; 1 }, |i, before| y[i] = before));
}

fn misplaced_prints(space: &Space) {
    _ = space.parallel_for("format", 0..4, kernel!(|i| println!(i)));
    _ = space.parallel_for("missing", 0..4, kernel!(|i| println!("{i} {} {:q}", i, i)));
    _ = space.parallel_scan("scan", 0..4, Sum, kernel!(|i| { println!("{i}"); i }, |_, _| {}));
    _ = reducer!(0, |a, b| { eprintln!("{a}"); a + b });
}

fn a_message_with_an_argument_as_its_width(width: usize) {
    _ = kernel!(|i| assert!(i > 0, "{i:width$}"));
}

fn guards_change_things(space: &Space) {
    _ = space.parallel_reduce("borrow", 0..4, Sum, kernel!(|mut k| matches!(k, 0 | 1 if take(&mut k)) as u32));
}

fn conditional_compilation(space: &Space) {
    _ = space.parallel_reduce("field", 0..4, Sum, kernel!(|i| Pair { #[cfg_attr(all(), cfg(any()))] a: i, ..p }.a));
}

fn pattern_names_a_lower_case_constant(space: &Space) {
    #[allow(non_upper_case_globals)]
    const last: usize = 3;
    _ = space.parallel_reduce("last", 0..4, Sum, kernel!(|i| match i { last => 1, _ => 0 }));
}

struct Countdown(u32);

#[kernel_fn]
impl Countdown {
    fn run(&mut self) {
        self.0 -= 1;
        self.run();
    }
}

#[kernel_fn]
impl Countdown {
    fn from(n: u32) -> u32 {
        Self::from(n - 1)
    }
}

struct Identity<const N: usize>;

impl<const N: usize> Identity<N> {
    const N: usize = N;
}

fn a_macro_that_would_be_expanded_twice() {
    _ = kernel!(|i| matches!(i, Identity::<{ line!() as usize }>::N));
}

fn main() {}
