//! `println!` and its kin in a native body, which formats and writes at once.

use crate::print::{Format, Stream, append, flush_program_output};
use crate::slots::{Called, Callee, conjured};
use crate::{Value, device, fault};
use einkorn_front::Fact;
use std::borrow::Borrow;
use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

/// The marker of a print, whose `write!` takes its arguments nested in pairs.
struct Printed<const IS_ERROR: bool, T, W>(PhantomData<(T, W)>);

const fn stream(is_error: bool) -> Stream {
    if is_error { Stream::Error } else { Stream::Out }
}

impl<const IS_ERROR: bool, T: Value, W: Fn(T, &mut dyn fmt::Write) -> fmt::Result + Copy> Callee
    for Printed<IS_ERROR, T, W>
{
    fn fact() -> Fact {
        let write: fn(&[u64], &mut dyn fmt::Write) -> fmt::Result =
            |words, to| conjured::<W>()(T::from_words(&mut words.iter().copied()), to);
        Fact::Format(Arc::new(Format { stream: stream(IS_ERROR), write: Arc::new(write) }))
    }
}

#[inline(always)]
pub fn print<const IS_ERROR: bool, T: Value, W: Fn(T, &mut dyn fmt::Write) -> fmt::Result + Copy>(
    arguments: T,
    write: W,
) -> Called<impl Callee + use<IS_ERROR, T, W>, ()> {
    print_now(stream(IS_ERROR), &|to| write(arguments, to));
    Called::<Printed<IS_ERROR, T, W>, _>::marked(())
}

/// A print on the host. One that is lost is a fault, as it is a panic in Rust.
#[cold]
#[inline(never)]
fn print_now(stream: Stream, write: &dyn Fn(&mut dyn fmt::Write) -> fmt::Result) {
    // A launch has done this on its own thread.
    if !fault::is_contained() {
        flush_program_output();
    }
    let mut text = String::new();
    let formatted = device::inside_a_launch(|| append(&mut text, write));
    if let Err(reason) = formatted.and_then(|()| stream.write(&text)) {
        fault::raise(format!("a print was lost, as {reason}"));
    }
}

/// A `T`, or a reference to one.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot print `{Self}`",
    note = "kernels print numbers, `bool`, arrays, tuples, `Option`, `Complex`, and types that derive `Element`",
    note = "to show a view, print its elements"
)]
pub trait Printable<T>: Borrow<T> {}

#[diagnostic::do_not_recommend]
impl<T: Value> Printable<T> for T {}
#[diagnostic::do_not_recommend]
impl<T: Value> Printable<T> for &T {}
#[diagnostic::do_not_recommend]
impl<T: Value> Printable<T> for &mut T {}

#[inline(always)]
pub fn printed<T: Copy, P: Printable<T>>(argument: &P) -> T {
    *argument.borrow()
}
