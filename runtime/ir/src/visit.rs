//! Ways to walk a kernel.

use crate::{Block, Closure, ElementId, Expr, Kernel, Label, MAX_DEPTH, Pattern, Scalar, Steps, Stmt, Var, ViewId};
use std::collections::HashMap;

impl Expr {
    /// The variables this reads.
    pub fn operands(&self) -> Vec<Var> {
        match self {
            Self::Const(_) | Self::Param(_) | Self::Extent(..) | Self::TeamCount => vec![],
            Self::Get(a) | Self::Item(_, a) | Self::Unary(_, a) | Self::Cast(a) | Self::Bitcast(a) => vec![*a],
            Self::Binary(_, a, b) => vec![*a, *b],
            Self::Math(_, operands) => operands.clone(),
            Self::Select(condition, a, b) => vec![*condition, *a, *b],
        }
    }

    /// The same operation on other variables. They are visited in the order of [`Self::operands`].
    pub(crate) fn with_operands(&self, mut new: impl FnMut(Var) -> Var) -> Self {
        match *self {
            Self::Const(_) | Self::Param(_) | Self::Extent(..) | Self::TeamCount => self.clone(),
            Self::Get(a) => Self::Get(new(a)),
            Self::Item(array, a) => Self::Item(array, new(a)),
            Self::Unary(op, a) => Self::Unary(op, new(a)),
            Self::Binary(op, a, b) => Self::Binary(op, new(a), new(b)),
            Self::Math(function, ref operands) => Self::Math(function, operands.iter().copied().map(new).collect()),
            Self::Cast(a) => Self::Cast(new(a)),
            Self::Bitcast(a) => Self::Bitcast(new(a)),
            Self::Select(condition, a, b) => Self::Select(new(condition), new(a), new(b)),
        }
    }
}

impl Pattern {
    /// The closure that takes the index alone.
    pub fn map(&self) -> &Closure {
        let (Self::For(map) | Self::Reduce { map, .. } | Self::Scan { map, .. } | Self::OrderedReduce { map, .. }) =
            self;
        map
    }

    /// The closures whose first parameters are the index.
    pub fn indexed_closures(&self) -> impl Iterator<Item = &Closure> {
        std::iter::once(self.map()).chain(if let Self::Scan { apply, .. } = self { Some(apply) } else { None })
    }

    /// Every closure, with the reducer's.
    pub fn closures(&self) -> impl Iterator<Item = &Closure> {
        self.indexed_closures().chain(self.reducer().into_iter().flat_map(|r| [&r.identity, &r.join]))
    }

    /// In the order of [`Self::closures`], as passes count blocks with one and change them with the other.
    pub(crate) fn closures_mut(&mut self) -> Vec<&mut Closure> {
        match self {
            Self::For(closure) => vec![closure],
            Self::Reduce { map, reducer } | Self::OrderedReduce { map, reducer } => {
                vec![map, &mut reducer.identity, &mut reducer.join]
            }
            Self::Scan { map, reducer, apply } => vec![map, apply, &mut reducer.identity, &mut reducer.join],
        }
    }

    pub(crate) fn bodies_mut(&mut self) -> Vec<&mut Block> {
        self.closures_mut().into_iter().map(|closure| &mut closure.body).collect()
    }
}

impl Stmt {
    /// The variables this reads, apart from those its blocks read.
    pub fn operands(&self) -> Vec<Var> {
        match self {
            Self::Let(_, expr) => expr.operands(),
            Self::Declare(_) | Self::Loop(_) | Self::Block(..) | Self::Exit(_) => vec![],
            Self::Set { value, .. } => vec![*value],
            Self::SetItem { index, value, .. } => vec![*index, *value],
            Self::Locate { indices: values, .. } | Self::Fail { values, .. } => values.clone(),
            Self::Load { at, .. } => at.dynamic.into_iter().collect(),
            Self::Store { at, value } => at.dynamic.into_iter().chain([*value]).collect(),
            Self::Atomic { at, operands, .. } => at.dynamic.iter().chain(operands).copied().collect(),
            Self::If { condition, .. } => vec![*condition],
            Self::For { steps: Steps::Below { start, end }, .. } => vec![*start, *end],
            Self::For { steps: Steps::Through { first, last, step, .. }, .. } => vec![*first, *last, *step],
            Self::Nested { ranges, .. } => ranges.iter().flat_map(|&(start, end)| [start, end]).collect(),
        }
    }

    /// The blocks directly inside this.
    pub fn blocks(&self) -> Vec<&Block> {
        match self {
            Self::If { then, otherwise, .. } => vec![then, otherwise],
            Self::Loop(body) | Self::For { body, .. } | Self::Block(_, body) => vec![body],
            Self::Nested { pattern, .. } => pattern.closures().map(|closure| &closure.body).collect(),
            _ => vec![],
        }
    }

    pub(crate) fn blocks_mut(&mut self) -> Vec<&mut Block> {
        match self {
            Self::If { then, otherwise, .. } => vec![then, otherwise],
            Self::Loop(body) | Self::For { body, .. } | Self::Block(_, body) => vec![body],
            Self::Nested { pattern, .. } => pattern.bodies_mut(),
            _ => vec![],
        }
    }

