//! Einkorn's errors as Python's exceptions.

use einkorn::{Error, ErrorKind};
use einkorn_front::site;
use pyo3::PyErr;
use pyo3::exceptions::*;

/// What `?` turns into an exception. It can be made while the GIL is released.
pub struct Failure(pub PyErr);

pub type Result<T> = std::result::Result<T, Failure>;

type Raise = fn(String) -> PyErr;

/// The front end starts each of its own messages with one of these names.
const NAMED: [(&str, Raise); 8] = [
    ("AssertionError: ", PyAssertionError::new_err),
    ("IndexError: ", PyIndexError::new_err),
    ("OverflowError: ", PyOverflowError::new_err),
    ("RuntimeError: ", PyRuntimeError::new_err),
    ("TypeError: ", PyTypeError::new_err),
    ("UnboundLocalError: ", PyUnboundLocalError::new_err),
    ("ValueError: ", PyValueError::new_err),
    ("ZeroDivisionError: ", PyZeroDivisionError::new_err),
];

/// How the runtime's own messages start.
const OWN: [(&str, Raise); 3] = [
    (site::ARRAY_INDEX[0], PyIndexError::new_err),
    (site::DIVISION_BY_ZERO, PyZeroDivisionError::new_err),
    (site::DIVISION_OVERFLOW[0], PyOverflowError::new_err),
];

/// A fault's cause follows the label of its kernel. If it lists several, the first decides.
fn fault(message: String) -> PyErr {
    for (position, separator) in message.match_indices("`: ") {
        let (kernel, cause) = message.split_at(position + separator.len());
        if let Some((raise, text)) = NAMED.iter().find_map(|(name, raise)| Some((raise, cause.strip_prefix(name)?))) {
            return raise(format!("{kernel}{text}"));
        }
        if let Some((_, raise)) = OWN.iter().find(|(start, _)| cause.starts_with(start)) {
            return raise(message);
        }
    }
    PyRuntimeError::new_err(message)
}

/// The remedies that name Rust's API, and what Python has for them.
const REMEDIES: [(&str, &str); 6] = [
    ("and `as_atomic()` serves", "and passing `einkorn.array(y).as_atomic()` serves"),
    (": Einkorn's own with `cargo xtask install`, or any by", " by"),
    ("`Scratch::large`", "`team_scratch(1)`"),
    ("use `team.reduce` or scratch", "use a nested `parallel_reduce` or scratch"),
    ("`random.stream(team.index()).stream(k)`", "`random.stream(team.league_rank()).stream(k)`"),
    (", unless it is borrowed with `as_disjoint()`", ""),
];

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let message = REMEDIES.iter().fold(error.to_string(), |text, (rust, python)| text.replace(rust, python));
        Self(match error.kind() {
            ErrorKind::Fault => fault(message),
            ErrorKind::InvalidArgument => PyValueError::new_err(message),
            ErrorKind::OutOfMemory => PyMemoryError::new_err(message),
            ErrorKind::Unsupported => PyNotImplementedError::new_err(message),
            ErrorKind::NoSolution => PyArithmeticError::new_err(message),
            _ => PyRuntimeError::new_err(message),
        })
    }
}

impl From<PyErr> for Failure {
    fn from(error: PyErr) -> Self {
        Self(error)
    }
}

impl From<Failure> for PyErr {
    fn from(failure: Failure) -> Self {
        failure.0
    }
}

pub fn bad_value<T>(message: impl ToString) -> Result<T> {
    Err(PyValueError::new_err(message.to_string()).into())
}

pub fn bad_type<T>(message: impl ToString) -> Result<T> {
    Err(PyTypeError::new_err(message.to_string()).into())
}
