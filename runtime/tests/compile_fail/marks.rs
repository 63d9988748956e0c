//! A `#[kernel_fn]` or a derive that is left out, or put in the wrong place.
use einkorn::prelude::*;
use std::ops::{Add, AddAssign, Index, Neg};

#[kernel_fn]
trait Gas {
    fn pressure(&self) -> f32;
}

#[derive(Clone, Copy, Element)]
struct Ideal(f32);

impl Gas for Ideal {
    fn pressure(&self) -> f32 {
        self.0
    }
}

trait Solid {
    fn strength(&self) -> f32;
}

#[kernel_fn]
impl Solid for Ideal {
    fn strength(&self) -> f32 {
        self.0
    }
}

#[derive(Clone, Copy, Element)]
struct Metres(f32);

impl Add for Metres {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

impl AddAssign for Metres {
    fn add_assign(&mut self, other: Self) {
        self.0 += other.0;
    }
}

impl Neg for Metres {
    type Output = Self;
    fn neg(self) -> Self {
        Self(-self.0)
    }
}

impl Index<usize> for Metres {
    type Output = f32;
    fn index(&self, _: usize) -> &f32 {
        &self.0
    }
}

impl From<f32> for Metres {
    fn from(length: f32) -> Self {
        Self(length)
    }
}

fn unmarked_operators(a: Metres, mut y: View<Metres, 1>) {
    _ = kernel!(|_| a + a);
    _ = kernel!(|i| y[i] += a);
    _ = kernel!(|_| -a);
    _ = kernel!(|i| a[i]);
    _ = kernel!(|_| Metres::from(1.0_f32));
}

fn underived_traits(a: Metres) {
    _ = kernel!(|_| a == a);
    _ = kernel!(|_| a < a);
    _ = kernel!(|_| Metres::default());
}

fn an_operator_bound_around_a_kernel<T: Element + Add<Output = T>>(a: T) {
    _ = kernel!(|_| a + a);
}

#[kernel_fn]
impl Drop for Bare {
    fn drop(&mut self) {}
}

struct Bare {
    mass: f32,
}

#[derive(Clone, Copy)]
enum Phase {
    Solid,
    Liquid,
}

#[kernel_fn]
fn weigh(bare: &Bare) -> f32 {
    bare.mass
}

fn missing_derives(bare: Bare, phase: Phase) {
    _ = kernel!(|_| weigh(&bare));
    _ = kernel!(|_| Bare { mass: 1.0 }.mass);
    _ = kernel!(|_| match phase { Phase::Solid => 1, _ => 2 });
}

fn a_type_without_a_bound(gas: &impl Gas) {
    _ = kernel!(|_| gas.pressure());
}

#[kernel_fn]
trait Source {
    #[kernel_fn(skip)]
    fn cells(&self) -> usize;
    fn rate(&self) -> f32;
}

#[kernel_fn]
impl Source for Ideal {
    fn cells(&self) -> usize {
        1
    }
    fn rate(&self) -> f32 {
        self.0
    }
}

#[kernel_fn]
impl Source for Metres {
    #[kernel_fn(skip)]
    fn cells(&self) -> usize {
        1
    }
    #[kernel_fn(skip)]
    fn rate(&self) -> f32 {
        self.0
    }
}

#[kernel_fn]
impl Metres {
    fn on_the_heap(self) -> f32 {
        vec![self.0][0]
    }
    fn doubled(self) -> f32 {
        2.0 * self.0
    }
}

fn one_bad_method_leaves_the_others(space: &Space, a: Metres) {
    _ = space.parallel_reduce("both", 0..4, Sum, kernel!(|_| a.doubled() + a.on_the_heap()));
}

fn main() {}
