//! `println!` and its kin in a native body, which formats and writes at once.

use crate::print::{Format, Stream, append, flush_program_output};
use crate::slots::{Fact, TypeSlot};
use crate::{Value, device, fault};
use std::borrow::Borrow;
use std::fmt;
use std::sync::Arc;

/// A print's `write!`, which takes its arguments nested in pairs.
type Writer<T> = fn(T, &mut dyn fmt::Write) -> fmt::Result;

/// A print on the host. One that is lost is a fault, as it is a panic in Rust.
#[cold]
#[inline(never)]
pub fn print<T>(stream: Stream, arguments: T, write: Writer<T>) {
    // A launch has done this on its own thread.
    if !fault::is_contained() {
        flush_program_output();
    }
    let mut text = String::new();
    let formatted = device::inside_a_launch(|| append(&mut text, |to| write(arguments, to)));
    if let Err(reason) = formatted.and_then(|()| stream.write(&text)) {
        fault::raise(format!("a print was lost, as {reason}"));
    }
}

impl<T: Value> TypeSlot<T> {
    pub fn format(self, stream: Stream, write: Writer<T>) -> Fact {
        let write = move |words: &[u64], to: &mut dyn fmt::Write| write(T::from_words(&mut words.iter().copied()), to);
        Fact::Format(Format { stream, write: Arc::new(write) })
    }
}

/// A `T`, or a reference to one.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot print `{Self}`",
    note = "kernels print numbers, `bool`, arrays, tuples, `Option`, `Complex`, and structs that derive `Element`",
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
