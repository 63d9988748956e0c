//! Makes a kernel fault where an operation gives a NaN and none of its operands is one.

use crate::rewrite::Writer;
use crate::{Binary, Block, Expr, Kernel, MAX_FAULT_VALUES, Pattern, Site, Stmt, Var};

/// Such an operation. Its fault has its operands, and then the launch's index if it has one and that fits.
pub struct NanSource {
    pub var: Var,
    pub operation: Expr,
    pub has_index: bool,
}

impl Kernel {
    /// Each source gets the next site from `first`.
    pub(super) fn fail_at_nan(&mut self, first: Site) -> Vec<NanSource> {
        let (rank, mut sources) = (self.domain.rank(), Vec::new());
        // An identity cannot fault.
        let nested = self.statements().into_iter().filter_map(|stmt| match stmt {
            Stmt::Nested { pattern, .. } => Some(&**pattern),
            _ => None,
        });
        let mut exempt = Vec::new();
        for stmt in
            nested.chain([&self.pattern]).filter_map(Pattern::reducer).flat_map(|reducer| &reducer.identity.body)
        {
            stmt.walk(&mut |stmt| exempt.extend(if let Stmt::Let(var, _) = stmt { Some(*var) } else { None }));
        }
        let mut add = |writer: &mut Writer, body: &mut Block, index: &[Var]| {
            writer.rewrite(body, &mut |writer, stmt| {
                writer.block.push(stmt.clone());
                let Stmt::Let(var, operation @ (Expr::Binary(..) | Expr::Math(..))) = stmt else { return };
                if !writer.ty(var).is_float() || exempt.contains(&var) {
                    return;
                }
                let (mut values, is_nan) = (operation.operands(), writer.binary(Binary::Ne, var, var));
                let is_new = values.iter().fold(is_nan, |is_new, &operand| {
                    let is_number = writer.binary(Binary::Eq, operand, operand);
                    writer.binary(Binary::And, is_new, is_number)
                });
                let has_index = !index.is_empty() && values.len() + index.len() <= MAX_FAULT_VALUES;
                values.extend(index.iter().filter(|_| has_index));
                let site = Site(first.0 + sources.len() as u32);
                writer.when(is_new, |writer| writer.block.push(Stmt::Fail { site, values }));
                sources.push(NanSource { var, operation, has_index });
            });
        };
        let writer = &mut Writer { vars: &mut self.vars, block: Vec::new() };
        let indexed = self.pattern.indexed_closures().count();
        for (position, closure) in self.pattern.closures_mut().into_iter().enumerate() {
            add(writer, &mut closure.body, if position < indexed { &closure.params[..rank] } else { &[] });
        }
        sources
    }
}
