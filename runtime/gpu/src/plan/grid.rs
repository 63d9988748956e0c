//! Chooses the size and the number of a launch's groups.
//!
//! Neither can change the bits of a reduction or a scan, so a driver may ask for smaller groups.

use super::{
    FLAG_BYTES, LARGE_RANGE, LARGE_SCRATCH_BYTES, PRIVATE_COPIES_PER_UNIT, Plan, RESERVED_BYTES, STRIP, Word, rows_of,
    subgroup_size,
};
use crate::Target;
use crate::analysis::{Analysis, Usage};
use einkorn_abi::{Failure, Launch, Memory, Result, STRIPPED_RANGE};
use einkorn_ir::{Domain, Pattern};

/// The most bytes of local arrays in a group without warps. PoCL keeps them all on one thread's stack.
const GROUP_ARRAY_BYTES: u64 = 1 << 20;

/// The most groups of a reduction in strips. Without warps there are more, since neighbouring work-items then load
/// neighbouring items only while each has one strip.
const PARTIAL_RESULTS: u64 = 1 << 14;

/// The bytes of exchange area that a group needs to combine values of `words` words.
fn exchange_bytes(target: &Target, group_size: u32, words: u32) -> u32 {
    4 * words * (group_size / subgroup_size(target))
}

impl Plan {
    pub(super) fn size_groups(
        &mut self,
        analysis: &Analysis,
        target: &Target,
        launch: &Launch,
        group_limit: u32,
    ) -> Result {
        let hint =
            |hint: u32, automatic: u32| if hint == 0 { automatic } else { hint.min(1 << 10).next_power_of_two() };
        let least = subgroup_size(target);
        let (mut size, lanes, budget) = match analysis.kernel.domain {
            Domain::Range(_) => (256, 1, target.shared_bytes - FLAG_BYTES),
            Domain::Teams => {
                let has_lanes = if target.warps { analysis.nesting > 1 } else { analysis.has_rows };
                let lanes = if has_lanes { hint(launch.lanes, 8).min(target.warp_size) } else { 1 };
                let threads = if analysis.nesting == 0 { 1 } else { hint(launch.team_size, 128 / lanes) };
                (threads * lanes, lanes, RESERVED_BYTES - FLAG_BYTES)
            }
            other => crate::unknown(other),
        };
        size = size.min(analysis.spill.max_group_size());
        if !target.warps {
            size = size.min(1 << (GROUP_ARRAY_BYTES / analysis.private_bytes(target).max(1)).ilog2());
        }
        size = size.min(1 << target.max_group_size.min(group_limit).ilog2()).max(least);
        while exchange_bytes(target, size, analysis.reducer_words) > budget {
            if size == least {
                let (needed, most) = (4 * analysis.reducer_words, budget / exchange_bytes(target, size, 1) * 4);
                return Err(Failure::unsupported(format_args!(
                    "its reducer's value has {needed} bytes, and this device combines at most {most}; reduce it in parts"
                )));
            }
            size /= 2;
        }
        // PoCL 3.1 can abort on a barrier in a group of one or two. A group of one gets no barriers.
        if size == 2 {
            size = 1;
        }
        self.variant.group_size = size;
        (self.variant.lanes, self.variant.row_lanes) = if target.warps { (lanes, 1) } else { (1, lanes.min(size)) };
        Ok(())
    }

    /// Chooses the items that a work-item takes at once.
    fn size_tiles(&mut self, analysis: &Analysis, target: &Target, launch: &Launch, items: u64) {
        let (kernel, size, units) =
            (&analysis.kernel, u64::from(self.variant.group_size), u64::from(target.compute_units));
        let slowest = launch.range[launch.range.len() - 1].len;
        let fills_device = items >= units * 8192;
        let is_tree = kernel.pattern.is_reduction() && !analysis.is_free;
        let unrolls = match (&kernel.pattern, kernel.domain) {
            (_, Domain::Teams) => false,
            _ if is_tree => items >= 4 * size && rows_of(analysis.reducer_words) > 1,
            (_, Domain::Range(2..)) => fills_device && items / slowest >= size && slowest >= 16,
            (Pattern::For(_), _) => fills_device,
            _ => items >= 4 * size,
        };
        // Looking back joins in an order that depends on timing, which only a join that rounds could show.
        let is_exact = !analysis.rounds && analysis.reducer_words <= 4;
        let looks_back =
            matches!(kernel.pattern, Pattern::Scan { .. }) && target.warps && analysis.is_light && is_exact;
        self.variant.one_pass = looks_back && items >= LARGE_RANGE && items / (4 * size) < target.max_groups.into();
        let unroll = match (analysis.is_light && unrolls, self.variant.one_pass && fills_device) {
            (false, _) => 1,
            // The few groups that keep private copies need more loads in flight each.
            (true, false) if self.has_private_copies() && kernel.domain == Domain::Range(1) => 8,
            (true, false) => 4,
            (true, true) => 32 / u64::from(analysis.reducer_words).next_power_of_two().max(2),
        };
        let is_sweep = matches!((&kernel.pattern, kernel.domain), (Pattern::For(_), Domain::Range(3..)));
        // Eight copies of a body with many branches take seconds to compile, and share little.
        let is_straight = !self.variant.can_fault && analysis.slow_paths <= 1;
        let shares = is_sweep && is_straight && unroll > 1 && analysis.usage.iter().any(Usage::is_wide_stencil);
        let abreast = if shares { 2 } else { 1 };
        (self.variant.unroll, self.variant.abreast) = (unroll as u32, abreast);
        let commutes = matches!((&kernel.pattern, kernel.domain), (Pattern::Reduce { .. }, Domain::Range(_)));
        self.variant.has_strips =
            is_tree && commutes && (analysis.is_light || analysis.is_reproducible) && items >= STRIPPED_RANGE;
    }

