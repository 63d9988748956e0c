//! Closures, and the statements that do not branch.

use super::function::{Function, Group};
use super::value::{Slope, Value, WORD, word};
use crate::divergence::Divergence;
use crate::launch::Word;
use crate::plan::has_updates_at_top;
use einkorn_ir::{AtomicOp, Closure, Expr, Scalar, Site, Stmt, Var};

impl Function<'_> {
    /// Runs a closure in the lanes of `group`, whose retry it may use up.
    pub fn closure(&mut self, closure: &Closure, arguments: &[Value], group: &mut Group) -> Vec<Value> {
        let divergence = if group.lanes > 1 { Divergence::of(closure) } else { Divergence::default() };
        let outer = std::mem::replace(&mut self.group, Group { divergence: divergence.into(), ..group.clone() });
        self.values.extend(closure.params.iter().copied().zip(arguments.iter().cloned()));
        let arrays = self.declare_arrays(&closure.body);
        // Updates at the top wait for the end, so that float sums are in the order of the iterations.
        let (mut updates, defers) = (Vec::new(), group.lanes > 1 && has_updates_at_top(closure));
        for stmt in &closure.body {
            match *stmt {
                Stmt::Atomic { op, at, ref operands, .. } if defers => {
                    updates.push(self.prepare_update(op, at, &self.value(operands[0])))
                }
                _ => self.block(std::slice::from_ref(stmt)),
            }
        }
        if !updates.is_empty() {
            self.group.retry = None;
            self.take_turns(&updates);
        }
        arrays.iter().for_each(|array| _ = self.arrays.remove(array));
        group.retry = std::mem::replace(&mut self.group, outer).retry;
        closure.results.iter().map(|result| self.out.spread(&self.values[result], group.lanes)).collect()
    }

    /// Whether running a statement twice could show.
    pub fn is_unrepeatable(&self, stmt: &Stmt) -> bool {
        match stmt {
            Stmt::Store { at, .. } => self.plan.loaded.contains(&self.plan.views[&at.element]),
            other => matches!(other, Stmt::Atomic { op, .. } if *op != AtomicOp::Load),
        }
    }

    fn values_of(&self, vars: &[Var]) -> Vec<Value> {
        vars.iter().map(|&var| self.value(var)).collect()
    }

    pub fn simple(&mut self, stmt: &Stmt) {
        if self.is_unrepeatable(stmt) {
            self.group.retry = None;
        }
        let ty = |var| self.plan.kernel.ty(var);
        let (var, value) = match *stmt {
            Stmt::Let(var, ref expr) => (var, self.expression(ty(var), expr)),
            Stmt::Load { into, at } => (into, self.load_view(at, ty(into))),
            Stmt::Atomic { old, op, at, ref operands } => {
                (old, self.atomic(op, at, ty(old), &self.values_of(operands)))
            }
            Stmt::Declare(var) => {
                let ty =
                    if self.group.divergence.varies(var) { self.lane_type(ty(var)) } else { self.scalar_type(var) };
                self.variables.insert(var, self.out.variable(&Value::from_bits(ty, 0)));
                return;
            }
            Stmt::Set { target, value } => {
                let (slot, mut value) = (self.variables[&target].clone(), self.value(value));
                if let Some(mask) = self.group.mask.clone().filter(|_| self.group.divergence.is_masked(target)) {
                    let old = self.out.get(&slot);
                    value = self.out.select(&mask, &value, &old);
                }
                return self.out.set(&slot, &value);
            }
            Stmt::SetItem { array, index, value } => {
                return self.set_item(array, &self.value(index), &self.value(value));
            }
            Stmt::Locate { element, view, ref indices, site } => {
                let found = self.locate(view, &self.values_of(indices), site);
                self.elements.insert(element, found);
                return;
            }
            Stmt::Store { at, value } => return self.store_view(at, &self.value(value)),
            Stmt::Fail { site, ref values } => {
                return self.fail(&Value::from_bits(WORD.of(Scalar::Bool), 1), site, &self.values_of(values));
            }
            _ => return drop(self.refuse("it has an unknown statement", WORD)),
        };
        self.values.insert(var, value);
    }

    fn expression(&mut self, ty: Scalar, expr: &Expr) -> Value {
        let launched = |this: &mut Self, which: Word| match this.launch_word(which) {
            known @ Value { constant: Some(_), .. } => this.cast(&known, ty),
            bits => this.out.number_in(&bits, ty),
        };
        match *expr {
            Expr::Const(bits) => Value::from_bits(WORD.of(ty), bits),
            Expr::Param(param) => launched(self, Word::Param(param as usize)),
            Expr::Extent(view, axis) => launched(self, Word::Extent(view.index(), axis.into())),
            Expr::TeamCount => launched(self, Word::Len(0)),
            Expr::Get(var) => self.out.get(&self.variables[&var]),
            Expr::Item(array, index) => self.item(array, &self.value(index)),
            Expr::Unary(op, a) => self.unary(op, &self.value(a)),
            Expr::Binary(op, a, b) => self.binary(op, &self.value(a), &self.value(b)),
            Expr::Math(function, ref operands) => self.math(function, &self.values_of(operands)),
            Expr::Cast(a) => self.cast(&self.value(a), ty),
            Expr::Bitcast(a) => self.out.convert("bitcast", &self.values[&a], ty),
            Expr::Select(condition, a, b) => {
                let (a, b) = (self.value(a), self.value(b));
                let step = a.usual_step().zip(b.usual_step()).map(|(a, b)| a.max(b)).filter(|_| ty.is_integer());
                Value {
                    slope: step.map_or(Slope::Unknown, Slope::Usual),
                    ..self.out.select(&self.values[&condition], &a, &b)
                }
            }
            _ => self.refuse("it has an unknown expression", WORD.of(ty)),
        }
    }

    /// Records the fault of the first running lane in which `condition` holds, and ends the function.
    pub fn fail(&mut self, condition: &Value, site: Site, values: &[Value]) {
        let lane = match self.group.lanes {
            1 => word(0),
            _ => {
                let failing = self.running_and(condition);
                let bits = self.out.bits_of(&failing);
                self.out.lowest(&bits)
            }
        };
        let values = Vec::from_iter(values.iter().map(|value| self.out.lane(value, &lane)));
        self.store_words("%fault", 0, &[word(site.0)]);
        self.store_words("%fault", 1, &values);
        let cold = self.out.call("void", "donothing", &[]);
        self.out.line(format_args!("{cold} cold"));
        let Some(retry) = self.group.retry.clone() else { return self.out.leave("ret i32 1") };
        let end = self.out.op("add", &retry.position, &lane);
        self.out.set(&retry.end, &end);
        self.out.jump(retry.block);
    }
}
