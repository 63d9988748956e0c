//! Writes the kernels and the modules that they share, without Einkorn's marks.

use std::fmt::Write;
use std::{env, fs, path::Path};

const SHARED_MODULES: [&str; 4] = ["inputs", "observe", "packs", "prelude"];

const CHANGES: [(&str, &str); 7] = [
    ("#[kernel_fn]", ""),
    ("#[capture(skip)]", ""),
    ("#[derive(Capture)]", ""),
    (", Element)]", ")]"),
    ("use einkorn::", "use crate::stand_ins::"),
    // A plain closure that writes must be borrowed mutably.
    (", &kernel)", ", &mut kernel)"),
    ("given: impl KernelFn", "mut given: impl KernelFn"),
];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut code = String::new();
    for name in SHARED_MODULES {
        let path = format!("../src/{name}.rs");
        println!("cargo::rerun-if-changed={path}");
        writeln!(code, "pub mod {name} {{\n{}}}", fs::read_to_string(path)?)?;
    }
    let mut twins = String::new();
    for (number, kernel) in einkorn_fuzz_generator::for_build().1.iter().enumerate() {
        if kernel.has_twin {
            writeln!(code, "{}", kernel.source)?;
            writeln!(twins, "Some(|space, inputs| observe(space, inputs, kernel_{number})),")?;
        } else {
            writeln!(twins, "None,")?;
        }
    }
    writeln!(code, "static TWINS: &[Option<Run>] = &[\n{twins}];")?;
    let code = CHANGES.iter().fold(code, |code, (from, to)| code.replace(from, to));
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("twins.rs"), code)?)
}
