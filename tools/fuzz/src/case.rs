//! Running one kernel, and comparing what it did on two backends.

use crate::inputs::Inputs;
use einkorn::prelude::*;
use einkorn::{ErrorKind, Result};
use einkorn_fuzz_generator::sizes::{COLUMNS, COUNT};
use std::fmt::Debug;

/// Everything that a launch gave, as a line for each value. `Debug` prints a float exactly.
pub type Observed = Vec<String>;

pub struct Case {
    pub source: &'static str,
    pub run: fn(&Space, &Inputs) -> Result<Observed>,
}

type Launch<T> = fn(&Space, &Inputs, &mut ViewRef<u64, 2>, &mut ViewRef<T, 1>) -> Result<String>;

pub fn shown(result: Result<impl Debug>) -> Result<String> {
    result.map(|value| format!("result = {value:?}"))
}

pub fn observe<T: Element + Debug>(space: &Space, inputs: &Inputs, launch: Launch<T>) -> Result<Observed> {
    let (mut out, mut y) = (View::zeros(space, "out", [COUNT, COLUMNS])?, View::zeros(space, "y", [COUNT])?);
    // The read runs in any case, so that no fault is left for this thread's next kernel. A fence would also return
    // those of the other threads' kernels.
    let (result, words) = (launch(space, inputs, &mut out, &mut y), out.to_vec());
    let mut lines = vec![result?];
    let words = words?.into_iter().enumerate();
    lines.extend(words.map(|(at, word)| format!("out[[{}, {}]] = {word:#x}", at / COLUMNS, at % COLUMNS)));
    lines.extend(y.to_vec()?.iter().enumerate().map(|(at, value)| format!("y[{at}] = {value:?}")));
    Ok(lines)
}

pub fn faulted(outcome: &Result<Observed>) -> bool {
    outcome.as_ref().is_err_and(|error| error.kind() == ErrorKind::Fault)
}

/// How a backend departs from the reference. Any two faults agree, as any iteration may be the first to fault.
pub fn disagreement(expected: &Result<Observed>, found: &Result<Observed>) -> Option<String> {
    match (expected, found) {
        _ if faulted(expected) && faulted(found) => None,
        (Err(error), _) if !faulted(expected) => Some(format!("the reference gave: {error}")),
        (_, Err(error)) => Some(format!("{error:?}")),
        (Err(error), Ok(_)) => Some(format!("succeeded, where the reference gave: {error:?}")),
        (Ok(expected), Ok(found)) => {
            let mut different = expected.iter().zip(found).filter(|(expected, found)| expected != found);
            let (expected, found) = different.next()?;
            Some(format!("{found}, where the reference has {expected}; {} more values differ", different.count()))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shifted(shift: usize) -> Result<Observed> {
        let space = Space::open("serial")?;
        let x = View::from_slice(&space, "x", [3], &[1, 2, 4])?;
        Ok(vec![shown(space.parallel_reduce("shifted", 0..2, Sum, kernel!(|i| x[i + shift])))?])
    }

    #[test]
    fn equal_values_and_any_two_faults_agree() {
        assert_eq!(disagreement(&shifted(0), &shifted(0)), None);
        assert_eq!(disagreement(&shifted(2), &shifted(3)), None);
    }

    #[test]
    fn another_value_a_lost_fault_or_a_refusal_disagrees() {
        assert!(disagreement(&shifted(0), &shifted(1)).is_some_and(|text| text.contains("result = 6")));
        assert!(disagreement(&shifted(2), &shifted(0)).is_some());
        assert!(disagreement(&shifted(0), &shifted(2)).is_some());
        let refused = || Space::open("serial:first").map(|_| Observed::new());
        assert!(disagreement(&refused(), &refused()).is_some());
    }
}
