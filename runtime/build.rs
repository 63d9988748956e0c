//! Records the compiler's version, which is part of a host space's configuration.

fn main() -> Result<(), rustc_version::Error> {
    println!("cargo::rustc-env=EINKORN_RUSTC=rustc {}", rustc_version::version()?);
    println!("cargo::rerun-if-changed=build.rs");
    Ok(())
}
