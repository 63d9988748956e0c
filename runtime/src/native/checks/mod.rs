//! Has rustc refuse what the IR cannot mean, in the user's terms. None of this does anything at run time.

mod coercion;
mod data;
mod lints;
mod missing;
mod variants;

pub use coercion::{borrowed_self, coerced, coerced_value, owned_self};
pub use data::{Castable, Data, chosen, data, item, never, none, optional, same_function, scalar, typed, unreached};
pub use lints::{AnyDropped, Dropped, MustUse, marker};
pub use missing::{Barriers, Fetches, Lines, Marked, Ranks, Subviews, Windows};
pub use variants::*;
