//! References in places where the IR would copy or choose what they refer to.
use einkorn::prelude::*;

#[derive(Clone, Copy, Capture)]
struct Settings {
    at: usize,
}

fn a_captured_value(mut settings: Settings) {
    _ = kernel!(|_| {
        let all = &mut settings;
        all.at = 999;
    });
}

#[kernel_fn]
fn a_parameter<'a>(mut at: &'a mut usize, other: &'a mut usize) {
    at = other;
}

#[kernel_fn]
fn a_part_of_a_variable<'a>(at: &'a usize, other: &'a usize) {
    let mut pair = (at, 0);
    pair.0 = other;
}

#[kernel_fn]
fn a_swap<'a>(mut at: &'a usize, mut other: &'a usize) {
    std::mem::swap(&mut at, &mut other);
}

#[kernel_fn]
fn a_fold<'a>(at: &'a usize, other: &'a usize) -> usize {
    *(0..2).fold(at, |_, _| other)
}

fn main() {}
