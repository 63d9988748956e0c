//! Writes the random kernels, so that they go through the real macros as a user's do.

use einkorn_fuzz_generator::Kernel;
use std::fmt::Write;
use std::{env, fs, path::Path};

/// rustc generates code for modules in parallel.
const KERNELS_PER_MODULE: usize = 10;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (seed, kernels) = einkorn_fuzz_generator::for_build();
    let (mut code, mut cases) = (format!("pub const SEED: u64 = {seed};\n"), String::new());
    for (module, kernels) in kernels.chunks(KERNELS_PER_MODULE).enumerate() {
        writeln!(code, "mod part_{module} {{\nuse super::*;")?;
        for (number, Kernel { source, .. }) in (module * KERNELS_PER_MODULE..).zip(kernels) {
            writeln!(code, "pub {source}")?;
            let run = format!("|space, inputs| observe(space, inputs, part_{module}::kernel_{number})");
            writeln!(cases, "Case {{ source: {source:?}, run: {run} }},")?;
        }
        writeln!(code, "}}")?;
    }
    writeln!(code, "pub static CASES: &[Case] = &[\n{cases}];")?;
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("kernels.rs"), code)?)
}
