//! Source text from work-group code. The printers choose nothing: they only print.

mod c;
mod wgsl;

pub use c::{Dialect, c};
pub use wgsl::{WgslOptions, check_wgsl_depth, wgsl};

use crate::code::Binary;

/// The operator, or the function, that C and WGSL both have for integers.
fn spelling(op: Binary) -> &'static str {
    match op {
        Binary::Min => "min",
        Binary::Max => "max",
        Binary::Add => "+",
        Binary::Sub => "-",
        Binary::Mul => "*",
        Binary::Div => "/",
        Binary::Rem => "%",
        Binary::And => "&",
        Binary::Or => "|",
        Binary::Xor => "^",
        Binary::Shl => "<<",
        Binary::Shr => ">>",
        Binary::Eq => "==",
        Binary::Ne => "!=",
        Binary::Lt => "<",
        Binary::Le => "<=",
        other => crate::unknown(other),
    }
}
