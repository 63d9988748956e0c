//! Iterators. Each has a range of positions, and may have an item at each, so any chain is one counted loop.

mod adaptors;
mod cells;
mod consumers;
mod sources;
mod steps;
mod zero;

pub use adaptors::{Adaptors, Zip};
pub use consumers::Consumers;
pub use sources::{Items, ItemsMut};
pub use steps::{IntoSteps, NoSource, Source, Steps};
