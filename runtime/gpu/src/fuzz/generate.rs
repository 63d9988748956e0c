//! Random IR of every shape, far beyond what the runtime makes. Now and then it breaks a rule, to try the validator.

use einkorn_ir::*;
use proptest::prelude::Rng;

/// What is in scope.
#[derive(Clone, Default)]
struct Scope {
    constants: Vec<Var>,
    declared: Vec<Var>,
    /// Those of `declared` that the present closure may set.
    own: Vec<Var>,
    elements: Vec<(ElementId, ViewParam)>,
    labels: Vec<Label>,
    depth: u32,
    no_views: bool,
    no_writes: bool,
    no_faults: bool,
}

pub struct Generator<R> {
    random: R,
    types: &'static [Scalar],
    kernel: Kernel,
    scope: Scope,
    block: Block,
    handles: u32,
}

impl<R: Rng> Generator<R> {
    pub fn kernel(random: R, types: &'static [Scalar]) -> Kernel {
        let (vars, arrays, params, views, setup) = Default::default();
        let pattern = Pattern::For(Closure::default());
        let kernel = Kernel { vars, arrays, params, views, domain: Domain::Teams, setup, pattern, sink: None };
        Self { random, types, kernel, scope: Scope::default(), block: Vec::new(), handles: 0 }.finish()
    }

    fn below(&mut self, end: usize) -> usize {
        self.random.next_u32() as usize % end
    }

    fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == 0
    }

    /// Whether to keep a rule.
    fn behaves(&mut self) -> bool {
        !self.one_in(200)
    }

    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }

    fn maybe<T: Copy>(&mut self, items: Vec<T>) -> Option<T> {
        (!items.is_empty()).then(|| self.pick(&items))
    }

    fn several<T>(&mut self, least: usize, most: usize, mut make: impl FnMut(&mut Self) -> T) -> Vec<T> {
        let count = if self.behaves() { least + self.below(most - least + 1) } else { self.below(10) };
        (0..count).map(|_| make(self)).collect()
    }

    fn ty(&mut self, fits: impl Fn(Scalar) -> bool) -> Scalar {
        let careful = self.behaves();
        self.pick(&Vec::from_iter(self.types.iter().copied().filter(|&ty| fits(ty) || !careful)))
    }

    fn handle(&mut self) -> u32 {
        self.handles += 1;
        if self.behaves() { self.handles } else { self.pick(&[0, 1, u32::MAX - 1, u32::MAX]) }
    }

    fn fresh(&mut self, ty: Scalar) -> Var {
        self.kernel.vars.push(ty);
        Var(self.kernel.vars.len() as u32 - 1)
    }

    fn introduce(&mut self, ty: Scalar) -> Var {
        let var = self.fresh(ty);
        self.scope.constants.push(var);
        var
    }

    fn define(&mut self, ty: Scalar, expr: Expr) -> Var {
        let var = self.introduce(ty);
        self.block.push(Stmt::Let(var, expr));
        var
    }

    fn var(&mut self, ty: Scalar) -> Var {
        let known = self.scope.constants.iter().copied().filter(|&var| self.kernel.ty(var) == ty).collect();
        self.maybe(known).filter(|_| !self.one_in(4)).unwrap_or_else(|| {
            let any = self.random.next_u64().into();
            let value = self.pick(&[0, 1, 2, 31, 64, -1, ty.bounds().0, ty.bounds().1, any]);
            self.define(ty, Expr::Const(if ty == Scalar::Bool { value as u64 & 1 } else { ty.wrap(value) }))
        })
    }

    fn vars(&mut self, types: &[Scalar]) -> Vec<Var> {
        types.iter().map(|&ty| self.var(ty)).collect()
    }

    fn expression(&mut self) -> Option<(Scalar, Expr)> {
        use Binary::*;
        use Unary::*;
        let (any, number) = (self.ty(|_| true), self.ty(|ty| ty != Scalar::Bool));
        let (integer, float) = (self.ty(Scalar::is_integer), self.ty(Scalar::is_float));
        let binary = |this: &mut Self, ops: &[Binary], a, b| Expr::Binary(this.pick(ops), this.var(a), this.var(b));
        Some(match self.below(16) {
            0 => self.maybe((0..).zip(self.kernel.params.clone()).collect()).map(|(at, ty)| (ty, Expr::Param(at)))?,
            1 => {
                let (view, param) = self.view().filter(|(_, param)| param.rank > 0)?;
                (Scalar::Usize, Expr::Extent(view, self.below(param.rank.into()) as u8))
            }
            2 => (self.kernel.domain == Domain::Teams).then_some((Scalar::Usize, Expr::TeamCount))?,
            3 => self.maybe(self.scope.declared.clone()).map(|var| (self.kernel.ty(var), Expr::Get(var)))?,
            4 => self.array().map(|(array, ty)| (ty, Expr::Item(array, self.var(Scalar::Usize))))?,
            5 => {
                let (op, ty) = self.pick(&[(Neg, number), (Not, integer), (Not, Scalar::Bool), (ReverseBits, integer)]);
                (ty, Expr::Unary(op, self.var(ty)))
            }
            6 => (Scalar::U32, Expr::Unary(self.pick(&[CountOnes, LeadingZeros, TrailingZeros]), self.var(integer))),
            7 | 8 => (number, binary(self, &[Add, Sub, Mul, Div, Rem, Min, Max], number, number)),
            9 => Some(self.pick(&[integer, Scalar::Bool])).map(|ty| (ty, binary(self, &[And, Or, Xor], ty, ty)))?,
            10 => Some(self.ty(Scalar::is_integer)).map(|by| (integer, binary(self, &[Shl, Shr], integer, by)))?,
            11 => (Scalar::Bool, binary(self, &[Eq, Ne, Lt, Le], any, any)),
            12 => Some(self.pick(Math::ALL)).map(|f| (float, Expr::Math(f, self.vars(&vec![float; f.arity()]))))?,
            13 => (number, Expr::Cast(self.var(any))),
            14 => {
                let (to, from) = self.pick(&[(float, float.unsigned()), (float.unsigned(), float)]);
                (to, Expr::Bitcast(self.var(from)))
            }
            _ => (any, Expr::Select(self.var(Scalar::Bool), self.var(any), self.var(any))),
        })
    }

    fn view(&mut self) -> Option<(ViewId, ViewParam)> {
        self.maybe((0..).map(ViewId).zip(self.kernel.views.clone()).collect())
    }

    fn array(&mut self) -> Option<(ArrayId, Scalar)> {
        self.maybe((0..).map(ArrayId).zip(self.kernel.arrays.iter().map(|array| array.item)).collect())
    }

    fn access(&mut self) -> Option<Stmt> {
        let (element, view) = self.maybe(self.scope.elements.clone())?;
        let ty = self.ty(|ty| view.element_size.is_multiple_of(ty.size()) || ty.size() == 1);
        let offset = self.below((view.element_size / ty.size()).max(1) as usize) as u32 * ty.size();
        let at = Address { element, offset, dynamic: self.one_in(4).then(|| self.var(Scalar::Usize)) };
        let (writes, op) = (!self.scope.no_writes || !self.behaves(), self.pick(AtomicOp::ALL));
        Some(match view.access {
            Access::Atomic => {
                let op = Some(if writes { op } else { AtomicOp::Load }).filter(|op| op.applies_to(ty))?;
                Stmt::Atomic { op, at, operands: self.vars(&vec![ty; op.operands()]), old: self.introduce(ty) }
            }
            Access::Write if writes && self.one_in(2) => Stmt::Store { at, value: self.var(ty) },
            _ => Stmt::Load { into: self.introduce(ty), at },
        })
    }

    /// Something that the setup may hold too.
    fn simple_statement(&mut self) -> Option<Stmt> {
        Some(match self.below(8) {
            0 => {
                let var = Some(self.ty(|_| true)).map(|ty| self.fresh(ty))?;
                [&mut self.scope.declared, &mut self.scope.own].into_iter().for_each(|list| list.push(var));
                Stmt::Declare(var)
            }
            1 => self
                .maybe(self.scope.own.clone())
                .map(|target| Stmt::Set { target, value: self.var(self.kernel.ty(target)) })?,
            2 => self.array().map(|(array, ty)| Stmt::SetItem {
                array,
                index: self.var(Scalar::Usize),
                value: self.var(ty),
            })?,
            _ => self.expression().map(|(ty, expr)| Stmt::Let(self.introduce(ty), expr))?,
        })
    }

    fn statement(&mut self) -> Option<Stmt> {
        let (nests, has_views) = (self.scope.depth < 4, !self.scope.no_views || !self.behaves());
        Some(match self.below(20) {
            0 | 1 if has_views => {
                let ((view, param), element) = (self.view()?, ElementId(self.handle()));
                let indices = self.vars(&vec![Scalar::Usize; param.rank.into()]);
                self.scope.elements.push((element, param));
                Stmt::Locate { element, view, indices, site: Site(self.handle()) }
            }
            2..=5 if has_views => self.access()?,
            6 if nests => {
                let condition = self.var(Scalar::Bool);
                Stmt::If { condition, then: self.inner(|_| ()), otherwise: self.inner(|_| ()) }
            }
            7 if nests && self.one_in(3) => Stmt::Loop(self.inner(|_| ())),
            7 if nests => {
                let label = Label(self.handle());
                Stmt::Block(label, self.inner(|scope| scope.labels.push(label)))
            }
            8 if nests => {
                let ty = self.ty(Scalar::is_integer);
                let (start, end, step, descending) =
                    (self.var(ty), self.var(ty), self.var(Scalar::Usize), self.one_in(2));
                let through = Steps::Through { first: start, last: end, step, descending };
                let (index, steps) = (self.fresh(ty), self.pick(&[Steps::Below { start, end }, through]));
                Stmt::For { index, steps, body: self.inner(|scope| scope.constants.push(index)) }
            }
            9 => Stmt::Exit(self.maybe(self.scope.labels.clone())?),
            10 if self.scope.depth > 1 && (!self.scope.no_faults || !self.behaves()) => {
                let types = self.several(0, MAX_FAULT_VALUES, |this| this.ty(|_| true));
                Stmt::Fail { site: Site(self.handle()), values: self.vars(&types) }
            }
            11 | 12 if nests && has_views && self.kernel.domain == Domain::Teams => {
                let index = self.several(1, 2, Self::index_type);
                let ranges = index.iter().map(|&ty| (self.var(ty), self.var(ty))).collect();
                let (pattern, total) = self.pattern(&index, true);
                let results = total.into_iter().map(|ty| self.introduce(ty)).collect();
                Stmt::Nested { ranges, pattern: pattern.into(), results }
            }
            _ => self.simple_statement()?,
        })
    }

    fn index_type(&mut self) -> Scalar {
        self.ty(|ty| ty.is_integer() && ty.size() >= 4)
    }

    /// A block, and variables of these types at its end.
    fn block(&mut self, enter: impl FnOnce(&mut Scope), results: &[Scalar]) -> (Block, Vec<Var>) {
        let outer = (self.scope.clone(), std::mem::take(&mut self.block));
        self.scope.depth += 1;
        enter(&mut self.scope);
        for _ in 0..self.below(24 / self.scope.depth as usize) {
            let stmt = self.statement();
            self.block.extend(stmt);
        }
        let results = self.vars(results);
        self.scope = outer.0;
        (std::mem::replace(&mut self.block, outer.1), results)
    }

    fn inner(&mut self, enter: impl FnOnce(&mut Scope)) -> Block {
        self.block(enter, &[]).0
    }

    fn closure(&mut self, params: &[Scalar], results: &[Scalar], restrict: fn(&mut Scope)) -> Closure {
        let params: Vec<_> = params.iter().map(|&ty| self.fresh(ty)).collect();
        let enter = |scope: &mut Scope| {
            scope.constants.extend(&params);
            (scope.own, scope.labels) = Default::default();
            restrict(scope);
        };
        let (body, results) = self.block(enter, results);
        Closure { params, body, results }
    }

    /// Also gives the types of its result.
    fn pattern(&mut self, index: &[Scalar], may_scan: bool) -> (Pattern, Vec<Scalar>) {
        let kind = self.below(if may_scan { 3 } else { 2 });
        let value = self.several(kind.min(1), 3 * kind.min(1), |this| this.ty(|_| true));
        let map = self.closure(index, &value, if kind == 2 { |scope| scope.no_writes = true } else { |_| () });
        if kind == 0 {
            return (Pattern::For(map), value);
        }
        let identity =
            self.closure(&[], &value, |scope| (scope.no_views, scope.no_faults, scope.depth) = (true, true, 3));
        let join = self.closure(&value.repeat(2), &value, |scope| (scope.no_views, scope.depth) = (true, 3));
        let reducer = Reducer { identity, join, commutative: self.one_in(2) };
        let apply = (kind == 2).then(|| self.closure(&[index, &value, &value].concat(), &[], |_| ()));
        match apply {
            None => (Pattern::Reduce { map, reducer }, value),
            Some(apply) => (Pattern::Scan { map, reducer, apply }, value),
        }
    }

    fn finish(mut self) -> Kernel {
        self.kernel.params = self.several(0, 4, |this| this.ty(|_| true));
        self.kernel.arrays =
            self.several(0, 2, |this| LocalArray { item: this.ty(|_| true), len: this.pick(&[1, 3, 100]) });
        self.kernel.views = self.several(0, 4, |this| ViewParam {
            rank: this.pick(&[0, 1, 1, 2, 8]),
            element_size: this.pick(&[1, 2, 4, 4, 8, 8, 3, 12, 24, 1 << 20]),
            access: this.pick(&[Access::Read, Access::Write, Access::Atomic]),
        });
        self.kernel.domain =
            self.pick(&[Domain::Teams, Domain::Teams, Domain::Range(1), Domain::Range(2), Domain::Range(8)]);
        for _ in 0..self.below(12) {
            let stmt = self.simple_statement();
            self.block.extend(stmt);
        }
        let index: Vec<_> = (0..self.kernel.domain.rank()).map(|_| self.index_type()).collect();
        let may_scan = self.kernel.domain == Domain::Range(1) || !self.behaves();
        let (pattern, total) = self.pattern(&index, may_scan);
        let has_sink = matches!(pattern, Pattern::Reduce { .. }) && self.one_in(3);
        let sink = has_sink.then(|| self.closure(&total, &[], |scope| scope.depth = 3));
        Kernel { setup: self.block, pattern, sink, ..self.kernel }
    }
}