    /// Visits this statement, then all inside it, in the order of the text.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Stmt)) {
        visit(self);
        self.blocks().into_iter().flatten().for_each(|inner| inner.walk(visit));
    }

    /// Whether `test` holds for this statement or one inside it.
    pub fn contains(&self, test: impl Fn(&Stmt) -> bool) -> bool {
        let mut found = false;
        self.walk(&mut |stmt| found |= test(stmt));
        found
    }

    /// Whether an exit, here or inside, can leave the block that this statement is in.
    pub(crate) fn can_leave(&self) -> bool {
        fn leaves(stmt: &Stmt, inner_labels: &mut Vec<Label>) -> bool {
            let outer = inner_labels.len();
            match stmt {
                Stmt::Exit(label) => return !inner_labels.contains(label),
                Stmt::Block(label, _) => inner_labels.push(*label),
                _ => {}
            }
            let found = stmt.blocks().into_iter().flatten().any(|inner| leaves(inner, inner_labels));
            inner_labels.truncate(outer);
            found
        }
        leaves(self, &mut Vec::new())
    }
}

impl Kernel {
    /// The type of each coordinate of the launch's index.
    pub fn index_type(&self) -> Scalar {
        self.ty(self.pattern.map().params[0])
    }

    /// The closures at the top level.
    pub fn closures(&self) -> impl Iterator<Item = &Closure> {
        self.pattern.closures().chain(&self.sink)
    }

    /// Every statement at every depth, in the order of the text.
    pub fn statements(&self) -> Vec<&Stmt> {
        let mut all = Vec::new();
        let top = self.setup.iter().chain(self.closures().flat_map(|closure| &closure.body));
        top.for_each(|stmt| stmt.walk(&mut |inner| all.push(inner)));
        all
    }

    /// Whether any block lies inside more than [`MAX_DEPTH`] others, itself included. Any kernel can be asked.
    #[doc(hidden)]
    pub fn is_too_deep(&self) -> bool {
        let top = self.closures().map(|closure| &closure.body).chain([&self.setup]);
        let mut level: Vec<&Block> = top.collect();
        for _ in 0..MAX_DEPTH {
            level = level.into_iter().flatten().flat_map(Stmt::blocks).collect();
        }
        !level.is_empty()
    }

    /// What each variable from a [`Stmt::Let`] is defined as.
    pub(crate) fn definitions(&self) -> Vec<Option<&Expr>> {
        let mut definitions = vec![None; self.vars.len()];
        for stmt in self.statements() {
            if let Stmt::Let(var, expr) = stmt {
                definitions[var.index()] = Some(expr);
            }
        }
        definitions
    }

    /// Marks the variables that are computed from constants, parameters and extents alone, and so have one value in a launch.
    pub(crate) fn uniform_vars(&self) -> Vec<bool> {
        let mut is_uniform = vec![false; self.vars.len()];
        for stmt in self.statements() {
            if let Stmt::Let(var, expr) = stmt
                && !matches!(expr, Expr::Get(_) | Expr::Item(..))
            {
                is_uniform[var.index()] = expr.operands().iter().all(|operand| is_uniform[operand.index()]);
            }
        }
        is_uniform
    }

    /// The view that each element lies in.
    pub fn element_views(&self) -> HashMap<ElementId, ViewId> {
        let located = self.statements().into_iter().filter_map(|stmt| match stmt {
            Stmt::Locate { element, view, .. } => Some((*element, *view)),
            _ => None,
        });
        located.collect()
    }

    /// Marks `roots` and every variable whose value can flow into one.
    pub fn sources_of(&self, roots: impl IntoIterator<Item = Var>) -> Vec<bool> {
        // Arrays are nodes too, numbered after the variables.
        let array_node = |array: &crate::ArrayId| self.vars.len() + array.index();
        let mut inputs = vec![Vec::new(); self.vars.len() + self.arrays.len()];
        for stmt in self.statements() {
            let operands = stmt.operands().into_iter().map(Var::index);
            match stmt {
                Stmt::Let(var, Expr::Item(array, _)) => inputs[var.index()].extend(operands.chain([array_node(array)])),
                Stmt::Let(var, _) | Stmt::Set { target: var, .. } | Stmt::For { index: var, .. } => {
                    inputs[var.index()].extend(operands);
                }
                Stmt::SetItem { array, .. } => inputs[array_node(array)].extend(operands),
                Stmt::Nested { pattern, results, .. } => {
                    let made = pattern.closures().flat_map(|closure| &closure.results).map(|var| var.index());
                    let all: Vec<usize> = operands.chain(made).collect();
                    for var in pattern.closures().flat_map(|closure| &closure.params).chain(results) {
                        inputs[var.index()].extend(&all);
                    }
                }
                _ => {}
            }
        }
        let mut marked = vec![false; inputs.len()];
        let mut open: Vec<usize> = roots.into_iter().map(Var::index).collect();
        while let Some(node) = open.pop() {
            if !std::mem::replace(&mut marked[node], true) {
                open.extend(&inputs[node]);
            }
        }
        marked.truncate(self.vars.len());
        marked
    }
}
