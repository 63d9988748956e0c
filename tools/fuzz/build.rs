//! Writes the random kernels, so that they go through the real macros as a user's do.

use std::fmt::Write;
use std::{env, fs, path::Path};

/// rustc generates code for modules in parallel.
const KERNELS_PER_MODULE: u64 = 20;

fn setting(name: &str, default: u64) -> u64 {
    println!("cargo::rerun-if-env-changed={name}");
    match env::var(name) {
        Ok(text) if !text.is_empty() => text.parse().unwrap_or_else(|_| panic!("{name} is `{text}`, not a number")),
        _ => default,
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (seed, count) = (setting("EINKORN_FUZZ_SEED", 1), setting("EINKORN_FUZZ_KERNELS", 40));
    let (mut code, mut cases) = (format!("pub const SEED: u64 = {seed};\n"), String::new());
    for module in 0..count.div_ceil(KERNELS_PER_MODULE) {
        writeln!(code, "mod part_{module} {{\nuse super::*;")?;
        for number in module * KERNELS_PER_MODULE..count.min((module + 1) * KERNELS_PER_MODULE) {
            let source = einkorn_fuzz_generator::kernel(seed, number);
            writeln!(code, "pub {source}")?;
            let run = format!("|space, inputs| observe(space, inputs, part_{module}::kernel_{number})");
            writeln!(cases, "Case {{ source: {source:?}, run: {run} }},")?;
        }
        writeln!(code, "}}")?;
    }
    writeln!(code, "pub static CASES: &[Case] = &[\n{cases}];")?;
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("kernels.rs"), code)?)
}
