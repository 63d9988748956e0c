//! Fixes which of two zeros a float `min` or `max` gives.

use crate::{Binary, Expr, Kernel, Stmt};

impl Kernel {
    /// Writes each float `min` and `max` as the comparison that the host makes, which keeps the first of two zeros.
    #[doc(hidden)]
    pub fn spell_out_extremes(&mut self) {
        self.rewrite(|writer, stmt| match stmt {
            Stmt::Let(var, Expr::Binary(op @ (Binary::Min | Binary::Max), a, b)) if writer.ty(var).is_float() => {
                let wins =
                    if op == Binary::Min { writer.binary(Binary::Lt, b, a) } else { writer.binary(Binary::Lt, a, b) };
                let is_nan = writer.binary(Binary::Ne, a, a);
                let takes_second = writer.binary(Binary::Or, wins, is_nan);
                writer.block.push(Stmt::Let(var, Expr::Select(takes_second, b, a)));
            }
            other => writer.block.push(other),
        });
    }
}
