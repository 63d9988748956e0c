//! Keeps a loop's 64-bit variable in 32 bits where it is proved to fit. Python has only the wide kind, which is slower.

use super::bounds::{Bounds, Tables};
use crate::{Expr, Kernel, Scalar, Stmt};

/// Each round is a pass over the kernel, and all but the last lose a variable.
const ROUNDS: usize = 8;

/// By induction: if each of these fits when it is read, then so does every value that it is given.
fn fitting(kernel: &Kernel) -> Option<Vec<bool>> {
    let (tables, mut bounds) = (Tables::new(kernel.clone()), Bounds::default());
    let is_wide = |ty: &Scalar| matches!(ty, Scalar::I64 | Scalar::Isize);
    bounds.fits_i32 = kernel.vars.iter().zip(tables.set_in_loops()).map(|(ty, is_set)| is_set && is_wide(ty)).collect();
    for _ in 0..ROUNDS {
        let assumed = bounds.fits_i32.clone();
        tables.bound(None, true, &mut bounds, &mut |_, _| {});
        if bounds.fits_i32 == assumed {
            return Some(assumed);
        }
    }
    None
}

impl Kernel {
    #[doc(hidden)]
    pub fn narrow_counters(&mut self) {
        let Some(fits) = fitting(self) else { return };
        self.rewrite(|writer, stmt| match stmt {
            Stmt::Declare(var) if fits[var.index()] => {
                writer.vars[var.index()] = Scalar::I32;
                writer.block.push(stmt);
            }
            Stmt::Set { target, value } if fits[target.index()] => {
                let value = writer.define(Scalar::I32, Expr::Cast(value));
                writer.block.push(Stmt::Set { target, value });
            }
            Stmt::Let(var, Expr::Get(counter)) if fits[counter.index()] => {
                let narrow = writer.define(Scalar::I32, Expr::Get(counter));
                writer.block.push(Stmt::Let(var, Expr::Cast(narrow)));
            }
            other => writer.block.push(other),
        });
    }
}
