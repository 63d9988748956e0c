//! Finds the views that a team stores whole before it reads them. As scratch, those need no zeros.

use super::bounds::Bounds;
use super::interval::Interval;
use crate::{Address, AtomicOp, Domain, ElementId, Expr, Kernel, Steps, Stmt, Var, ViewId};
use std::collections::HashMap;
use std::ops::Range;

pub(super) enum Cover {
    NeverRead,
    /// The first access stores each element in a box, with these ends along each of the view's dimensions.
    Box(Vec<(Var, Var)>),
    Unknown,
}

impl Cover {
    /// There are none unless the kernel runs over teams.
    pub fn of_views(kernel: &Kernel) -> Vec<Self> {
        if kernel.domain != Domain::Teams {
            return Vec::new();
        }
        let (views, statements, definitions) = (kernel.element_views(), kernel.statements(), kernel.definitions());
        let of_view = |view| {
            let mut search =
                Search { kernel, views: &views, definitions: &definitions, view: ViewId(view), read: Vec::new() };
            search.read = statements.iter().filter_map(|stmt| search.bytes_read(stmt)).collect();
            if search.read.is_empty() {
                return Self::NeverRead;
            }
            search.block(&kernel.pattern.map().body).map_or(Self::Unknown, Self::Box)
        };
        (0..kernel.views.len() as u32).map(of_view).collect()
    }

    pub fn holds(&self, bounds: &Bounds, extent: impl Fn(usize) -> u64) -> bool {
        let spans = |(axis, &(start, end)): (usize, &(Var, Var))| {
            bounds.get(start) == Interval::point(0) && bounds.get(end).low >= extent(axis).into()
        };
        match self {
            Self::NeverRead => true,
            Self::Box(ends) => ends.iter().enumerate().all(spans),
            Self::Unknown => false,
        }
    }
}

struct Search<'a> {
    kernel: &'a Kernel,
    views: &'a HashMap<ElementId, ViewId>,
    definitions: &'a [Option<&'a Expr>],
    view: ViewId,
    /// The bytes of an element that each read in the kernel may see.
    read: Vec<Range<u32>>,
}

impl Search<'_> {
    fn bytes(&self, at: Address, var: Var) -> Option<Range<u32>> {
        (self.views[&at.element] == self.view).then(|| match at.dynamic {
            None => at.offset..at.offset + self.kernel.ty(var).size(),
            Some(_) => 0..self.kernel.views[self.view.index()].element_size,
        })
    }

    fn bytes_read(&self, stmt: &Stmt) -> Option<Range<u32>> {
        match *stmt {
            Stmt::Atomic { op: AtomicOp::Store, .. } => None,
            Stmt::Load { into: var, at } | Stmt::Atomic { old: var, at, .. } => self.bytes(at, var),
            _ => None,
        }
    }

    fn bytes_stored(&self, stmt: &Stmt) -> Option<Range<u32>> {
        match *stmt {
            Stmt::Store { value: var, at } | Stmt::Atomic { op: AtomicOp::Store, old: var, at, .. } => {
                self.bytes(at, var).filter(|_| at.dynamic.is_none())
            }
            _ => None,
        }
    }

    fn locating<'b>(&self, block: &'b [Stmt]) -> Vec<&'b Stmt> {
        let locates = |stmt: &Stmt| matches!(stmt, Stmt::Locate { view, .. } if *view == self.view);
        block.iter().filter(|stmt| stmt.contains(locates)).collect()
    }

    /// The box that is stored before any other access, in a block that holds them all.
    fn block(&self, block: &[Stmt]) -> Option<Vec<(Var, Var)>> {
        let locating = self.locating(block);
        self.sweep(locating.first()?, Vec::new()).or_else(|| match locating[..] {
            [only] if !matches!(only, Stmt::Nested { .. }) => {
                let mut inner = only.blocks().into_iter().filter(|inner| !self.locating(inner).is_empty());
                inner.next().filter(|_| inner.next().is_none()).and_then(|inner| self.block(inner))
            }
            _ => None,
        })
    }

    /// The box that a nest of loops stores. `counters` are those of the loops around `stmt`, with their ends.
    fn sweep(&self, stmt: &Stmt, mut counters: Vec<(Var, (Var, Var))>) -> Option<Vec<(Var, Var)>> {
        let body = match stmt {
            Stmt::Nested { ranges, pattern, .. } => {
                let mut closures =
                    pattern.indexed_closures().filter(|closure| !self.locating(&closure.body).is_empty());
                let closure = closures.next().filter(|_| closures.next().is_none())?;
                counters.extend(closure.params.iter().copied().zip(ranges.iter().copied()));
                &closure.body
            }
            Stmt::For { index, steps: Steps::Below { start, end }, body } if !stmt.can_leave() => {
                counters.push((*index, (*start, *end)));
                body
            }
            _ => return None,
        };
        let locating = self.locating(body);
        let indices = match locating[..] {
            [Stmt::Locate { indices, .. }, ..] => indices,
            [only] => return self.sweep(only, counters),
            _ => return None,
        };
        let is_elsewhere = |stmt: &Stmt| matches!(stmt, Stmt::Locate { view, indices: others, .. } if *view == self.view && others != indices);
        // A cast keeps every value that is in bounds.
        let uncast =
            |&index: &Var| if let Some(&Expr::Cast(from)) = self.definitions[index.index()] { from } else { index };
        let followed = Vec::from_iter(indices.iter().map(uncast));
        let is_box = followed.len() == counters.len() && counters.iter().all(|(counter, _)| followed.contains(counter));
        if !is_box || locating.iter().any(|stmt| stmt.contains(is_elsewhere)) {
            return None;
        }
        let before_reads = body.iter().take_while(|stmt| !stmt.contains(|inner| self.bytes_read(inner).is_some()));
        let mut stored = Vec::from_iter(before_reads.filter_map(|stmt| self.bytes_stored(stmt)));
        stored.sort_by_key(|bytes| bytes.start);
        let is_stored = |read: &Range<u32>| {
            stored.iter().fold(read.start, |next, bytes| if bytes.contains(&next) { bytes.end } else { next })
                >= read.end
        };
        let ends = |index: &Var| counters.iter().find(|(counter, _)| counter == index).map(|&(_, ends)| ends);
        self.read.iter().all(is_stored).then(|| followed.iter().map(ends).collect())?
    }
}
