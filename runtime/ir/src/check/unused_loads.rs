//! A load whose value only one branch uses can race only if that branch is taken.
//!
//! That is how `y[k] = y[k] + v` arrives: a load, and then an update if the two indices are equal, or else a store.

use crate::{Address, Block, ElementId, Expr, Kernel, Stmt, Var};
use std::collections::{HashMap, HashSet};

/// The blocks, numbered in the order of the text.
#[derive(Default)]
struct Blocks<'a> {
    /// Each one's parent, and whether it is a branch of an `If`.
    tree: Vec<(usize, bool)>,
    /// Each statement with its block, and the number of blocks that have begun before it.
    statements: Vec<(&'a Stmt, usize, usize)>,
}

impl<'a> Blocks<'a> {
    fn add(&mut self, block: &'a Block, parent: usize, is_branch: bool) {
        let number = self.tree.len();
        self.tree.push((parent, is_branch));
        for stmt in block {
            self.statements.push((stmt, number, self.tree.len()));
            stmt.blocks().into_iter().for_each(|inner| self.add(inner, number, matches!(stmt, Stmt::If { .. })));
        }
    }

    /// The innermost block around both, or 0.
    fn common(&self, mut a: usize, mut b: usize) -> usize {
        while a != b {
            (a, b) = (a.min(b), self.tree[a.max(b)].0);
        }
        a
    }

    /// For each variable and then each array, the innermost block that holds every effect that depends on it.
    fn regions(&self, kernel: &Kernel) -> Vec<Option<usize>> {
        let (mut regions, arrays) = (vec![None; kernel.vars.len() + kernel.arrays.len()], kernel.vars.len());
        kernel.closures().flat_map(|closure| &closure.results).for_each(|var| regions[var.index()] = Some(0));
        loop {
            let before = regions.clone();
            for &(stmt, block, _) in self.statements.iter().rev() {
                let mut sources = Vec::from_iter(stmt.operands().into_iter().map(Var::index));
                let region = match stmt {
                    Stmt::Let(var, expr) => {
                        sources.extend(if let Expr::Item(array, _) = expr {
                            Some(arrays + array.index())
                        } else {
                            None
                        });
                        regions[var.index()]
                    }
                    Stmt::SetItem { array, .. } => regions[arrays + array.index()],
                    Stmt::Nested { pattern, .. } => {
                        sources.extend(pattern.closures().flat_map(|closure| &closure.results).map(|var| var.index()));
                        Some(block)
                    }
                    _ => Some(block),
                };
                for (source, region) in sources.into_iter().filter_map(|source| Some((source, region?))) {
                    regions[source] = Some(regions[source].map_or(region, |other| self.common(other, region)));
                }
            }
            if regions == before {
                return regions;
            }
        }
    }
}

impl Kernel {
    /// Repeats each such load at the start of its branch, and gives the variables of the originals.
    #[doc(hidden)]
    pub fn repeat_loads_where_used(&mut self) -> HashSet<Var> {
        // Block 0 stands for the whole kernel.
        let mut blocks = Blocks { tree: vec![(0, false)], statements: Vec::new() };
        self.pattern.closures().for_each(|closure| blocks.add(&closure.body, 0, false));
        let (regions, mut locates, mut repeats) = (blocks.regions(self), HashMap::new(), HashMap::<_, Vec<_>>::new());
        for &(stmt, block, begun) in &blocks.statements {
            match *stmt {
                Stmt::Locate { element, .. } => _ = locates.insert(element, stmt),
                Stmt::Load { into, at } => {
                    let outwards = std::iter::successors(regions[into.index()], |&inner| {
                        (inner > block).then(|| blocks.tree[inner].0)
                    });
                    let path = Vec::from_iter(outwards);
                    let Some((_, inner)) = path.split_last().filter(|(outer, _)| **outer == block) else { continue };
                    let branches = inner.iter().rev().take_while(|&&inner| inner >= begun && blocks.tree[inner].1);
                    if let Some(&branch) = branches.last() {
                        repeats.entry(branch).or_default().push((locates[&at.element].clone(), into, at));
                    }
                }
                _ => {}
            }
        }
        let originals = repeats.values().flatten().map(|&(_, into, _)| into).collect();
        let (mut next_element, mut number) = (self.free_element(), 0);
        let mut prefix = || {
            number += 1;
            let repeat = |(mut locate, into, at): (Stmt, Var, Address)| {
                let own = ElementId(next_element);
                next_element += 1;
                if let Stmt::Locate { element, .. } = &mut locate {
                    *element = own;
                }
                self.vars.push(self.vars[into.index()]);
                [locate, Stmt::Load { into: Var(self.vars.len() as u32 - 1), at: Address { element: own, ..at } }]
            };
            repeats.remove(&number).into_iter().flatten().flat_map(repeat).collect()
        };
        self.pattern.bodies_mut().into_iter().for_each(|body| prepend(body, &mut prefix));
        originals
    }
}

fn prepend(block: &mut Block, prefix: &mut impl FnMut() -> Block) {
    let own = prefix();
    block.iter_mut().flat_map(Stmt::blocks_mut).for_each(|inner| prepend(inner, prefix));
    block.splice(..0, own);
}
