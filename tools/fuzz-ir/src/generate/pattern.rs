//! The launch's pattern and range, and the patterns nested in a team.

use super::Generator;
use einkorn_ir::Binary::*;
use einkorn_ir::{Access, Address, Closure, Domain, Expr, Pattern, Reducer, Scalar, Steps, Stmt, Var, ViewId};

impl Generator {
    fn index_type(&mut self) -> Scalar {
        if self.random.one_in(3) { self.scalar(|ty| ty.is_integer() && ty.size() >= 4) } else { Scalar::Usize }
    }

    /// Also gives the sink.
    pub fn launch_pattern(&mut self) -> (Pattern, Option<Closure>) {
        let is_team = self.kernel.domain == Domain::Teams;
        let ty = if is_team { Scalar::Usize } else { self.index_type() };
        let (least, greatest) = self.on_device(ty).bounds();
        // What the body takes from each coordinate, to count from 0.
        let mut starts = Vec::new();
        for axis in 0..self.kernel.domain.rank() {
            let len = (i128::from(self.sizes[axis].value) + self.slack()).clamp(1, greatest);
            let start = match self.random.below(10) {
                _ if is_team => 0,
                0 => self.edge(ty) - self.random.pick(&[0, 1, len]),
                1 | 2 => self.random.pick(&[1, 1, 2, 5, -1, -3]),
                _ => 0,
            };
            let start = start.clamp(least, greatest - len + 1);
            self.launch.range.push((ty.wrap(start), len as u64));
            starts.push(
                (start != 0 && self.random.below(3) < start.unsigned_abs().min(2) as usize)
                    .then(|| self.uniform(ty, start)),
            );
        }
        let start_counters = |this: &mut Self, index: &[Var]| {
            for (&coordinate, start) in index.iter().zip(&starts) {
                this.scope.values.push(coordinate);
                let start = start.clone().map(|start| this.define(ty, start));
                let counter = start.map_or(coordinate, |start| this.binary(Sub, coordinate, start));
                this.start_counter(counter);
                if this.is_arithmetic {
                    let (signed, shift) = (this.scalar(Scalar::is_signed), this.random.pick(&[-1, -2, -4, -9]));
                    let converted = this.convert(counter, signed);
                    let shifted = this.plus(converted, shift);
                    this.scope.values.push(shifted);
                }
            }
            if is_team {
                (0..this.views.len()).for_each(|view| this.maybe_fill(view));
            }
        };
        let (pattern, total) =
            self.pattern(&vec![ty; starts.len()], self.kernel.domain == Domain::Range(1), &start_counters);
        let has_sink = pattern.is_reduction() && self.random.one_in(3);
        (pattern, has_sink.then(|| self.sink(&total)))
    }

    /// As the runtime's does, it stores to a view of its own.
    fn sink(&mut self, total: &[Scalar]) -> Closure {
        self.capture_view();
        let view = self.views.len() - 1;
        (self.kernel.views[view].access, self.launch.views[view].is_scratch) = (Access::Write, false);
        self.closure(total, |this, total| {
            this.scope.no_views = true;
            this.keep_integers(total);
            let indices = this.indices(view);
            let at = Address { element: this.locate(view, indices), offset: 0, dynamic: None };
            let value = this.value(this.views[view].field, 0);
            this.store(view, at, value);
            Vec::new()
        })
    }

    fn keep_integers(&mut self, vars: &[Var]) {
        self.scope.values.extend(vars.iter().filter(|&&var| self.kernel.ty(var).is_integer()));
    }

    fn closure(&mut self, params: &[Scalar], generate: impl FnOnce(&mut Self, &[Var]) -> Vec<Var>) -> Closure {
        let params: Vec<_> = params.iter().map(|&ty| self.fresh(ty)).collect();
        let (body, results) = self.inner(|this| {
            (this.scope.frozen, this.scope.labels) = (this.scope.declared.len(), Vec::new());
            this.scope.arrays.iter_mut().for_each(|(_, is_own)| *is_own = false);
            generate(this, &params)
        });
        Closure { params, body, results }
    }

    fn body(&mut self) {
        if self.random.one_in(4) { self.labelled(Self::statements) } else { self.statements() }
    }

