//! Products on the host, where each of the space's threads has matrixmultiply compute one block of the result.

use super::operand::{Op, Operand, Weights};
use crate::Scalar;
use einkorn::{Number, Result, Space, ViewRef};
use matrixmultiply::CGemmOption::Standard;
use matrixmultiply::{cgemm, dgemm, sgemm, zgemm};
use std::ops::Range;

/// The multiply-adds that repay the waking of a thread.
const TERMS_PER_THREAD: usize = 1 << 18;

/// Blocks start at multiples of this, so that the library's own blocks are whole.
const GRAIN: usize = 16;

pub(super) fn serves(space: &Space) -> bool {
    space.limits().host_memory && space.allows_foreign_code()
}

/// A view's elements, as the library takes them.
#[derive(Clone, Copy)]
struct Strided<T> {
    first: *mut T,
    strides: [isize; 2],
}

// SAFETY: the threads only read the operands, and write different elements of the result.
unsafe impl<T: Scalar> Sync for Strided<T> {}

impl<T: Scalar> Strided<T> {
    fn new(view: &ViewRef<T, 2>, first: *const T) -> Self {
        // The stride of a dimension with one index may be any number.
        let stride = |axis| if view.extent(axis) == 1 { 1 } else { view.layout().strides()[axis] as isize };
        Self { first: first.cast_mut(), strides: [0, 1].map(stride) }
    }

    fn at(self, row: usize, column: usize) -> *mut T {
        self.first.wrapping_offset(row as isize * self.strides[0] + column as isize * self.strides[1])
    }
}

pub(super) fn gemm<T: Scalar>(
    space: &Space,
    weights: Weights<T>,
    a: Operand<T>,
    b: Operand<T>,
    c: &mut ViewRef<T, 2>,
) -> Result<()> {
    // The library cannot conjugate.
    if a.is_conjugated {
        return gemm(space, weights, Operand::new(&*a.packed(space)?, Op::Plain)?, b, c);
    } else if b.is_conjugated {
        return gemm(space, weights, a, Operand::new(&*b.packed(space)?, Op::Plain)?, c);
    }
    let ([rows, columns], depth, result) = (c.extents(), a.view.extent(1), c.as_mut_ptr(space)?);
    let (a, b) = (Strided::new(&a.view, a.view.as_ptr(space)?), Strided::new(&b.view, b.view.as_ptr(space)?));
    let (c, most_blocks) = (Strided::new(c, result), c.len().saturating_mul(depth) / TERMS_PER_THREAD);
    let compute = |block: usize, blocks: usize| {
        let (down, across) = grid(blocks, rows, columns);
        let (rows, columns) = (part(rows, block % down, down), part(columns, block / down, across));
        if !rows.is_empty() && !columns.is_empty() {
            // SAFETY: the ranges lie in the views, which are borrowed, and no two blocks share an element.
            unsafe { multiply(weights, [a, b, c], rows, depth, columns) }
        }
    };
    if most_blocks < 2 {
        compute(0, 1);
        return Ok(());
    }
    space.on_each_thread("gemm", |thread, threads| compute(thread, threads.min(most_blocks)))
}

/// The blocks down and across that make them squarest, as each packs its own rows and columns of the operands.
fn grid(blocks: usize, rows: usize, columns: usize) -> (usize, usize) {
    let grids = (1..=blocks).filter(|&down| blocks.is_multiple_of(down)).map(|down| (down, blocks / down));
    grids.min_by_key(|&(down, across)| rows.div_ceil(down) + columns.div_ceil(across)).unwrap_or((1, 1))
}

/// One of `count` parts of `0..len`. Any later one is empty.
fn part(len: usize, number: usize, count: usize) -> Range<usize> {
    let start = |number: usize| (len.div_ceil(GRAIN) * number / count * GRAIN).min(len);
    start(number)..start(number + 1)
}

/// # Safety
///
/// The matrices have these rows and columns, and nothing else uses those of `c`.
unsafe fn multiply<T: Scalar>(
    Weights { alpha, beta, .. }: Weights<T>,
    [a, b, c]: [Strided<T>; 3],
    rows: Range<usize>,
    depth: usize,
    columns: Range<usize>,
) {
    macro_rules! call {
        ($function:ident($($flag:expr),*), $convert:expr) => {
            $function(
                $($flag,)* rows.len(), depth, columns.len(),
                $convert(alpha),
                a.at(rows.start, 0).cast(), a.strides[0], a.strides[1],
                b.at(0, columns.start).cast(), b.strides[0], b.strides[1],
                $convert(beta),
                c.at(rows.start, columns.start).cast(), c.strides[0], c.strides[1],
            )
        };
    }
    // SAFETY: `T` is the type that its arm takes, and the caller vouches for the elements.
    unsafe {
        match (T::IS_COMPLEX, size_of::<T::Real>()) {
            (false, 4) => call!(sgemm(), |x: T| f32::cast(x.real())),
            (false, _) => call!(dgemm(), |x: T| f64::cast(x.real())),
            (true, 4) => call!(cgemm(Standard, Standard), |x: T| [x.real(), x.imaginary()].map(f32::cast)),
            (true, _) => call!(zgemm(Standard, Standard), |x: T| [x.real(), x.imaginary()].map(f64::cast)),
        }
    }
}
