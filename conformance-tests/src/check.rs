//! Inputs and checks that the cases share.

use einkorn::{Element, ErrorKind, IntoLayout, Number, Result, Space, View};
use std::fmt::Debug;

/// What outputs hold before a kernel runs, so that one that never ran cannot pass.
pub const MARKER: u32 = 113;

/// A view full of the marker.
pub fn marked<T: Number, const N: usize>(space: &Space, label: &str, layout: impl IntoLayout<N>) -> Result<View<T, N>> {
    filled(space, label, layout, T::cast(MARKER))
}

pub fn filled<T: Element, const N: usize>(
    space: &Space,
    label: &str,
    layout: impl IntoLayout<N>,
    value: T,
) -> Result<View<T, N>> {
    let mut view = View::zeros(space, label, layout)?;
    view.fill(value)?;
    Ok(view)
}

pub fn vector<T: Element>(space: &Space, label: &str, elements: &[T]) -> Result<View<T, 1>> {
    View::from_slice(space, label, [elements.len()], elements)
}

/// A number that looks random, and is the same on every run.
pub fn noise(seed: usize) -> u64 {
    let mixed = (seed as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let mixed = (mixed ^ (mixed >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    mixed ^ (mixed >> 27)
}

/// Every index within the extents, in row-major order.
pub fn indices<const N: usize>(extents: [usize; N]) -> impl Iterator<Item = [usize; N]> {
    (0..extents.iter().product()).map(move |mut rest: usize| {
        let mut index = [0; N];
        for axis in (0..N).rev() {
            (index[axis], rest) = (rest % extents[axis], rest / extents[axis]);
        }
        index
    })
}

/// Reports the first difference, and not two long lists.
#[track_caller]
pub fn same<T: PartialEq + Debug>(what: &str, found: &[T], expected: impl IntoIterator<Item = T>) {
    let expected: Vec<_> = expected.into_iter().collect();
    assert_eq!(found.len(), expected.len(), "{what}: the lengths differ");
    if let Some(at) = found.iter().zip(&expected).position(|(found, expected)| found != expected) {
        panic!("{what}: at {at}, found {:?} and expected {:?}", found[at], expected[at]);
    }
}

/// Expects an error of one kind, whose message has all the parts.
#[track_caller]
pub fn fails<T>(outcome: Result<T>, kind: ErrorKind, parts: &[&str]) {
    let Err(error) = outcome else { panic!("expected {kind:?} with {parts:?}, but the call succeeded") };
    let has_parts = parts.iter().all(|part| error.to_string().contains(part));
    assert!(error.kind() == kind && has_parts, "expected {kind:?} with {parts:?}, but got: {error:?}");
}

/// Expects a fault from a launch or from the fence after it.
#[track_caller]
pub fn faults(space: &Space, launch: Result<()>, parts: &[&str]) {
    fails(launch.and_then(|()| space.fence()), ErrorKind::Fault, parts);
}

/// Evaluates a list of expressions for each input, in one kernel and as plain Rust, and casts each to one type.
/// Gives a list of each expression's text, its input, the kernel's value and Rust's.
macro_rules! evaluate {
    ($space:expr, $inputs:expr, |$input:pat_param| -> $T:ty { $($expression:expr,)* }) => {{
        let (texts, arguments) = ([$(stringify!($expression)),*], $inputs);
        let inputs = $crate::check::vector($space, "inputs", &arguments)?;
        let markers = texts.map(|_| $crate::check::MARKER as $T);
        let mut outputs = $crate::check::filled($space, "outputs", [arguments.len()], markers)?;
        $space.parallel_for("evaluate", 0..arguments.len(), einkorn::kernel!(|item| {
            let $input = inputs[item];
            outputs[item] = [$(($expression) as $T),*];
        }))?;
        let mut rows = Vec::new();
        for (&argument, found) in arguments.iter().zip(outputs.to_vec()?) {
            let $input = argument;
            #[allow(clippy::unnecessary_cast)]
            let expected = [$(($expression) as $T),*];
            rows.extend((0..texts.len()).map(|at| (texts[at], argument, found[at], expected[at])));
        }
        rows
    }};
}
pub(crate) use evaluate;

/// Holds the rows of [`evaluate`] to a test, and lists the first failure of each expression.
#[track_caller]
pub fn all_agree<I: Debug, T: Debug + Copy>(rows: Vec<(&str, I, T, T)>, agree: impl Fn(&str, T, T) -> bool) {
    let mut seen = std::collections::HashSet::new();
    let wrong = rows.iter().filter(|&&(text, _, found, expected)| !agree(text, found, expected) && seen.insert(text));
    let lines: Vec<_> = wrong
        .map(|(text, input, found, expected)| format!("`{text}` of {input:?} is {found:?}, and not {expected:?}"))
        .collect();
    assert!(lines.is_empty(), "{}", lines.join("\n"));
}

#[track_caller]
pub fn all_equal<I: Debug, T: Debug + Copy + PartialEq>(rows: Vec<(&str, I, T, T)>) {
    all_agree(rows, |_, found, expected| found == expected);
}
