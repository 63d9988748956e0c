//! Hash maps, bit sets, dual views and further algorithms for Einkorn.
//!
//! All are written in the kernel language, so they run on every backend. `docs/containers.md` has examples.

#![warn(missing_docs)]
#![forbid(unsafe_code)]

mod bit_set;
mod context;
mod dual_view;
mod map;
mod merge_sort;
mod reduce_by_key;
mod search;
mod select;

pub use bit_set::{AtomicBitSet, BitSet};
pub use dual_view::DualView;
pub use map::{Finder, HashMap, Inserter, Insertion, Key, Updater};
pub use merge_sort::sort_by;
pub use reduce_by_key::reduce_by_key;
pub use search::{binary_search, lower_bound, partition_point, upper_bound};
pub use select::{partition, unique, unique_by};
