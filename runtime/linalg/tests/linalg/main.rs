//! Every test of the crate, on each backend.

mod samples;
mod vectors;

fn main() -> std::process::ExitCode {
    let mut cases = Vec::new();
    cases.extend(vectors::cases());
    einkorn_testing::run(cases)
}
