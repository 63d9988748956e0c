//! The ends of a nested range, and the checks that let every backend count its indices.

use super::emitter::Emitter;
use super::flow::{Flow, ill_typed};
use super::value::Value;
use crate::{Kind, site};
use einkorn_ir::{Binary, Scalar, Stmt, Var};

/// A nested range has fewer indices than two to this power, as a launch's range has.
pub const MAX_INDICES_LOG2: u32 = 62;

type Ends = (Var, Var);

/// The first index and the step of a dimension that runs over the numbers of its indices.
pub(super) type Stepping = (Var, Var);

impl Emitter {
    /// The checked ends of each dimension. If they have steps, those are of the numbers of their indices.
    pub fn dimensions(&mut self, dimensions: &[Value]) -> Flow<(Vec<Ends>, Vec<Stepping>)> {
        let (mut ranges, mut steppings) = (Vec::new(), Vec::new());
        for dimension in dimensions {
            let is_stepped = matches!(dimension, Value::Record(Kind::Tuple, _));
            let (start, end) = self.ends(if is_stepped { dimension.field(0)? } else { dimension })?;
            ranges.push((start, end));
            if is_stepped {
                steppings.push((start, dimension.field(1)?.scalar()?));
            }
        }
        self.check_count(&ranges);
        for (range, &(_, step)) in ranges.iter_mut().zip(&steppings) {
            let (zero, one) = (self.size(0), self.size(1));
            let is_zero = self.binary(Binary::Eq, step, zero);
            self.fail_if(is_zero, &[site::ZERO_STEP], &[])?;
            let (len, _) = self.len(range.0, range.1);
            let (first, step) = (self.binary(Binary::Min, len, one), self.binary(Binary::Max, step, one));
            let distance = self.binary(Binary::Sub, len, first);
            let others = self.binary(Binary::Div, distance, step);
            *range = (zero, self.binary(Binary::Add, first, others));
        }
        Ok((ranges, steppings))
    }

    /// The index that has these numbers.
    pub fn stepped(&mut self, numbers: &Value, steppings: &[Stepping]) -> Value {
        let mut steppings = steppings.iter();
        numbers.map(&mut |number| {
            let Some(&(start, step)) = steppings.next() else { return number };
            let distance = self.binary(Binary::Mul, number, step);
            let distance = self.cast(distance, self.ty(start));
            self.binary(Binary::Add, start, distance)
        })
    }

    /// The start of a nested range, and the end that it does not include.
    fn ends(&mut self, range: &Value) -> Flow<(Var, Var)> {
        let (&Value::Record(Kind::Range { inclusive }, _), &[start, end]) = (range, &range.leaves()[..]) else {
            return ill_typed();
        };
        if !inclusive {
            return Ok((start, end));
        }
        let ty: Scalar = self.ty(end);
        let (greatest, one) = (self.greatest(ty), self.integer(ty, 1));
        let endless = self.binary(Binary::Eq, end, greatest);
        self.fail_if(endless, &[site::ENDLESS_RANGE], &[])?;
        Ok((start, self.binary(Binary::Add, end, one)))
    }

    /// Faults if a range has too many indices. Each step keeps its interval, so that a proof can drop the fault.
    fn check_count(&mut self, ranges: &[(Var, Var)]) {
        let (lens, caps): (Vec<_>, Vec<_>) = ranges.iter().map(|&(start, end)| self.len(start, end)).unzip();
        // Lengths of at most this cannot multiply to too many, which spares most ranges the rest.
        let short = self.size(1 << (30 / lens.len()));
        let mut is_long = self.truth(false);
        for &len in if lens.len() == 1 { &caps } else { &lens } {
            let exceeds = self.binary(Binary::Lt, short, len);
            is_long = self.binary(Binary::Or, is_long, exceeds);
        }
        if self.word_of(is_long) == Some(0) {
            return;
        }
        let outer = self.open();
        let is_too_long = self.is_too_long(&lens);
        // The block is conditional, so what follows it is reached whatever its end.
        _ = self.fail_if(is_too_long, &[site::UNCOUNTABLE_RANGE], &[]);
        let inner = self.close(outer);
        let then = self.seal(inner);
        self.push(Stmt::If { condition: is_long, then, otherwise: Vec::new() });
    }

