//! `cargo xtask api`.

use crate::workspace::Workspace;
use anyhow::{Context, Result, ensure};
use std::collections::BTreeSet;
use xshell::cmd;

/// The crates that promise a stable API.
pub const STABLE_CRATES: [&str; 4] = ["einkorn", "einkorn-abi", "einkorn-ir", "einkorn-mpi"];

/// Traits that the compiler implements and no program can name.
const UNSTABLE_TRAITS: [&str; 3] =
    ["core::marker::Freeze for", "core::marker::UnsafeUnpin for", "core::marker::StructuralPartialEq for"];

pub fn run(workspace: &Workspace, only_check: bool, crates: &[String]) -> Result<()> {
    let shell = &workspace.shell;
    let crates =
        Vec::from_iter(STABLE_CRATES.into_iter().filter(|&name| crates.is_empty() || crates.contains(&name.into())));
    // The flags are given here, and not in the script, so that cargo does not take HTML that it made earlier for JSON.
    cmd!(shell, "cargo doc --no-deps --all-features")
        .args(crates.iter().flat_map(|name| ["--package", name]))
        .env("RUSTDOC", workspace.root.join("tools/xtask/unstable-rustdoc"))
        .env("RUSTDOCFLAGS", "-Zunstable-options --output-format=json")
        .run()?;

    let mut changed = Vec::new();
    for name in crates {
        let (path, now) = (format!("api/{name}.txt"), describe(workspace, name)?);
        let before = if shell.path_exists(&path) { shell.read_file(&path)? } else { String::new() };
        if before == now {
            continue;
        }
        println!("{path}");
        let [old, new] = [&before, &now].map(|text| BTreeSet::from_iter(text.lines()));
        old.difference(&new).for_each(|line| println!("- {line}"));
        new.difference(&old).for_each(|line| println!("+ {line}"));
        if only_check {
            changed.push(name);
        } else {
            shell.write_file(path, now)?;
        }
    }
    ensure!(
        changed.is_empty(),
        "the API of {} has changed. A line with `-` breaks users; if there is none, run `cargo xtask api`",
        changed.join(", ")
    );
    Ok(())
}

/// One line for each public item.
fn describe(workspace: &Workspace, name: &str) -> Result<String> {
    let json = workspace.target.join("doc").join(format!("{}.json", name.replace('-', "_")));
    let api = public_api::Builder::from_rustdoc_json(json).omit_blanket_impls(true).build();
    let api = api.with_context(|| format!("cannot read the API of {name}; this needs the rustdoc of Rust 1.95"))?;
    let lines = api.items().map(|item| format!("{item}\n"));
    Ok(lines.filter(|line| !UNSTABLE_TRAITS.iter().any(|name| line.contains(name))).collect())
}
