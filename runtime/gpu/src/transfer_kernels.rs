//! The IR of the kernels that copy, transpose and fill.

use einkorn_ir::{Access, Address, Binary, Block, Closure, Domain, ElementId, Expr, Kernel, Pattern, Scalar};
use einkorn_ir::{Site, Steps, Stmt, Var, ViewId, ViewParam};

/// The side of a tile that is turned in scratch, so that both its reads and its writes are contiguous.
pub const TILE: u64 = 32;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Kind {
    Copy,
    /// A copy whose source is fastest in this dimension, and not in the first.
    Transpose(usize),
    /// Sets `words` words of each element, from a byte offset.
    Fill {
        offset: u32,
        words: usize,
    },
}

/// Names one of the kernels here.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Transfer {
    pub kind: Kind,
    pub rank: usize,
    pub element_size: u32,
    /// Elements move as words of this unsigned type.
    pub word: Scalar,
}

const TO: ViewId = ViewId(0);
const FROM: ViewId = ViewId(1);
const SCRATCH: ViewId = ViewId(2);

struct Writer {
    transfer: Transfer,
    vars: Vec<Scalar>,
    block: Block,
}

impl Writer {
    fn var(&mut self, ty: Scalar) -> Var {
        self.vars.push(ty);
        Var(self.vars.len() as u32 - 1)
    }

    fn define(&mut self, ty: Scalar, expr: Expr) -> Var {
        let var = self.var(ty);
        self.block.push(Stmt::Let(var, expr));
        var
    }

    fn size(&mut self, value: u64) -> Var {
        self.define(Scalar::Usize, Expr::Const(value))
    }

    fn binary(&mut self, op: Binary, a: Var, b: Var) -> Var {
        self.define(if op.compares() { Scalar::Bool } else { Scalar::Usize }, Expr::Binary(op, a, b))
    }

    fn inner(&mut self, write: impl FnOnce(&mut Self)) -> Block {
        let outer = std::mem::take(&mut self.block);
        write(self);
        std::mem::replace(&mut self.block, outer)
    }

    fn closure(&mut self, rank: usize, write: impl FnOnce(&mut Self, &[Var])) -> Closure {
        let params: Vec<_> = (0..rank).map(|_| self.var(Scalar::Usize)).collect();
        Closure { body: self.inner(|this| write(this, &params)), params, results: Vec::new() }
    }

    fn locate(&mut self, view: ViewId, indices: &[Var]) -> Address {
        let element = ElementId(self.var(Scalar::Usize).0);
        self.block.push(Stmt::Locate { element, view, indices: indices.to_vec(), site: Site(0) });
        Address { element, offset: 0, dynamic: None }
    }

    fn move_element(&mut self, to: (ViewId, &[Var]), from: (ViewId, &[Var])) {
        let (to, from, word) = (self.locate(to.0, to.1), self.locate(from.0, from.1), self.transfer.word);
        let move_word = |this: &mut Self, dynamic| {
            let value = this.var(word);
            this.block.extend([
                Stmt::Load { into: value, at: Address { dynamic, ..from } },
                Stmt::Store { at: Address { dynamic, ..to }, value },
            ]);
        };
        if self.transfer.element_size == word.size() {
            return move_word(self, None);
        }
        let (index, size) = (self.var(Scalar::Usize), self.size(word.size().into()));
        let steps =
            Steps::Below { start: self.size(0), end: self.size((self.transfer.element_size / word.size()).into()) };
        let body = self.inner(|this| {
            let bytes = this.binary(Binary::Mul, index, size);
            move_word(this, Some(bytes));
        });
        self.block.push(Stmt::For { index, steps, body });
    }

    /// One team's tile: into scratch along the source's rows, and out along the destination's.
    fn turn_tile(&mut self, team: Var, across: usize) {
        let (zero, side, margin) = (self.size(0), self.size(TILE), self.size(TILE - 1));
        let (mut rest, mut corner, mut extents) = (team, Vec::new(), Vec::new());
        for axis in 0..self.transfer.rank {
            let extent = self.define(Scalar::Usize, Expr::Extent(TO, axis as u8));
            let tiled = axis == 0 || axis == across;
            let padded = self.binary(Binary::Add, extent, margin);
            let count = if tiled { self.binary(Binary::Div, padded, side) } else { extent };
            let position = self.binary(Binary::Rem, rest, count);
            rest = self.binary(Binary::Div, rest, count);
            corner.push(if tiled { self.binary(Binary::Mul, position, side) } else { position });
            extents.push(extent);
        }
        for loading in [true, false] {
            let pass = self.closure(2, |this, params| {
                let within = if loading { [params[0], params[1]] } else { [params[1], params[0]] };
                let mut index = corner.clone();
                let [first, second] = [(0, within[0]), (across, within[1])].map(|(axis, step)| {
                    index[axis] = this.binary(Binary::Add, corner[axis], step);
                    this.binary(Binary::Lt, index[axis], extents[axis])
                });
                let condition = this.define(Scalar::Bool, Expr::Binary(Binary::And, first, second));
                let then = this.inner(|this| match loading {
                    true => this.move_element((SCRATCH, &within), (FROM, &index)),
                    false => this.move_element((TO, &index), (SCRATCH, &within)),
                });
                this.block.push(Stmt::If { condition, then, otherwise: Vec::new() });
            });
            self.block.push(Stmt::Nested {
                ranges: vec![(zero, side); 2],
                pattern: Pattern::For(pass).into(),
                results: Vec::new(),
            });
        }
    }
}

impl Transfer {
    pub fn kernel(self) -> Kernel {
        let mut writer = Writer { transfer: self, vars: Vec::new(), block: Vec::new() };
        let view = |rank: usize, access| ViewParam { rank: rank as u8, element_size: self.element_size, access };
        let (mut views, mut params, mut domain) =
            (vec![view(self.rank, Access::Write)], Vec::new(), Domain::Range(self.rank as u8));
        let body = match self.kind {
            Kind::Copy => {
                views.push(view(self.rank, Access::Read));
                writer.closure(self.rank, |writer, index| writer.move_element((TO, index), (FROM, index)))
            }
            Kind::Transpose(across) => {
                views.extend([view(self.rank, Access::Read), view(2, Access::Write)]);
                domain = Domain::Teams;
                writer.closure(1, |writer, team| writer.turn_tile(team[0], across))
            }
            Kind::Fill { offset, words } => {
                params = vec![self.word; words];
                writer.closure(self.rank, |writer, index| {
                    let element = writer.locate(TO, index);
                    for word in 0..words as u32 {
                        let value = writer.define(self.word, Expr::Param(word));
                        writer.block.push(Stmt::Store {
                            at: Address { offset: offset + word * self.word.size(), ..element },
                            value,
                        });
                    }
                })
            }
        };
        Kernel {
            vars: writer.vars,
            arrays: Vec::new(),
            params,
            views,
            domain,
            setup: Vec::new(),
            pattern: Pattern::For(body),
            sink: None,
        }
    }
}
