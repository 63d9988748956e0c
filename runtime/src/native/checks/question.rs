//! The `?` operator.

#[diagnostic::on_unimplemented(message = "`?` in a kernel needs an `Option` or a `Result`, not `{Self}`")]
pub trait Tried {
    type Value;
    type Failure;

    fn outcome(self) -> Result<Self::Value, Self::Failure>;
}

#[diagnostic::on_unimplemented(
    message = "this `?` cannot leave a function or a closure that gives `{Self}`",
    note = "in a kernel it needs one that gives an `Option` too, or a `Result` with the same error",
    note = "write `let Some(value) = .. else {{ return }};`, or use `unwrap_or`"
)]
pub trait Fails<F> {
    fn failure(failure: F) -> Self;
}

pub struct Nothing;
pub struct Error<E>(E);

#[diagnostic::do_not_recommend]
impl<T> Tried for Option<T> {
    type Value = T;
    type Failure = Nothing;

    #[inline(always)]
    fn outcome(self) -> Result<T, Nothing> {
        if let Some(value) = self { Ok(value) } else { Err(Nothing) }
    }
}

#[diagnostic::do_not_recommend]
impl<T, E> Tried for Result<T, E> {
    type Value = T;
    type Failure = Error<E>;

    #[inline(always)]
    fn outcome(self) -> Result<T, Error<E>> {
        match self {
            Ok(value) => Ok(value),
            Err(error) => Err(Error(error)),
        }
    }
}

#[diagnostic::do_not_recommend]
impl<T> Fails<Nothing> for Option<T> {
    #[inline(always)]
    fn failure(_: Nothing) -> Self {
        None
    }
}

#[diagnostic::do_not_recommend]
impl<T, E> Fails<Error<E>> for Result<T, E> {
    #[inline(always)]
    fn failure(Error(error): Error<E>) -> Self {
        Err(error)
    }
}

#[inline(always)]
pub fn outcome<T: Tried>(tried: T) -> Result<T::Value, T::Failure> {
    tried.outcome()
}

#[inline(always)]
pub fn failure<F, R: Fails<F>>(failure: F) -> R {
    R::failure(failure)
}
