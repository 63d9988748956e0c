//! The statements of a kernel's closures. A closure is lowered anew for each place that runs it.

use super::Lowering;
use super::schedule::loads_first;
use crate::analysis::has_slow_path;
use crate::code::{Expr, Node, Scalar, Stmt};
use crate::plan::Word;
use einkorn_ir::{self as ir, Closure, Steps, Var};

impl Lowering<'_> {
    pub(super) fn get(&self, var: Var) -> Expr {
        self.values[var.index()].clone().expect("valid IR defines a variable before it reads it")
    }

    pub(super) fn get_all(&self, vars: &[Var]) -> Vec<Expr> {
        vars.iter().map(|&var| self.get(var)).collect()
    }

    pub(super) fn set(&mut self, var: Var, value: Expr) {
        self.values[var.index()] = Some(value);
    }

    /// Runs a closure here. The arguments must not change while its results are in use.
    pub(super) fn call(&mut self, closure: &Closure, args: &[Expr]) -> Vec<Expr> {
        self.bind(closure, args);
        self.statements(&closure.body, true);
        self.get_all(&closure.results)
    }

    /// Runs a closure for several independent indices. Every copy's loads come before any copy's writes, so that they
    /// are in flight together even where the device's compiler cannot tell that nothing aliases.
    pub(super) fn call_for_each(
        &mut self,
        closure: &Closure,
        indices: Vec<Vec<Expr>>,
        then: &mut dyn FnMut(&mut Self, Vec<Expr>),
    ) {
        // The copies share their private arrays, so using one counts as a write.
        let writes = |stmt: &ir::Stmt| {
            matches!(stmt, ir::Stmt::Store { .. } | ir::Stmt::Atomic { .. } | ir::Stmt::SetItem { .. })
        };
        let (reading, writing) =
            closure.body.split_at(closure.body.iter().take_while(|stmt| !stmt.contains(writes)).count());
        let bound = |index: &Vec<Expr>| {
            self.bind(closure, index);
            (self.values.clone(), self.elements.clone())
        };
        let mut begun = Vec::from_iter(indices.iter().map(bound));
        // No compiler moves a load up past a branch, so the copies take each stretch between branches together.
        let kernel = self.kernel;
        for stretch in self.order_of(reading).chunk_by(|_, &next| !has_slow_path(kernel, &reading[next])) {
            for state in &mut begun {
                (self.values, self.elements) = std::mem::take(state);
                self.statements_at(reading, stretch, false);
                *state = (std::mem::take(&mut self.values), std::mem::take(&mut self.elements));
            }
        }
        for state in begun {
            (self.values, self.elements) = state;
            self.statements(writing, false);
            then(self, self.get_all(&closure.results));
        }
    }

    pub(super) fn bind(&mut self, closure: &Closure, args: &[Expr]) {
        closure.params.iter().zip(args).for_each(|(&param, arg)| self.set(param, arg.clone()));
    }

    /// `is_whole` says that these are all of a closure, which ends with them.
    pub(super) fn statements(&mut self, block: &[ir::Stmt], is_whole: bool) {
        self.statements_at(block, &self.order_of(block), is_whole);
    }

    fn order_of(&self, block: &[ir::Stmt]) -> Vec<usize> {
        let has_checks = block.iter().any(|stmt| self.faults_itself(stmt));
        if has_checks { loads_first(self.kernel, block) } else { (0..block.len()).collect() }
    }

    fn statements_at(&mut self, block: &[ir::Stmt], positions: &[usize], is_whole: bool) {
        for &position in positions {
            self.order_within_team(&block[position]);
            self.statement(&block[position], is_whole.then(|| &block[position + 1..]));
        }
    }

    /// A block inside control flow.
    fn sub_block(&mut self, block: &[ir::Stmt]) {
        let outer = self.enter_block();
        self.statements(block, false);
        self.leave_block(outer);
    }

    fn statement(&mut self, stmt: &ir::Stmt, rest: Option<&[ir::Stmt]>) {
        match stmt {
            ir::Stmt::Let(var, expr) => {
                let value = self.expression(self.kernel.ty(*var), expr);
                let value = self.held(value);
                self.set(*var, value);
            }
            ir::Stmt::Declare(var) => {
                let variable = self.variable(&self.literal(self.kernel.ty(*var), 0));
                self.set(*var, variable);
            }
            ir::Stmt::Set { target, value } => self.assign(&self.get(*target), self.get(*value)),
            ir::Stmt::SetItem { array, index, value } => self.set_item(*array, &self.get(*index), self.get(*value)),
            ir::Stmt::Locate { element, view, indices, site } => {
                let position = self.locate(view.index(), &self.get_all(indices), *site);
                self.elements.insert(*element, position);
            }
            ir::Stmt::Load { into, at } => {
                let (ty, place) = (self.kernel.ty(*into), self.place(at));
                // A value that becomes an index is loaded exactly once, so that what is checked is what is used.
                let volatile = self.analysis.indexes[into.index()] && self.may_race(place.view);
                let value = self.read_for_team(place.view, ty, |this| this.load(&place, ty, volatile));
                self.set(*into, value);
            }
            ir::Stmt::Store { at, value } => {
                let (ty, place, value) = (self.kernel.ty(*value), self.place(at), self.get(*value));
                self.when(self.is_leader(), |this| this.store(&place, ty, &value));
            }
            ir::Stmt::Atomic { old, op, at, operands } => {
                let (ty, place, operands) = (self.kernel.ty(*old), self.place(at), self.get_all(operands));
                if self.analysis.read[old.index()] {
                    let value = self.read_for_team(place.view, ty, |this| this.atomic(*op, &place, ty, &operands));
                    self.set(*old, value);
                } else {
                    self.when(self.is_leader(), |this| this.update(*op, &place, ty, &operands));
                }
            }
            ir::Stmt::If { condition, then, otherwise } => {
                self.branch(self.get(*condition), |this| this.sub_block(then), |this| this.sub_block(otherwise))
            }
            ir::Stmt::Loop(body) => self.repeat(|this, _| this.sub_block(body)),
            ir::Stmt::For { index, steps, body } => self.for_loop(*index, steps, body),
            ir::Stmt::Block(label, body) => self.labelled(|this, lowered| {
                this.labels.insert(*label, lowered);
                this.sub_block(body);
            }),
            ir::Stmt::Exit(label) => self.push(Stmt::Exit(self.labels[label])),
            ir::Stmt::Fail { site, values } => {
                let values: Vec<_> = values.iter().map(|&value| self.get(value)).collect();
                self.fail(*site, &values);
            }
            ir::Stmt::Nested { ranges, pattern, results } => {
                let totals = self.nested(ranges, pattern);
                results.iter().zip(totals).for_each(|(&result, total)| self.set(result, total));
                self.halt_after(stmt, rest);
            }
            other => crate::unknown(other),
        }
    }

    fn for_loop(&mut self, index: Var, steps: &Steps, body: &[ir::Stmt]) {
        let ty = self.kernel.ty(index);
        match *steps {
            Steps::Below { start, end } => {
                let end = self.get(end);
                let start = self.gather_ahead(index, self.get(start), &end, body);
                self.count(&start, &end, &self.literal(ty, 1), |this, value| {
                    this.set(index, value.clone());
                    this.sub_block(body);
                })
            }
            Steps::Through { first, last, step, descending } => {
                let (value, last, step) = (self.variable(&self.get(first)), self.get(last), self.get(step));
                self.set(index, value.clone());
                self.repeat(|this, done| {
                    this.sub_block(body);
                    let distance = if descending { &value - &last } else { &last - &value };
                    this.exit_if(distance.bits().to(step.ty).below(&step), done);
                    this.assign(
                        &value,
                        if descending { &value - step.to(value.ty) } else { &value + step.to(value.ty) },
                    );
                });
            }
            other => crate::unknown(other),
        }
    }

    fn expression(&mut self, ty: Scalar, expr: &ir::Expr) -> Expr {
        let holder = self.holder(ty);
        match *expr {
            ir::Expr::Const(word) => self.literal(ty, word),
            ir::Expr::Param(param) => {
                let bits = self
                    .argument(Word::Param(param as usize), if holder.size() == 8 { Scalar::U64 } else { Scalar::U32 });
                self.decoded(ty, &bits)
            }
            ir::Expr::Extent(view, axis) => self.extent(view.index(), axis.into()),
            ir::Expr::TeamCount => self.argument(Word::Len(0), self.position_type()).to(holder),
            ir::Expr::Get(var) => self.get(var),
            ir::Expr::Item(array, index) => self.item(array, &self.get(index)),
            ir::Expr::Unary(op, a) => self.unary(op, self.kernel.ty(a), &self.get(a)),
            ir::Expr::Binary(op @ (ir::Binary::Div | ir::Binary::Rem), a, b) if holder == Scalar::U64 => {
                self.divide_wide(op, &self.get(a), &self.get(b))
            }
            ir::Expr::Binary(op, a, b) => self.binary(op, self.kernel.ty(a), &self.get(a), &self.get(b)),
            ir::Expr::Math(function, ref operands) => Expr::new(ty, Node::Math(function, self.get_all(operands))),
            ir::Expr::Cast(a) => self.cast(ty, &self.get(a)),
            ir::Expr::Bitcast(a) => self.get(a).reinterpreted(holder),
            ir::Expr::Select(condition, a, b) => self.get(condition).select(&self.get(a), self.get(b)),
            ref other => crate::unknown(other),
        }
    }
}
