//! Comparing what a kernel did with what the reference did.

use crate::observe::{Observed, Run};
use einkorn::{ErrorKind, Result};

pub struct Case {
    pub source: &'static str,
    pub run: Run,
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
        (Ok(expected), Ok(found)) => difference(expected, found),
    }
}

/// How a kernel's twin departs from the reference. A panic agrees with a fault.
pub fn twin_disagreement(expected: &Result<Observed>, found: &std::result::Result<Observed, String>) -> Option<String> {
    match (expected, found) {
        (Ok(expected), Ok(found)) => difference(expected, found),
        (Ok(_), Err(message)) => Some(format!("panicked: {message}")),
        (_, Err(_)) if faulted(expected) => None,
        (Err(error), _) => Some(format!("the reference gave: {error}")),
    }
}

fn difference(expected: &Observed, found: &Observed) -> Option<String> {
    let mut different = expected.iter().zip(found).filter(|(expected, found)| expected != found);
    let (expected, found) = different.next()?;
    Some(format!("{found}, where the reference has {expected}; {} more values differ", different.count()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::observe::shown;
    use einkorn::prelude::*;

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
    fn a_twin_agrees_only_by_the_same_values_or_by_a_panic_for_a_fault() {
        let (six, panic) = (Ok(vec!["result = 6".to_owned()]), Err("out of range".to_owned()));
        let agrees = |shift, twin| twin_disagreement(&shifted(shift), twin).is_none();
        assert_eq!([0, 1, 2].map(|shift| agrees(shift, &six)), [false, true, false]);
        assert_eq!([0, 1, 2].map(|shift| agrees(shift, &panic)), [false, false, true]);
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
