//! Loops over ranges. Every other `for` loop is written in terms of one.

use super::blocks::Emits;
use super::emitter::Emitter;
use super::flow::{Flow, ill_typed};
use super::limits::MAX_LISTED;
use super::state::Elaborator;
use super::value::{Place, Storage, Value};
use crate::syntax::{Adaptor, Expr, Pat};
use crate::{Kind, site};
use einkorn_ir::{Binary, Scalar, Steps, Stmt, Var};

/// The most rounds, and the most statements in each, of a loop over an array that is unrolled.
const SHORT_LOOP: usize = 4;
const SHORT_BODY: usize = 48;

/// Whether a loop's body is short, always runs to its end or faults, and changes only variables.
fn is_short_and_straight(body: &[Stmt]) -> bool {
    let (mut statements, mut is_straight) = (0, true);
    for stmt in body {
        stmt.walk(&mut |inner| {
            statements += 1;
            is_straight &= matches!(
                inner,
                Stmt::Let(..)
                    | Stmt::Declare(_)
                    | Stmt::Set { .. }
                    | Stmt::SetItem { .. }
                    | Stmt::If { .. }
                    | Stmt::Fail { .. }
                    | Stmt::Locate { .. }
                    | Stmt::Load { .. }
            );
        });
    }
    is_straight && statements <= SHORT_BODY
}

impl Elaborator {
    /// An array of the items that `make` gives for each position. A long one of plain data is filled by a loop.
    pub(super) fn array_from(&mut self, len: usize, make: impl Fn(&mut Self, Var) -> Flow<Value>) -> Flow<Value> {
        let number = self.ir.loops;
        self.ir.loops += usize::from(len > MAX_LISTED);
        if len > MAX_LISTED && !self.ir.unrolled.contains(&number) {
            let (index, start, end) = (self.ir.var(Scalar::Usize), self.ir.size(0), self.ir.size(len));
            self.ir.loop_ends.insert(index, end);
            if self.ir.may_unroll {
                self.ir.constant_loops.insert(index, number);
            }
            let (body, array) = self.block(|this| {
                let item = make(this, index)?;
                if !item.is_data() {
                    return Ok(None);
                }
                let items = this.ir.storage(&item, Some(len));
                this.ir.store(&Place::local(items.clone(), Some(index)), &item)?;
                Ok(Some(Place::local(Storage::Array(len, items.into()), None)))
            })?;
            if let Some(array) = array.flatten() {
                self.ir.push(Stmt::For { index, steps: Steps::Below { start, end }, body });
                return self.ir.load(&array);
            }
        }
        let item = |position| {
            let position = self.ir.size(position);
            make(self, position)
        };
        Ok(Value::Record(Kind::Array, (0..len).map(item).collect::<Flow<_>>()?))
    }

    pub(super) fn for_loop(&mut self, pat: &Pat, range: &Expr, adaptors: &[Adaptor], body: &Expr) -> Flow<()> {
        let range = self.value(range)?;
        let &Value::Record(Kind::Range { inclusive }, _) = &range else { return ill_typed() };
        let (start, end) = (range.field(0)?.scalar()?, range.field(1)?.scalar()?);
        let (steps, nonempty) = match (inclusive, adaptors) {
            (false, []) => (Steps::Below { start, end }, self.ir.truth(true)),
            _ => self.adapted(start, end, inclusive, adaptors)?,
        };
        let ty = self.ir.ty(start);
        let once = |this: &mut Self, index| this.bind(pat, &Value::Scalar(index)).and_then(|()| this.value(body));
        let repeat = |this: &mut Self| {
            let (index, number) = (this.ir.var(ty), this.ir.loops);
            this.ir.loops += 1;
            match this.ir.values_of(steps) {
                Some(values) if this.ir.unrolled.contains(&number) => {
                    for value in values {
                        let index = this.ir.integer(ty, value);
                        once(this, index)?;
                    }
                    return Ok(Value::UNIT);
                }
                Some(_) if this.ir.may_unroll => _ = this.ir.constant_loops.insert(index, number),
                _ => {}
            }
            if let Steps::Below { end, .. } = steps {
                this.ir.loop_ends.insert(index, end);
            }
            let (before, made) = (this.budget, (this.ir.arrays.len(), this.ir.draws.len()));
            let (body, _) = this.block(|this| once(this, index))?;
            // A chain over a small vector becomes the straight code that it stands for. As a loop it would pick each item by
            // comparisons, and keep a device from overlapping the loads of a loop around it.
            if this.ir.pickers.contains(&index)
                && let Some(values) = this.ir.values_of(steps).filter(|values| values.len() <= SHORT_LOOP)
                && is_short_and_straight(&body)
                && made == (this.ir.arrays.len(), this.ir.draws.len())
                && this.budget.allows_copies()
            {
                let after = this.budget;
                this.budget.end_copy(before, before);
                for value in values {
                    let index = this.ir.integer(ty, value);
                    once(this, index)?;
                    this.budget.end_copy(before, before);
                }
                this.budget.end_copy(before, after);
                return Ok(Value::UNIT);
            }
            this.ir.push(Stmt::For { index, steps, body });
            Ok(Value::UNIT)
        };
        self.branch(nonempty, repeat, |_| Ok(Value::UNIT)).map(drop)
    }

