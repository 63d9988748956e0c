//! Values and conditions. Most integers are small, so that they often equal a bound.

use super::Generator;
use einkorn_ir::Binary::{self, *};
use einkorn_ir::{Domain, Expr, Math, Scalar, Unary, Var};

impl Generator {
    pub fn constant(&mut self, ty: Scalar, value: i128) -> Var {
        self.define(ty, Expr::Const(self.word(ty, value)))
    }

    pub fn convert(&mut self, var: Var, ty: Scalar) -> Var {
        if self.kernel.ty(var) == ty { var } else { self.define(ty, Expr::Cast(var)) }
    }

    pub fn binary(&mut self, op: Binary, a: Var, b: Var) -> Var {
        self.define(if op.compares() { Scalar::Bool } else { self.kernel.ty(a) }, Expr::Binary(op, a, b))
    }

    pub fn with_constant(&mut self, op: Binary, a: Var, value: i128) -> Var {
        let b = self.constant(self.kernel.ty(a), value);
        self.binary(op, a, b)
    }

    pub fn plus(&mut self, var: Var, value: i128) -> Var {
        match value {
            0 => var,
            ..0 => self.with_constant(Sub, var, -value),
            _ => self.with_constant(Add, var, value),
        }
    }

    /// The size of a counter.
    pub fn size(&mut self, counter: usize, ty: Scalar) -> Var {
        let size = self.define(Scalar::Usize, self.sizes[counter].source.clone());
        self.convert(size, ty)
    }

    /// A number at which a type of up to `ty`'s width wraps, or one beside it.
    pub fn edge(&mut self, ty: Scalar) -> i128 {
        let width = (8 << self.random.below(self.on_device(ty).size().ilog2() as usize + 1)) - self.random.below(2);
        (self.random.pick(&[1, 1, -1]) << width) + self.random.pick(&[0, 0, -1, -1, -2, -3, 1])
    }

    fn number(&mut self, ty: Scalar) -> i128 {
        match self.random.below(16) {
            0 => self.edge(ty),
            1 => self.random.pick(&[15, 16, 31, 32, 33, 63, 64, 100]),
            2..5 if ty.is_signed() => -1 - self.random.below(4) as i128,
            _ => self.random.pick(&[0, 1, 1, 2, 2, 3, 3, 4, 5, 6, 7, 8]),
        }
    }

    fn leaf(&mut self, ty: Scalar) -> Var {
        let var = match self.random.below(16) {
            0..8 => self.random.recent(&self.scope.values),
            8 | 9 => self.random.recent(&self.scope.declared).map(|var| self.get(var)),
            10 => Some(self.random.below(self.sizes.len())).map(|counter| self.size(counter, ty)),
            11 => self.item(),
            12 if self.kernel.domain == Domain::Teams => Some(self.define(Scalar::Usize, Expr::TeamCount)),
            _ => None,
        };
        var.map(|var| self.convert(var, ty)).unwrap_or_else(|| self.any_uniform(ty))
    }

    fn any_uniform(&mut self, ty: Scalar) -> Var {
        let value = self.number(ty);
        let expr = self.uniform(ty, value);
        self.define(ty, expr)
    }

    pub fn get(&mut self, declared: Var) -> Var {
        self.define(self.kernel.ty(declared), Expr::Get(declared))
    }

    pub fn integer(&mut self, ty: Scalar, depth: usize) -> Var {
        let Some(depth) = depth.checked_sub(1) else { return self.leaf(ty) };
        let other = self.scalar(Scalar::is_integer);
        let var = match self.random.below(24) {
            0 | 1 => self.leaf(ty),
            2..5 => self.integer(other, depth + 1),
            5 => self.loaded_value().unwrap_or_else(|| self.leaf(ty)),
            6 => {
                let (condition, a, b) = (self.condition(0), self.integer(ty, depth), self.integer(ty, depth));
                self.define(ty, Expr::Select(condition, a, b))
            }
            7 => {
                use Unary::*;
                let op =
                    self.random.pick(&[Neg, Neg, Neg, Not, Not, CountOnes, LeadingZeros, TrailingZeros, ReverseBits]);
                let a = self.integer(ty, depth);
                self.define(if matches!(op, Neg | Not | ReverseBits) { ty } else { Scalar::U32 }, Expr::Unary(op, a))
            }
            8 if self.random.one_in(2) => self.condition(depth),
            8 => {
                let float = self.scalar(Scalar::is_float);
                let value = self.float(float, depth + 1);
                if self.random.one_in(4) { self.define(float.unsigned(), Expr::Bitcast(value)) } else { value }
            }
            _ => {
                let a = self.integer(ty, depth);
                self.operation(a, depth)
            }
        };
        self.convert(var, ty)
    }

    /// Any binary operation on an integer.
    pub fn operation(&mut self, a: Var, depth: usize) -> Var {
        let ty = self.kernel.ty(a);
        let op =
            self.random.pick(&[Add, Add, Add, Sub, Sub, Sub, Mul, Mul, Div, Rem, And, Or, Xor, Shl, Shr, Min, Max]);
        let other = if matches!(op, Shl | Shr) { self.scalar(Scalar::is_integer) } else { ty };
        let b = if self.random.one_in(3) { self.any_uniform(other) } else { self.integer(other, depth) };
        let (a, b) = if other == ty && self.random.one_in(3) { (b, a) } else { (a, b) };
        let b = if matches!(op, Div | Rem) { self.divisor(Some(a), b) } else { b };
        self.binary(op, a, b)
    }

