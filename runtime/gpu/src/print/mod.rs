//! Source text from work-group code. The printers choose nothing: they only print.

mod c;
mod wgsl;

pub use c::{Dialect, c};
pub use wgsl::{WgslOptions, wgsl};
