//! The parameters that are worth compiling in as constants.

use crate::{Binary, Expr, Kernel, Stmt, Var};

/// A parameter's position, and the greatest magnitude with which it is worth it.
#[derive(Clone, Copy, Debug)]
#[doc(hidden)]
pub struct Candidate {
    pub param: usize,
    limit: u64,
}

impl Candidate {
    pub fn accepts(self, kernel: &Kernel, word: u64) -> bool {
        kernel.params[self.param].integer(word).unsigned_abs() <= self.limit.into()
    }
}

impl Kernel {
    /// The integers that flow into a divisor or a loop's bounds, and those of captured tables. A macro cannot tell a constant
    /// from a variable, so a `const` array of offsets is one of those.
    #[doc(hidden)]
    pub fn constant_candidates(&self) -> Vec<Candidate> {
        let (mut divisors, mut bounds) = (Vec::new(), Vec::new());
        for stmt in self.statements() {
            match *stmt {
                Stmt::Let(_, Expr::Binary(Binary::Div | Binary::Rem, _, divisor)) if self.ty(divisor).is_integer() => {
                    divisors.push(divisor)
                }
                Stmt::For { .. } | Stmt::Nested { .. } => bounds.extend(stmt.operands()),
                _ => {}
            }
        }
        let items = self
            .setup
            .iter()
            .filter_map(|stmt| if let Stmt::SetItem { value, .. } = *stmt { Some(value) } else { None });
        let kinds = [(divisors, u64::MAX), (bounds, 1 << 12), (items.collect(), 1 << 8)];
        let kinds = kinds.map(|(vars, limit): (Vec<Var>, _)| (self.sources_of(vars), limit));
        let candidates = self.setup.iter().filter_map(|stmt| match *stmt {
            Stmt::Let(var, Expr::Param(param)) if self.ty(var).is_integer() => kinds
                .iter()
                .find(|(sources, _)| sources[var.index()])
                .map(|&(_, limit)| Candidate { param: param as usize, limit }),
            _ => None,
        });
        candidates.collect()
    }

    /// Replaces some parameters, each given with its word, by constants.
    #[doc(hidden)]
    pub fn fix_params(&mut self, fixed: &[(usize, u64)]) {
        for stmt in &mut self.setup {
            if let Stmt::Let(_, expr) = stmt
                && let Some(&(_, word)) = fixed.iter().find(|&&(param, _)| *expr == Expr::Param(param as u32))
            {
                *expr = Expr::Const(word);
            }
        }
    }
}
