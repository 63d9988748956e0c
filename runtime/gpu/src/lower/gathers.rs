//! Overlaps the loads of a loop that gathers through an index list, as in `x[columns[k]]`.
//!
//! Each round of such a loop waits for memory twice, and its bounds checks keep the device's compiler from starting the
//! next round early. Here several rounds fetch together, with their checks deferred as in [`super::speculation`], and
//! then do the rest of their work in order. The plain loop takes over for the last rounds, or when a check has failed.

use super::Lowering;
use super::teams::Cooperation;
use crate::analysis::repeats;
use crate::code::{Expr, Scalar};
use einkorn_ir::{self as ir, Access, Binary, Stmt, Var};
use std::collections::{HashMap, HashSet};

const ROUNDS: u32 = 4;
/// The body is copied for each round, and what a round fetches waits in registers.
const MOST_STATEMENTS: usize = 160;
const MOST_BYTES: u32 = 32;

/// A loop's body in two parts.
struct Gather<'a> {
    /// What can run before the earlier rounds have ended, and does no harm if they leave the loop.
    fetch: Vec<&'a Stmt>,
    rest: Vec<&'a Stmt>,
}

impl Lowering<'_> {
    fn find_gather<'a>(&self, body: &'a [Stmt]) -> Option<Gather<'a>> {
        // The variables that a fetch cannot use, and those that hold something fetched.
        let (mut late, mut fetched, mut statements) = (HashSet::new(), HashSet::new(), 0);
        for stmt in body {
            stmt.walk(&mut |inner| {
                statements += 1;
                late.extend(if let Stmt::Set { target, .. } = *inner { Some(target) } else { None });
            });
        }
        if statements > MOST_STATEMENTS || body.iter().any(|stmt| stmt.contains(repeats)) {
            return None;
        }
        let last_load = body.iter().rposition(|stmt| matches!(stmt, Stmt::Load { .. }))?;
        let mut gather = Gather { fetch: Vec::new(), rest: Vec::new() };
        // For each fetched element, whether its index was fetched too and needs a check.
        let (mut elements, mut bytes, mut is_indirect) = (HashMap::new(), 0, false);
        for (position, stmt) in body.iter().enumerate() {
            let uses = |vars: &HashSet<Var>| stmt.operands().iter().any(|var| vars.contains(var));
            let (is_ready, follows_load) = (position <= last_load && !uses(&late), uses(&fetched));
            match *stmt {
                Stmt::Let(var, ref expr) if is_ready && !relies_on_check(expr) => {
                    fetched.extend(follows_load.then_some(var));
                }
                Stmt::Locate { element, view, .. } if is_ready && self.is_always_readable(view.index()) => {
                    elements.insert(element, follows_load && self.faults_itself(stmt));
                }
                Stmt::Load { into, at } if at.dynamic.is_none() && elements.contains_key(&at.element) => {
                    is_indirect |= elements[&at.element];
                    bytes += self.kernel.ty(into).size();
                    fetched.insert(into);
                }
                Stmt::Let(var, _)
                | Stmt::Declare(var)
                | Stmt::Load { into: var, .. }
                | Stmt::Atomic { old: var, .. } => {
                    late.insert(var);
                    gather.rest.push(stmt);
                    continue;
                }
                _ => {
                    gather.rest.push(stmt);
                    continue;
                }
            }
            gather.fetch.push(stmt);
        }
        (is_indirect && bytes <= MOST_BYTES).then_some(gather)
    }

    /// Runs the first rounds of a loop over `start..end`, if it gathers. Gives the index at which to go on.
    pub(super) fn gather_ahead(&mut self, index: Var, start: Expr, end: &Expr, body: &[Stmt]) -> Expr {
        // A compiler unrolls a constant loop whole, which keeps the local arrays that it indexes in registers.
        let is_constant = start.word().is_some() && end.word().is_some();
        let can_overlap = self.team.cooperation == Cooperation::Alone && !is_constant;
        let Some(gather) = can_overlap.then(|| self.find_gather(body)).flatten() else { return start };
        let next = self.variable(&start);
        self.repeat(|this, done| {
            this.exit_if(end.at_most(&next) | (end - &next).bits().below(ROUNDS), done);
            let missed = this.variable(&Expr::constant(Scalar::Bool, 0));
            // A proof may rest on a check or an exit that a fetch now comes before.
            let facts = this.views.clone();
            this.views.iter_mut().for_each(|view| view.in_bounds = false);
            this.faults.missed = Some(missed.clone());
            let rounds = Vec::from_iter((0..ROUNDS).map(|round| {
                let value = this.held(&next + round);
                this.set(index, value);
                this.some_statements(&gather.fetch);
                (this.values.clone(), this.elements.clone())
            }));
            (this.views, this.faults.missed) = (facts, None);
            this.exit_if(missed, done);
            for state in rounds {
                (this.values, this.elements) = state;
                this.some_statements(&gather.rest);
            }
            this.assign(&next, &next + ROUNDS);
        });
        next
    }

    fn some_statements(&mut self, statements: &[&Stmt]) {
        statements.iter().for_each(|&stmt| self.statements(std::slice::from_ref(stmt), false));
    }

    /// Whether a view has a first element, and nothing changes it during the launch.
    pub(super) fn is_always_readable(&self, view: usize) -> bool {
        self.kernel.views[view].access == Access::Read && !self.views[view].empty
    }
}

/// Whether an expression is defined only because an earlier statement has refused some operands.
fn relies_on_check(expr: &ir::Expr) -> bool {
    matches!(expr, ir::Expr::Item(..) | ir::Expr::Binary(Binary::Div | Binary::Rem, ..))
}
