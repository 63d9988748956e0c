//! Turns a launch into a grid, its argument words, and the facts that its code may assume.

mod facts;
mod grid;
mod word;

use crate::Target;
use crate::analysis::Analysis;
use einkorn_abi::{FAULT_TICKETS, Launch, Memory, Result};
use einkorn_ir::{Domain, Kernel, MAX_RANK};
pub use word::Word;

/// The values in a whole strip of `docs/reductions.md`, and the strips that lie side by side.
pub const STRIP: u32 = 16;
/// The on-chip bytes that are kept from scratch, for reductions and broadcasts.
pub const RESERVED_BYTES: u32 = 4 << 10;
/// Those that are kept from every other use, for a team's fault and for a condition that WGSL must share. wgpu gives each 16.
const FLAG_BYTES: u32 = 32;
pub const LARGE_SCRATCH_BYTES: u64 = 64 << 20;

/// A launch of this many indices, or of this many teams, repays a compile of its own.
const LARGE_RANGE: u64 = 1 << 16;
const MANY_TEAMS: u64 = 1 << 10;

/// The groups for each compute unit, where each keeps private copies of atomic views.
const PRIVATE_COPIES_PER_UNIT: u64 = 16;

/// The work-items that can exchange values with no barrier: a warp, or without warps only one.
pub fn subgroup_size(target: &Target) -> u32 {
    if target.warps { target.warp_size } else { 1 }
}

/// The leaves that a worker takes in each round of a reduction's tree, where a value has `words` words.
pub fn rows_of(words: u32) -> u32 {
    if words <= 16 { 4 } else { 1 }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ViewFacts {
    pub memory: Memory,
    pub in_bounds: bool,
    pub empty: bool,
    /// Whether extents and cell indices fit 32 bits.
    pub narrow: bool,
    /// The view whose binding this one uses: itself, or with typed memory the first in the same buffer.
    pub binding: usize,
    /// The bytes of on-chip scratch.
    pub capacity: u32,
    /// Whether each group gathers its updates in an on-chip copy, of `capacity` bytes.
    pub private: bool,
}

/// Everything that one compiled form of a kernel assumes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Variant {
    /// A power of two, as is `lanes`.
    pub group_size: u32,
    pub lanes: u32,
    /// Without warps, the lanes of the one shape of nested pattern that can have any. See `Row`.
    pub row_lanes: u32,
    /// The items of one work-item in one tile.
    pub unroll: u32,
    /// In a wide stencil, the rows of such items that it takes side by side, along the second slowest dimension.
    pub abreast: u32,
    /// Whether positions and coordinates fit 32 bits.
    pub narrow: bool,
    pub can_fault: bool,
    /// Whether it first looks if the work that it depends on has failed. The engine sets this before it plans.
    pub is_dependent: bool,
    pub fast_math: bool,
    /// Whether a scan gives each tile a group, which looks back at the tiles before it.
    pub one_pass: bool,
    /// Whether the leaves of a reduction's tree are strips, and not single values.
    pub has_strips: bool,
    /// The partial results that a work-item takes in each round.
    pub partial_rows: u32,
    /// The entries in each stack of subtotals.
    pub stack_capacity: u32,
    /// The axis of each dimension, from the fastest.
    pub axes: [u8; MAX_RANK],
    pub views: Vec<ViewFacts>,
    /// The position and value of each word that is a constant.
    pub baked: Vec<(usize, u64)>,
}

/// A launch, ready to run. It is reused, so that planning allocates nothing.
#[derive(Default)]
pub struct Plan {
    pub variant: Variant,
    pub words: Vec<u64>,
    pub groups: u32,
}

impl Plan {
    pub fn set(&mut self, kernel: &Kernel, word: Word, value: u64) {
        self.words[word.position(kernel)] = value;
    }

    /// `specialise` allows facts that could give a new variant for every launch.
    pub fn make(
        &mut self,
        analysis: &Analysis,
        target: &Target,
        launch: &Launch,
        group_limit: u32,
        specialise: bool,
    ) -> Result {
        let kernel = &analysis.kernel;
        self.words.clear();
        self.words.resize(Word::Offset(launch.views.len()).position(kernel), 0);
        self.set(kernel, Word::Ticket, launch.ticket.into());
        launch.params.iter().enumerate().for_each(|(param, &word)| self.set(kernel, Word::Param(param), word));
        self.variant.axes = [0; MAX_RANK];
        for (position, dimension) in launch.range.iter().enumerate() {
            self.set(kernel, Word::Start(position), dimension.start);
            self.set(kernel, Word::Len(position), dimension.len);
            self.variant.axes[position] = dimension.axis as u8;
        }
        let items: u64 = launch.range.iter().map(|dimension| dimension.len).product();
        let short_index = kernel.pattern.indexed_closures().all(|closure| kernel.ty(closure.params[0]).size() == 4);
        let small_starts = short_index || launch.range.iter().all(|dimension| dimension.start < 1 << 31);
        self.variant.narrow = !target.has_i64 || (items < 1 << 31 && small_starts);
        self.variant.can_fault = launch.ticket < FAULT_TICKETS;
        self.variant.fast_math = launch.fast_math && !analysis.must_be_exact;
        self.size_groups(analysis, target, launch, group_limit)?;
        let large = items >= if kernel.domain == Domain::Teams { MANY_TEAMS } else { LARGE_RANGE };
        self.describe_views(analysis, target, launch, specialise);
        self.choose_private_copies(analysis, target, launch, items);
        self.lay_out_grid(analysis, target, launch, items);
        self.bake(analysis, launch, specialise && large);
        Ok(())
    }
}
