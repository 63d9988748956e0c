//! Every test of the crate, on each backend.

mod dense;
#[cfg(feature = "fft")]
mod fourier;
mod matrix_market;
mod samples;
mod small;
mod solvers;
mod sparse;
mod vectors;

fn main() -> std::process::ExitCode {
    let mut cases = Vec::new();
    cases.extend(vectors::cases());
    cases.extend(sparse::cases());
    cases.extend(solvers::cases());
    cases.extend(matrix_market::cases());
    cases.extend(dense::cases());
    cases.extend(small::cases());
    #[cfg(feature = "fft")]
    cases.extend(fourier::cases());
    #[cfg(feature = "fft")]
    let ignored = fourier::ignored_cases();
    #[cfg(not(feature = "fft"))]
    let ignored = Vec::new();
    einkorn_testing::run_with_ignored(cases, ignored)
}
