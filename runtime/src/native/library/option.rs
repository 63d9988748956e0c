//! The methods that make and open an `Option`.

use crate::types::Chosen;
use crate::{Element, Value, View, ViewRef};
use einkorn_macros::kernel_library;

#[kernel_library(BoolMethods)]
impl bool {
    fn then_some<T: Chosen>(self, value: T) -> Option<T> {
        if self { Some(value) } else { None }
    }

    fn then<T: Chosen, F: FnOnce() -> T>(self, make: F) -> Option<T> {
        if self { Some(make()) } else { None }
    }
}

#[kernel_library(OptionMethods)]
impl<T> Option<T> {
    fn is_some(&self) -> bool {
        matches!(self, Some(_))
    }

    fn is_none(&self) -> bool {
        matches!(self, None)
    }

    fn is_some_and<F: FnOnce(T) -> bool>(self, test: F) -> bool {
        if let Some(value) = self { test(value) } else { false }
    }

    fn is_none_or<F: FnOnce(T) -> bool>(self, test: F) -> bool {
        if let Some(value) = self { test(value) } else { true }
    }

    /// What `expect` opens.
    fn __present(self) -> Option<T> {
        self
    }

    fn take(&mut self) -> Option<T>
    where
        T: Value,
    {
        super::Standard::replace(self, None)
    }

    fn replace(&mut self, value: T) -> Option<T>
    where
        T: Value,
    {
        super::Standard::replace(self, Some(value))
    }

    fn get_or_insert(&mut self, value: T) -> &mut T
    where
        T: Value,
    {
        *self = Some(self.unwrap_or(value));
        self.as_mut().unwrap()
    }

    fn zip<U: Chosen>(self, other: Option<U>) -> Option<(T, U)>
    where
        T: Chosen,
    {
        self.and_then(|one| other.map(|two| (one, two)))
    }

    fn ok_or<E: Value>(self, error: E) -> Result<T, E>
    where
        T: Value,
    {
        if let Some(value) = self { Result::Ok(value) } else { Result::Err(error) }
    }

    fn unwrap(self) -> T {
        let Some(value) = self else { panic!("`unwrap` was called on a `None`") };
        value
    }

    fn unwrap_or(self, default: T) -> T
    where
        T: Chosen,
    {
        if let Some(value) = self { value } else { default }
    }

    fn unwrap_or_else<F: FnOnce() -> T>(self, make: F) -> T
    where
        T: Chosen,
    {
        if let Some(value) = self { value } else { make() }
    }

    fn unwrap_or_default(self) -> T
    where
        T: Value + Default,
    {
        self.unwrap_or(T::default())
    }

    fn map<U: Chosen, F: FnOnce(T) -> U>(self, change: F) -> Option<U> {
        if let Some(value) = self { Some(change(value)) } else { None }
    }

    fn map_or<U: Chosen, F: FnOnce(T) -> U>(self, default: U, change: F) -> U {
        if let Some(value) = self { change(value) } else { default }
    }

    fn map_or_else<U: Chosen, D: FnOnce() -> U, F: FnOnce(T) -> U>(self, make: D, change: F) -> U {
        if let Some(value) = self { change(value) } else { make() }
    }

    fn and_then<U: Chosen, F: FnOnce(T) -> Option<U>>(self, change: F) -> Option<U> {
        if let Some(value) = self { change(value) } else { None }
    }

    fn filter<F: FnOnce(&T) -> bool>(self, keep: F) -> Option<T>
    where
        T: Chosen,
    {
        if let Some(value) = self
            && keep(&value)
        {
            Some(value)
        } else {
            None
        }
    }

    fn or_else<F: FnOnce() -> Option<T>>(self, make: F) -> Option<T>
    where
        T: Chosen,
    {
        if self.is_some() { self } else { make() }
    }

    fn or(self, other: Option<T>) -> Option<T>
    where
        T: Chosen,
    {
        if self.is_some() { self } else { other }
    }
}

#[kernel_library(OptionReferenceMethods)]
impl<T: Value> Option<&T> {
    fn copied(self) -> Option<T> {
        self.map(|value| *value)
    }
}

#[kernel_library(OptionViewMethods)]
impl<T: Element, const N: usize> Option<View<T, N>> {
    fn as_deref(&self) -> Option<&ViewRef<T, N>> {
        if let Some(view) = self { Some(view) } else { None }
    }

    fn as_deref_mut(&mut self) -> Option<&mut ViewRef<T, N>> {
        if let Some(view) = self { Some(view) } else { None }
    }
}
