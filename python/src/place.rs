//! Where an array's elements are, and whether two arrays share any.

use einkorn::__dynamic::Geometry;
use einkorn_ir::MAX_RANK;
use smallvec::SmallVec;

/// After this many tries, two arrays are taken to overlap.
const MAX_TRIES: u32 = 1 << 16;

/// What an address counts from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Region {
    Host,
    Cuda,
    /// By its identity.
    Storage(usize),
}

/// Its address and its strides count bytes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Place {
    pub region: Region,
    pub address: u64,
    pub element_size: u32,
    pub rank: usize,
    pub extents: [u64; MAX_RANK],
    pub strides: [i64; MAX_RANK],
}

/// A stride above 0, and the most steps that can be taken with it.
type Term = (i128, i128);

impl Place {
    /// None if it has too many dimensions. A stride that is never taken becomes 0, so that equal places compare equal.
    pub fn new(
        region: Region,
        address: u64,
        element_size: u32,
        axes: impl ExactSizeIterator<Item = (u64, i64)>,
    ) -> Option<Self> {
        let rank = Some(axes.len()).filter(|&rank| rank <= MAX_RANK)?;
        let (mut extents, mut strides) = ([1; MAX_RANK], [0; MAX_RANK]);
        for (axis, (extent, stride)) in axes.enumerate() {
            (extents[axis], strides[axis]) = (extent, if extent > 1 { stride } else { 0 });
        }
        Some(Self { region, address, element_size, rank, extents, strides })
    }

    /// The same elements as a layout, unless a stride is negative or no multiple of their size.
    pub fn geometry(&self) -> Option<Geometry> {
        let Self { element_size, rank, extents, .. } = *self;
        let size = i64::from(element_size);
        let is_regular = self.strides.iter().all(|&stride| stride >= 0 && stride % size == 0);
        let strides = self.strides.map(|stride| (stride / size) as u64);
        is_regular.then_some(Geometry { element_size, rank, offset: 0, extents, strides })
    }

    /// Whether each stride steps past all that the smaller ones reach.
    pub fn has_distinct_elements(&self) -> bool {
        let mut axes: [_; MAX_RANK] =
            std::array::from_fn(|axis| (self.strides[axis].unsigned_abs(), self.extents[axis]));
        axes[..self.rank].sort_unstable();
        let step = |span: u64, (stride, extent): (u64, u64)| {
            (stride >= span).then(|| span.saturating_add(stride.saturating_mul(extent - 1)))
        };
        self.extents.contains(&0)
            || axes.into_iter().filter(|&(_, extent)| extent > 1).try_fold(self.element_size.into(), step).is_some()
    }

    fn terms(&self) -> impl Iterator<Item = Term> {
        let axes =
            (0..self.rank).map(|axis| (i128::from(self.strides[axis]).abs(), i128::from(self.extents[axis]) - 1));
        axes.filter(|&(stride, _)| stride > 0)
    }

    /// The addresses of its lowest byte and of its highest.
    fn ends(&self) -> (i128, i128) {
        let reach = |axis: usize| i128::from(self.strides[axis]) * (i128::from(self.extents[axis]) - 1);
        let first = (self.address.into(), i128::from(self.address) + i128::from(self.element_size) - 1);
        (0..self.rank).map(reach).fold(first, |(low, high), reach| (low + reach.min(0), high + reach.max(0)))
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        if self.region != other.region || self.extents.contains(&0) || other.extents.contains(&0) {
            return false;
        }
        let ((low, high), (other_low, other_high)) = (self.ends(), other.ends());
        if high < other_low || other_high < low {
            return false;
        }
        // They share a byte if steps up from this one's lowest, and down from the other's highest, can meet.
        let mut terms = SmallVec::<[Term; 2 * MAX_RANK]>::from_iter(self.terms().chain(other.terms()));
        terms.sort_unstable_by_key(|&(stride, _)| -stride);
        terms.dedup_by(|later, kept| {
            let is_same = later.0 == kept.0;
            kept.1 += if is_same { later.1 } else { 0 };
            is_same
        });
        let slack = i128::from(self.element_size + other.element_size) - 2;
        can_reach(&terms, other_high - low, slack, &mut { MAX_TRIES })
    }
}

fn gcd(a: i128, b: i128) -> i128 {
    if b == 0 { a } else { gcd(b, a % b) }
}

/// Whether steps can add up to the `distance`, or fall short of it by at most `slack`.
fn can_reach(terms: &[Term], distance: i128, slack: i128, tries: &mut u32) -> bool {
    let Some((&(stride, most), rest)) = terms.split_first() else { return (0..=slack).contains(&distance) };
    if distance % terms.iter().fold(0, |divisor, term| gcd(term.0, divisor)) > slack {
        return false;
    }
    let rest_reach = rest.iter().fold(slack, |reach, (stride, most)| reach + stride * most);
    let fewest = ((distance - rest_reach).max(0) + stride - 1) / stride;
    (fewest..=most.min(distance / stride)).any(|steps| {
        *tries = tries.saturating_sub(1);
        *tries == 0 || can_reach(rest, distance - steps * stride, slack, tries)
    })
}
