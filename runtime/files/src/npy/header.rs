//! What comes before the numbers: a mark, a version, a length, and a dictionary of that length.

use super::dictionary::{Dictionary, tuple};
use crate::error::bad_file;
use crate::storable::{Kind, Number};
use einkorn::Result;
use std::io::Read;

const MARK: &[u8] = b"\x93NUMPY";
/// All that version 1 can have. Only records need more.
const MOST_BYTES: usize = u16::MAX as usize;
/// The numbers start at a multiple of this.
const ALIGNMENT: usize = 64;
const KINDS: [(char, Kind); 5] =
    [('b', Kind::Bool), ('i', Kind::Signed), ('u', Kind::Unsigned), ('f', Kind::Float), ('c', Kind::Complex)];

pub struct Header {
    pub number: Number,
    pub is_big_endian: bool,
    pub is_column_major: bool,
    pub shape: Vec<usize>,
}

impl Header {
    pub fn read(file: &mut impl Read) -> Result<Self> {
        let mut next = |len: usize| {
            let mut bytes = Vec::new();
            file.by_ref().take(len as u64).read_to_end(&mut bytes).map(|_| bytes).map_err(bad_file)
        };
        let is_cut = || bad_file("it is cut short, within its header");
        let length_bytes = match &next(MARK.len() + 2)?[..] {
            [] => return Err(bad_file("it is empty")),
            [b'P', b'K', ..] => return Err(bad_file("it is a zip archive, as `.npz` files are; unzip it first")),
            [0x1f, 0x8b, ..] => return Err(bad_file("it is compressed by gzip; unpack it first")),
            start if start.iter().zip(MARK).any(|(found, mark)| found != mark) => {
                return Err(bad_file("it does not start as a `.npy` file does; write it with `numpy.save`"));
            }
            [_, _, _, _, _, _, 1, 0] => 2,
            [_, _, _, _, _, _, 2 | 3, 0] => 4,
            [_, _, _, _, _, _, major, minor] => {
                return Err(bad_file(format_args!(
                    "it has version {major}.{minor}, and only 1.0, 2.0 and 3.0 are known"
                )));
            }
            _ => return Err(is_cut()),
        };
        let mut whole =
            |len: usize| next(len).and_then(|bytes| (bytes.len() == len).then_some(bytes).ok_or_else(is_cut));
        let len = whole(length_bytes)?.iter().rfold(0, |len, &byte| len << 8 | usize::from(byte));
        if len > MOST_BYTES {
            return Err(bad_file(format_args!("its header claims {len} bytes, and may have at most {MOST_BYTES}")));
        }
        let text = whole(len)?;
        let text = String::from_utf8_lossy(&text);
        let Dictionary { descr, fortran_order, shape } = Dictionary::parse(&text)?;
        let number = number(descr.strip_prefix(['<', '>', '=', '|']).unwrap_or(descr)).ok_or_else(|| {
            bad_file(format_args!("it holds the type {descr:?}, which is no number that a view can hold"))
        })?;
        let is_big_endian = descr.starts_with('>') || (cfg!(target_endian = "big") && !descr.starts_with('<'));
        Ok(Self { number, is_big_endian, is_column_major: fortran_order, shape })
    }

    pub fn bytes(&self) -> Vec<u8> {
        let (letter, _) =
            KINDS.into_iter().find(|&(_, kind)| kind == self.number.kind).expect("each kind has a letter");
        let (size, shape) = (self.number.bytes, tuple(&self.shape));
        let order = if size == 1 { '|' } else { ['<', '>'][usize::from(self.is_big_endian)] };
        let truth = if self.is_column_major { "True" } else { "False" };
        let text = format!("{{'descr': '{order}{letter}{size}', 'fortran_order': {truth}, 'shape': {shape}, }}");
        let before = MARK.len() + 4;
        let len = (before + text.len() + 1).next_multiple_of(ALIGNMENT) - before;
        [MARK, &[1, 0], &(len as u16).to_le_bytes(), format!("{text:0$}\n", len - 1).as_bytes()].concat()
    }
}

/// Reads a type such as `f8`.
fn number(name: &str) -> Option<Number> {
    let (size, kind) = KINDS.into_iter().find_map(|(letter, kind)| Some((name.strip_prefix(letter)?, kind)))?;
    let bytes = size.parse().ok()?;
    let exists = matches!(
        (kind, bytes),
        (Kind::Bool, 1)
            | (Kind::Signed | Kind::Unsigned, 1 | 2 | 4 | 8)
            | (Kind::Float, 2 | 4 | 8)
            | (Kind::Complex, 8 | 16)
    );
    exists.then_some(Number { kind, bytes })
}
