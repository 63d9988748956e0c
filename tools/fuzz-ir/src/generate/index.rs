//! Views, and the way in which each is indexed.

use super::Generator;
use einkorn_ir::Binary::{self, *};
use einkorn_ir::interpreter::View;
use einkorn_ir::{Access, Domain, Expr, MAX_RANK, Scalar, Stmt, Var, ViewId, ViewParam};

/// The greatest extent of a view whose extents are fixed.
const MAX_EXTENT: u64 = 300;

#[derive(Clone)]
pub(super) struct Captured {
    /// Each element is an array of these.
    pub field: Scalar,
    /// Whether the kernel never asks for its extents, so that a check may choose them.
    pub is_loose: bool,
    /// Whether its accesses are shifted against each other.
    is_stencil: bool,
    axes: Vec<Axis>,
}

/// The index along one axis: `scale * number + offset`, where the number's digits are counters.
#[derive(Clone)]
struct Axis {
    /// What it is computed in.
    ty: Scalar,
    /// From the most significant. With none, the index is any integer.
    digits: Vec<Digit>,
    scale: i128,
    offset: i128,
}

#[derive(Clone, Copy)]
struct Digit {
    counter: usize,
    /// What is added to the counter's size to give the radix.
    excess: i128,
    is_reversed: bool,
    /// `Div` or `Rem` with a divisor, if the digit is only that part of the counter.
    part: Option<(Binary, u64)>,
}

impl Generator {
    pub fn capture_view(&mut self) {
        let is_scratch = self.kernel.domain == Domain::Teams && self.random.one_in(3);
        let access = match self.random.below(10) {
            _ if self.is_arithmetic => Access::Read,
            0 => Access::Atomic,
            1..4 if !self.views.is_empty() && (!is_scratch || self.slips()) => Access::Read,
            _ => Access::Write,
        };
        let rank = match self.random.below(60) {
            _ if self.is_arithmetic => 1,
            0 | 1 => 0,
            2 => 8,
            3..8 => 3,
            8..28 => 2,
            _ => 1,
        };
        let mut axes: Vec<_> = (0..rank).map(|_| self.axis()).collect();
        let is_free = self.is_arithmetic || self.random.one_in(if access == Access::Read { 2 } else { 5 });
        for counter in 0..if is_free || rank == 0 { 0 } else { self.sizes.len() } {
            let is_wanted = match counter.checked_sub(self.kernel.domain.rank()) {
                None => is_scratch == self.slips(),
                Some(inner) if self.kernel.domain == Domain::Teams => self.random.below(4) > inner,
                Some(inner) => self.random.one_in(2 + 2 * inner),
            };
            if is_wanted {
                for part in self.parts() {
                    let digit = Digit { counter, excess: self.slack(), is_reversed: self.random.one_in(10), part };
                    let digits = &mut axes[self.random.below(rank)].digits;
                    digits.insert(if self.random.one_in(4) { 0 } else { digits.len() }, digit);
                }
            }
        }

        let is_loose = !is_scratch && !self.random.one_in(5);
        let mut view = View { is_scratch, extents: [1; MAX_RANK], strides: [0; MAX_RANK] };
        for (extent, axis) in view.extents.iter_mut().zip(&axes) {
            *extent = match rank {
                _ if is_loose => (1 << (56 / rank)).min(self.on_device(Scalar::Usize).bounds().1 as u64),
                ..=2 => self.natural_extent(axis),
                _ => self.natural_extent(axis).min(4),
            };
        }
        crate::case::pack(&mut view);
        let wide_usize = self.launch.wide_usize;
        let field = self.scalar(|ty| (ty != Scalar::Bool || access != Access::Atomic) && (wide_usize || ty.size() < 8));
        let element_size = field.size() * self.random.pick(&[1, 1, 1, 1, 1, 2, 3]);
        self.kernel.views.push(ViewParam { rank: rank as u8, element_size, access });
        self.launch.views.push(view);
        self.views.push(Captured { field, is_loose, is_stencil: self.random.one_in(6), axes });
    }

