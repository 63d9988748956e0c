//! The buffer in which a device's kernels leave their prints. To a backend it is one more atomic view of `u32`.
//!
//! After a header come the records, each a tag and then its numbers. A tag names a format, and is never 0. A print that
//! does not fit is counted as lost, and leaves zeros at most.

use super::{Format, Stream, append};
use einkorn_front::records::words_of;
use einkorn_ir::Scalar;
use parking_lot::Mutex;
use std::sync::Arc;

/// Text is written in pieces of about this many bytes.
const PIECE: usize = 64 << 10;

/// One print of one kernel, with the types of its numbers.
type Print = (Format, Vec<Scalar>);

/// The print of each tag from 1 on.
static PRINTS: Mutex<Vec<Arc<Print>>> = Mutex::new(Vec::new());

/// Gives a kernel's prints their tags, and returns the first.
pub(crate) fn register(prints: Vec<(einkorn_front::Format, Vec<Scalar>)>) -> u32 {
    let own = |(format, types): (einkorn_front::Format, _)| {
        Arc::new((format.downcast_ref::<Format>().expect("this crate made the format").clone(), types))
    };
    let mut all = PRINTS.lock();
    let first = all.len() as u32 + 1;
    all.extend(prints.into_iter().map(own));
    first
}

/// A number from its words, the low one first.
pub(crate) fn join(words: &[u32]) -> u64 {
    words.iter().rev().fold(0, |high, &low| high << 32 | u64::from(low))
}

/// Writes the text of each record in order. Fails with the first reason why one was lost.
pub(crate) fn replay(
    mut words: &[u32],
    mut write: impl FnMut(Stream, &str) -> Result<(), String>,
) -> Result<(), String> {
    let (mut text, mut stream, mut loss) = (String::new(), Stream::Out, None);
    let mut note = |outcome: Result<(), String>| loss = loss.take().or(outcome.err());
    let mut all = || {
        while let Some(&tag @ 1..) = words.split_off_first() {
            let entry = PRINTS.lock().get(tag as usize - 1)?.clone();
            let (format, types) = &*entry;
            let numbers = types.iter().map(|&ty| Some(ty.wrap(join(words.split_off(..words_of(ty))?).into())));
            let numbers = numbers.collect::<Option<Vec<_>>>()?;
            if format.stream != stream || text.len() >= PIECE {
                note(write(std::mem::replace(&mut stream, format.stream), &std::mem::take(&mut text)));
            }
            note(append(&mut text, |to| (format.write)(&numbers, to)));
        }
        Some(())
    };
    let whole = all();
    note(write(stream, &text));
    note(whole.ok_or_else(|| "their buffer is corrupt".to_owned()));
    loss.map_or(Ok(()), Err)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn records_are_replayed_up_to_a_gap_or_to_damage() {
        let format = |stream| Format { stream, write: Arc::new(|numbers, to| write!(to, "{numbers:?}")) };
        let types = vec![Scalar::I8, Scalar::U64];
        let tag = register(vec![
            (std::sync::Arc::new(format(Stream::Out)), types),
            (std::sync::Arc::new(format(Stream::Error)), Vec::new()),
        ]);
        let replayed = |words: &[u32]| {
            let mut shown = String::new();
            let whole = replay(words, |stream, text| {
                shown += &format!("{}{text} ", stream as u8);
                Ok(())
            });
            (shown, whole.is_ok())
        };
        let records = [tag, u32::MAX, 2, 1, tag + 1, tag + 1];
        assert_eq!(replayed(&records), ("0[255, 4294967298] 1[][] ".into(), true));
        assert_eq!(replayed(&[tag + 1, 0, tag + 1]), ("0 1[] ".into(), true));
        assert_eq!(replayed(&[tag + 1, u32::MAX]), ("0 1[] ".into(), false));
        assert_eq!(replayed(&records[..3]), ("0 ".into(), false));
    }
}
