//! What a kernel's text says of its accesses to views that it writes plainly, whatever the launch.
//!
//! A *level* counts the patterns around a statement: 0 in the setup, 1 in the launch's closures, and more within a team.

use crate::{Access, Address, Block, ElementId, Expr, Kernel, MAX_RANK, Pattern, Steps, Stmt, Var, ViewId};
use std::collections::HashMap;
use std::ops::Range;

/// A variable that takes each value of a range in turn: a coordinate of a pattern's index, or a loop's index.
#[derive(Clone, Copy)]
pub(super) struct Counter {
    /// A scan has a variable for each of its closures, and the first stands for both.
    pub var: Var,
    /// `None` for a coordinate of the launch.
    pub steps: Option<Steps>,
    pub is_coordinate: bool,
}

/// A load or a store that happens whenever its element is located.
pub(super) struct LoadOrStore {
    pub bytes: Range<u32>,
    /// The value of a store.
    pub stored: Option<Var>,
}

/// One [`Stmt::Locate`], and what is done with its element.
pub(super) struct Located {
    pub view: ViewId,
    pub indices: Vec<Var>,
    /// Its place in the order of the text.
    pub position: usize,
    pub loads: bool,
    pub stores: bool,
    /// Whether a pattern further in uses the element, so that all that pattern's iterations meet in it.
    pub is_used_further_in: bool,
    /// A number for each pattern around it, from the launch's inwards.
    pub patterns: Vec<usize>,
    /// The counters around it, by the variables that it sees.
    pub counters: Vec<Var>,
    /// If it is reached for all values of the counters that give these conditions these outcomes, or a fault comes first.
    pub guards: Option<Vec<(Var, bool)>>,
    pub touches: Vec<LoadOrStore>,
}

impl Located {
    /// Whether it reads the element and writes it back, as `+=` does.
    pub fn is_update(&self) -> bool {
        self.loads && self.stores
    }
}

#[derive(Default)]
pub(super) struct Accesses {
    pub located: HashMap<ElementId, Located>,
    pub counters: HashMap<Var, Counter>,
    /// For each variable, a level such that the iterations of any pattern further in all see one value of it.
    pub levels: Vec<usize>,
    /// For each variable, a [`coordinate_bit`] for each coordinate that is known to flow into it.
    pub sources: Vec<u64>,
}

pub(super) fn coordinate_bit(level: usize, axis: usize) -> u64 {
    1_u64.checked_shl(((level - 1) * MAX_RANK + axis) as u32).unwrap_or(0)
}

impl Accesses {
    pub fn new(kernel: &Kernel) -> Self {
        let found = Self { levels: vec![0; kernel.vars.len()], sources: vec![0; kernel.vars.len()], ..Self::default() };
        let (elements, patterns, counters) = Default::default();
        let mut walk = Walk { kernel, found, elements, patterns, counters, guards: Vec::new(), next: 0 };
        walk.block(&kernel.setup);
        walk.pattern(&kernel.pattern, &vec![None; kernel.domain.rank()]);
        walk.found
    }
}

/// What is known of an element of any view.
#[derive(Clone, Copy)]
struct Element {
    /// That of its value.
    level: usize,
    sources: u64,
    /// The numbers of guards and of counters around its `Locate`.
    depth: (usize, usize),
}

struct Walk<'a> {
    kernel: &'a Kernel,
    found: Accesses,
    elements: HashMap<ElementId, Element>,
    patterns: Vec<usize>,
    counters: Vec<Var>,
    /// `None` stands for a way around the present statement that no condition describes.
    guards: Vec<Option<(Var, bool)>>,
    next: usize,
}

