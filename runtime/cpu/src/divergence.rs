//! Finds what differs between the lanes of one closure. The rest stays scalar, and its branches stay branches.

use einkorn_ir::{ArrayId, Closure, ElementId, Expr, Label, Steps, Stmt, Var};
use std::collections::{HashMap, HashSet};

#[derive(Default)]
pub struct Divergence {
    vars: HashSet<Var>,
    arrays: HashSet<ArrayId>,
    elements: HashSet<ElementId>,
    /// The blocks that some lanes may leave before others.
    labels: HashSet<Label>,
    /// The variables that are set while some lanes that can still read them are waiting.
    masked: HashSet<Var>,
}

/// A position in the closure. Depths count the blocks around it.
#[derive(Clone, Copy)]
struct Context {
    depth: usize,
    /// The depth of the innermost block that not all lanes run together.
    parted: usize,
}

impl Divergence {
    /// For a closure whose parameters all differ between lanes, and which has no nested pattern.
    pub fn of(closure: &Closure) -> Self {
        let mut found = Self { vars: closure.params.iter().copied().collect(), ..Self::default() };
        loop {
            let before = found.size();
            found.visit(&closure.body, Context { depth: 0, parted: 0 }, &mut Depths::default());
            if found.size() == before {
                return found;
            }
        }
    }

    pub fn varies(&self, var: Var) -> bool {
        self.vars.contains(&var)
    }

    pub fn array_varies(&self, array: ArrayId) -> bool {
        self.arrays.contains(&array)
    }

    pub fn is_left_apart(&self, label: Label) -> bool {
        self.labels.contains(&label)
    }

    pub fn is_masked(&self, var: Var) -> bool {
        self.masked.contains(&var)
    }

    /// The blocks around a statement that some of its lanes may leave from it.
    pub fn exits_of(&self, stmt: &Stmt) -> Vec<Label> {
        let (mut exits, mut inner) = (Vec::new(), Vec::new());
        if !self.labels.is_empty() {
            stmt.walk(&mut |stmt| match *stmt {
                Stmt::Block(label, _) => inner.push(label),
                Stmt::Exit(label) if self.is_left_apart(label) && !exits.contains(&label) => exits.push(label),
                _ => {}
            });
        }
        exits.retain(|label| !inner.contains(label));
        exits
    }

    fn size(&self) -> usize {
        self.vars.len() + self.arrays.len() + self.elements.len() + self.labels.len() + self.masked.len()
    }

    fn visit(&mut self, block: &[Stmt], at: Context, depths: &mut Depths) {
        let inside =
            |parts: bool| Context { depth: at.depth + 1, parted: if parts { at.depth + 1 } else { at.parted } };
        for stmt in block {
            let varies = stmt.operands().into_iter().any(|operand| self.varies(operand));
            match *stmt {
                Stmt::Let(var, Expr::Item(array, _)) => {
                    self.vars.extend((varies || self.array_varies(array)).then_some(var))
                }
                Stmt::Let(var, _) => self.vars.extend(varies.then_some(var)),
                Stmt::Declare(var) => _ = depths.vars.insert(var, at.depth),
                Stmt::Set { target, .. } => {
                    let is_masked = at.parted > depths.vars[&target];
                    self.masked.extend(is_masked.then_some(target));
                    self.vars.extend((varies || is_masked).then_some(target));
                }
                Stmt::SetItem { array, .. } => self.arrays.extend((varies || at.parted > 0).then_some(array)),
                Stmt::Locate { element, .. } => self.elements.extend(varies.then_some(element)),
                Stmt::Load { into, at } => {
                    self.vars.extend((varies || self.elements.contains(&at.element)).then_some(into))
                }
                Stmt::Atomic { old, .. } => _ = self.vars.insert(old),
                Stmt::If { ref then, ref otherwise, .. } => {
                    self.visit(then, inside(varies), depths);
                    self.visit(otherwise, inside(varies), depths);
                }
                Stmt::Loop(ref body) => self.visit(body, inside(false), depths),
                Stmt::For { index, steps, ref body } => {
                    let index_varies = if let Steps::Below { start, .. } = steps { self.varies(start) } else { varies };
                    self.vars.extend(index_varies.then_some(index));
                    self.visit(body, inside(varies), depths);
                }
                Stmt::Block(label, ref body) => {
                    depths.labels.insert(label, at.depth + 1);
                    self.visit(body, inside(self.is_left_apart(label)), depths);
                }
                Stmt::Exit(label) => self.labels.extend((at.parted > depths.labels[&label]).then_some(label)),
                _ => {}
            }
        }
    }
}

/// The depth of each variable's declaration, and of each label's body.
#[derive(Default)]
struct Depths {
    vars: HashMap<Var, usize>,
    labels: HashMap<Label, usize>,
}
