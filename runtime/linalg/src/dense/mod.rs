//! Products of dense matrices. Each goes to a tuned library if one can serve, and else to a portable kernel.

mod cublas;
mod host;
mod operand;
mod tiled;
mod vector_product;

use crate::Scalar;
use crate::error::check_extents;
use einkorn::{Result, Space, ViewRef, profile};
pub use operand::Op;
use operand::{Operand, Weights};

/// Sets `c` to `alpha * op(a) * op(b) + beta * c`, where `ops` has the [`Op`] of `a` and that of `b`.
///
/// If `beta` is 0, what `c` held does not matter, even a NaN. If `alpha` is 0, the same goes for `a` and `b`.
pub fn gemm<T: Scalar>(
    space: &Space,
    ops: [Op; 2],
    alpha: T,
    a: &ViewRef<T, 2>,
    b: &ViewRef<T, 2>,
    beta: T,
    c: &mut ViewRef<T, 2>,
) -> Result<()> {
    let _region = profile::region("gemm");
    let ([rows, depth], [_, columns]) = (ops[0].ordered(a.extents()), ops[1].ordered(b.extents()));
    check_extents("gemm", b, ops[1].ordered([depth, columns]))?;
    check_extents("gemm", c, [rows, columns])?;
    let (weights, depth) = Weights::with_depth(alpha, beta, depth);
    let (a, b) = (Operand::new(a, ops[0])?.first_columns(depth)?, Operand::new(b, ops[1])?);
    let b = b.transposed()?.first_columns(depth)?.transposed()?;

    // cuBLAS and the tiles write down columns. The operands of a complex multiply-add cannot swap and keep its bits.
    let [down, across] = c.layout().strides();
    if rows > 1 && down != 1 && (columns == 1 || across < down) && !space.is_reproducible() {
        multiply(space, weights, b.transposed()?, a.transposed()?, &mut *c.permuted_axes_mut([1, 0])?)
    } else {
        multiply(space, weights, a, b, c)
    }
}

fn multiply<T: Scalar>(
    space: &Space,
    weights: Weights<T>,
    a: Operand<T>,
    b: Operand<T>,
    c: &mut ViewRef<T, 2>,
) -> Result<()> {
    let has_terms = !a.view.is_empty() && !b.view.is_empty();
    if has_terms && host::serves(space) {
        host::gemm(space, weights, a, b, c)
    } else if has_terms && cublas::gemm(space, weights, a, b, c)? {
        Ok(())
    } else {
        tiled::gemm(space, weights, a, b, c)
    }
}

/// Sets `y` to `alpha * op(a) * x + beta * y`.
///
/// If `beta` is 0, what `y` held does not matter, even a NaN. If `alpha` is 0, the same goes for `a` and `x`.
pub fn gemv<T: Scalar>(
    space: &Space,
    op: Op,
    alpha: T,
    a: &ViewRef<T, 2>,
    x: &ViewRef<T, 1>,
    beta: T,
    y: &mut ViewRef<T, 1>,
) -> Result<()> {
    let _region = profile::region("gemv");
    let [rows, columns] = op.ordered(a.extents());
    check_extents("gemv", x, [columns])?;
    check_extents("gemv", y, [rows])?;
    let (weights, columns) = Weights::with_depth(alpha, beta, columns);
    let a = Operand::new(a, op)?.first_columns(columns)?;
    // Memory bounds this product, so on the host a library has nothing to add to a kernel.
    if !a.view.is_empty() && cublas::gemv(space, weights, a, x, y)? {
        return Ok(());
    }
    vector_product::gemv(space, weights, a, x, y)
}

/// The library that [`gemm`] calls on this space, `"cuBLAS"` or `"matrixmultiply"`, or `None` if it runs its own kernel.
pub fn gemm_library(space: &Space) -> Option<&'static str> {
    if host::serves(space) { Some("matrixmultiply") } else { cublas::serves(space).then_some("cuBLAS") }
}
