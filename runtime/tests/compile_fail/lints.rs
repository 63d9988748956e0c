//! rustc's lints, once each in a kernel and in a helper.
#![deny(warnings)]
use einkorn::prelude::*;

#[kernel_fn]
#[must_use]
pub fn doubled(x: f32) -> f32 {
    2.0 * x
}

#[derive(Clone, Copy, Element)]
pub struct Clock(u32);

#[kernel_fn]
impl Clock {
    #[must_use = "the clock itself stays"]
    pub fn later(self) -> Self {
        Self(self.0 + 1)
    }
}

pub fn in_kernels(x: View<f32, 1>, a: f32, b: f32, clock: Clock) {
    _ = kernel!(|i| { x[i] == 1.0; });
    _ = kernel!(|_| { a + b; });
    _ = kernel!(|i| { x[i].sqrt(); });
    _ = kernel!(|i| { let unused = x[i]; });
    _ = kernel!(|i| { let mut fixed = x[i]; fixed });
    _ = kernel!(|i| { let mut replaced = a; replaced = x[i]; replaced });
    _ = kernel!(|i| { return x[i]; a });
    _ = kernel!(|_| { x.iter().map(|x| x + 1.0); });
    _ = kernel!(|_| { doubled(a); });
    _ = kernel!(|_| { clock.later(); });
}

#[kernel_fn]
pub fn in_a_helper(x: &ViewRef<f32, 1>, a: f32, b: f32, unused_parameter: f32) -> f32 {
    x[0] == 1.0;
    a + b;
    a.sqrt();
    let unused = a;
    let mut fixed = a;
    let mut replaced = a;
    replaced = b;
    x.iter().map(|x| x + 1.0);
    doubled(a);
    return fixed + replaced;
    a
}

#[kernel_fn]
pub fn clean(y: &mut ViewRef<f32, 1>, clock: Clock, i: usize) -> Option<f32> {
    const CLOCKS: [Clock; 1] = [Clock(1)];
    let late;
    match CLOCKS[0].later().0 {
        u32::MAX => return None,
        _ => late = clock.later(),
    }
    for (k, cell) in y.iter_mut().enumerate().skip(i.checked_sub(1)?) {
        *cell += doubled((k as u32 + late.0) as f32);
    }
    y.swap(0, i);
    _ = doubled(y[0]);
    return Some(y[0]);
}

#[kernel_fn]
pub fn never_returns() -> f32 {
    panic!("gave up")
}

pub fn a_clean_kernel(mut y: View<f32, 1>, clock: Clock) {
    _ = kernel!(|i| if let Some(first) = clean(&mut y, clock, i) && first > 0.0 { y[i] = first });
}

fn main() {}
