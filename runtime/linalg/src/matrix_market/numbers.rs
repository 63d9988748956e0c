//! Numbers as C and Fortran print them.

/// A word of the file, made short and printable for a message.
pub(super) fn quoted(word: &str) -> String {
    let start = String::from_iter(word.chars().take(40).flat_map(char::escape_debug));
    format!("`{start}{}`", if word.chars().nth(40).is_some() { "..." } else { "" })
}

/// Fortran may write `D` or `Q` before an exponent, and writes no letter before one of three digits.
fn from_fortran(word: &str) -> Option<f64> {
    let (digits, exponent) = word.split_once(['d', 'D', 'q', 'Q']).or_else(|| {
        let (digits, exponent) = word.split_at(word.rfind(['+', '-'])?);
        (digits.contains('.') && exponent.len() == 4).then_some((digits, exponent))
    })?;
    format!("{digits}e{exponent}").parse().ok()
}

pub(super) fn real(word: &str) -> Result<f64, String> {
    match word.parse().ok().or_else(|| from_fortran(word)) {
        Some(number) if f64::is_finite(number) => Ok(number),
        Some(_) => Err(format!("{} is not a finite number", quoted(word))),
        None => Err(format!("{} is not a number", quoted(word))),
    }
}

/// Programs that keep a table of floats write whole numbers such as `3.0e+00`.
pub(super) fn whole(word: &str) -> Result<f64, String> {
    real(word).and_then(|number| match number.fract() {
        0.0 => Ok(number),
        _ => Err(format!("{} is not a whole number", quoted(word))),
    })
}

/// One that is too large becomes the largest.
pub(super) fn count(word: &str) -> Result<usize, String> {
    word.parse().or_else(|_| match whole(word)? {
        number @ 0.0.. => Ok(number as usize),
        _ => Err(format!("{} is negative", quoted(word))),
    })
}
