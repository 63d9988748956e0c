//! The methods that open a `Result`.

use crate::Value;
use einkorn_macros::kernel_library;

#[kernel_library(ResultMethods)]
impl<T: Value, E: Value> Result<T, E> {
    fn is_ok(&self) -> bool {
        matches!(self, Result::Ok(_))
    }

    fn is_err(&self) -> bool {
        !self.is_ok()
    }

    fn ok(self) -> Option<T> {
        if let Result::Ok(value) = self { Some(value) } else { None }
    }

    fn err(self) -> Option<E> {
        if let Result::Err(error) = self { Some(error) } else { None }
    }

    /// What `expect` opens.
    fn __present(self) -> Option<T> {
        self.ok()
    }

    fn unwrap(self) -> T {
        let Result::Ok(value) = self else { panic!("`unwrap` was called on an `Err`") };
        value
    }

    fn unwrap_or(self, default: T) -> T {
        self.ok().unwrap_or(default)
    }

    fn unwrap_or_else<F: FnOnce(E) -> T>(self, make: F) -> T {
        match self {
            Result::Ok(value) => value,
            Result::Err(error) => make(error),
        }
    }

    fn and_then<U: Value, F: FnOnce(T) -> Result<U, E>>(self, change: F) -> Result<U, E> {
        match self {
            Result::Ok(value) => change(value),
            Result::Err(error) => Result::Err(error),
        }
    }

    fn map<U: Value, F: FnOnce(T) -> U>(self, change: F) -> Result<U, E> {
        self.and_then(|value| Result::Ok(change(value)))
    }

    fn map_err<U: Value, F: FnOnce(E) -> U>(self, change: F) -> Result<T, U> {
        match self {
            Result::Ok(value) => Result::Ok(value),
            Result::Err(error) => Result::Err(change(error)),
        }
    }
}