    fn is_too_long(&mut self, lens: &[Var]) -> Var {
        // A shift's count wraps where a `usize` has 32 bits, so there the second number is the limit.
        let (one, bits, narrow) =
            (self.size(1), self.integer(Scalar::U32, MAX_INDICES_LOG2.into()), self.size(i32::MAX as usize));
        let wide = self.binary(Binary::Shl, one, bits);
        let wide = self.binary(Binary::Sub, wide, one);
        let (mut room, mut has_indices) = (self.binary(Binary::Max, wide, narrow), self.truth(true));
        for &len in &lens[1..] {
            let (is_filled, divisor) = (self.binary(Binary::Le, one, len), self.binary(Binary::Max, len, one));
            has_indices = self.binary(Binary::And, has_indices, is_filled);
            room = self.binary(Binary::Div, room, divisor);
        }
        let exceeds = self.binary(Binary::Lt, room, lens[0]);
        self.binary(Binary::And, has_indices, exceeds)
    }

    /// The number of indices in one dimension, and a cheaper number that it never exceeds. Both are `usize`s.
    fn len(&mut self, start: Var, end: Var) -> (Var, Var) {
        let (ty, unsigned) = (self.ty(end), self.ty(end).unsigned());
        let (zero, stop) = (self.integer(ty, 0), self.binary(Binary::Max, start, end));
        let len = self.binary(Binary::Sub, stop, start);
        let most = if ty.is_signed() {
            let (above, below) = (self.binary(Binary::Max, end, zero), self.binary(Binary::Min, start, zero));
            let below = self.binary(Binary::Sub, zero, below);
            let (above, below) = (self.cast(above, unsigned), self.cast(below, unsigned));
            self.binary(Binary::Add, above, below)
        } else {
            end
        };
        let len = self.cast(len, unsigned);
        // To a proof the difference seems able to wrap.
        let len = self.binary(Binary::Min, len, most);
        (self.cast(len, Scalar::Usize), self.cast(most, Scalar::Usize))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use einkorn_ir::{Closure, Domain, Expr, Inputs, Kernel, Pattern, Proof, Prover};

    /// Whether a launch can fault in which each team takes a tile of `16 * team..(16 * team + 16).min(len)`.
    fn tiles_can_fault(ty: Scalar, rank: usize, len: u64, wide_usize: bool) -> bool {
        let mut ir = Emitter::default();
        ir.params.push(ty);
        let (team, outer) = (ir.var(Scalar::Usize), ir.open());
        let (side, limit) = (ir.integer(ty, 16), ir.define(ty, Expr::Param(0)));
        let number = ir.cast(team, ty);
        let start = ir.binary(Binary::Mul, number, side);
        let end = ir.binary(Binary::Add, start, side);
        let end = ir.binary(Binary::Min, end, limit);
        ir.check_count(&vec![(start, end); rank]);
        let pattern = Pattern::For(Closure { params: vec![team], body: ir.close(outer).stmts, results: vec![] });
        let Emitter { vars, arrays, params, views, setup, .. } = ir;
        let kernel = Kernel { vars, arrays, params, views, domain: Domain::Teams, setup, pattern, sink: None };
        assert_eq!(kernel.validate(), Ok(()));
        let (mut proof, indices) = (Proof::default(), [(0, i128::from(len / 16))]);
        let inputs = Inputs { params: &[len], indices: &indices, extent: &|_, _| 0, wide_usize };
        Prover::new(kernel).prove(&inputs, &mut proof);
        proof.can_fault()
    }

    #[test]
    fn ordinary_ranges_are_proved_short_enough() {
        for ty in [Scalar::Usize, Scalar::Isize, Scalar::U32, Scalar::I32] {
            for (rank, len, wide_usize) in [(1, 2_000_000_000, false), (2, 40_000, false), (3, 1_000_000, true)] {
                assert!(!tiles_can_fault(ty, rank, len, wide_usize), "{rank} dimensions of {len} as {ty}");
            }
        }
        assert!(tiles_can_fault(Scalar::Usize, 1, 1 << 63, true));
    }
}
