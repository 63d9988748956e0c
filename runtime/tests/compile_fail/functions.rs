//! Mistakes with closures, `KernelFn`, iterators, slices and `?`.
use einkorn::prelude::*;

fn integrate(_: impl KernelFn<fn(f32) -> f32>) {}

fn measure(_: impl KernelFn<fn(f32, f32) -> f32>) {}

fn a_kernel_fn_without_types() {
    integrate(kernel!(|x| x));
    measure(kernel!(|x, y| x * y));
}

fn a_kernel_fn_that_writes(mut log: View<f32, 1>) {
    integrate(kernel!(|x: f32| { log[0] = x; x }));
}

fn a_plain_closure_as_a_kernel_fn() {
    integrate(|x: f32| x);
}

fn a_kernel_fn_without_call(f: impl KernelFn<fn(f32) -> f32>) {
    _ = kernel!(|_| f(1.0));
}

#[kernel_fn]
fn slope(f: impl Fn(f32) -> f32) -> f32 {
    f(1.0) - f(0.0)
}

#[kernel_fn]
fn square(x: f32) -> f32 {
    x * x
}

fn a_function_passed_by_name() {
    _ = kernel!(|_| slope(square));
}

fn a_closure_from_outside() {
    let cube = |x: f32| x * x * x;
    _ = kernel!(|_| slope(cube));
}

fn a_closure_chosen_at_run_time() {
    _ = kernel!(|i| {
        let up = |x: f32| x;
        slope([up, up][i])
    });
}

fn a_question_mark_in_a_loop_body(space: &Space, mut y: View<u32, 1>) {
    _ = space.parallel_for("next", 0..4, kernel!(|i| y[i] = y[i].checked_add(1)?));
}

#[kernel_fn]
fn a_question_mark_in_a_function_of_numbers(n: u32) -> u32 {
    n.checked_add(1)?
}

#[kernel_fn]
fn a_question_mark_on_a_number(n: u32) -> Option<u32> {
    Some(n?)
}

#[kernel_fn]
fn a_question_mark_with_another_error(n: Result<u32, u8>) -> Result<u32, u16> {
    Ok(n?)
}

fn a_loop_over_two_dimensions(grid: View<f32, 2>) {
    _ = kernel!(|_| for _ in &grid {});
}

fn indices(grid: View<f32, 2>, x: View<f32, 1>) {
    _ = kernel!(|_| x[0.5]);
    _ = kernel!(|i| grid.slice((i,))[0]);
}

fn main() {}