    /// `enter` starts each closure that takes the index. Also gives the types of the result.
    fn pattern(
        &mut self,
        index: &[Scalar],
        may_scan: bool,
        enter: &dyn Fn(&mut Self, &[Var]),
    ) -> (Pattern, Vec<Scalar>) {
        let kind = self.random.below(if may_scan { 10 } else { 8 });
        let (has_value, is_scan) = (kind >= 6, kind >= 8);
        let count = if has_value { self.random.pick(&[1, 1, 1, 2, 3]) } else { 0 };
        let value: Vec<_> = (0..count).map(|_| self.scalar(|_| true)).collect();
        let map = self.closure(index, |this, index| {
            this.scope.no_writes |= is_scan;
            enter(this, index);
            this.body();
            value.iter().map(|&ty| this.value(ty, 1)).collect()
        });
        if !has_value {
            return (Pattern::For(map), value);
        }
        let reducer = self.reducer(&value);
        let pattern = match kind {
            6 => Pattern::Reduce { map, reducer },
            7 => Pattern::OrderedReduce { map, reducer },
            _ => {
                let apply = self.closure(&[index, &value, &value].concat(), |this, params| {
                    this.keep_integers(&params[index.len()..]);
                    enter(this, &params[..index.len()]);
                    this.body();
                    Vec::new()
                });
                Pattern::Scan { map, reducer, apply }
            }
        };
        (pattern, value)
    }

    /// No proof may rely on what a reducer gives, so it need not be lawful.
    fn reducer(&mut self, value: &[Scalar]) -> Reducer {
        let identity = self.closure(&[], |this, _| value.iter().map(|&ty| this.define(ty, Expr::Const(0))).collect());
        let join = self.closure(&value.repeat(2), |this, params| {
            if this.slips() {
                this.scope.no_views = true;
                this.keep_integers(params);
                this.statement();
            }
            let joined = |(&a, &b): (&Var, &Var)| {
                let op = if this.kernel.ty(a) == Scalar::Bool { Or } else { this.random.pick(&[Add, Add, Max]) };
                this.binary(op, a, b)
            };
            params.iter().zip(&params[value.len()..]).map(joined).collect()
        });
        Reducer { identity, join, commutative: self.random.one_in(2) }
    }

    pub fn nested(&mut self) {
        let index = vec![self.index_type(); self.random.pick(&[1, 1, 1, 2])];
        let ranges = index.iter().enumerate().map(|(ahead, &ty)| self.counter_range(ahead, ty)).collect();
        let (pattern, total) =
            self.pattern(&index, true, &|this, index| index.iter().for_each(|&var| this.start_counter(var)));
        let results: Vec<_> = total.into_iter().map(|ty| self.fresh(ty)).collect();
        self.keep_integers(&results);
        self.block.push(Stmt::Nested { ranges, pattern: pattern.into(), results });
    }

    /// Stores to every byte of a scratch view, unless something slips.
    fn maybe_fill(&mut self, view: usize) {
        let is_writable = self.kernel.views[view].access != Access::Read;
        if !(self.launch.views[view].is_scratch && is_writable) || self.random.one_in(4) {
            return;
        }
        let fill = |this: &mut Self| {
            if this.slips() {
                this.statement();
            }
            this.fill(view, &[]);
        };
        if self.random.one_in(4) {
            self.labelled(fill)
        } else {
            fill(self)
        }
        if self.random.one_in(2) {
            self.read_whole(view);
        }
    }

    /// Shows any byte that a fill has missed.
    fn read_whole(&mut self, view: usize) {
        let (rank, start) = (self.kernel.views[view].rank, self.constant(Scalar::Usize, 0));
        let read = |this: &mut Self, index: &[Var]| {
            let (element, ty) = (this.locate(view, index.to_vec()), this.views[view].field);
            for field in 0..this.fields(view) {
                this.load(view, Address { element, offset: field * ty.size(), dynamic: None }, ty);
            }
            Vec::new()
        };
        if rank == 0 {
            return drop(read(self, &[]));
        }
        let ranges = (0..rank)
            .map(|axis| (start, self.define(Scalar::Usize, Expr::Extent(ViewId(view as u32), axis))))
            .collect();
        let pattern = Pattern::For(self.closure(&vec![Scalar::Usize; rank.into()], read)).into();
        self.block.push(Stmt::Nested { ranges, pattern, results: Vec::new() });
    }

