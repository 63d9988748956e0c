//! Unrolls short loops of constant length, and computes what that makes constant.
//!
//! A table that such a loop indexes then becomes its items, and a local array its values. A device's own compiler may
//! leave both in memory, and would see too late that neighbouring iterations load the same elements.

mod values;

use crate::{
    Access, Address, ArrayId, Block, Closure, ElementId, Expr, Kernel, Label, Pattern, Reducer, Steps, Stmt, Var,
};
use std::collections::HashMap;
use values::{Key, Values};

const MAX_ROUNDS: u64 = 32;

/// The most statements of one unrolled nest, and of them all.
const MAX_NEST: u64 = 4000;
const MAX_GROWTH: u64 = 16_000;

impl Kernel {
    /// The same kernel, with the same faults.
    #[doc(hidden)]
    pub fn unrolled(&self) -> Self {
        let mut copier = Copier {
            kernel: self,
            definitions: self.definitions(),
            values: Values::default(),
            renamed: vec![Var(u32::MAX); self.vars.len()],
            elements: HashMap::new(),
            labels: HashMap::new(),
            exits: Vec::new(),
            views: Vec::new(),
            contents: HashMap::new(),
            room: MAX_GROWTH,
            is_unrolling: false,
        };
        copier.statements(&self.setup);
        let setup = std::mem::take(&mut copier.values.block);
        copier.forget(&changed_in(self.closures().map(|closure| &closure.body)));
        let (pattern, sink) = (copier.pattern(&self.pattern), self.sink.as_ref().map(|sink| copier.closure(sink)));
        let (arrays, params, views) = (self.arrays.clone(), self.params.clone(), self.views.clone());
        let mut kernel =
            Self { vars: copier.values.types, arrays, params, views, domain: self.domain, setup, pattern, sink };
        kernel.prune();
        kernel
    }
}

/// Something that a statement can change, by its name in the original kernel.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Place {
    Variable(Var),
    Array(ArrayId),
}

fn changed_in<'a>(blocks: impl IntoIterator<Item = &'a Block>) -> Vec<Place> {
    let mut places = Vec::new();
    for stmt in blocks.into_iter().flatten() {
        stmt.walk(&mut |stmt| match *stmt {
            Stmt::Set { target, .. } => places.push(Place::Variable(target)),
            Stmt::SetItem { array, .. } => places.push(Place::Array(array)),
            _ => {}
        });
    }
    places
}

struct Copier<'a> {
    kernel: &'a Kernel,
    definitions: Vec<Option<&'a Expr>>,
    values: Values,
    /// What each of the original's names stands for, in the copy that is being made.
    renamed: Vec<Var>,
    elements: HashMap<ElementId, ElementId>,
    labels: HashMap<Label, Label>,
    /// For each new label, the number of its exits. For each new element, whether its view is only read.
    exits: Vec<u32>,
    views: Vec<bool>,
    /// The values that places are known to hold here, by their index, which for a variable is 0.
    contents: HashMap<Place, HashMap<u64, Var>>,
    room: u64,
    is_unrolling: bool,
}

