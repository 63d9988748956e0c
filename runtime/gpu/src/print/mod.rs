//! Source text from work-group code. The printers choose nothing: they only print.

mod wgsl;

pub use wgsl::{WgslOptions, wgsl};
