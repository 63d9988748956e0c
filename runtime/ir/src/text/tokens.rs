//! Splits text into words, numbers and signs.

use super::ParseError;

/// The most characters of a token that an error repeats.
const SHOWN: usize = 40;

/// Holds the next token, which is empty at the end of the text.
pub(super) struct Tokens<'a> {
    next: &'a str,
    rest: &'a str,
    next_line: usize,
    /// The line of the token that was last taken.
    pub line: usize,
}

fn token_len(text: &str) -> usize {
    let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let unsigned = text.strip_prefix('-').unwrap_or(text);
    if unsigned.starts_with(|c: char| c.is_ascii_digit()) {
        let continues = |(at, c): &(usize, char)| is_word(*c) || *c == '.' || (*c == '-' && text[..*at].ends_with('e'));
        text.char_indices().skip(1).find(|next| !continues(next)).map_or(text.len(), |(at, _)| at)
    } else if text.starts_with(is_word) {
        text.find(|c| !is_word(c)).unwrap_or(text.len())
    } else if ["..", "<<", ">>", "<=", "==", "!="].iter().any(|sign| text.starts_with(sign)) {
        2
    } else {
        text.chars().next().map_or(0, char::len_utf8)
    }
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut tokens = Self { next: "", rest: text, next_line: 1, line: 1 };
        tokens.take();
        tokens
    }

    pub fn peek(&self) -> &'a str {
        self.next
    }

    pub fn take(&mut self) -> &'a str {
        self.line = self.next_line;
        loop {
            let trimmed = self.rest.trim_start();
            self.next_line += self.rest[..self.rest.len() - trimmed.len()].matches('\n').count();
            self.rest = trimmed;
            if !trimmed.starts_with("//") {
                break;
            }
            self.rest = &trimmed[trimmed.find('\n').unwrap_or(trimmed.len())..];
        }
        let (next, rest) = self.rest.split_at(token_len(self.rest));
        if next.is_empty() {
            self.next_line = self.line;
        }
        self.rest = rest;
        std::mem::replace(&mut self.next, next)
    }

    /// Takes the next token if it is this one.
    pub fn accept(&mut self, token: &str) -> bool {
        self.next == token && self.take() == token
    }

    pub fn expect(&mut self, token: &str) -> Result<(), ParseError> {
        if self.accept(token) { Ok(()) } else { Err(self.expected(&format!("`{token}`"))) }
    }

    /// Takes the next token if `read` makes something of it.
    pub fn maybe<T>(&mut self, read: impl FnOnce(&str) -> Option<T>) -> Option<T> {
        read(self.next).inspect(|_| _ = self.take())
    }

    pub fn read<T>(&mut self, what: &str, read: impl FnOnce(&str) -> Option<T>) -> Result<T, ParseError> {
        self.maybe(read).ok_or_else(|| self.expected(what))
    }

    pub fn expected(&self, what: &str) -> ParseError {
        let shown: String = self.next.chars().take(SHOWN).flat_map(char::escape_debug).collect();
        let found = if shown.is_empty() { "the end".to_owned() } else { format!("`{shown}`") };
        ParseError { line: self.next_line, reason: format!("expected {what}, and found {found}") }
    }

    /// An error about the token that was last taken.
    pub fn error(&self, reason: impl ToString) -> ParseError {
        ParseError { line: self.line, reason: reason.to_string() }
    }
}
