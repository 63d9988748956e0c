//! Cuts a failing kernel down, by deleting from its text.

use crate::{Case, Failure, Tally, check};
use std::ops::Range;

/// The lines of the statement that starts at `first`.
fn statement(lines: &[&str], first: usize) -> Range<usize> {
    let mut depth = 0;
    let is_last = |line: &&str| {
        depth += i32::from(line.ends_with('{')) - i32::from(line.trim_start().starts_with('}'));
        depth <= 0
    };
    first..lines[first..].iter().position(is_last).map_or(lines.len(), |last| first + last + 1)
}

fn same_failure(case: &Case, failure: &Failure) -> Option<Box<Failure>> {
    check(case, &mut Tally::default()).err().filter(|other| other.what == failure.what)
}

/// A smaller kernel that fails in the same way, or else the same one.
pub fn shrink(mut failure: Box<Failure>) -> Box<Failure> {
    let mut pruned = failure.case.clone();
    pruned.kernel.prune();
    failure = same_failure(&pruned, &failure).unwrap_or(failure);
    'smaller: loop {
        let text = failure.case.to_string();
        let lines: Vec<_> = text.lines().filter(|line| !line.starts_with("unused")).collect();
        for first in (0..lines.len()).rev().filter(|&first| lines[first].starts_with(' ')) {
            let Range { start, end } = statement(&lines, first);
            // Without the statement, and then with only what is inside it.
            for kept in [&[][..], lines.get(start + 1..end - 1).unwrap_or_default()] {
                let Ok(case) = [&lines[..start], kept, &lines[end..]].concat().join("\n").parse::<Case>() else {
                    continue;
                };
                if let Some(smaller) = same_failure(&case, &failure) {
                    failure = smaller;
                    continue 'smaller;
                }
            }
        }
        return failure;
    }
}
