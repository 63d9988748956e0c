//! Finds draws of random numbers whose generator has the same seed, step and stream in every iteration.

use einkorn_ir::{Access, Binary, Block, ElementId, Expr, Kernel, Label, Pattern, Stmt, Var};
use std::collections::{HashMap, HashSet};

/// Whether there is such a draw, for each kind of pattern.
#[derive(Clone, Copy, Default)]
pub struct SharedDraws {
    pub by_launch: bool,
    pub within_team: bool,
}

/// A variable, a local array, an element, or the choice that a branch, a loop or a labelled block makes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node {
    Var(Var),
    Array(usize),
    Element(ElementId),
    Choice(usize),
}

/// Something around the present statement.
struct Enclosing {
    choice: Node,
    label: Option<Label>,
    /// Whether it lets in only one value of a coordinate, as `if i == 0` does.
    is_single: bool,
}

/// What flows into what, by value or by deciding which assignments run.
#[derive(Default)]
struct Flows {
    into: HashMap<Node, Vec<Node>>,
    /// What differs between the launch's iterations, and between those of nested patterns.
    roots: [Vec<Node>; 2],
    around: Vec<Enclosing>,
    /// How many things were around each variable or array where it was first seen.
    depths: HashMap<Node, usize>,
    choices: usize,
    patterns: usize,
    coordinates: Vec<Var>,
    /// For each condition that compares a coordinate with `==` or `!=`, the branch that only one value of it takes.
    singling: HashMap<Var, usize>,
    /// For each `Declare` that many iterations reach, whether it is inside a nested pattern.
    places: HashMap<Var, bool>,
}

impl SharedDraws {
    /// Each draw has the variable whose `Declare` marks its place, and those that choose its numbers.
    pub(super) fn find(kernel: &Kernel, draws: &[(Var, Vec<Var>)]) -> Self {
        if draws.is_empty() {
            return Self::default();
        }
        let mut flows = Flows::default();
        flows.pattern(kernel, &kernel.pattern);
        let [by_launch, within_team] = [false, true].map(|nested| {
            let varying = flows.reached_from(&flows.roots[usize::from(nested)]);
            let is_shared = |origin: &[Var]| !origin.iter().any(|&var| varying.contains(&Node::Var(var)));
            draws.iter().any(|(marker, origin)| flows.places.get(marker) == Some(&nested) && is_shared(origin))
        });
        Self { by_launch, within_team }
    }
}

impl Flows {
    fn link(&mut self, sources: impl IntoIterator<Item = Node>, target: Node) {
        sources.into_iter().for_each(|source| self.into.entry(source).or_default().push(target));
    }

    fn reached_from(&self, roots: &[Node]) -> HashSet<Node> {
        let (mut reached, mut open) = (HashSet::new(), roots.to_vec());
        while let Some(node) = open.pop() {
            if reached.insert(node) {
                open.extend(self.into.get(&node).into_iter().flatten());
            }
        }
        reached
    }

    /// The choices from position `depth` inwards.
    fn choices_from(&self, depth: usize) -> Vec<Node> {
        self.around.iter().skip(depth).map(|enclosing| enclosing.choice).collect()
    }

    fn pattern(&mut self, kernel: &Kernel, pattern: &Pattern) {
        let is_nested = self.patterns > 0;
        self.patterns += 1;
        for closure in pattern.indexed_closures() {
            self.coordinates.extend(&closure.params);
            self.roots[usize::from(is_nested)].extend(closure.params.iter().copied().map(Node::Var));
            self.block(kernel, &closure.body);
        }
        self.patterns -= 1;
    }

    /// What other iterations write may differ for each.
    fn unpredictable(&mut self, node: Node) {
        self.roots[..self.patterns.min(2)].iter_mut().for_each(|roots| roots.push(node));
    }

    fn block(&mut self, kernel: &Kernel, block: &Block) {
        let outer = self.around.len();
        for stmt in block {
            self.statement(kernel, stmt);
            if let Some(single) = self.single_branch(stmt)
                && matches!(stmt.blocks()[1 - single].last(), Some(Stmt::Exit(_)))
            {
                self.around.push(Enclosing { choice: Node::Choice(0), label: None, is_single: true });
            }
        }
        self.around.truncate(outer);
    }

    fn single_branch(&self, stmt: &Stmt) -> Option<usize> {
        if let Stmt::If { condition, .. } = stmt { self.singling.get(condition).copied() } else { None }
    }

    fn statement(&mut self, kernel: &Kernel, stmt: &Stmt) {
        let mut sources = Vec::from_iter(stmt.operands().into_iter().map(Node::Var));
        match *stmt {
            Stmt::Let(var, ref expr) => {
                match *expr {
                    Expr::Item(array, _) => sources.push(Node::Array(array.index())),
                    Expr::Binary(op @ (Binary::Eq | Binary::Ne), a, b)
                        if [a, b].iter().any(|side| self.coordinates.contains(side)) =>
                    {
                        self.singling.insert(var, usize::from(op == Binary::Ne));
                    }
                    _ => {}
                }
                self.link(sources, Node::Var(var));
            }
            Stmt::Declare(var) => {
                self.depths.insert(Node::Var(var), self.around.len());
                if !self.around.iter().any(|enclosing| enclosing.is_single) {
                    self.places.insert(var, self.patterns > 1);
                }
            }
            Stmt::Set { target, .. } => self.assign(sources, Node::Var(target)),
            Stmt::SetItem { array, .. } => self.assign(sources, Node::Array(array.index())),
            Stmt::Locate { element, view, .. } => {
                self.link(sources, Node::Element(element));
                if kernel.views[view.index()].access != Access::Read {
                    self.unpredictable(Node::Element(element));
                }
            }
            Stmt::Load { into: var, at } | Stmt::Atomic { old: var, at, .. } => {
                self.link(sources.into_iter().chain([Node::Element(at.element)]), Node::Var(var));
            }
            Stmt::Exit(label) => {
                let depth = self.around.iter().rposition(|enclosing| enclosing.label == Some(label)).unwrap_or(0);
                self.link(self.choices_from(depth + 1), self.around[depth].choice);
            }
            Stmt::Nested { ref pattern, ref results, .. } => {
                self.pattern(kernel, pattern);
                sources.extend(pattern.map().results.iter().copied().map(Node::Var));
                let params = pattern.indexed_closures().flat_map(|closure| &closure.params);
                params.chain(results).for_each(|&var| self.link(sources.clone(), Node::Var(var)));
            }
            _ => self.control(kernel, stmt, sources),
        }
    }

    fn assign(&mut self, sources: Vec<Node>, target: Node) {
        let depth = *self.depths.entry(target).or_insert(self.around.len());
        self.link(sources.into_iter().chain(self.choices_from(depth)), target);
    }

    fn control(&mut self, kernel: &Kernel, stmt: &Stmt, sources: Vec<Node>) {
        self.choices += 1;
        let choice = Node::Choice(self.choices);
        self.link(sources, choice);
        if let Stmt::For { index, .. } = *stmt {
            self.link([choice], Node::Var(index));
        }
        let label = if let Stmt::Block(label, _) = *stmt { Some(label) } else { None };
        for (position, block) in stmt.blocks().into_iter().enumerate() {
            let is_single = self.single_branch(stmt) == Some(position);
            self.around.push(Enclosing { choice, label, is_single });
            self.block(kernel, block);
            self.around.pop();
        }
    }
}
