//! The numbered lines of a text file, with the line ends of any system.

use einkorn::{Error, ErrorKind, Result};
use encoding_rs_io::DecodeReaderBytesBuilder;
use std::fmt::Display;
use std::io::{BufRead, BufReader, Read};

/// It keeps a file that is no text from filling the memory.
const LONGEST_LINE: usize = 1 << 20;

pub(super) struct Lines<'a> {
    reader: Box<dyn BufRead + 'a>,
    line: Vec<u8>,
    number: usize,
    follows_return: bool,
}

fn error_in(line: usize, cause: impl Display) -> Error {
    Error::new(ErrorKind::File, format_args!("line {line}: {cause}"))
}

impl<'a> Lines<'a> {
    pub fn new(reader: &'a mut dyn Read) -> Self {
        let text = DecodeReaderBytesBuilder::new().strip_bom(true).build(reader);
        Self {
            reader: Box::new(BufReader::with_capacity(1 << 16, text)),
            line: Vec::new(),
            number: 0,
            follows_return: false,
        }
    }

    pub fn error(&self, cause: impl Display) -> Error {
        error_in(self.number.max(1), cause)
    }

    /// The present line. Only comments have a use for bytes that are no UTF-8.
    pub fn text(&self) -> std::borrow::Cow<'_, str> {
        String::from_utf8_lossy(&self.line)
    }

    /// Goes to the next line that is not blank, unless the file ends.
    pub fn advance(&mut self) -> Result<bool> {
        while self.read_line()? {
            if !self.text().trim().is_empty() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Goes to the next line that has more than a comment, and takes any comment off it.
    pub fn advance_to_data(&mut self) -> Result<bool> {
        while self.read_line()? {
            self.line.truncate(self.line.iter().position(|&byte| byte == b'%').unwrap_or(self.line.len()));
            if !self.text().trim().is_empty() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn read_line(&mut self) -> Result<bool> {
        self.line.clear();
        loop {
            let number = self.number + 1;
            let bytes = self.reader.fill_buf().map_err(|error| error_in(number, error))?;
            if bytes.is_empty() {
                self.number += usize::from(!self.line.is_empty());
                return Ok(!self.line.is_empty());
            }
            let skipped = usize::from(std::mem::take(&mut self.follows_return) && bytes[0] == b'\n');
            let rest = &bytes[skipped..];
            let end = rest.iter().position(|byte| matches!(byte, b'\n' | b'\r'));
            self.line.extend_from_slice(&rest[..end.unwrap_or(rest.len())]);
            self.follows_return = end.is_some_and(|end| rest[end] == b'\r');
            let used = end.map_or(bytes.len(), |end| skipped + end + 1);
            self.reader.consume(used);
            if self.line.len() > LONGEST_LINE {
                return Err(error_in(number, format_args!("it has more than {LONGEST_LINE} bytes")));
            } else if end.is_some() {
                self.number = number;
                return Ok(true);
            }
        }
    }
}
