//! Records the folder in which the Rust toolchain keeps its LLVM.

use std::error::Error;
use std::process::Command;

fn main() -> Result<(), Box<dyn Error>> {
    let output = Command::new(std::env::var("RUSTC")?).args(["--print", "sysroot"]).output()?;
    println!("cargo::rustc-env=EINKORN_SYSROOT={}", String::from_utf8_lossy(&output.stdout).trim());
    println!("cargo::rerun-if-changed=build.rs");
    Ok(())
}
