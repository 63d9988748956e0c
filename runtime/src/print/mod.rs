//! `println!` and its kin inside kernels.
//!
//! Text never leaves the host. A native body formats and writes at once. A device kernel only appends the numbers to a
//! buffer of records, which the host formats after its next wait. Both run the `write!` that rustc compiled from the
//! user's format, so the text is the same.

mod records;
mod stream;

pub(crate) use records::{CAPACITY, CURSOR, HEADER, LOST, Print, Records, register, words_of};
pub use stream::Stream;

use crate::Value;
use crate::native::{Fact, TypeSlot, fault};
use std::borrow::Borrow;
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

pub(crate) fn warn(message: impl fmt::Display) {
    _ = Stream::Error.write(&format!("einkorn: {message}\n"));
}

/// A print's `write!`, which takes its arguments nested in pairs.
type Writer<T> = fn(T, &mut dyn fmt::Write) -> fmt::Result;

/// A `Display` of the user's, or a width over 65,535, can panic. None of its text is then kept.
fn append(text: &mut String, write: impl FnOnce(&mut dyn fmt::Write) -> fmt::Result) -> Result<(), String> {
    let len = text.len();
    if matches!(catch_unwind(AssertUnwindSafe(|| write(text))), Ok(Ok(()))) {
        return Ok(());
    }
    text.truncate(len);
    Err("formatting failed".to_owned())
}

/// A print on the host. One that is lost is a fault, as it is a panic in Rust.
#[cold]
#[inline(never)]
pub fn print<T>(stream: Stream, arguments: T, write: Writer<T>) {
    // A launch has done this on its own thread.
    if !fault::is_contained() {
        stream::flush_program_output();
    }
    let mut text = String::new();
    let formatted = crate::space::inside_a_launch(|| append(&mut text, |to| write(arguments, to)));
    if let Err(reason) = formatted.and_then(|()| stream.write(&text)) {
        fault::raise(format!("a print was lost, as {reason}"));
    }
}

/// A [`Writer`] whose arguments come as a word for each scalar.
type ErasedWriter = dyn Fn(&[u64], &mut dyn fmt::Write) -> fmt::Result + Send + Sync;

/// What turns the numbers of one print into its text.
#[derive(Clone)]
pub struct Format {
    stream: Stream,
    write: Arc<ErasedWriter>,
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
