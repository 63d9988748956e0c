//! Has rustc refuse what the IR cannot mean, in the user's terms. None of this does anything at run time.

mod coercion;
mod data;
mod lints;
mod missing;
mod once;
mod question;
mod variants;

pub use coercion::{borrowed_self, coerced, coerced_value, owned_self};
pub use data::{Castable, Data, chosen, data, item, never, same_function, scalar, typed, unreached};
pub use lints::{AnyDropped, Dropped, MustUse, marker};
pub use missing::{Barriers, Fetches, Lines, Marked, Patterns, Ranks, Subviews, Windows};
pub use once::{Checked, CheckedFields, Unfit, is_capture, is_element, is_value};
pub(super) use once::{Made, Ordered};
pub use question::{failure, outcome};
pub use variants::*;