    /// The steps of a range with `rev` and `step_by` applied, and whether there are any.
    fn adapted(&mut self, start: Var, end: Var, inclusive: bool, adaptors: &[Adaptor]) -> Flow<(Steps, Var)> {
        let ty = self.ir.ty(start);
        let nonempty = self.ir.binary(if inclusive { Binary::Le } else { Binary::Lt }, start, end);
        let one = self.ir.integer(ty, 1);
        let (mut first, mut last) = (start, if inclusive { end } else { self.ir.binary(Binary::Sub, end, one) });
        let (mut step, mut descending) = (self.ir.size(1), false);
        for adaptor in adaptors {
            if let Adaptor::StepBy(factor) = adaptor {
                let (factor, b) = (self.scalar(factor)?, &mut self.ir);
                let zero = b.size(0);
                let is_zero = b.binary(Binary::Eq, factor, zero);
                b.fail_if(is_zero, &[site::ZERO_STEP], &[])?;
                step = b.saturating_product(step, factor);
                continue;
            }
            let b = &mut self.ir;
            if b.word_of(step) != Some(1) {
                let distance =
                    if descending { b.binary(Binary::Sub, first, last) } else { b.binary(Binary::Sub, last, first) };
                let distance = b.cast(distance, ty.unsigned());
                let distance = b.cast(distance, Scalar::Usize);
                let excess = b.binary(Binary::Rem, distance, step);
                let excess = b.cast(excess, ty);
                last = b.binary(if descending { Binary::Add } else { Binary::Sub }, last, excess);
            }
            (first, last, descending) = (last, first, !descending);
        }
        Ok((Steps::Through { first, last, step, descending }, nonempty))
    }
}

impl Emitter {
    /// The values of a loop's index, if they are constants and no more than a list can have items.
    fn values_of(&self, steps: Steps) -> Option<Vec<i128>> {
        let known = |var: Var| Some(self.ty(var).integer(self.word_of(var)?));
        let (first, last, step) = match steps {
            Steps::Below { start, end } => (known(start)?, known(end)? - 1, 1),
            Steps::Through { first, last, step, descending } => {
                (known(first)?, known(last)?, if descending { -known(step)? } else { known(step)? })
            }
            _ => return None,
        };
        let count = ((last - first + step) / step).max(0);
        (count <= MAX_LISTED as i128).then(|| (0..count).map(|position| first + position * step).collect())
    }

    /// The product of two `usize` above 0.
    fn saturating_product(&mut self, a: Var, b: Var) -> Var {
        if self.word_of(a) == Some(1) {
            return b;
        }
        let most = self.greatest(Scalar::Usize);
        let room = self.binary(Binary::Div, most, a);
        let (fits, product) = (self.binary(Binary::Le, b, room), self.binary(Binary::Mul, a, b));
        self.select(fits, product, most)
    }
}
