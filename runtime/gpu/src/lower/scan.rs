//! Scans over a whole range. A group scans one tile at a time, and needs the total of all the tiles before it.

use super::collective::{Tuple, choose, tuple_from, words_of};
use super::{Binding, Lowering};
use crate::code::{Address, Binary, Expr, Scalar, Stmt};
use crate::plan::{WARP, Word};
use einkorn_ir::{Closure, Reducer};

#[derive(Clone, Copy)]
pub(super) struct Scan<'a> {
    pub map: &'a Closure,
    pub reducer: &'a Reducer,
    pub apply: &'a Closure,
}

/// The low bit of a tag: the value is the total of every tile up to this one, not of this one alone.
const INCLUSIVE: u32 = 1;

impl Lowering<'_> {
    pub(super) fn scan(&mut self, scan: Scan) {
        let is_last = (Expr::group_id() + 1).equals(self.argument(Word::Groups, Scalar::U32));
        let (total, is_final) = if self.variant.one_pass {
            (self.scan_in_one_pass(scan), is_last)
        } else {
            self.scan_in_two_passes(scan, is_last)
        };
        self.when(Expr::local_id().equals(0) & is_final, |this| this.publish(&total));
    }

    fn tile_len(&self) -> Expr {
        Expr::constant(self.position_type(), (self.variant.group_size * self.variant.unroll).into())
    }

    /// Each group owns a chunk of tiles. The first pass leaves each chunk's total, and the second starts from the
    /// totals before it and writes. No order depends on timing. A lone group needs only the second.
    fn scan_in_two_passes(&mut self, scan: Scan, is_last: Expr) -> (Tuple, Expr) {
        let (reducer, size, id, tile) = (scan.reducer, self.variant.group_size, Expr::local_id(), self.tile_len());
        let (groups, partials) = (self.argument(Word::Groups, Scalar::U32), self.argument(Word::Partials, Scalar::U32));
        let writes = self.held(partials.differs(0) | groups.equals(1));

        let (own, each) = (self.accumulator(reducer), (&partials + (size - 1)) / size);
        let end = ((&id + 1) * &each).binary(Binary::Min, Expr::group_id());
        self.add_partials(reducer, &own, &(&id * each), &end, 1);
        let (_, carry) = self.group_combine(reducer, &own, 1, false);
        let carry = self.variables(&carry);

        let chunk = self.position_argument(Word::Chunk) * &tile;
        let first = self.held(Expr::group_id().to(tile.ty) * &chunk);
        let end = (&first + chunk).binary(Binary::Min, self.position_argument(Word::Positions));
        self.count(&first, &end, &tile, |this, corner| {
            let through = this.scan_tile(scan, corner, &writes, |_, _| carry.clone());
            this.assign_all(&carry, &through);
        });
        self.when(id.equals(0) & writes.inverted(), |this| this.save_partial(&carry));
        (carry, writes & is_last)
    }

    /// Each group has one tile. It posts its total, and adds up its predecessors' as far back as one that has posted
    /// the total of all before it. Waiting is safe, as devices with warps start their groups in order.
    fn scan_in_one_pass(&mut self, scan: Scan) -> Tuple {
        let (reducer, id) = (scan.reducer, Expr::local_id());
        let corner = self.held(Expr::group_id().to(self.position_type()) * self.tile_len());
        self.scan_tile(scan, &corner, &Expr::constant(Scalar::Bool, 1), |this, total| {
            let before = this.accumulator(reducer);
            this.when(id.below(WARP), |this| {
                this.when(id.equals(0), |this| this.post(total, 0));
                this.look_back(reducer, &before);
                let through = this.join(reducer, &before, total);
                this.when(id.equals(0), |this| this.post(&through, INCLUSIVE));
            });
            this.broadcast(&before)
        })
    }

    /// Each 32-bit word of a tile's value shares a 64-bit cell with a tag, so it needs no fence and no clearing.
    fn tile_cells(&mut self, like: &[Expr], tile: &Expr) -> Vec<Address> {
        let words = words_of(like).len() as u32;
        let cell = |word| Address {
            cell: Scalar::U64,
            ..self.control_word(Binding::Tiles, tile.to(Scalar::U64) * words + word)
        };
        (0..words).map(cell).collect()
    }

    fn post(&mut self, value: &[Expr], state: u32) {
        let tag = (self.argument(Word::Sequence, Scalar::U32) << 1 | state).to(Scalar::U64);
        for (at, word) in self.tile_cells(value, &Expr::group_id()).into_iter().zip(words_of(value)) {
            self.push(Stmt::Store(at, &tag << 32 | word.to(Scalar::U64)));
        }
    }

    /// The first warp joins the earlier tiles into `before`, a lane for each.
    fn look_back(&mut self, reducer: &Reducer, before: &[Expr]) {
        let (lane, end, identity) = (Expr::local_id(), self.variable(&Expr::group_id()), self.identity(reducer));
        self.repeat(|this, done| {
            let (value, tag) = (this.variables(&identity), this.variable(&Expr::u32(INCLUSIVE)));
            this.when(Expr::u32(WARP).at_most(&end + &lane), |this| {
                this.repeat(|this, posted| {
                    let cells = this.tile_cells(before, &(&end + &lane - WARP));
                    let (words, tags): (Vec<_>, Vec<_>) = cells
                        .into_iter()
                        .map(|at| this.read(at).words())
                        .map(|both| (both[0].clone(), both[1].clone()))
                        .unzip();
                    this.assign_all(&value, &tuple_from(before, words));
                    this.assign(&tag, tags[0].clone());
                    let is_current = (&tag >> 1).equals(this.argument(Word::Sequence, Scalar::U32));
                    this.exit_if(tags[1..].iter().fold(is_current, |whole, other| whole & other.equals(&tag)), posted);
                });
            });
            let past_inclusive = (tag & INCLUSIVE).differs(0).select(&(&lane + 1), 0);
            let past_inclusive = this.across_lanes(Binary::Max, past_inclusive, WARP);
            let needed = this.variables(&choose(&past_inclusive.at_most(&lane + 1), &value, &identity));
            let window = this.warp_reduce(reducer, &needed, 1, WARP);
            let joined = this.join(reducer, &window, before);
            this.assign_all(before, &joined);
            this.exit_if(past_inclusive.differs(0), done);
            this.assign(&end, &end - WARP);
        });
    }

    /// `carry` gets the tile's own total, and gives that of the tiles before it. Returns the two joined.
    fn scan_tile(
        &mut self,
        scan: Scan,
        corner: &Expr,
        writes: &Expr,
        carry: impl FnOnce(&mut Self, &[Expr]) -> Tuple,
    ) -> Tuple {
        let (reducer, unroll, id) = (scan.reducer, self.variant.unroll, Expr::local_id());
        let (len, identity) = (self.position_argument(Word::Positions), self.identity(reducer));
        // A warp takes rows of neighbouring items, so that its loads and stores are contiguous.
        let width = if self.target.warps { WARP } else { 1 };
        let start = self.held(corner + (&id / width * (width * unroll) + &id % width).to(len.ty));
        let mut items = Vec::new();
        for row in 0..unroll {
            let (position, value) = (&start + row * width, self.variables(&identity));
            let index = self.index_at(scan.map, std::slice::from_ref(&position));
            self.when(position.below(&len), |this| {
                this.guarded(|this| {
                    let result = this.call(scan.map, &index);
                    this.assign_all(&value, &result);
                });
            });
            items.push((position, index, value));
        }
        // Before any second closure can fault on a prefix that lacks a value.
        self.report_fault();
        // The total comes first, as later tiles wait for it. That also puts all the loads in flight together.
        let mut sum = self.variables(&identity);
        for (_, _, value) in &items {
            let row = if reducer.commutative { value.clone() } else { self.warp_reduce(reducer, value, 1, width) };
            self.accumulate(reducer, &sum, &row);
        }
        if reducer.commutative {
            sum = self.warp_reduce(reducer, &sum, 1, width);
        }
        let (earlier, total) = self.group_combine(reducer, &sum, width, true);
        let carry = carry(self, &total);
        self.when(writes.clone(), |this| {
            let earlier = this.join(reducer, &carry, &earlier);
            for (position, index, value) in items {
                let (within, row) = this.warp_scan(reducer, &value, 1, width);
                this.when(position.below(&len) & this.has_faulted().inverted(), |this| {
                    let before = this.join(reducer, &earlier, &within);
                    this.guarded(|this| _ = this.call(scan.apply, &[index, before, value].concat()));
                });
                this.accumulate(reducer, &earlier, &row);
            }
        });
        self.join(reducer, &carry, &total)
    }
}
