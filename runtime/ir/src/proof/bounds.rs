//! Gives each integer an interval, and so proves which bounds checks cannot fail.
//!
//! One pass does it. Nothing is known of a float, of a value read from memory, or of a variable that a loop carries, so
//! no result depends on rounding or on a race, and no fixed point is needed.

use super::Inputs;
use super::interval::Interval;
use crate::{Binary, Block, Closure, ElementId, Expr, Kernel, Pattern, Scalar, Steps, Stmt, Unary, Var};

/// How far into a condition's formula its outcome is followed. Comparing two long arrays makes a chain as long.
pub(super) const FORMULA_DEPTH: u32 = 64;

/// A valid kernel, with the tables that make each pass quick.
pub(super) struct Tables {
    pub kernel: Kernel,
    pub definitions: Vec<Option<Expr>>,
    changes: Vec<SetBy>,
    /// For each local array, whether it is a table: only the setup sets it, and only the closures read it.
    is_table: Vec<bool>,
}

/// The kind of block that sets a declared variable, at the furthest from its declaration.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum SetBy {
    OwnBlock,
    Branch,
    Loop,
}

/// What a pass has found. After it, each variable has the interval that it was introduced with.
#[derive(Default)]
pub(super) struct Bounds {
    pub in_bounds: Vec<bool>,
    pub can_fail: bool,
    /// Variables of loops that a pass assumes to fit. It clears any that is given more, and its results then do not hold.
    pub fits_i32: Vec<bool>,
    /// What a pass without inputs assumes of every index.
    pub indices: Option<Interval>,
    wide_usize: bool,
    intervals: Vec<Interval>,
    /// What the items of each table lie in.
    items: Vec<Option<Interval>>,
    /// The intervals that enclosing conditions have narrowed, as they were before.
    trail: Vec<(Var, Interval)>,
}

impl Bounds {
    pub fn get(&self, var: Var) -> Interval {
        self.intervals[var.index()]
    }

    /// The variable's interval, without what later conditions have shown of it.
    pub fn as_introduced(&self, var: Var) -> Interval {
        self.trail.iter().find(|(narrowed, _)| *narrowed == var).map_or(self.get(var), |&(_, before)| before)
    }

    /// The type as the device has it.
    pub fn held_as(&self, ty: Scalar) -> Scalar {
        match ty {
            Scalar::Usize if !self.wide_usize => Scalar::U32,
            Scalar::Isize if !self.wide_usize => Scalar::I32,
            ty => ty,
        }
    }
}

impl Tables {
    pub fn new(kernel: Kernel) -> Self {
        let definitions = kernel.definitions().into_iter().map(Option::<&Expr>::cloned).collect();
        let mut declared_at = vec![Depth::default(); kernel.vars.len()];
        let mut changes = vec![SetBy::OwnBlock; kernel.vars.len()];
        for body in kernel.closures().map(|closure| &closure.body).chain([&kernel.setup]) {
            mark_changes(body, Depth::default(), &mut declared_at, &mut changes);
        }
        let mut is_table = vec![true; kernel.arrays.len()];
        for (body, is_setup) in kernel.closures().map(|closure| (&closure.body, false)).chain([(&kernel.setup, true)]) {
            body.iter().for_each(|stmt| {
                stmt.walk(&mut |stmt| match *stmt {
                    Stmt::SetItem { array, .. } => is_table[array.index()] &= is_setup,
                    Stmt::Let(_, Expr::Item(array, _)) => is_table[array.index()] &= !is_setup,
                    _ => {}
                })
            });
        }
        Self { kernel, definitions, changes, is_table }
    }

    pub fn set_in_loops(&self) -> impl Iterator<Item = bool> {
        self.changes.iter().map(|&change| change == SetBy::Loop)
    }

    /// Without inputs, the result holds for every launch. `located` sees the intervals at each element that is reached.
    pub fn bound(
        &self,
        inputs: Option<&Inputs>,
        wide_usize: bool,
        bounds: &mut Bounds,
        located: &mut dyn FnMut(ElementId, &Bounds),
    ) {
        let kernel = &self.kernel;
        (bounds.can_fail, bounds.wide_usize) = (false, wide_usize);
        bounds.in_bounds.clear();
        bounds.in_bounds.resize(kernel.views.len(), true);
        if bounds.intervals.len() < kernel.vars.len() {
            bounds.intervals.resize(kernel.vars.len(), Interval::default());
        }
        bounds.items.clear();
        bounds.items.resize(kernel.arrays.len(), None);
        let mut pass = Pass { tables: self, inputs, bounds, located };
        pass.block(&kernel.setup);
        pass.pattern(&kernel.pattern, kernel.domain.rank(), &|pass, d| match inputs {
            Some(inputs) => Interval { low: inputs.indices[d].0, high: inputs.indices[d].1 },
            None => pass.bounds.indices.unwrap_or(Interval::full(pass.ty(kernel.pattern.map().params[d]))),
        });
        kernel.sink.iter().for_each(|sink| pass.closure(sink, 0));
    }
}

/// The loops around a statement, and the blocks.
#[derive(Clone, Copy, Default)]
struct Depth {
    loops: u32,
    blocks: u32,
}

