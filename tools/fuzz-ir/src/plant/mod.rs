//! Plants faults in a copy of the prover, to show that the generated kernels catch each.
//!
//! One build holds them all: each faulty expression stands beside the right one, and a variable picks one fault.

mod faults;

use faults::FAULTS;
use std::error::Error;
use std::path::Path;
use std::process::{Command, Output};
use std::{env, fs};

const VARIABLE: &str = "PLANTED_FAULT";
const PROGRAM: &str = "einkorn-fuzz-ir-planted";

/// Cargo names what it builds by a crate's path in its workspace. At the same paths, the copies would replace the real ones.
const CRATES: &str = "copies";

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

fn repository() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../.."))
}

/// The text of a file under `runtime/ir/src`, with a switch at each of its faults.
fn planted(file: &str, source: &str) -> Result<String> {
    let mut edits = Vec::new();
    for (number, fault) in FAULTS.iter().enumerate().filter(|(_, fault)| fault.file == file) {
        let [before, right, after] = fault.right.split(['«', '»']).collect::<Vec<_>>()[..] else {
            return Err(format!("the fault `{}` does not mark one expression", fault.name).into());
        };
        let whole = [before, right, after].concat();
        let [(found, _)] = source.match_indices(&whole).collect::<Vec<_>>()[..] else {
            return Err(
                format!("{file} does not have `{whole}` exactly once; update the fault `{}`", fault.name).into()
            );
        };
        let switch = format!("(if crate::is_planted({number}) {{ {} }} else {{ ", fault.wrong);
        edits.extend([(found + before.len(), switch), (found + before.len() + right.len(), " })".to_owned())]);
    }
    edits.sort_by_key(|&(position, _)| std::cmp::Reverse(position));
    let mut text = source.to_owned();
    edits.into_iter().for_each(|(position, inserted)| text.insert_str(position, &inserted));
    Ok(text)
}

/// The text that the copy has in place of a file of the repository.
fn edited(path: &str, text: &str) -> Result<String> {
    Ok(match path {
        "Cargo.toml" => {
            let (_, shared) = text.split_once("[workspace.package]").ok_or("Cargo.toml has no [workspace.package]")?;
            let shared = shared.replace("path = \"", &format!("path = \"{CRATES}/"));
            format!(
                "[workspace]\nresolver = \"3\"\nmembers = [\"{CRATES}/tools/fuzz-ir\"]\n\n[workspace.package]{shared}"
            )
        }
        "tools/fuzz-ir/Cargo.toml" => format!("{text}\n[[bin]]\nname = \"{PROGRAM}\"\npath = \"src/main.rs\"\n"),
        "runtime/ir/src/lib.rs" => format!(
            "#![allow(unused_parens)]\n{text}
            fn is_planted(fault: usize) -> bool {{
                static CHOSEN: std::sync::OnceLock<Option<usize>> = std::sync::OnceLock::new();
                *CHOSEN.get_or_init(|| std::env::var({VARIABLE:?}).ok()?.parse().ok()) == Some(fault)
            }}"
        ),
        _ => path.strip_prefix("runtime/ir/src/").map_or(Ok(text.to_owned()), |file| planted(file, text))?,
    })
}

/// Leaves a file that is up to date alone, so that Cargo need not build it again.
fn copy(path: &str, into: &Path) -> Result {
    let (from, to) = (repository().join(path), into.join(path));
    if from.is_dir() {
        return from.read_dir()?.try_for_each(|entry| copy(&format!("{path}/{}", entry?.file_name().display()), into));
    }
    let text = fs::read_to_string(&from).map_err(|error| format!("cannot read {}: {error}", from.display()))?;
    let text = edited(path, &text)?;
    if fs::read_to_string(&to).ok().as_ref() != Some(&text) {
        let written = fs::create_dir_all(to.parent().unwrap_or(into)).and_then(|()| fs::write(&to, text));
        written.map_err(|error| format!("cannot write {}: {error}", to.display()))?;
    }
    Ok(())
}

/// Builds the copy in this program's own target folder, whose dependencies it shares.
fn build(target: &Path) -> Result {
    let folder = target.join("planted");
    let mut crates = ["runtime/ir", "runtime/maths", "tools/fuzz-ir"]
        .into_iter()
        .flat_map(|name| ["Cargo.toml", "src"].map(|part| format!("{name}/{part}")));
    crates.try_for_each(|path| copy(&path, &folder.join(CRATES)))?;
    ["Cargo.toml", "Cargo.lock"].into_iter().try_for_each(|path| copy(path, &folder))?;
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    cargo
        .current_dir(folder)
        .args(["build", "--release", "--offline", "--quiet", "--bin", PROGRAM, "--target-dir"])
        .arg(target);
    let status = cargo.status().map_err(|error| format!("cannot run cargo: {error}"))?;
    if status.success() { Ok(()) } else { Err("the copy with the planted faults does not build".into()) }
}

/// The number of the kernel that failed, and how.
fn catch(output: &Output) -> Option<(u64, &str)> {
    let line = str::from_utf8(&output.stdout).ok()?.lines().next()?.strip_prefix("FAILED kernel ")?;
    Some((line.split_once(' ')?.0.parse().ok()?, line.split_once(": ")?.1))
}

/// Whether each fault fails within that many kernels, and the copy passes without any.
pub fn all_are_caught(seed: u64, kernels: u64, jobs: u64) -> Result<bool> {
    let own = env::current_exe()?;
    let target = own.ancestors().nth(2).ok_or("this program is not in a target folder")?;
    build(target)?;
    let run = |fault: &str, kernels: u64| {
        let mut program = Command::new(target.join("release").join(PROGRAM));
        program
            .args([format!("--seed={seed}"), format!("--kernels={kernels}"), format!("--jobs={jobs}")])
            .env(VARIABLE, fault)
            .output()
    };
    let (mut caught, mut needed) = (0, 1);
    for (number, fault) in FAULTS.iter().enumerate() {
        match catch(&run(&number.to_string(), kernels)?) {
            Some((kernel, how)) => {
                println!("caught by kernel {kernel:6}: {} ({how})", fault.name);
                (caught, needed) = (caught + 1, needed.max(kernel + 1));
            }
            None => println!("NOT CAUGHT by {kernels} kernels: {}", fault.name),
        }
    }
    let control = run("none", needed)?;
    if !control.status.success() {
        println!("with no fault planted:\n{}", String::from_utf8_lossy(&control.stdout));
    }
    println!("{caught} of {} planted faults were caught, within {needed} kernels of seed {seed}", FAULTS.len());
    Ok(caught == FAULTS.len() && control.status.success())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_fault_still_fits_the_prover() -> Result {
        for (number, fault) in FAULTS.iter().enumerate() {
            let source = fs::read_to_string(repository().join("runtime/ir/src").join(fault.file))?;
            assert!(planted(fault.file, &source)?.contains(&format!("is_planted({number})")), "{}", fault.name);
        }
        assert!(planted(FAULTS[0].file, "fn rewritten() {}").is_err());
        Ok(())
    }
}
