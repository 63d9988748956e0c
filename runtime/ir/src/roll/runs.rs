//! Finds the stores of a block that repeat, with only their positions and those of their reads moved on.

use crate::{Address, ArrayId, Block, ElementId, Expr, Scalar, Stmt, Var, ViewId};
use std::collections::HashMap;

/// The most stores in a round, as for the fields of a struct, and the fewest rounds.
const MAX_PERIOD: usize = 32;
const MIN_ROUNDS: usize = 8;

/// The most operations and operands behind one store.
const MAX_NODES: usize = 128;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Memory {
    Array(ArrayId),
    Element(ElementId),
}

/// An item of an array, or the scalar at an offset in an element.
#[derive(Clone, Copy)]
pub(super) struct Cell {
    pub memory: Memory,
    pub position: u64,
}

pub(super) enum Source {
    /// The cell keeps its value up to the statement `until`, which may change it.
    Read {
        cell: Cell,
        until: usize,
    },
    Computed(Expr),
}

#[derive(Clone, Copy)]
pub(super) struct Run {
    pub period: usize,
    pub rounds: usize,
}

/// What writes are tracked by. Any two elements of a view may be the same one.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Whole {
    Array(ArrayId),
    View(ViewId),
}

/// How a statement reaches memory. It has no position if that is chosen at run time.
struct Touch {
    memory: Memory,
    position: Option<u64>,
    value: Var,
    writes: bool,
}

impl Touch {
    fn of(stmt: &Stmt, words: &HashMap<Var, u64>) -> Option<Self> {
        let item = |array, index| (Memory::Array(array), words.get(&index).copied());
        let scalar = |at: Address| (Memory::Element(at.element), at.dynamic.is_none().then_some(at.offset.into()));
        let ((memory, position), value, writes) = match *stmt {
            Stmt::Let(var, Expr::Item(array, index)) => (item(array, index), var, false),
            Stmt::SetItem { array, index, value } => (item(array, index), value, true),
            Stmt::Load { into, at } => (scalar(at), into, false),
            Stmt::Store { at, value } => (scalar(at), value, true),
            _ => return None,
        };
        Some(Self { memory, position, value, writes })
    }
}

/// The statements at the top of one block.
#[derive(Default)]
pub(super) struct Scan {
    /// By their positions in the block.
    pub stores: HashMap<usize, (Cell, Var)>,
    pub sources: HashMap<Var, Source>,
    types: HashMap<Var, Scalar>,
}

impl Scan {
    pub fn of(block: &Block, types: &[Scalar], words: &HashMap<Var, u64>, views: &HashMap<ElementId, ViewId>) -> Self {
        let whole = |memory| match memory {
            Memory::Array(array) => Whole::Array(array),
            Memory::Element(element) => Whole::View(views[&element]),
        };
        // The next statement that writes each item or byte, or with no position any of them.
        let (mut scan, mut next_write) = (Self::default(), HashMap::<(Whole, Option<u64>), usize>::new());
        // A branch may check a loaded value, for a proof to rely on. Under a race, a second load could give another.
        let mut next_branch = None;
        for (at, stmt) in block.iter().enumerate().rev() {
            if let Some(Touch { memory, position: Some(position), value, writes }) = Touch::of(stmt, words) {
                let (cell, ty) = (Cell { memory, position }, types[value.index()]);
                let len = if matches!(memory, Memory::Array(_)) { 1 } else { ty.size().into() };
                let parts = (position..position + len).map(|part| (whole(memory), Some(part)));
                if writes {
                    next_write.extend(parts.map(|part| (part, at)));
                    scan.stores.insert(at, (cell, value));
                } else {
                    let writes = parts.chain([(whole(memory), None)]).filter_map(|part| next_write.get(&part).copied());
                    let writes = writes.chain(next_branch.filter(|_| matches!(memory, Memory::Element(_))));
                    scan.sources.insert(value, Source::Read { cell, until: writes.min().unwrap_or(usize::MAX) });
                    scan.types.insert(value, ty);
                }
            } else if let Stmt::Let(var, expr) = stmt
                && !matches!(expr, Expr::Get(_) | Expr::Item(..))
            {
                scan.sources.insert(*var, Source::Computed(expr.clone()));
                scan.types.insert(*var, types[var.index()]);
            } else {
                next_branch = if stmt.blocks().is_empty() { next_branch } else { Some(at) };
                stmt.walk(&mut |inner| {
                    let written = Touch::of(inner, words).filter(|touch| touch.writes);
                    next_write.extend(written.map(|touch| ((whole(touch.memory), None), at)));
                });
            }
        }
        scan
    }

    /// The run of at least `least` stores that starts with this statement and has the shortest period.
    pub fn run_from(&self, first: usize, least: usize) -> Option<Run> {
        self.stores.get(&first)?;
        (1..=MAX_PERIOD).find_map(|period| {
            let moves = |round: usize| {
                let (mut moves, start) = (Vec::new(), first + round * period);
                (start..start + period).all(|at| self.repeats([at, at + period], &mut moves)).then_some(moves)
            };
            let pattern = Some(moves(0)?);
            let rounds = 2 + (1..).take_while(|&round| moves(round) == pattern).count();
            (rounds >= MIN_ROUNDS && rounds * period >= least).then_some(Run { period, rounds })
        })
    }

    /// Whether two statements are stores of one form. `moves` gets how far each position has moved.
    fn repeats(&self, at: [usize; 2], moves: &mut Vec<Option<u64>>) -> bool {
        let [Some(&(cell, value)), Some(&(next_cell, next))] = at.map(|at| self.stores.get(&at)) else { return false };
        moves.push(Some(next_cell.position.wrapping_sub(cell.position)));
        cell.memory == next_cell.memory && self.are_alike([value, next], at, moves.len() + MAX_NODES, moves)
    }

    /// Whether two values have one form, and could be computed again just before their stores.
    fn are_alike(&self, [a, b]: [Var; 2], at: [usize; 2], most: usize, moves: &mut Vec<Option<u64>>) -> bool {
        if a == b {
            moves.push(None);
            return true;
        }
        match (self.sources.get(&a), self.sources.get(&b)) {
            _ if moves.len() >= most || self.types.get(&a) != self.types.get(&b) => false,
            (Some(&Source::Read { cell, until }), Some(&Source::Read { cell: next, until: next_until })) => {
                moves.push(Some(next.position.wrapping_sub(cell.position)));
                cell.memory == next.memory && at[0] <= until && at[1] <= next_until
            }
            (Some(Source::Computed(expr)), Some(Source::Computed(next))) => {
                moves.push(Some(0));
                let mut operands = expr.operands().into_iter().zip(next.operands());
                expr.with_operands(|_| a) == next.with_operands(|_| a)
                    && operands.all(|pair| self.are_alike(pair.into(), at, most, moves))
            }
            _ => false,
        }
    }
}