fn mark_changes(block: &Block, depth: Depth, declared_at: &mut [Depth], changes: &mut [SetBy]) {
    for stmt in block {
        match stmt {
            Stmt::Declare(var) => declared_at[var.index()] = depth,
            Stmt::Set { target, .. } => {
                let (declared, known) = (declared_at[target.index()], &mut changes[target.index()]);
                *known = (*known).max(match () {
                    () if declared.loops != depth.loops => SetBy::Loop,
                    () if declared.blocks != depth.blocks => SetBy::Branch,
                    () => SetBy::OwnBlock,
                });
            }
            _ => {
                let repeats = !matches!(stmt, Stmt::If { .. } | Stmt::Block(..));
                let inside = Depth { loops: depth.loops + u32::from(repeats), blocks: depth.blocks + 1 };
                stmt.blocks().into_iter().for_each(|inner| mark_changes(inner, inside, declared_at, changes));
            }
        }
    }
}

struct Pass<'a> {
    tables: &'a Tables,
    inputs: Option<&'a Inputs<'a>>,
    bounds: &'a mut Bounds,
    located: &'a mut dyn FnMut(ElementId, &Bounds),
}

impl Pass<'_> {
    fn get(&self, var: Var) -> Interval {
        self.bounds.get(var)
    }

    fn set(&mut self, var: Var, interval: Interval) {
        self.bounds.intervals[var.index()] = interval;
    }

    fn ty(&self, var: Var) -> Scalar {
        self.bounds.held_as(self.tables.kernel.ty(var))
    }

    fn is_narrow(&self, var: Var) -> bool {
        self.bounds.fits_i32.get(var.index()) == Some(&true)
    }

    fn unknown(&mut self, var: Var) {
        self.set(var, Interval::full(self.ty(var)));
    }

    fn pattern(&mut self, pattern: &Pattern, rank: usize, index: &dyn Fn(&Self, usize) -> Interval) {
        if (0..rank).all(|d| !index(self, d).is_empty()) {
            for closure in pattern.indexed_closures() {
                (0..rank).for_each(|d| self.set(closure.params[d], index(self, d)));
                self.closure(closure, rank);
            }
        }
        if let Some(reducer) = pattern.reducer() {
            self.closure(&reducer.identity, 0);
            self.closure(&reducer.join, 0);
        }
    }

    fn closure(&mut self, closure: &Closure, known_params: usize) {
        closure.params[known_params..].iter().for_each(|&param| self.unknown(param));
        self.block(&closure.body);
    }

    /// Returns whether control can reach the end of the block.
    fn block(&mut self, block: &Block) -> bool {
        let mark = self.bounds.trail.len();
        let ends = block.iter().all(|stmt| self.statement(stmt));
        self.undo(mark);
        ends
    }

    fn undo(&mut self, mark: usize) {
        while self.bounds.trail.len() > mark
            && let Some((var, interval)) = self.bounds.trail.pop()
        {
            self.set(var, interval);
        }
    }

    fn statement(&mut self, stmt: &Stmt) -> bool {
        match stmt {
            Stmt::Let(var, _) if self.ty(*var).is_float() => {}
            Stmt::Let(var, expr) => {
                let interval = self.expression(expr, self.ty(*var));
                self.set(*var, interval);
            }
            Stmt::Declare(var) if self.tables.changes[var.index()] != SetBy::Loop => {
                self.set(*var, Interval::point(0));
            }
            Stmt::Declare(var) if self.is_narrow(*var) => self.set(*var, Interval::full(Scalar::I32)),
            Stmt::Set { target, value } if self.is_narrow(*target) => {
                let narrow = Interval::full(Scalar::I32);
                self.bounds.fits_i32[target.index()] = narrow.hull(self.get(*value)) == narrow;
            }
            Stmt::Declare(var) | Stmt::Load { into: var, .. } | Stmt::Atomic { old: var, .. } => self.unknown(*var),
            Stmt::Set { target, value } if self.tables.changes[target.index()] == SetBy::OwnBlock => {
                self.set(*target, self.get(*value));
            }
            Stmt::Set { target, value } => self.set(*target, self.get(*target).hull(self.get(*value))),
            Stmt::SetItem { array, value, .. } if self.tables.is_table[array.index()] => {
                let (value, items) = (self.get(*value), &mut self.bounds.items[array.index()]);
                *items = Some(items.map_or(value, |items| items.hull(value)));
            }
            Stmt::SetItem { .. } | Stmt::Store { .. } => {}
            Stmt::Locate { element, view, indices, .. } => {
                (self.located)(*element, self.bounds);
                let extent = |d| self.inputs.map_or(0, |inputs| (inputs.extent)(*view, d));
                let inside = |(d, &index)| self.get(index).high < extent(d).into();
                let inside = indices.iter().enumerate().all(inside);
                self.bounds.in_bounds[view.index()] &= inside;
            }
            Stmt::If { condition, then, otherwise } => {
                return match (self.branch(*condition, true, then), self.branch(*condition, false, otherwise)) {
                    (true, true) => true,
                    (false, false) => false,
                    (holds, _) => self.assume(*condition, holds),
                };
            }
            Stmt::Loop(body) | Stmt::Block(_, body) => _ = self.block(body),
            Stmt::For { index, steps, body } => {
                let interval = match *steps {
                    Steps::Below { start, end } => self.below(start, end),
                    Steps::Through { first, last, .. } => self.get(first).hull(self.get(last)),
                };
                if !interval.is_empty() {
                    self.set(*index, interval);
                    self.block(body);
                }
            }
            Stmt::Exit(_) => return false,
            Stmt::Fail { .. } => {
                self.bounds.can_fail = true;
                return false;
            }
            Stmt::Nested { ranges, pattern, results } => {
                self.pattern(pattern, ranges.len(), &|pass, d| pass.below(ranges[d].0, ranges[d].1));
                results.iter().for_each(|&result| self.unknown(result));
            }
        }
        true
    }

    fn below(&self, start: Var, end: Var) -> Interval {
        Interval { low: self.get(start).low, high: self.get(end).high - 1 }
    }

    fn branch(&mut self, condition: Var, holds: bool, block: &Block) -> bool {
        let mark = self.bounds.trail.len();
        let ends = self.assume(condition, holds) && self.block(block);
        self.undo(mark);
        ends
    }

    fn expression(&mut self, expr: &Expr, ty: Scalar) -> Interval {
        match *expr {
            Expr::Const(word) => Interval::point(ty.integer(word)),
            Expr::Param(_) | Expr::Extent(..) | Expr::TeamCount => {
                self.inputs.map_or(Interval::full(ty), |inputs| Interval::point(inputs.value(expr, ty)))
            }
            Expr::Get(var) => self.get(var),
            Expr::Item(array, _) if let Some(items) = self.bounds.items[array.index()] => items,
            Expr::Unary(Unary::Not, a) if ty == Scalar::Bool => {
                Interval::binary(Binary::Sub, ty, Interval::point(1), self.get(a))
            }
            Expr::Unary(Unary::Neg, a) => Interval::binary(Binary::Sub, ty, Interval::point(0), self.get(a)),
            Expr::Binary(op, a, b) if !self.ty(a).is_float() => {
                Interval::binary(op, self.ty(a), self.get(a), self.get(b))
            }
            Expr::Cast(a) if !self.ty(a).is_float() => self.get(a).wrapped(ty),
            Expr::Select(condition, a, b) => match self.get(condition).single() {
                Some(holds) => self.get(if holds == 1 { a } else { b }),
                None => self.get(a).hull(self.get(b)),
            },
            _ => Interval::full(ty),
        }
    }

    /// Narrows intervals to fit the condition's outcome. Returns whether that outcome is possible.
    fn assume(&mut self, condition: Var, holds: bool) -> bool {
        self.follow(condition, holds, FORMULA_DEPTH)
    }

    fn follow(&mut self, condition: Var, holds: bool, depth: u32) -> bool {
        let known = self.get(condition);
        if known.low == known.high {
            return (known.low == 1) == holds;
        }
        self.narrow(condition, Interval::point(holds.into()));
        let Some(depth) = depth.checked_sub(1) else { return true };
        match self.tables.definitions[condition.index()] {
            Some(Expr::Unary(Unary::Not, a)) => self.follow(a, !holds, depth),
            Some(Expr::Binary(Binary::And, a, b)) if holds => {
                self.follow(a, true, depth) && self.follow(b, true, depth)
            }
            Some(Expr::Binary(Binary::Or, a, b)) if !holds => {
                self.follow(a, false, depth) && self.follow(b, false, depth)
            }
            Some(Expr::Binary(op, a, b)) if op.compares() && self.ty(a).is_integer() => match (op, holds) {
                (Binary::Lt, true) => self.order(a, b, 1),
                (Binary::Le, true) => self.order(a, b, 0),
                (Binary::Lt, false) => self.order(b, a, 0),
                (Binary::Le, false) => self.order(b, a, 1),
                (Binary::Eq, true) | (Binary::Ne, false) => self.order(a, b, 0) && self.order(b, a, 0),
                _ => self.exclude(a, b) && self.exclude(b, a),
            },
            _ => true,
        }
    }

    /// Assumes `a + gap <= b`.
    fn order(&mut self, a: Var, b: Var, gap: i128) -> bool {
        let (left, right) = (self.get(a), self.get(b));
        self.narrow(a, Interval { high: left.high.min(right.high - gap), ..left })
            && self.narrow(b, Interval { low: right.low.max(left.low + gap), ..right })
    }

    /// Assumes `a != b`, which trims `a` where `b` is one of its ends.
    fn exclude(&mut self, a: Var, b: Var) -> bool {
        let (Interval { low, high }, other) = (self.get(a), self.get(b));
        let trim = |end: i128| i128::from(other == Interval::point(end));
        self.narrow(a, Interval { low: low + trim(low), high: high - trim(high) })
    }

    fn narrow(&mut self, var: Var, interval: Interval) -> bool {
        self.bounds.trail.push((var, self.get(var)));
        self.set(var, interval);
        !interval.is_empty()
    }
}
