//! Records the compiler's version, which is part of a host space's configuration, and a fault that its flags bring out.

fn main() -> Result<(), rustc_version::Error> {
    println!("cargo::rustc-env=EINKORN_RUSTC=rustc {}", rustc_version::version()?);
    println!("cargo::rustc-check-cfg=cfg(miscompiles_shifts)");
    let has = |variable, part| std::env::var(variable).is_ok_and(|value| value.contains(part));
    if has("CARGO_CFG_TARGET_FEATURE", "avx512f") && !has("CARGO_ENCODED_RUSTFLAGS", "no-vectorize-slp") {
        println!("cargo::rustc-cfg=miscompiles_shifts");
        println!("cargo::warning=rustc can miscompile shifts for AVX-512; add `-C no-vectorize-slp` to RUSTFLAGS");
    }
    println!("cargo::rerun-if-changed=build.rs");
    Ok(())
}
