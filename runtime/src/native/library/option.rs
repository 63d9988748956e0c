//! The methods that make and open an `Option`.

use crate::Value;
use einkorn_macros::kernel_extension;

#[kernel_extension(BoolMethods)]
impl<T: Value> bool {
    fn then_some(self, value: T) -> Option<T> {
        if self { Some(value) } else { None }
    }
}

#[kernel_extension(OptionMethods)]
impl<T: Value> Option<T> {
    fn is_some(self) -> bool {
        matches!(self, Some(_))
    }

    fn is_none(self) -> bool {
        matches!(self, None)
    }

    fn unwrap(self) -> T {
        let Some(value) = self else { panic!("`unwrap` was called on a `None`") };
        value
    }

    fn unwrap_or(self, default: T) -> T {
        if let Some(value) = self { value } else { default }
    }

    fn or(self, other: Option<T>) -> Option<T> {
        if self.is_some() { self } else { other }
    }
}
