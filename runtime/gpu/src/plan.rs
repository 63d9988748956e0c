//! Turns a launch into a grid, its argument words, and the facts that its code may assume.
//!
//! The group size, the items of each work-item and the number of groups fix the order of a reduction. They depend only
//! on the kernel, the range and the hints, never on which variants have been compiled.

use crate::Target;
use crate::analysis::Analysis;
use einkorn_abi::{FAULT_TICKETS, Failure, Launch, Memory, Result};
use einkorn_ir::{Domain, Kernel, MAX_RANK, Pattern};

pub const WARP: u32 = 32;
/// The values that one work-item combines on its own, on a target without warps.
pub const SEGMENT: u32 = 16;
/// The on-chip bytes that are kept from scratch, for reductions and broadcasts.
pub const RESERVED_BYTES: u32 = 4 << 10;
pub const LARGE_SCRATCH_BYTES: u64 = 64 << 20;

/// The most bytes of local arrays in a work-item. A GPU sets them aside for every work-item that it can run at once,
/// and lavapipe takes minutes to compile many more.
const ARRAY_BYTES: u64 = 16 << 10;
/// The same for a group without warps. PoCL keeps a whole group's arrays on one thread's stack, and overflows it.
const GROUP_ARRAY_BYTES: u64 = 1 << 20;

/// Numbers up to this are worth compiling in, if the launch is large enough to repay the compile.
const SMALL: u64 = 64;
const SHORT_LOOP: u64 = 1 << 12;
const LARGE_RANGE: u64 = 1 << 16;
const MANY_TEAMS: u64 = 1 << 10;

/// The most on-chip bytes that a group spends on private copies of atomic views.
const PRIVATE_BYTES: u64 = 32 << 10;
const PRIVATE_COPIES_PER_UNIT: u64 = 16;

/// One of a launch's argument words.
#[derive(Clone, Copy)]
pub enum Word {
    Ticket,
    Sequence,
    Groups,
    /// The number of partial results that an earlier pass left, or 0 in the first pass.
    Partials,
    /// The positions that work-items share out. Marching, one position stands for several indices.
    Positions,
    /// The tiles that each group of a scan owns.
    Chunk,
    /// Of a dimension, counted from the fastest.
    Start(usize),
    Len(usize),
    Param(usize),
    Offset(usize),
    Span(usize),
    Extent(usize, usize),
    Stride(usize, usize),
}

impl Word {
    pub fn position(self, kernel: &Kernel) -> usize {
        const FIXED: usize = 6 + 2 * MAX_RANK;
        let view = |view: usize| FIXED + kernel.params.len() + view * (2 + 2 * MAX_RANK);
        match self {
            Self::Ticket => 0,
            Self::Sequence => 1,
            Self::Groups => 2,
            Self::Partials => 3,
            Self::Positions => 4,
            Self::Chunk => 5,
            Self::Start(dimension) => 6 + 2 * dimension,
            Self::Len(dimension) => 7 + 2 * dimension,
            Self::Param(param) => FIXED + param,
            Self::Offset(at) => view(at),
            Self::Span(at) => view(at) + 1,
            Self::Extent(at, axis) => view(at) + 2 + 2 * axis,
            Self::Stride(at, axis) => view(at) + 3 + 2 * axis,
        }
    }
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
    /// Whether positions and coordinates fit 32 bits.
    pub narrow: bool,
    pub can_fault: bool,
    pub fast_math: bool,
    /// Whether a scan gives each tile a group, which looks back at the tiles before it.
    pub one_pass: bool,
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

/// The bytes of exchange area that a group needs to combine values of `words` words.
pub fn exchange_bytes(target: &Target, group_size: u32, words: u32) -> u32 {
    let slots = if target.warps { group_size / WARP } else { group_size + group_size.div_ceil(SEGMENT) };
    4 * words * slots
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
        self.variant.fast_math = launch.fast_math;
        self.size_groups(analysis, target, launch, group_limit)?;
        let large = items >= if kernel.domain == Domain::Teams { MANY_TEAMS } else { LARGE_RANGE };
        self.describe_views(analysis, target, launch, specialise);
        self.choose_private_copies(analysis, target, launch, items);
        self.lay_out_grid(analysis, target, launch, items);
        self.bake(analysis, launch, specialise && large);
        Ok(())
    }