impl Walk<'_> {
    fn number(&mut self) -> usize {
        self.next += 1;
        self.next
    }

    /// The level and the sources of something that depends on these variables alone.
    fn derived(&self, operands: &[Var]) -> (usize, u64) {
        operands.iter().fold((0, 0), |(level, sources), var| {
            (level.max(self.found.levels[var.index()]), sources | self.found.sources[var.index()])
        })
    }

    fn define(&mut self, var: Var, (level, sources): (usize, u64)) {
        (self.found.levels[var.index()], self.found.sources[var.index()]) = (level, sources);
    }

    /// A reducer touches no view, and is left out.
    fn pattern(&mut self, pattern: &Pattern, ranges: &[Option<Steps>]) {
        let (number, mut first) = (self.number(), None);
        self.patterns.push(number);
        let (level, outer) = (self.patterns.len(), self.counters.len());
        for closure in pattern.indexed_closures() {
            let first = *first.get_or_insert(&closure.params);
            closure.params.iter().for_each(|&param| self.define(param, (level, 0)));
            for (axis, (&param, &steps)) in closure.params.iter().zip(ranges).enumerate() {
                self.define(param, (level, coordinate_bit(level, axis)));
                self.found.counters.insert(param, Counter { var: first[axis], steps, is_coordinate: true });
                self.counters.push(param);
            }
            self.block(&closure.body);
            self.counters.truncate(outer);
        }
        self.patterns.pop();
    }

    fn block(&mut self, block: &Block) {
        let outer = self.guards.len();
        for stmt in block {
            self.statement(stmt);
            if stmt.can_leave() {
                self.guards.push(match stmt {
                    Stmt::If { condition, then, otherwise } => {
                        match (then.iter().any(Stmt::can_leave), otherwise.iter().any(Stmt::can_leave)) {
                            (true, true) => None,
                            (_, stays_if_it_holds) => Some((*condition, stays_if_it_holds)),
                        }
                    }
                    _ => None,
                });
            }
        }
        self.guards.truncate(outer);
    }

    fn guarded(&mut self, guard: Option<(Var, bool)>, block: &Block) {
        self.guards.push(guard);
        self.block(block);
        self.guards.pop();
    }

    fn statement(&mut self, stmt: &Stmt) {
        let (level, operands) = (self.patterns.len(), stmt.operands());
        let derived @ (_, sources) = self.derived(&operands);
        match stmt {
            // The setup's loops, too, are over before any iteration starts.
            Stmt::Let(var, Expr::Get(_) | Expr::Item(..)) | Stmt::Declare(var) | Stmt::Atomic { old: var, .. } => {
                self.define(*var, (level, sources));
            }
            Stmt::Let(var, _) => self.define(*var, derived),
            Stmt::Set { target, .. } => self.found.sources[target.index()] |= sources,
            Stmt::Locate { element, view, .. } => self.locate(*element, *view, operands),
            Stmt::Load { into, at } => {
                let element = self.elements[&at.element];
                let level = if element.level == usize::MAX { level } else { element.level.max(derived.0) };
                self.define(*into, (level, sources | element.sources));
                self.touch(at, *into, false);
            }
            Stmt::Store { at, value } => self.touch(at, *value, true),
            Stmt::If { condition, then, otherwise } => {
                self.guarded(Some((*condition, true)), then);
                self.guarded(Some((*condition, false)), otherwise);
            }
            Stmt::Loop(body) => self.guarded(None, body),
            Stmt::Block(_, body) => self.block(body),
            Stmt::For { index, steps, body } => {
                self.define(*index, (level, sources));
                self.found.counters.insert(*index, Counter { var: *index, steps: Some(*steps), is_coordinate: false });
                self.counters.push(*index);
                if stmt.can_leave() {
                    self.guarded(None, body)
                } else {
                    self.block(body)
                };
                self.counters.pop();
            }
            Stmt::Nested { ranges, pattern, results } => {
                let steps = Vec::from_iter(ranges.iter().map(|&(start, end)| Some(Steps::Below { start, end })));
                self.pattern(pattern, &steps);
                results.iter().for_each(|&result| self.define(result, (level, sources)));
            }
            Stmt::SetItem { .. } | Stmt::Exit(_) | Stmt::Fail { .. } => {}
        }
    }

    fn locate(&mut self, element: ElementId, view: ViewId, indices: Vec<Var>) {
        let ((level, sources), access) = (self.derived(&indices), self.kernel.views[view.index()].access);
        let level = if access == Access::Read { level } else { usize::MAX };
        self.elements.insert(element, Element { level, sources, depth: (self.guards.len(), self.counters.len()) });
        if access == Access::Write {
            let located = Located {
                view,
                indices,
                position: self.number(),
                loads: false,
                stores: false,
                is_used_further_in: false,
                patterns: self.patterns.clone(),
                counters: self.counters.clone(),
                guards: self.guards.iter().copied().collect(),
                touches: Vec::new(),
            };
            self.found.located.insert(element, located);
        }
    }

    fn touch(&mut self, at: &Address, var: Var, stores: bool) {
        let Some(located) = self.found.located.get_mut(&at.element) else { return };
        *(if stores { &mut located.stores } else { &mut located.loads }) = true;
        located.is_used_further_in |= self.patterns.len() > located.patterns.len();
        if at.dynamic.is_none() && self.elements[&at.element].depth == (self.guards.len(), self.counters.len()) {
            let bytes = at.offset..at.offset + self.kernel.ty(var).size();
            located.touches.push(LoadOrStore { bytes, stored: stores.then_some(var) });
        }
    }
}
