//! What the borrow checker refuses.
use einkorn::prelude::*;

fn writes_a_view_that_is_borrowed(space: &Space, mut y: View<f64, 1>) -> einkorn::Result<()> {
    let tail = y.subview([1..4])?;
    space.parallel_for("shift", 0..3, kernel!(|i| y[i] = tail[i]))
}

fn writes_through_a_shared_reference(space: &Space, y: &ViewRef<f64, 1>) -> einkorn::Result<()> {
    space.parallel_for("clear", 0..3, kernel!(|i| y[i] = 0.0))
}

fn subview_outlives_its_view(space: &Space) -> einkorn::Result<f64> {
    let head = {
        let x = View::<f64, 1>::zeros(space, "x", [4])?;
        x.subview([0..2])?
    };
    space.parallel_reduce("sum", 0..2, Sum, kernel!(|i| head[i]))
}

#[derive(Clone, Copy, Element)]
struct Counter(u32);

#[kernel_fn]
impl Counter {
    fn advance(&mut self, by: Counter) {
        self.0 += by.0;
    }
}

fn changes_a_captured_struct_by_a_method(space: &Space, counter: Counter) -> einkorn::Result<()> {
    space.parallel_for("count", 0..4, kernel!(|_| counter.advance(counter)))
}

fn main() {}
