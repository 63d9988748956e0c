//! Copies and fills. Those that the driver cannot do are kernels, which go through the same lowering as users'.

use crate::engine::Engine;
use crate::{Driver, buffer};
use einkorn_abi::{Buffer, Dimension, FAULT_TICKETS, Launch, Memory, Region, Result, Shape, ViewArg};
use einkorn_ir::{Access, Address, Binary, Block, Closure, Domain, ElementId, Expr, Kernel, MAX_RANK, Pattern, Scalar};
use einkorn_ir::{Site, Steps, Stmt, Var, ViewId, ViewParam};

/// The most words that one fill takes as parameters. A larger element is filled in pieces.
const FILL_WORDS: usize = 32;

/// The side of a tile that is turned in scratch, so that both its reads and its writes are contiguous.
const TILE: u64 = 32;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Kind {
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
    kind: Kind,
    rank: usize,
    element_size: u32,
    /// Elements move as words of this unsigned type.
    word: Scalar,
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
    fn kernel(self) -> Kernel {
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

fn view_of(shape: &Shape, region: &Region) -> ViewArg {
    let span = 1 + (0..MAX_RANK).map(|axis| (shape.extents[axis] - 1) * region.strides[axis]).sum::<u64>();
    let Region { buffer, offset, strides } = *region;
    ViewArg { memory: Memory::Global, in_bounds: true, buffer, offset, span, extents: shape.extents, strides }
}

fn run_of(buffer: Buffer, offset: u64) -> Region {
    Region { buffer, offset, strides: [1; MAX_RANK] }
}

/// The safety of each method is that of its namesake in `ExecutionSpace`.
impl<D: Driver> Engine<D> {
    fn word_of(&self, shape: &Shape) -> Scalar {
        let words = [Scalar::U64, Scalar::U32, Scalar::U16].into_iter().skip(usize::from(!self.target.has_i64));
        words.into_iter().find(|word| shape.element_size.is_multiple_of(word.size().into())).unwrap_or(Scalar::U8)
    }

    fn is_aligned(&self, bytes: &[u64]) -> bool {
        !self.target.typed_memory || bytes.iter().all(|bytes| bytes.is_multiple_of(4))
    }

    unsafe fn transfer(
        &mut self,
        kind: Kind,
        shape: &Shape,
        lens: &[u64],
        views: &[ViewArg],
        params: &[u64],
    ) -> Result {
        let transfer =
            Transfer { kind, rank: shape.rank(), element_size: shape.element_size as u32, word: self.word_of(shape) };
        let kernel = self.transfers.get(&transfer).copied().unwrap_or_else(|| self.prepare(transfer.kernel()));
        self.transfers.insert(transfer, kernel);
        let range: [_; MAX_RANK] =
            std::array::from_fn(|axis| Dimension { axis: axis as u32, start: 0, len: *lens.get(axis).unwrap_or(&1) });
        let launch = Launch {
            kernel,
            label: if matches!(kind, Kind::Fill { .. }) { "fill" } else { "copy" }.into(),
            range: range[..lens.len()].into(),
            params: params.into(),
            views: views.into(),
            team_size: 256,
            lanes: 0,
            fast_math: false,
            ticket: FAULT_TICKETS,
        };
        // SAFETY: the kernel indexes only within the shape, for which the caller's regions are valid.
        unsafe { self.launch(&launch, &mut []) }.map(drop)
    }

    pub unsafe fn copy(&mut self, shape: &Shape, to: &Region, from: &Region) -> Result {
        let (size, extents) = (shape.element_size, &shape.extents[..shape.rank()]);
        let bytes @ [target, source, len] = [to.offset, from.offset, shape.len()].map(|elements| elements * size);
        if shape.is_run(to) && shape.is_run(from) && to.buffer != from.buffer && self.is_aligned(&bytes) {
            // SAFETY: both buffers are live.
            let [to, from] = [to, from].map(|region| unsafe { buffer::get(region.buffer) });
            return self.driver.copy((to, target), (from, source), len);
        }
        let views = [view_of(shape, to), view_of(shape, from)];
        let across = (0..extents.len()).min_by_key(|&axis| from.strides[axis]).unwrap_or(0);
        if across == 0 || !(4..=8).contains(&size) || extents[0].min(extents[across]) < TILE / 2 {
            // SAFETY: as the caller promises.
            return unsafe { self.transfer(Kind::Copy, shape, extents, &views, &[]) };
        }
        let tiles = extents
            .iter()
            .enumerate()
            .map(|(axis, &extent)| if axis == 0 || axis == across { extent.div_ceil(TILE) } else { extent });
        // The extra column keeps a tile's columns out of each other's memory banks.
        let (mut tile, mut rows) = (Shape { element_size: size, extents: [1; MAX_RANK] }, run_of(Buffer::default(), 0));
        (tile.extents[0], tile.extents[1], rows.strides[0]) = (TILE, TILE, TILE + 1);
        let views = [views[0], views[1], ViewArg { memory: Memory::Scratch, ..view_of(&tile, &rows) }];
        // SAFETY: as the caller promises.
        unsafe { self.transfer(Kind::Transpose(across), shape, &[tiles.product()], &views, &[]) }
    }

    pub unsafe fn fill(&mut self, shape: &Shape, to: &Region, element: &[u8]) -> Result {
        let size = self.word_of(shape).size() as usize;
        for (position, piece) in element.chunks(FILL_WORDS * size).enumerate() {
            let mut words = [0; FILL_WORDS];
            for (word, bytes) in words.iter_mut().zip(piece.chunks(size)) {
                *word = bytes.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte));
            }
            let (offset, words) = ((position * FILL_WORDS * size) as u32, &words[..piece.len() / size]);
            // SAFETY: as the caller promises.
            unsafe {
                self.transfer(
                    Kind::Fill { offset, words: words.len() },
                    shape,
                    &shape.extents[..shape.rank()],
                    &[view_of(shape, to)],
                    words,
                )
            }?;
        }
        Ok(())
    }

    pub unsafe fn upload(&mut self, buffer: Buffer, offset: u64, bytes: &[u8]) -> Result {
        // The driver writes the whole words in the middle, and a kernel any bytes around them.
        let head = if self.is_aligned(&[offset]) { 0 } else { bytes.len().min((offset.wrapping_neg() % 4) as usize) };
        let middle = if self.target.typed_memory { (bytes.len() - head) / 4 * 4 } else { bytes.len() };
        if middle > 0 {
            // SAFETY: the buffer is live.
            self.driver.write(unsafe { buffer::get(buffer) }, offset + head as u64, &bytes[head..head + middle])?;
        }
        for edge in (0..head).chain(head + middle..bytes.len()) {
            // SAFETY: the byte is one of those that the caller vouches for.
            unsafe {
                self.fill(
                    &Shape { element_size: 1, extents: [1; MAX_RANK] },
                    &run_of(buffer, offset + edge as u64),
                    &bytes[edge..=edge],
                )
            }?;
        }
        Ok(())
    }

    pub unsafe fn download(&mut self, buffer: Buffer, offset: u64, bytes: &mut [u8]) -> Result {
        // SAFETY: the buffer is live.
        let buffer = unsafe { buffer::get(buffer) };
        if self.is_aligned(&[offset, bytes.len() as u64]) {
            return self.driver.read(buffer, offset, bytes);
        }
        let skipped = offset as usize % 4;
        let mut words = vec![0; (skipped + bytes.len()).next_multiple_of(4)];
        self.driver.read(buffer, offset - skipped as u64, &mut words)?;
        bytes.copy_from_slice(&words[skipped..][..bytes.len()]);
        Ok(())
    }
}