    /// Makes `b` fit to divide by, with the checks that the runtime would put first, or by changing it.
    pub fn divisor(&mut self, dividend: Option<Var>, b: Var) -> Var {
        let ty = self.kernel.ty(b);
        if self.scope.no_faults || !self.random.one_in(if self.is_arithmetic { 2 } else { 4 }) {
            let negates = ty.is_signed() && self.random.one_in(3);
            let small = if negates || self.random.one_in(2) { self.with_constant(And, b, 7) } else { b };
            let positive = self.with_constant(Max, small, 1 + i128::from(negates));
            return if negates { self.define(ty, Expr::Unary(Unary::Neg, positive)) } else { positive };
        }
        let is_zero = self.with_constant(Eq, b, 0);
        self.fail_if(is_zero);
        if let Some(a) = dividend.filter(|_| ty.is_signed()) {
            let (is_least, negates) =
                (self.with_constant(Eq, a, self.on_device(ty).bounds().0), self.with_constant(Eq, b, -1));
            let overflows = self.binary(And, is_least, negates);
            self.fail_if(overflows);
        }
        b
    }

    /// A `usize` below `end`, which is not 0.
    pub fn bounded(&mut self, end: u64) -> Var {
        let depth = self.random.below(2);
        let any = self.integer(Scalar::Usize, depth);
        match self.random.below(10) {
            0..5 => self.with_constant(Rem, any, end.into()),
            5 if !self.scope.no_faults => {
                let end = self.constant(Scalar::Usize, end.into());
                let is_outside = self.binary(Le, end, any);
                self.fail_if(is_outside);
                any
            }
            _ => self.with_constant(Min, any, i128::from(end) - 1),
        }
    }

    fn float(&mut self, ty: Scalar, depth: usize) -> Var {
        let expr = match (self.random.below(8), depth.checked_sub(1)) {
            (0, _) => {
                let word = ty.float(self.random.pick(&[0.0, -0.0, 0.1, -2.5, 1e30, 1e-40, f64::INFINITY, f64::NAN]));
                if self.random.one_in(2) { Expr::Const(word) } else { self.param(ty, word) }
            }
            (1 | 2, Some(depth)) => {
                let function = self.random.pick(Math::ALL);
                Expr::Math(function, (0..function.arity()).map(|_| self.float(ty, depth)).collect())
            }
            (3 | 4, Some(depth)) => {
                let op = self.random.pick(&[Add, Sub, Mul, Div, Rem, Min, Max]);
                Expr::Binary(op, self.float(ty, depth), self.float(ty, depth))
            }
            (5, Some(depth)) if self.random.one_in(2) => Expr::Unary(Unary::Neg, self.float(ty, depth)),
            (5, Some(_)) => Expr::Bitcast(self.leaf(ty.unsigned())),
            _ => {
                let from = self.scalar(Scalar::is_integer);
                Expr::Cast(self.leaf(from))
            }
        };
        self.define(ty, expr)
    }

    pub fn value(&mut self, ty: Scalar, depth: usize) -> Var {
        match ty {
            Scalar::Bool => self.condition(depth),
            _ if ty.is_float() => self.float(ty, depth),
            _ => self.integer(ty, depth),
        }
    }

    /// Generates an integer for later statements to use.
    pub fn keep_value(&mut self) {
        let (ty, depth) = (self.scalar(Scalar::is_integer), 1 + self.random.below(2));
        let value = self.integer(ty, depth);
        self.scope.values.push(value);
    }

    /// What it compares becomes the likeliest value to be used next.
    pub fn condition(&mut self, depth: usize) -> Var {
        let comparison = self.random.pick(&[Lt, Lt, Le, Le, Eq, Ne]);
        match (self.random.below(16), depth.checked_sub(1)) {
            (0..4, Some(depth)) => {
                let op = self.random.pick(&[And, And, And, Or, Or, Or, Xor, Eq, Lt]);
                let (a, b) = (self.condition(depth), self.condition(depth));
                self.binary(op, a, b)
            }
            (4 | 5, Some(depth)) => {
                let a = self.condition(depth);
                self.define(Scalar::Bool, Expr::Unary(Unary::Not, a))
            }
            (6, Some(_)) => {
                let ty = self.scalar(Scalar::is_float);
                let (a, b) = (self.float(ty, 0), self.float(ty, 0));
                self.binary(comparison, a, b)
            }
            (7, _) if self.random.one_in(2) => {
                let holds = self.random.word() & 1;
                let expr = if self.random.one_in(2) { Expr::Const(holds) } else { self.param(Scalar::Bool, holds) };
                self.define(Scalar::Bool, expr)
            }
            _ => {
                let known = self.random.recent(&self.scope.values).filter(|_| !self.random.one_in(4));
                let a = known.unwrap_or_else(|| {
                    let ty = self.scalar(Scalar::is_integer);
                    self.integer(ty, 1)
                });
                let ty = self.kernel.ty(a);
                let b = if self.random.one_in(2) { self.any_uniform(ty) } else { self.leaf(ty) };
                self.scope.values.extend([b, a]);
                if self.random.one_in(2) { self.binary(comparison, a, b) } else { self.binary(comparison, b, a) }
            }
        }
    }
}
