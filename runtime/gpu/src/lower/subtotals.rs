//! What a work-item keeps of the values so far, when it takes equal subtrees one after another.

use super::builder::intern;
use super::collective::{Tuple, tuple_from, words_of};
use super::{Array, Lowering};
use crate::analysis::Joins;
use crate::code::{Expr, Node, Scalar, Stmt};

/// The totals of the largest whole subtrees so far. They form a stack whose top is in variables, so that a short range
/// never reaches the array.
pub(super) struct Subtotals<'a> {
    joins: Joins<'a>,
    /// The identity, until a value comes.
    last: Tuple,
    /// Where the grouping cannot show in the result, `last` is the total of all.
    earlier: Option<Stack>,
}

struct Stack {
    array: u32,
    depth: Expr,
    is_begun: Expr,
}

impl Lowering<'_> {
    /// Calls `build` with no values so far. Gives the total of those that it adds.
    pub(super) fn with_subtotals<'a>(
        &mut self,
        joins: Joins<'a>,
        build: impl FnOnce(&mut Self, &Subtotals<'a>),
    ) -> Tuple {
        let earlier = (joins.rounds && self.variant.stack_capacity > 0).then(|| Stack {
            array: intern(&mut self.arrays, Array::Subtotals(self.live_stacks)),
            depth: self.variable(&Expr::u32(0)),
            is_begun: self.variable(&Expr::constant(Scalar::Bool, 0)),
        });
        let (subtotals, outer) = (Subtotals { joins, last: self.accumulator(&joins), earlier }, self.live_stacks);
        self.live_stacks += u32::from(subtotals.earlier.is_some());
        build(self, &subtotals);
        self.live_stacks = outer;
        self.prepend_stack(&subtotals, std::slice::from_ref(&subtotals.last));
        subtotals.last
    }

    /// Takes the total of the next subtree. `number` counts those of its size before it, and says which are complete.
    pub(super) fn add_subtotal(&mut self, subtotals: &Subtotals, total: &[Expr], number: &Expr) {
        let Subtotals { joins, last, earlier } = subtotals;
        let Some(Stack { array, depth, is_begun }) = earlier else { return self.accumulate(joins, last, total) };
        let is_full = depth.equals(self.variant.stack_capacity);
        let join_to_last = |this: &mut Self| {
            this.accumulate(joins, last, total);
            let bits = this.variable(number);
            this.repeat(|this, done| {
                this.assign(&bits, &bits >> 1);
                this.exit_if((&bits & 1).equals(0) | depth.equals(0), done);
                this.assign(depth, depth - 1);
                let entry = this.entry(*array, depth, last);
                this.prepend(joins, &entry, std::slice::from_ref(last));
            });
        };
        let put_after_last = |this: &mut Self| {
            this.when(is_begun.clone(), |this| {
                let words = words_of(last);
                for (position, word) in (0_u32..).zip(&words) {
                    this.push(Stmt::AssignItem(*array, depth * words.len() as u32 + position, word.clone()));
                }
                this.assign(depth, depth + 1);
            });
            this.assign_all(last, total);
            this.assign(is_begun, Expr::constant(Scalar::Bool, 1));
        };
        self.branch((number & 1).differs(0) | is_full, join_to_last, put_after_last);
    }

    /// Joins the values so far to the front of each prefix, from the inside out.
    pub(super) fn prepend_subtotals(&mut self, subtotals: &Subtotals, prefixes: &[Tuple]) {
        self.prepend(&subtotals.joins, &subtotals.last, prefixes);
        self.prepend_stack(subtotals, prefixes);
    }

    fn prepend_stack(&mut self, subtotals: &Subtotals, prefixes: &[Tuple]) {
        let Some(stack) = &subtotals.earlier else { return };
        let depth = self.variable(&stack.depth);
        self.repeat(|this, done| {
            this.exit_if(depth.equals(0), done);
            this.assign(&depth, &depth - 1);
            let entry = this.entry(stack.array, &depth, &subtotals.last);
            this.prepend(&subtotals.joins, &entry, prefixes);
        });
    }

    fn entry(&mut self, array: u32, depth: &Expr, like: &[Expr]) -> Tuple {
        let count = words_of(like).len() as u32;
        let words = (0..count).map(|word| Expr::new(Scalar::U32, Node::Item(array, depth * count + word)));
        self.variables(&tuple_from(like, words.collect()))
    }
}
