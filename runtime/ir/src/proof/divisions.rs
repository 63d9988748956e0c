//! Divides 64-bit signed integers in 32 bits where they are proved to fit, and drops the tests that make a quotient floor.

use super::bounds::{Bounds, Tables};
use super::interval::Interval;
use crate::{Binary, Expr, Kernel, Scalar, Stmt, Var};
use std::collections::HashMap;

impl Kernel {
    /// The result is only for launches whose every index is from 0 up to 2^31.
    #[doc(hidden)]
    pub fn narrow_divisions(&mut self) {
        let is_wide = |ty: Scalar| matches!(ty, Scalar::I64 | Scalar::Isize);
        let divides = |stmt: &Stmt| matches!(*stmt, Stmt::Let(var, Expr::Binary(Binary::Div | Binary::Rem, ..)) if is_wide(self.ty(var)));
        if !self.statements().into_iter().any(divides) {
            return;
        }
        let mut bounds = Bounds::default();
        bounds.indices = Some(Interval { low: 0, high: i32::MAX.into() });
        Tables::new(self.clone()).bound(None, true, &mut bounds, &mut |_, _| {});
        let fits = |var: Var| bounds.get(var).wrapped(Scalar::U32) == bounds.get(var);
        // The low 32 bits of what comes from such a division.
        let mut halves = HashMap::new();
        self.rewrite(|writer, stmt| {
            let Stmt::Let(var, expr) = stmt else { return writer.block.push(stmt) };
            let (ty, decided) = (writer.ty(var), |condition: Var| bounds.get(condition).single());
            let expr = match expr {
                Expr::Binary(op, a, _)
                    if op.compares()
                        && is_wide(writer.ty(a))
                        && let Some(holds) = decided(var) =>
                {
                    Expr::Const(holds as u64)
                }
                Expr::Select(condition, a, b)
                    if is_wide(ty)
                        && let Some(holds) = decided(condition) =>
                {
                    let chosen = if holds == 1 { a } else { b };
                    halves.extend(halves.get(&chosen).map(|&half| (var, half)));
                    Expr::Cast(chosen)
                }
                Expr::Binary(op, a, b)
                    if is_wide(ty)
                        && match op {
                            Binary::Div | Binary::Rem => fits(a) && fits(b) && bounds.get(b).low > 0,
                            Binary::Add | Binary::Sub | Binary::Mul => {
                                halves.contains_key(&a) || halves.contains_key(&b)
                            }
                            _ => false,
                        } =>
                {
                    let [a, b] =
                        [a, b].map(|one| halves.get(&one).copied().unwrap_or_else(|| writer.cast(one, Scalar::U32)));
                    let half = writer.binary(op, a, b);
                    halves.insert(var, half);
                    if fits(var) { Expr::Cast(half) } else { expr }
                }
                _ => expr,
            };
            writer.block.push(Stmt::Let(var, expr));
        });
    }
}
