//! Running one kernel, and reading all that it gave.

use crate::inputs::Inputs;
use einkorn::Result;
use einkorn::prelude::*;
use einkorn_fuzz_generator::sizes::{COLUMNS, COUNT};
use std::fmt::Debug;

/// Everything that a launch gave, as a line for each value. `Debug` prints a float exactly.
pub type Observed = Vec<String>;

pub type Run = fn(&Space, &Inputs) -> Result<Observed>;

type Launch<T> = fn(&Space, &Inputs, &mut ViewRef<u64, 2>, &mut ViewRef<T, 1>) -> Result<String>;

pub fn shown(result: Result<impl Debug>) -> Result<String> {
    result.map(|value| format!("result = {value:?}"))
}

pub fn observe<T: Element + Debug>(space: &Space, inputs: &Inputs, launch: Launch<T>) -> Result<Observed> {
    let (mut out, mut y) = (View::zeros(space, "out", [COUNT, COLUMNS])?, View::zeros(space, "y", [COUNT])?);
    // The read runs in any case, so that no fault is left for this thread's next kernel. A fence would also return
    // those of the other threads' kernels.
    let (result, words) = (launch(space, inputs, &mut out, &mut y), out.to_vec());
    let mut lines = Vec::from_iter(result?.lines().map(str::to_owned));
    let words = words?.into_iter().enumerate();
    lines.extend(words.map(|(at, word)| format!("out[[{}, {}]] = {word:#x}", at / COLUMNS, at % COLUMNS)));
    lines.extend(y.to_vec()?.iter().enumerate().map(|(at, value)| format!("y[{at}] = {value:?}")));
    Ok(lines)
}
