//! The Python dictionary in a header, such as `{'descr': '<f8', 'fortran_order': False, 'shape': (2, 3), }`.

use crate::error::bad_file;
use einkorn::{Error, Result};

pub struct Dictionary<'a> {
    pub descr: &'a str,
    pub fortran_order: bool,
    pub shape: Vec<usize>,
}

impl<'a> Dictionary<'a> {
    /// Other writers than NumPy differ in their quotes, spaces, commas, letter case and order of keys.
    pub fn parse(text: &'a str) -> Result<Self> {
        let (mut rest, mut descr, mut fortran_order, mut shape) = (Rest(text), None, None, None);
        rest.list(['{', '}'], |rest| {
            let key = rest.string()?;
            rest.expect(':')?;
            let is_repeated = match key.to_ascii_lowercase().as_str() {
                "descr" if rest.skip('[') => return Err(bad_file("it holds records; save each field as an array")),
                "descr" => descr.replace(rest.string()?).is_some(),
                "fortran_order" => fortran_order.replace(rest.truth()?).is_some(),
                "shape" => shape.replace(rest.shape()?).is_some(),
                _ => return Err(bad_file(format_args!("its header has the unknown key {key:?}"))),
            };
            if is_repeated { Err(bad_file(format_args!("its header has the key {key:?} twice"))) } else { Ok(()) }
        })?;
        if !rest.0.chars().all(|padding| padding.is_whitespace() || padding == '\0') {
            return Err(rest.unexpected("nothing more"));
        }
        let missing = |key: &str| bad_file(format_args!("its header lacks the key {key:?}"));
        Ok(Self {
            descr: descr.ok_or_else(|| missing("descr"))?,
            fortran_order: fortran_order.ok_or_else(|| missing("fortran_order"))?,
            shape: shape.ok_or_else(|| missing("shape"))?,
        })
    }
}

/// As Python writes a tuple.
pub fn tuple(extents: &[usize]) -> String {
    let items = Vec::from_iter(extents.iter().map(usize::to_string));
    format!("({}{})", items.join(", "), if items.len() == 1 { "," } else { "" })
}

/// The text that has not been read yet.
struct Rest<'a>(&'a str);

impl<'a> Rest<'a> {
    fn unexpected(&self, wanted: &str) -> Error {
        let found = String::from_iter(self.0.trim().chars().take(24));
        bad_file(format_args!("its header should have {wanted} where it has {found:?}"))
    }

    fn skip(&mut self, mark: char) -> bool {
        self.0.trim_start().strip_prefix(mark).map(|rest| self.0 = rest).is_some()
    }

    fn expect(&mut self, mark: char) -> Result<()> {
        if self.skip(mark) { Ok(()) } else { Err(self.unexpected(&format!("`{mark}`"))) }
    }

    fn list(&mut self, [open, close]: [char; 2], mut item: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        self.expect(open)?;
        while !self.skip(close) {
            item(self)?;
            if !self.skip(',') {
                return self.expect(close);
            }
        }
        Ok(())
    }

    fn string(&mut self) -> Result<&'a str> {
        let quoted = |quote: char| self.0.trim_start().strip_prefix(quote)?.split_once(quote);
        let (string, rest) = quoted('\'').or_else(|| quoted('"')).ok_or_else(|| self.unexpected("a string"))?;
        self.0 = rest;
        Ok(string)
    }

    fn word<T>(&mut self, wanted: &str, meaning: impl Fn(&str) -> Option<T>) -> Result<T> {
        let text = self.0.trim_start();
        let (word, rest) =
            text.split_at(text.find(|letter: char| !letter.is_ascii_alphanumeric()).unwrap_or(text.len()));
        let value = meaning(&word.to_ascii_lowercase()).ok_or_else(|| self.unexpected(wanted))?;
        self.0 = rest;
        Ok(value)
    }

    fn truth(&mut self) -> Result<bool> {
        self.word("`True` or `False`", |word| word.parse().ok())
    }

    fn shape(&mut self) -> Result<Vec<usize>> {
        // Python 2 ends a long integer with an `L`.
        let extent = |word: &str| word.strip_suffix('l').unwrap_or(word).parse().ok();
        let mut shape = Vec::new();
        self.list(['(', ')'], |rest| rest.word("an extent below 2^64", extent).map(|extent| shape.push(extent)))?;
        Ok(shape)
    }
}
