//! Runs several items of a nested reduction at once, although their indices are not proved.
//!
//! A bounds check is a branch, and no load can start before the branch ahead of it is decided. Here a failed check
//! reads the view's first element and sets a flag, so the loads of all the items overlap. If the flag is ever set, the
//! caller runs the items again with their checks, which finds the fault.

use super::Lowering;
use super::collective::Tuple;
use super::tree::Round;
use crate::code::{Expr, Scalar};
use einkorn_ir::{Closure, Reducer, Stmt};

const ITEMS: u32 = 4;
const MOST_STATEMENTS: usize = 40;

impl Lowering<'_> {
    /// Whether a closure is short and straight, and gives the same result each time it runs.
    pub(super) fn can_speculate(&self, closure: &Closure) -> bool {
        let is_harmless = |stmt: &Stmt| match stmt {
            Stmt::Locate { view, .. } => self.is_always_readable(view.index()),
            other => matches!(other, Stmt::Let(..) | Stmt::Load { .. }),
        };
        closure.body.len() <= MOST_STATEMENTS && closure.body.iter().all(is_harmless)
    }

    /// Adds the items `first..end`, `step` apart, to `total` in order. Gives whether a check failed.
    pub(super) fn reduce_speculatively(
        &mut self,
        reducer: &Reducer,
        total: &[Expr],
        [first, end, step]: [&Expr; 3],
        run: impl Fn(&mut Self, &Expr) -> Tuple,
    ) -> Expr {
        let missed = self.variable(&Expr::constant(Scalar::Bool, 0));
        self.labelled(|this, stop| {
            this.count(first, end, &(step * ITEMS), |this, first| {
                let totals = vec![total.to_vec(); ITEMS as usize];
                let round = Round {
                    first: first.clone(),
                    end: end.clone(),
                    step: step.clone(),
                    is_whole: false,
                    leaves: totals,
                };
                this.speculate(reducer, &round, (&missed, stop), &run);
            })
        });
        missed
    }

    /// Fills a round's leaves, unless a check fails. Gives whether one did.
    pub(super) fn fill_speculatively(
        &mut self,
        reducer: &Reducer,
        round: &Round,
        run: impl Fn(&mut Self, &Expr) -> Tuple,
    ) -> Expr {
        let missed = self.variable(&Expr::constant(Scalar::Bool, 0));
        self.labelled(|this, stop| {
            this.when(round.first.below(&round.end), |this| this.speculate(reducer, round, (&missed, stop), run))
        });
        missed
    }

    /// The round's first position lies in the range. If a check fails, this sets `missed` and leaves the block `stop`.
    fn speculate(
        &mut self,
        reducer: &Reducer,
        round: &Round,
        (missed, stop): (&Expr, u32),
        run: impl Fn(&mut Self, &Expr) -> Tuple,
    ) {
        self.faults.missed = Some(missed.clone());
        let values = Vec::from_iter((0..round.leaves.len()).map(|row| {
            let position = round.position(row);
            // Past the end the first item is loaded again, and not counted.
            let exists = if row == 0 || round.is_whole {
                Expr::constant(Scalar::Bool, 1)
            } else {
                self.held(position.below(&round.end))
            };
            let position = self.held(exists.select(&position, &round.first));
            (exists, run(self, &position))
        }));
        self.faults.missed = None;
        self.exit_if(missed.clone(), stop);
        for ((exists, value), leaf) in values.into_iter().zip(&round.leaves) {
            self.when(exists, |this| this.accumulate(reducer, leaf, &value));
        }
    }
}