    /// A counter whole, or split as in `[i / n, i % n]`.
    fn parts(&mut self) -> Vec<Option<(Binary, u64)>> {
        let divisor = self.random.pick(&[2, 2, 3, 4]);
        let mut part = |op| Some((op, divisor + u64::from(self.slips())));
        let split = vec![part(Div), part(Rem)];
        if self.random.one_in(10) { split } else { vec![None] }
    }

    /// How many values a digit takes.
    fn count(&self, digit: Digit) -> u64 {
        match (digit.part, self.sizes[digit.counter].value) {
            (Some((Div, divisor)), size) => size.div_ceil(divisor),
            (Some((_, count)), _) | (None, count) => count,
        }
    }

    fn count_of(&mut self, digit: Digit, ty: Scalar) -> Var {
        if digit.part.is_some() { self.constant(ty, self.count(digit).into()) } else { self.size(digit.counter, ty) }
    }

    fn axis(&mut self) -> Axis {
        let ty =
            if self.is_arithmetic || self.random.one_in(4) { self.scalar(Scalar::is_integer) } else { Scalar::Usize };
        // Two steps of this wrap around, or four.
        let wrapping = 1 << (self.on_device(ty).bits() - self.random.pick(&[1, 2]));
        let scale = if self.slips() {
            self.random.pick(&[0, -1, wrapping, wrapping + 1])
        } else {
            self.random.pick(&[1, 1, 1, 1, 2, 3])
        };
        let offset = if self.slips() { self.edge(ty) } else { self.random.pick(&[0, 0, 0, 1, 2, 9]) };
        Axis { ty, digits: Vec::new(), scale, offset: if scale < 0 { 100 } else { offset } }
    }

    /// What the axis needs if nothing slips.
    fn natural_extent(&mut self, axis: &Axis) -> u64 {
        let radices = axis.digits.iter().map(|digit| i128::from(self.count(*digit)) + digit.excess);
        let count = if axis.digits.is_empty() { self.random.pick(&[1, 4, 9]) } else { radices.product() };
        ((count - 1) * axis.scale + axis.offset + 1 + self.slack()).clamp(0, MAX_EXTENT.into()) as u64
    }

    pub fn take_sizes_from_views(&mut self) {
        for (position, view) in self.views.iter().enumerate().filter(|(_, view)| !view.is_loose) {
            for (axis, &extent) in self.launch.views[position].extents[..view.axes.len()].iter().enumerate() {
                for size in self.sizes.iter_mut().filter(|size| size.value == extent && self.random.one_in(2)) {
                    size.source = Expr::Extent(ViewId(position as u32), axis as u8);
                }
            }
        }
    }

    pub fn indices(&mut self, view: usize) -> Vec<Var> {
        let Captured { axes, is_stencil, .. } = self.views[view].clone();
        let index = |mut axis: Axis| {
            if is_stencil || self.slips() {
                // The length of the range is the shift at which two accesses just miss each other.
                let len = i128::from(self.sizes[0].value) * axis.scale;
                axis.offset += self.random.pick(&[
                    0,
                    0,
                    1,
                    1,
                    -axis.offset.signum(),
                    2,
                    axis.scale,
                    len,
                    len - axis.scale,
                    len - 1,
                ]);
            }
            if self.slips() && self.random.one_in(2) {
                axis = Axis { digits: axis.digits, ..self.axis() };
            }
            let index = self.index(&axis);
            let index = if self.slips() { self.disturb(index) } else { index };
            self.convert(index, Scalar::Usize)
        };
        axes.into_iter().map(index).collect()
    }

