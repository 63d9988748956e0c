//! Every test of the crate, on each backend.

mod matrix_market;
mod samples;
mod solvers;
mod sparse;
mod vectors;

fn main() -> std::process::ExitCode {
    let mut cases = Vec::new();
    cases.extend(vectors::cases());
    cases.extend(sparse::cases());
    cases.extend(solvers::cases());
    cases.extend(matrix_market::cases());
    einkorn_testing::run(cases)
}