impl Copier<'_> {
    fn get(&self, var: Var) -> Var {
        self.renamed[var.index()]
    }

    fn get_all(&self, vars: &[Var]) -> Vec<Var> {
        vars.iter().map(|&var| self.get(var)).collect()
    }

    fn introduce(&mut self, var: Var) -> Var {
        self.renamed[var.index()] = self.values.fresh(self.kernel.ty(var));
        self.get(var)
    }

    fn address(&self, at: Address) -> Address {
        Address { element: self.elements[&at.element], dynamic: at.dynamic.map(|bytes| self.get(bytes)), ..at }
    }

    fn forget(&mut self, places: &[Place]) {
        places.iter().for_each(|place| _ = self.contents.remove(place));
    }

    /// It stops at an exit, as nothing after one runs.
    fn statements(&mut self, block: &[Stmt]) {
        for stmt in block {
            if !matches!(self.values.block.last(), Some(Stmt::Exit(_))) {
                self.statement(stmt);
            }
        }
    }

    /// A block that may or may not run, after which the places hold what they did before it.
    fn branch(&mut self, block: &Block) -> Block {
        let changed = changed_in([block]);
        let saved = Vec::from_iter(changed.iter().filter_map(|place| self.contents.remove_entry(place)));
        self.contents.extend(saved.iter().cloned());
        let scope = self.values.open();
        self.statements(block);
        self.forget(&changed);
        self.contents.extend(saved);
        self.values.close(scope)
    }

    fn closure(&mut self, closure: &Closure) -> Closure {
        let params = closure.params.iter().map(|&param| self.introduce(param)).collect();
        Closure { params, body: self.branch(&closure.body), results: self.get_all(&closure.results) }
    }

    fn pattern(&mut self, pattern: &Pattern) -> Pattern {
        let map = self.closure(pattern.map());
        let Some(Reducer { identity, join, commutative }) = pattern.reducer() else { return Pattern::For(map) };
        let reducer = Reducer { identity: self.closure(identity), join: self.closure(join), commutative: *commutative };
        match pattern {
            Pattern::Scan { apply, .. } => Pattern::Scan { map, reducer, apply: self.closure(apply) },
            Pattern::OrderedReduce { .. } => Pattern::OrderedReduce { map, reducer },
            _ => Pattern::Reduce { map, reducer },
        }
    }

    fn expression(&mut self, var: Var, expr: &Expr) -> Var {
        let held = |place: Place, index: Option<u64>| self.contents.get(&place)?.get(&index?).copied();
        let known = match *expr {
            Expr::Get(variable) => held(Place::Variable(variable), Some(0)),
            Expr::Item(array, index) => held(Place::Array(array), self.values.constant(self.get(index))),
            _ => None,
        };
        let renamed = expr.with_operands(|operand| self.get(operand));
        known.unwrap_or_else(|| self.values.of(self.kernel.ty(var), renamed))
    }

    fn statement(&mut self, stmt: &Stmt) {
        let copy = match *stmt {
            Stmt::Let(var, ref expr) => return self.renamed[var.index()] = self.expression(var, expr),
            Stmt::Declare(var) => {
                self.forget(&[Place::Variable(var)]);
                Stmt::Declare(self.introduce(var))
            }
            Stmt::Set { target, value } => {
                self.contents.insert(Place::Variable(target), [(0, self.get(value))].into());
                Stmt::Set { target: self.get(target), value: self.get(value) }
            }
            Stmt::SetItem { array, index, value } => {
                let (index, value) = (self.get(index), self.get(value));
                match self.values.constant(index) {
                    Some(index) => _ = self.contents.entry(Place::Array(array)).or_default().insert(index, value),
                    None => self.forget(&[Place::Array(array)]),
                }
                Stmt::SetItem { array, index, value }
            }
            Stmt::Locate { element, view, ref indices, site } => {
                let (indices, is_read) =
                    (self.get_all(indices), self.kernel.views[view.index()].access == Access::Read);
                let new = self.views.len() as u32;
                let earlier =
                    is_read.then(|| self.values.recall_or_note(Key::Element(view, indices.clone()), new)).flatten();
                self.elements.insert(element, ElementId(earlier.unwrap_or(new)));
                if earlier.is_some() {
                    return;
                }
                self.views.push(is_read);
                Stmt::Locate { element: ElementId(new), view, indices, site }
            }
            Stmt::Load { into, at } => {
                let (at, new) = (self.address(at), self.introduce(into));
                let key = Key::Load(self.kernel.ty(into), at.element, at.offset, at.dynamic);
                if let Some(earlier) =
                    self.views[at.element.0 as usize].then(|| self.values.recall_or_note(key, new.0)).flatten()
                {
                    return self.renamed[into.index()] = Var(earlier);
                }
                Stmt::Load { into: new, at }
            }
            Stmt::Store { at, value } => Stmt::Store { at: self.address(at), value: self.get(value) },
            Stmt::Atomic { old, op, at, ref operands } => {
                Stmt::Atomic { op, at: self.address(at), operands: self.get_all(operands), old: self.introduce(old) }
            }
            Stmt::Fail { site, ref values } => Stmt::Fail { site, values: self.get_all(values) },
            Stmt::Exit(label) => {
                let label = self.labels[&label];
                self.exits[label.0 as usize] += 1;
                Stmt::Exit(label)
            }
            Stmt::Block(label, ref body) => return self.labelled(label, body),
            Stmt::If { condition, ref then, ref otherwise } => {
                if let Some(holds) = self.values.constant(self.get(condition)) {
                    return self.statements(if holds != 0 { then } else { otherwise });
                }
                let copy = Stmt::If {
                    condition: self.get(condition),
                    then: self.branch(then),
                    otherwise: self.branch(otherwise),
                };
                self.forget(&changed_in(stmt.blocks()));
                copy
            }
            Stmt::For { index, steps, ref body } if self.unroll(index, steps, body) => return,
            Stmt::For { index, steps, ref body } => {
                let steps = match steps {
                    Steps::Below { start, end } => Steps::Below { start: self.get(start), end: self.get(end) },
                    Steps::Through { first, last, step, descending } => Steps::Through {
                        first: self.get(first),
                        last: self.get(last),
                        step: self.get(step),
                        descending,
                    },
                };
                self.forget(&changed_in([body]));
                Stmt::For { steps, index: self.introduce(index), body: self.branch(body) }
            }
            Stmt::Loop(ref body) => {
                self.forget(&changed_in([body]));
                Stmt::Loop(self.branch(body))
            }
            Stmt::Nested { ref ranges, ref pattern, ref results } => {
                self.forget(&changed_in(stmt.blocks()));
                let ranges = ranges.iter().map(|&(start, end)| (self.get(start), self.get(end))).collect();
                let pattern = self.pattern(pattern).into();
                Stmt::Nested {
                    ranges,
                    pattern,
                    results: results.iter().map(|&result| self.introduce(result)).collect(),
                }
            }
        };
        self.values.block.push(copy);
    }

    /// A block that nothing leaves early becomes its statements.
    fn labelled(&mut self, label: Label, body: &Block) {
        let (new, scope) = (self.exits.len(), self.values.open());
        self.labels.insert(label, Label(new as u32));
        self.exits.push(0);
        self.statements(body);
        if self.values.block.pop_if(|last| *last == Stmt::Exit(Label(new as u32))).is_some() {
            self.exits[new] -= 1;
        }
        if self.exits[new] == 0 {
            return self.values.dissolve(scope);
        }
        self.forget(&changed_in([body]));
        let body = self.values.close(scope);
        self.values.block.push(Stmt::Block(Label(new as u32), body));
    }

    /// The first index, the step and the rounds of a short loop, given the values of its ends.
    fn progression(&self, steps: Steps, word: impl Fn(Var) -> Option<u64>) -> Option<(i128, i128, u64)> {
        let of = |var| Some(self.kernel.ty(var).integer(word(var)?));
        let (first, step, rounds) = match steps {
            Steps::Below { start, end } => (of(start)?, 1, (of(end)? - of(start)?).max(0)),
            Steps::Through { first, last, step, descending } => {
                let step = if descending { -of(step)? } else { of(step)? };
                (of(first)?, step, (of(last)? - of(first)?).checked_div(step)? + 1)
            }
        };
        Some((first, step, u64::try_from(rounds).ok().filter(|&rounds| rounds <= MAX_ROUNDS)?))
    }

    /// The statements of a block with all its loops unrolled, if they can be.
    fn unrolled_len(&self, block: &Block) -> Option<u64> {
        let word =
            |var: Var| if let Some(&Expr::Const(word)) = self.definitions[var.index()] { Some(word) } else { None };
        block.iter().try_fold(0, |len, stmt| {
            let rounds = match *stmt {
                Stmt::For { steps, .. } => self.progression(steps, word)?.2,
                Stmt::Loop(_) | Stmt::Nested { .. } => return None,
                _ => 1,
            };
            let inner: Option<u64> = stmt.blocks().into_iter().map(|inner| self.unrolled_len(inner)).sum();
            Some(len + 1 + rounds * inner?).filter(|&len| len <= MAX_NEST)
        })
    }

    fn unroll(&mut self, index: Var, steps: Steps, body: &Block) -> bool {
        let Some((first, step, rounds)) = self.progression(steps, |var| self.values.constant(self.get(var))) else {
            return false;
        };
        if !self.is_unrolling {
            let len = self.unrolled_len(body).map(|len| len * rounds);
            let Some(len) = len.filter(|&len| len <= MAX_NEST.min(self.room)) else { return false };
            self.room -= len;
        }
        let (ty, outer) = (self.kernel.ty(index), std::mem::replace(&mut self.is_unrolling, true));
        for round in 0..i128::from(rounds) {
            if !matches!(self.values.block.last(), Some(Stmt::Exit(_))) {
                self.renamed[index.index()] = self.values.of(ty, Expr::Const(ty.wrap(first + round * step)));
                self.statements(body);
            }
        }
        self.is_unrolling = outer;
        true
    }
}
