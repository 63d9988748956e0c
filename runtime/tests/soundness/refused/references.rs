//! References in places where the IR would copy or choose what they refer to.
use einkorn::prelude::*;

#[derive(Capture)]
struct State {
    at: usize,
    out: View<u32, 1>,
}

fn an_array_of_views(a: View<u32, 1>, b: View<u32, 1>) {
    _ = kernel!(|k| _ = [&a, &b][k][0]);
}

#[kernel_fn]
fn an_array_of_references(k: usize, a: &mut usize, b: &mut usize) -> usize {
    *[a, b][k]
}

fn a_variable(mut state: State) {
    _ = kernel!(|_| {
        let mut held = &mut state;
        held.at = 999;
    });
}

#[kernel_fn]
fn a_parameter(mut at: &mut usize) {
    *at = 999;
}

#[kernel_fn]
fn each_kind_of_pattern(at: &mut usize) {
    let (mut _pair, _) = ((&mut *at, 0), 0);
    if let (mut _found, 0) = (&mut *at, 0) {}
    match (at, 0) {
        (mut _chosen, _) => {}
    }
}

#[kernel_fn]
fn a_temporary(at: &mut usize) {
    let (_inner, _) = &mut (at, 0);
}

fn main() {}