    fn size_groups(&mut self, analysis: &Analysis, target: &Target, launch: &Launch, group_limit: u32) -> Result {
        let hint =
            |hint: u32, automatic: u32| if hint == 0 { automatic } else { hint.min(1 << 10).next_power_of_two() };
        let least = if target.warps { WARP } else { 1 };
        let (mut size, lanes, budget) = match analysis.kernel.domain {
            Domain::Range(_) => (256, 1, target.shared_bytes),
            Domain::Teams => {
                let has_lanes = if target.warps { analysis.nesting > 1 } else { analysis.has_rows };
                let lanes = if has_lanes { hint(launch.lanes, 8).min(WARP) } else { 1 };
                let threads = if analysis.nesting == 0 { 1 } else { hint(launch.team_size, 128 / lanes) };
                (threads * lanes, lanes, RESERVED_BYTES - 16)
            }
            other => crate::unknown(other),
        };
        if analysis.array_bytes > ARRAY_BYTES {
            return Err(Failure::unsupported(format_args!(
                "its local arrays have {} bytes, and this device gives a work-item {ARRAY_BYTES}; use a view or scratch",
                analysis.array_bytes
            )));
        }
        if !target.warps {
            size = size.min(1 << (GROUP_ARRAY_BYTES / analysis.array_bytes.max(1)).ilog2());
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
        self.variant.group_size = size;
        (self.variant.lanes, self.variant.row_lanes) = if target.warps { (lanes, 1) } else { (1, lanes.min(size)) };
        Ok(())
    }

    fn lay_out_grid(&mut self, analysis: &Analysis, target: &Target, launch: &Launch, items: u64) {
        let (kernel, size, units) =
            (&analysis.kernel, u64::from(self.variant.group_size), u64::from(target.compute_units));
        let slowest = launch.range[launch.range.len() - 1].len;
        let fills_device = items >= units * 8192;
        let unrolls = match (&kernel.pattern, kernel.domain) {
            (_, Domain::Teams) => false,
            (_, Domain::Range(2..)) => fills_device && items / slowest >= size && slowest >= 16,
            (Pattern::For(_), _) => fills_device,
            _ => items >= 4 * size,
        };
        // Looking back joins in an order that depends on timing, which only a float could show.
        let is_exact = kernel.result_types().all(|ty| !ty.is_float()) && analysis.reducer_words <= 4;
        let looks_back =
            matches!(kernel.pattern, Pattern::Scan { .. }) && target.warps && analysis.is_light && is_exact;
        self.variant.one_pass = looks_back && items >= LARGE_RANGE && items / (4 * size) < target.max_groups.into();
        let has_copies = self.variant.views.iter().any(|view| view.private);
        let unroll = match (analysis.is_light && unrolls, self.variant.one_pass && fills_device) {
            (false, _) => 1,
            // The few groups that keep private copies need more loads in flight each.
            (true, false) if has_copies && kernel.domain == Domain::Range(1) => 8,
            (true, false) => 4,
            (true, true) => 32 / u64::from(analysis.reducer_words).next_power_of_two().max(2),
        };
        let (positions, tile) = match kernel.domain {
            Domain::Teams => (items, 1),
            Domain::Range(1) => (items, size * unroll),
            Domain::Range(_) => (items / slowest * slowest.div_ceil(unroll), size),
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
            _ if has_copies => PRIVATE_COPIES_PER_UNIT * units,
            (Pattern::For(_), Domain::Teams) => 128 * units,
            (Pattern::For(_), _) => (1 << 30) / tile,
            // One group needs no second step.
            (_, Domain::Range(_)) if analysis.is_light && tiles <= 2 => 1,
            (Pattern::Reduce { .. }, _) => 32 * units,
            (Pattern::Scan { .. }, _) => 16 * units,
            (other, _) => crate::unknown(other),
        };
        let mut groups = tiles.min(wanted).clamp(1, target.max_groups.into());
        if matches!(kernel.pattern, Pattern::Scan { .. }) {
            self.set(kernel, Word::Chunk, tiles.div_ceil(groups));
            groups = tiles.div_ceil(tiles.div_ceil(groups));
        }
        self.set(kernel, Word::Positions, positions);
        self.set(kernel, Word::Groups, groups);
        (self.variant.unroll, self.groups) = (unroll as u32, groups as u32);
    }

    fn describe_views(&mut self, analysis: &Analysis, target: &Target, launch: &Launch, exact_scratch: bool) {
        let kernel = &analysis.kernel;
        self.variant.views.clear();
        for (at, (view, param)) in launch.views.iter().zip(&kernel.views).enumerate() {
            let offset = if view.memory == Memory::Global { view.offset } else { 0 };
            self.set(kernel, Word::Offset(at), offset);
            self.set(kernel, Word::Span(at), view.span);
            for axis in 0..param.rank.into() {
                self.set(kernel, Word::Extent(at, axis), view.extents[axis]);
                self.set(kernel, Word::Stride(at, axis), view.strides[axis]);
            }
            let size = u64::from(param.element_size);
            let least_cell = analysis.usage[at].types.iter().map(|ty| ty.size()).min().unwrap_or(param.element_size);
            let cells = (offset + view.span) * (size / u64::from(least_cell));
            let shares_buffer = |other: &einkorn_abi::ViewArg| {
                other.memory == Memory::Global && other.span > 0 && other.buffer == view.buffer
            };
            let first_in_buffer =
                launch.views.iter().position(shares_buffer).filter(|_| target.typed_memory && shares_buffer(view));
            self.variant.views.push(ViewFacts {
                memory: view.memory,
                in_bounds: view.in_bounds,
                empty: view.span == 0,
                narrow: cells < 1 << 32 && view.extents.iter().all(|&extent| extent < 1 << 32),
                private: false,
                binding: first_in_buffer.unwrap_or(at),
                capacity: if view.memory == Memory::Scratch {
                    (view.span * size).next_multiple_of(8) as u32
                } else {
                    0
                },
            });
        }
        let rounded = |view: &ViewFacts| if view.capacity == 0 { 0 } else { view.capacity.next_power_of_two() };
        if !exact_scratch && self.variant.views.iter().map(rounded).sum::<u32>() <= target.shared_bytes - RESERVED_BYTES
        {
            self.variant.views.iter_mut().for_each(|view| view.capacity = rounded(view));
        }
    }

    /// A copy pays if each group has many more updates than the copy has elements.
    fn choose_private_copies(&mut self, analysis: &Analysis, target: &Target, launch: &Launch, items: u64) {
        let kernel = &analysis.kernel;
        if !matches!((&kernel.pattern, kernel.domain), (Pattern::For(_), Domain::Range(_))) || items < LARGE_RANGE {
            return;
        }
        let copies =
            (PRIVATE_COPIES_PER_UNIT * u64::from(target.compute_units)).min(items / u64::from(self.variant.group_size));
        let mut room = u64::from(target.shared_bytes).min(PRIVATE_BYTES);
        for (at, view) in launch.views.iter().enumerate() {
            let Some(accumulation) = analysis.accumulations[at] else { continue };
            let bytes = (view.span * u64::from(kernel.views[at].element_size)).next_power_of_two().max(1 << 10);
            let is_alone = launch.views.iter().filter(|other| other.buffer == view.buffer).count() == 1;
            let pays = view.span > 0 && bytes <= room && items >= 4 * copies * view.span;
            if pays && is_alone && accumulation.ty.size() >= 4 && analysis.has_scratch_atomics(target, at) {
                room -= bytes;
                (self.variant.views[at].private, self.variant.views[at].capacity) = (true, bytes as u32);
            }
        }
    }

    fn bake(&mut self, analysis: &Analysis, launch: &Launch, small_numbers: bool) {
        let (kernel, baked) = (&analysis.kernel, &mut self.variant.baked);
        baked.clear();
        let mut bake = |word: Word, allowed: &dyn Fn(u64) -> bool| {
            let position = word.position(kernel);
            baked.extend(Some((position, self.words[position])).filter(|&(_, value)| allowed(value)));
        };
        let small = |value| small_numbers && value <= SMALL;
        for (at, (view, param)) in launch.views.iter().zip(&kernel.views).enumerate() {
            bake(Word::Offset(at), &|offset| offset == 0);
            for axis in 0..param.rank.into() {
                bake(Word::Stride(at, axis), &|stride| stride == 1 || small(stride));
                bake(Word::Extent(at, axis), &|extent| small(extent) && view.span > 0);
            }
        }
        analysis
            .bound_params
            .iter()
            .for_each(|&param| bake(Word::Param(param), &|bound| small_numbers && bound <= SHORT_LOOP));
        analysis.divisor_params.iter().for_each(|&param| bake(Word::Param(param), &|_| small_numbers));
        (0..launch.range.len() - 1).for_each(|dimension| bake(Word::Len(dimension), &small));
    }
}