    fn index(&mut self, axis: &Axis) -> Var {
        let Some((&first, rest)) = axis.digits.split_first() else {
            let depth = self.random.below(3).max(self.is_arithmetic.into());
            let any = self.integer(axis.ty, depth);
            // This shows the lower end of an interval, which no bounds check looks at.
            let bound = self.constant(axis.ty, 40);
            return match self.random.below(if axis.ty.is_signed() { 2 } else { 6 }) {
                0 => self.binary(Sub, bound, any),
                1 => self.binary(Add, bound, any),
                _ => any,
            };
        };
        let mut number = self.digit(first, axis.ty);
        for &digit in rest {
            let size = self.count_of(digit, axis.ty);
            let radix = self.plus(size, digit.excess);
            let (high, low) = (self.commuted(Mul, number, radix), self.digit(digit, axis.ty));
            let op = if self.random.one_in(12) { Or } else { Add };
            number = self.commuted(op, high, low);
        }
        let scaled = match axis.scale {
            1 => number,
            scale if scale.count_ones() == 1 && self.random.one_in(2) => {
                self.with_constant(Shl, number, scale.ilog2().into())
            }
            scale => self.with_constant(Mul, number, scale),
        };
        self.plus(scaled, axis.offset)
    }

    fn commuted(&mut self, op: Binary, a: Var, b: Var) -> Var {
        if self.random.one_in(3) { self.binary(op, b, a) } else { self.binary(op, a, b) }
    }

    /// Where its counter is not running, some other number below its size.
    fn digit(&mut self, digit: Digit, ty: Scalar) -> Var {
        let size = self.sizes[digit.counter].value + u64::from(self.slips());
        let value = match self.scope.counters.get(digit.counter).copied() {
            Some(counter) if !(self.slips() && self.random.one_in(3)) => counter,
            _ if self.random.one_in(3) => self.bounded(size),
            _ => {
                let value = self.random.below(size as usize);
                self.constant(ty, value as i128)
            }
        };
        let value = if self.slips() && self.random.one_in(2) { self.disturb(value) } else { value };
        let value = self.convert(value, ty);
        let value = match digit.part {
            Some((Div, divisor @ (2 | 4))) if self.random.one_in(2) => {
                self.with_constant(Shr, value, divisor.ilog2().into())
            }
            Some((Rem, divisor @ (2 | 4))) if self.random.one_in(2) => {
                self.with_constant(And, value, (divisor - 1).into())
            }
            Some((op, divisor)) => self.with_constant(op, value, divisor.into()),
            None => value,
        };
        if !digit.is_reversed {
            return value;
        }
        let size = self.count_of(digit, ty);
        let last = self.plus(size, -1);
        self.binary(Sub, last, value)
    }

    /// Changes an integer in a way that may or may not keep distinct values apart.
    pub fn disturb(&mut self, var: Var) -> Var {
        let ty = self.kernel.ty(var);
        match self.random.below(9) {
            8 if !self.scope.no_views => {
                let base = self.shared_value(ty);
                self.binary(Add, var, base)
            }
            0 | 1 => {
                let (op, by) =
                    self.random.pick(&[(Div, 2), (Shr, 1), (Rem, 3), (Rem, 4), (And, 3), (And, -2), (Or, 1), (Xor, 1)]);
                self.with_constant(op, var, by)
            }
            2 | 3 => {
                let narrow = self.scalar(Scalar::is_integer);
                let narrowed = self.convert(var, narrow);
                self.convert(narrowed, ty)
            }
            4 => {
                let (condition, other) = (self.condition(0), self.integer(ty, 0));
                self.define(ty, Expr::Select(condition, var, other))
            }
            5 => {
                let target = self.fresh(ty);
                self.block.push(Stmt::Declare(target));
                let set = |this: &mut Self| this.block.push(Stmt::Set { target, value: var });
                if self.random.one_in(2) {
                    set(self);
                } else {
                    let condition = self.condition(0);
                    self.when(condition, set);
                }
                self.get(target)
            }
            _ => self.operation(var, 0),
        }
    }
}
