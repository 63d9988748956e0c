//! What the applications print: checked answers, progress, rates and errors.

use anyhow::{Result, ensure};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use std::hash::{DefaultHasher, Hasher};
use std::process::ExitCode;

/// Prints a count, or fails if it is not the expected one.
pub fn check_count(what: &str, found: usize, expected: usize) -> Result<()> {
    ensure!(found == expected, "wrong answer: {what} is {found}, and should be {expected}");
    println!("  ok  {what:36} {found}");
    Ok(())
}

/// Prints a value, or fails if it is NaN or further than `tolerance` from the expected one.
pub fn check(what: &str, found: f64, expected: f64, tolerance: f64) -> Result<()> {
    let is_near = (found - expected).abs() <= tolerance;
    ensure!(is_near, "wrong answer: {what} is {found:?}, and should be within {tolerance:.1e} of {expected:?}");
    if expected == 0.0 {
        println!("  ok  {what:36} {found:.1e}");
    } else {
        println!("  ok  {what:36} {found:.6}");
    }
    Ok(())
}

/// A bar that only a terminal shows, and that goes when it is dropped.
pub fn progress(length: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("  {bar:40} {percent:>3}%, {eta} left  {msg}");
    ProgressBar::new(length).with_style(style.expect("the template is valid")).with_finish(ProgressFinish::AndClear)
}

pub fn print_rate(work: f64, unit: &str, seconds: f64) {
    println!("{seconds:.3} s, or {:.3e} {unit} a second", work / seconds);
}

/// Prints a hash of some numbers' bits, by which two runs can be compared.
pub fn print_fingerprint(numbers: impl IntoIterator<Item = f64>) {
    let mut hasher = DefaultHasher::new();
    numbers.into_iter().for_each(|number| hasher.write_u64(number.to_bits()));
    println!("Fingerprint {:016x}", hasher.finish());
}

/// Turns an error into one line and status 1, or 3 if the device lacks something that the program needs.
pub fn conclude(outcome: Result<()>) -> ExitCode {
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    eprintln!("error: {error:#}");
    match error.downcast_ref().map(einkorn::Error::kind) {
        Some(einkorn::ErrorKind::Unsupported) => ExitCode::from(3),
        _ => ExitCode::FAILURE,
    }
}
