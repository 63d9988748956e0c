//! Works out and compares results.

use anyhow::{Result, bail, ensure};
use std::fmt::Debug;

pub fn wrapping_sum<'a>(numbers: impl IntoIterator<Item = &'a u32>) -> u32 {
    numbers.into_iter().fold(0, |sum, &number| sum.wrapping_add(number))
}

/// Reports the first difference, and not two long lists.
pub fn same<T: PartialEq + Debug>(what: &str, found: &[T], expected: impl IntoIterator<Item = T>) -> Result<()> {
    let expected = Vec::from_iter(expected);
    ensure!(found.len() == expected.len(), "{what} has {} elements, and not {}", found.len(), expected.len());
    if let Some(at) = found.iter().zip(&expected).position(|(found, expected)| found != expected) {
        bail!("{what} has {:?} at {at} of {}, and not {:?}", found[at], found.len(), expected[at]);
    }
    Ok(())
}