    /// Runs over the axes after those that `outer` indexes.
    fn fill(&mut self, view: usize, outer: &[Var]) {
        let left = usize::from(self.kernel.views[view].rank) - outer.len();
        if self.slips() && self.random.one_in(2) {
            let condition = self.condition(0);
            return self.when(condition, |this| this.fill(view, outer));
        }
        if left == 0 {
            return self.fill_element(view, outer.to_vec());
        }
        let (count, ty) = (if left > 3 || self.random.one_in(2) { left } else { 1 }, self.index_type());
        let ranges: Vec<_> = (outer.len()..outer.len() + count).map(|axis| self.axis_range(view, axis, ty)).collect();
        let rest = |this: &mut Self, index: &[Var]| {
            this.scope.values.extend(index);
            let fill = |this: &mut Self| {
                if !this.scope.labels.is_empty() && this.random.one_in(2) {
                    this.jump();
                }
                this.fill(view, &[outer, index].concat());
            };
            if this.slips() { this.labelled(fill) } else { fill(this) }
        };
        if let ([(start, end)], true) = (&ranges[..], self.random.one_in(3)) {
            let (index, steps) = (self.fresh(ty), Steps::Below { start: *start, end: *end });
            let (body, ()) = self.inner(|this| rest(this, &[index]));
            return self.block.push(Stmt::For { index, steps, body });
        }
        // A reduction can fill too, and so can a scan's second closure.
        let (index, kind) = (vec![ty; count], self.random.below(6));
        let filling = |this: &mut Self, params: &[Var]| {
            rest(this, &params[..count]);
            Vec::from_iter((kind == 0).then_some(params[0]))
        };
        let pattern = match kind {
            0 => Pattern::Reduce { map: self.closure(&index, filling), reducer: self.reducer(&[ty]) },
            1 => {
                let (map, reducer) = (self.closure(&index, |_, index| vec![index[0]]), self.reducer(&[ty]));
                Pattern::Scan { map, reducer, apply: self.closure(&vec![ty; count + 2], filling) }
            }
            _ => Pattern::For(self.closure(&index, filling)),
        };
        let results = Vec::from_iter(pattern.reducer().map(|_| self.fresh(ty)));
        self.block.push(Stmt::Nested { ranges, pattern: pattern.into(), results });
    }

    fn axis_range(&mut self, view: usize, axis: usize, ty: Scalar) -> (Var, Var) {
        let axis = if self.slips() { self.random.below(axis + 1) } else { axis };
        let extent = match self.random.below(2) {
            0 => Expr::Extent(ViewId(view as u32), axis as u8),
            _ => self.uniform(Scalar::Usize, self.launch.views[view].extents[axis].into()),
        };
        let (extent, low, high) = (self.define(Scalar::Usize, extent), self.slips().into(), self.slips());
        let end = if high { self.with_constant(Max, extent, 1) } else { extent };
        let end = self.plus(end, -i128::from(high));
        // An end that differs between teams, or that no proof can know.
        let end = if self.slips() {
            let depth = self.random.below(2);
            let other = self.integer(Scalar::Usize, depth);
            self.binary(Min, end, other)
        } else {
            end
        };
        (self.constant(ty, low), self.convert(end, ty))
    }

    fn fill_element(&mut self, view: usize, mut index: Vec<Var>) {
        for axis in 0..index.len() {
            if self.slips() {
                index[axis] = if self.random.one_in(2) { self.disturb(index[axis]) } else { self.random.pick(&index) };
            }
        }
        let indices = index.into_iter().map(|coordinate| self.convert(coordinate, Scalar::Usize)).collect();
        let (element, size) = (self.locate(view, indices), self.views[view].field.size());
        for field in 0..self.fields(view) {
            let (ty, depth) = (self.accessed_type(view), usize::from(self.slips()));
            let value = self.value(ty, depth);
            let at = Address { element, offset: field * size, dynamic: None };
            if self.slips() && self.random.one_in(2) {
                self.load(view, at, ty);
            }
            if !self.slips() {
                self.store(view, at, value);
            }
        }
    }
}
