//! What one compiled form of a kernel assumes.

use crate::Launch;
use einkorn_abi::{Memory, ViewArg};
use einkorn_ir::{Candidate, Kernel, MAX_RANK, Proof};
use smallvec::SmallVec;
use std::fmt;

/// The greatest extent or stride that is compiled in.
const SMALL: u8 = 16;

/// The instructions that code may use, from the fewest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum InstructionSet {
    /// Whatever every processor of the architecture has.
    Baseline,
    /// With FMA and the instructions for bits that came with it.
    Avx2,
    /// With its parts BW, CD, DQ and VL.
    Avx512,
}

impl InstructionSet {
    /// Whether it has instructions for `floor` and the like, and for `mul_add`.
    pub(crate) fn rounds_and_fuses(self) -> bool {
        self != Self::Baseline || cfg!(target_arch = "aarch64")
    }

    /// The widest that this processor has.
    pub fn of_processor() -> Self {
        #[cfg(target_arch = "x86_64")]
        {
            macro_rules! has {
                ($($feature:tt)*) => { $(std::is_x86_feature_detected!($feature))&&* };
            }
            if has!("avx2" "fma" "bmi1" "bmi2" "lzcnt" "popcnt") {
                let has_512 = has!("avx512f" "avx512bw" "avx512cd" "avx512dq" "avx512vl");
                return if has_512 { Self::Avx512 } else { Self::Avx2 };
            }
        }
        Self::Baseline
    }
}

impl fmt::Display for InstructionSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["the baseline instruction set", "AVX2", "AVX-512"][*self as usize])
    }
}

/// What holds in every launch that a form serves.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Facts {
    pub(crate) instruction_set: InstructionSet,
    /// The index's coordinate for each dimension of the range, from the fastest to the slowest.
    pub(crate) axes: SmallVec<[u8; MAX_RANK]>,
    /// Whether every index is from 0 up to 2^31.
    pub(crate) has_small_indices: bool,
    pub(crate) views: SmallVec<[ViewFacts; 8]>,
    /// The parameters that are compiled in, with their words.
    pub(crate) params: SmallVec<[(usize, u64); 8]>,
    /// Whether every atomic update must be a loop of compare-and-swap.
    pub swaps_only: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ViewFacts {
    /// Those that are compiled in.
    pub extents: [Option<u8>; MAX_RANK],
    pub strides: [Option<u8>; MAX_RANK],
    pub in_bounds: bool,
    /// Whether it spans less than 2 GiB.
    pub is_small: bool,
    /// Whether no other view's elements can lie between its own.
    pub is_dense: bool,
    /// Whether one iteration or team may touch an element that another writes.
    pub meets: bool,
    /// The same for the iterations of a team's nested patterns.
    pub meets_in_teams: bool,
}

fn is_dense(view: &ViewArg) -> bool {
    let mut axes: [_; MAX_RANK] = std::array::from_fn(|axis| (view.strides[axis], view.extents[axis]));
    axes.sort_unstable();
    let mut long = axes.into_iter().filter(|&(_, extent)| extent > 1);
    long.try_fold(1, |span, (stride, extent)| (stride == span).then(|| span.saturating_mul(extent))).is_some()
}

impl Facts {
    /// `widest` caps the instruction set, as the processor does too.
    pub fn of(kernel: &Kernel, launch: &Launch, proof: &Proof, widest: InstructionSet) -> Self {
        let small = |number: u64| u8::try_from(number).ok().filter(|&number| number <= SMALL);
        let views = launch.views.iter().zip(&kernel.views).enumerate().map(|(position, (view, param))| ViewFacts {
            // The length of a list is the number most likely to change.
            extents: view.extents.map(|extent| small(extent).filter(|_| param.rank > 1)),
            strides: view.strides.map(small),
            in_bounds: proof.in_bounds(position),
            is_small: view.span.saturating_mul(param.element_size.into()) < 1 << 31,
            is_dense: is_dense(view),
            // A team is one worker, so its scratch is its own.
            meets: view.memory == Memory::Global && !proof.between_iterations(position).exclusive,
            meets_in_teams: !proof.within_teams(position).exclusive,
        });
        Self {
            instruction_set: widest.min(InstructionSet::of_processor()),
            axes: launch.range.iter().map(|dimension| dimension.axis as u8).collect(),
            has_small_indices: launch.range.iter().all(|along| along.start.saturating_add(along.len) <= 1 << 31),
            views: views.collect(),
            params: SmallVec::new(),
            swaps_only: false,
        }
    }

    /// Compiles in those of the kernel's [candidates](Kernel::constant_candidates) whose words are worth it.
    pub fn fix_params(&mut self, kernel: &Kernel, candidates: &[Candidate], words: &[u64]) {
        let accepted = candidates.iter().filter(|candidate| candidate.accepts(kernel, words[candidate.param]));
        self.params.extend(accepted.map(|candidate| (candidate.param, words[candidate.param])));
    }

    /// Keeps only the unit strides, so that launches of any size share the code.
    pub fn forget_sizes(&mut self) {
        self.params.clear();
        for view in &mut self.views {
            (view.extents, view.strides) =
                ([None; MAX_RANK], view.strides.map(|stride| stride.filter(|&one| one == 1)));
        }
    }
}
