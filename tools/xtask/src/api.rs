//! `cargo xtask api`.

use crate::workspace::Workspace;
use anyhow::{Context, Result, ensure};
use std::collections::{BTreeSet, HashMap, HashSet};
use xshell::cmd;

/// The crates that promise a stable API.
pub const STABLE_CRATES: [&str; 4] = ["einkorn", "einkorn-abi", "einkorn-ir", "einkorn-mpi"];

/// Traits that are no part of the API: the compiler's unstable ones, and those that carry types across the ABI.
const INTERNAL_TRAITS: [&str; 5] =
    ["::Freeze", "::UnsafeUnpin", "::StructuralPartialEq", "::StableAbi", "::GetStaticEquivalent_"];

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
        let [old, new] = [&before, &now].map(|text| BTreeSet::from_iter(text.lines()));
        if old == new {
            continue;
        }
        println!("{path}");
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
        "the API of {} has changed. A removed line or a new required method breaks users; otherwise run `cargo xtask api`",
        changed.join(", ")
    );
    Ok(())
}

/// One line for each public item.
fn describe(workspace: &Workspace, name: &str) -> Result<String> {
    let json = workspace.target.join("doc").join(format!("{}.json", name.replace('-', "_")));
    let api = public_api::Builder::from_rustdoc_json(json).omit_blanket_impls(true).build();
    let api = api.with_context(|| format!("cannot read the API of {name}; this needs the rustdoc of Rust 1.95"))?;
    let text_of: HashMap<_, _> = api.items().map(|item| (item.id(), item.to_string())).collect();
    let implemented_trait = |line: &str| Some(line.strip_prefix("impl")?.split_once(" for ")?.0.to_owned());
    let is_internal = |name: &str| INTERNAL_TRAITS.iter().any(|internal| name.ends_with(internal));

    let mut seen = HashSet::new();
    let lines = api.items().filter_map(|item| {
        let line = item.to_string();
        let parent = item.parent_id().and_then(|parent| implemented_trait(text_of.get(&parent)?));
        let matters = match (implemented_trait(&line), parent) {
            (Some(name), _) => !is_internal(&name),
            // A trait fixes the signatures of its functions, so only its types are an implementation's choice.
            (None, Some(name)) => !is_internal(&name) && line.starts_with("pub type"),
            (None, None) => true,
        };
        // An item's members come again under each of its names.
        (matters && seen.insert(line.clone())).then(|| line + "\n")
    });
    Ok(lines.collect())
}
