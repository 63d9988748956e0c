//! Scans over a whole range. A group scans one tile at a time, and needs the total of all the tiles before it.

use super::collective::{Tuple, choose, tuple_from, words_of};
use super::subtotals::Subtotals;
use super::{Binding, Lowering};
use crate::analysis::Joins;
use crate::code::{Address, Binary, Expr, Scalar, Stmt};
use crate::plan::{Word, subgroup_size};
use einkorn_ir::Closure;

#[derive(Clone, Copy)]
pub(super) struct Scan<'a> {
    pub map: &'a Closure,
    pub joins: Joins<'a>,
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
        let (joins, tile) = (scan.joins, self.tile_len());
        let (groups, partials) = (self.argument(Word::Groups, Scalar::U32), self.argument(Word::Partials, Scalar::U32));
        let writes = self.held(partials.differs(0) | groups.equals(1));
        let total = self.with_subtotals(joins, |this, subtotals| {
            this.add_earlier_groups(joins, subtotals, &partials.binary(Binary::Min, Expr::group_id()));
            let chunk = this.position_argument(Word::Chunk) * &tile;
            let first = this.held(Expr::group_id().to(tile.ty) * &chunk);
            let end = (&first + chunk).binary(Binary::Min, this.position_argument(Word::Positions));
            let number = this.variable(&Expr::u32(0));
            this.count(&first, &end, &tile, |this, corner| {
                let total = this.scan_tile(scan, corner, &writes, |this, _, prefixes| {
                    this.when(writes.clone(), |this| this.prepend_subtotals(subtotals, prefixes))
                });
                this.add_subtotal(subtotals, &total, &number);
                this.assign(&number, &number + 1);
            });
        });
        self.when(Expr::local_id().equals(0) & writes.inverted(), |this| this.save_partial(&total));
        (total, writes & is_last)
    }

    /// Adds the totals of the first `count` groups: one subtree for each bit of that number, if the grouping can show.
    fn add_earlier_groups(&mut self, joins: Joins, subtotals: &Subtotals, count: &Expr) {
        let (first, count) = (self.variable(&Expr::u32(0)), self.variable(count));
        self.repeat(|this, done| {
            this.exit_if(first.equals(&count), done);
            let rest = this.held(&count - &first);
            let len = if joins.rounds { this.highest_bit(&rest) } else { rest };
            let own = this.reduce_partials(joins, &first, &len);
            let total = this.group_combine(joins, &own, this.subgroups_of_group(1).width, &[]);
            this.add_subtotal(subtotals, &total, &Expr::u32(0));
            this.assign(&first, &first + len);
        });
    }

    /// Each group has one tile. It posts its total, and adds up its predecessors' as far back as one that has posted
    /// the total of all before it. Waiting is safe, as devices with warps start their groups in order.
    fn scan_in_one_pass(&mut self, scan: Scan) -> Tuple {
        let (joins, id) = (scan.joins, Expr::local_id());
        let corner = self.held(Expr::group_id().to(self.position_type()) * self.tile_len());
        let before = self.accumulator(&joins);
        let total = self.scan_tile(scan, &corner, &Expr::constant(Scalar::Bool, 1), |this, total, prefixes| {
            this.when(id.below(this.target.warp_size), |this| {
                this.when(id.equals(0), |this| this.post(total, 0));
                this.look_back(joins, &before);
                let through = this.join(&joins, &before, total);
                this.when(id.equals(0), |this| this.post(&through, INCLUSIVE));
            });
            let shared = this.broadcast(&before);
            this.assign_all(&before, &shared);
            this.prepend(&joins, &before, prefixes);
        });
        self.join(&joins, &before, &total)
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
    fn look_back(&mut self, joins: Joins, before: &[Expr]) {
        let (lane, end, identity) = (Expr::local_id(), self.variable(&Expr::group_id()), self.identity(&joins));
        self.repeat(|this, done| {
            let (value, tag) = (this.variables(&identity), this.variable(&Expr::u32(INCLUSIVE)));
            this.when(Expr::u32(this.target.warp_size).at_most(&end + &lane), |this| {
                this.repeat(|this, posted| {
                    let cells = this.tile_cells(before, &(&end + &lane - this.target.warp_size));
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
            let past_inclusive = this.across_lanes(Binary::Max, past_inclusive, this.target.warp_size);
            let needed = this.variables(&choose(&past_inclusive.at_most(&lane + 1), &value, &identity));
            let window = this.warp_combine(joins, &needed, 1, this.target.warp_size, &[]);
            let joined = this.join(&joins, &window, before);
            this.assign_all(before, &joined);
            this.exit_if(past_inclusive.differs(0), done);
            this.assign(&end, &end - this.target.warp_size);
        });
    }

    /// Gives the tile's total. `carry` gets it first, and joins the earlier tiles to the front of some prefixes.
    fn scan_tile(
        &mut self,
        scan: Scan,
        corner: &Expr,
        writes: &Expr,
        carry: impl FnOnce(&mut Self, &[Expr], &[Tuple]),
    ) -> Tuple {
        let (joins, unroll, id) = (scan.joins, self.variant.unroll, Expr::local_id());
        let (len, identity) = (self.position_argument(Word::Positions), self.identity(&joins));
        // A warp takes rows of neighbouring items, so that its loads and stores are contiguous.
        let width = subgroup_size(self.target);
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
        let leaves = Vec::from_iter(items.iter().map(|(_, _, value)| self.join(&joins, &identity, value)));
        // Where the grouping cannot show, the rows share one prefix, and are scanned only when the total is out, as
        // later tiles wait for that.
        let prefixes = Vec::from_iter((0..if joins.rounds { unroll } else { 1 }).map(|_| self.variables(&identity)));
        let sum = if joins.rounds {
            let scan_row = |(leaf, prefix): (&Tuple, _)| self.warp_combine(joins, leaf, 1, width, prefix);
            let rows = Vec::from_iter(leaves.iter().zip(prefixes.chunks(1)).map(scan_row));
            self.join_all(joins, &rows, &prefixes)
        } else {
            self.sum_rows(joins, &leaves, width)
        };
        let total = self.group_combine(joins, &sum, width, &prefixes);
        carry(self, &total, &prefixes);
        self.when(writes.clone(), |this| {
            for (row, (position, index, value)) in items.into_iter().enumerate() {
                let before = if joins.rounds {
                    prefixes[row].clone()
                } else {
                    this.scan_row(joins, &leaves[row], width, &prefixes[0])
                };
                this.when(position.below(&len) & this.has_faulted().inverted(), |this| {
                    this.guarded(|this| _ = this.call(scan.apply, &[index, before, value].concat()));
                });
            }
        });
        total
    }

    /// The total of a warp's rows, in any grouping.
    fn sum_rows(&mut self, joins: Joins, leaves: &[Tuple], width: u32) -> Tuple {
        let sum = self.accumulator(&joins);
        for leaf in leaves {
            let row = if joins.swaps { leaf.clone() } else { self.warp_combine(joins, leaf, 1, width, &[]) };
            self.accumulate(&joins, &sum, &row);
        }
        if joins.swaps { self.warp_combine(joins, &sum, 1, width, &[]) } else { sum }
    }

    /// Gives this lane's prefix in any grouping, and moves `earlier` past the row.
    fn scan_row(&mut self, joins: Joins, leaf: &[Expr], width: u32, earlier: &[Expr]) -> Tuple {
        let within = self.accumulator(&joins);
        let row = self.warp_combine(joins, leaf, 1, width, std::slice::from_ref(&within));
        let before = self.join(&joins, earlier, &within);
        self.accumulate(&joins, earlier, &row);
        before
    }
}