    pub(super) fn lay_out_grid(&mut self, analysis: &Analysis, target: &Target, launch: &Launch, items: u64) {
        self.size_tiles(analysis, target, launch, items);
        let (kernel, size, units) =
            (&analysis.kernel, u64::from(self.variant.group_size), u64::from(target.compute_units));
        let (unroll, abreast) = (u64::from(self.variant.unroll), u64::from(self.variant.abreast));
        let is_tree = kernel.pattern.is_reduction() && !analysis.is_free;
        let (positions, tile) = match kernel.domain {
            Domain::Teams => (items, 1),
            _ if self.variant.has_strips => (items.div_ceil((STRIP * STRIP).into()) * u64::from(STRIP), size),
            _ if is_tree => (items, size * unroll),
            Domain::Range(1) => (items, size * unroll),
            Domain::Range(rank) => {
                let [next, slowest] = [2, 1].map(|back| launch.range[usize::from(rank) - back].len);
                (items / slowest / next * next.div_ceil(abreast) * slowest.div_ceil(unroll), size)
            }
            other => crate::unknown(other),
        };
        let tiles = positions.div_ceil(tile);
        let views = launch.views.iter().zip(&kernel.views).filter(|(view, _)| view.memory == Memory::LargeScratch);
        let large_scratch: u64 = views.map(|(view, param)| view.span * u64::from(param.element_size)).sum();
        let wanted = match (&kernel.pattern, kernel.domain) {
            _ if large_scratch > 0 => {
                (4 * units).min(LARGE_SCRATCH_BYTES.min(target.max_allocation_bytes) / large_scratch)
            }
            _ if self.variant.one_pass => tiles,
            _ if self.has_private_copies() => PRIVATE_COPIES_PER_UNIT * units,
            // WGSL zeroes the stacks of every work-item that starts.
            (Pattern::For(_), Domain::Teams) if target.typed_memory && analysis.stack_words > 0 => 16 * units,
            (Pattern::For(_), Domain::Teams) => 128 * units,
            (Pattern::For(_), _) => (1 << 30) / tile,
            // One group needs no second step.
            (_, Domain::Range(_)) if analysis.is_light && tiles <= 2 => 1,
            _ if self.variant.has_strips && analysis.reducer_words <= 4 => {
                PARTIAL_RESULTS * if target.warps { 1 } else { 4 }
            }
            (pattern, _) if pattern.is_reduction() => 32 * units,
            (Pattern::Scan { .. }, _) => 16 * units,
            (other, _) => crate::unknown(other),
        };
        let room = analysis.spill.max_groups(target, self.variant.group_size);
        let mut groups = tiles.min(wanted).min(room).clamp(1, target.max_groups.into());
        let rows = rows_of(analysis.reducer_words);
        self.variant.partial_rows =
            if self.variant.has_strips && analysis.reducer_words <= 2 { 4 * rows } else { rows };
        self.variant.stack_capacity = analysis.stack_capacity(target);
        if is_tree || matches!(kernel.pattern, Pattern::Scan { .. }) {
            // Each group takes one subtree.
            let chunk = tiles.div_ceil(groups);
            let chunk = if is_tree || analysis.rounds { chunk.next_power_of_two() } else { chunk };
            let subgroups = if kernel.domain == Domain::Teams { 1 } else { size / u64::from(subgroup_size(target)) };
            self.set(kernel, Word::Chunk, if is_tree { chunk * tile / subgroups } else { chunk });
            groups = tiles.div_ceil(chunk);
            if is_tree && kernel.domain != Domain::Teams {
                let rounds = if self.variant.has_strips { chunk } else { (chunk * unroll).div_ceil(rows.into()) };
                self.shorten_stacks(rounds.max(groups.div_ceil(size * u64::from(self.variant.partial_rows))));
            }
        }
        self.set(kernel, Word::Items, items);
        self.set(kernel, Word::Positions, positions);
        self.set(kernel, Word::Groups, groups);
        self.groups = groups as u32;
    }

    fn has_private_copies(&self) -> bool {
        self.variant.views.iter().any(|view| view.private)
    }

    /// A reduction over a range knows its most rounds. It has one of three sizes of stack, so that it has few variants.
    fn shorten_stacks(&mut self, rounds: u64) {
        let needed = match rounds {
            ..=2 => 0,
            3..=16 => 4,
            _ => u32::MAX,
        };
        self.variant.stack_capacity = self.variant.stack_capacity.min(needed);
    }
}
