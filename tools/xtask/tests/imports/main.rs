//! Imports run one way: in no crate do modules with the same parent import from each other in a circle.
//!
//! An import counts against the module that defines the item, whatever re-exports lie between. Only paths are seen, so
//! the call of a method does not count.

mod cycles;
mod modules;

use cycles::cycles;
use modules::Crate;
use std::path::{Path, PathBuf};
use std::process::Command;

/// The root file of every library, program, example and test in the workspace.
fn roots() -> Vec<PathBuf> {
    let output = Command::new(env!("CARGO")).args(["metadata", "--no-deps", "--format-version=1"]).output().unwrap();
    let metadata: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    let targets = metadata["packages"].as_array().unwrap().iter().flat_map(|p| p["targets"].as_array().unwrap());
    targets.map(|target| target["src_path"].as_str().unwrap().into()).collect()
}

#[test]
fn no_crate_has_a_cycle() {
    let (roots, mut found) = (roots(), String::new());
    assert!(roots.iter().any(|root| root.ends_with("runtime/src/lib.rs")));
    for root in roots {
        found.extend(cycles(&Crate::read(&root)).iter().map(|cycle| format!("{}: {cycle}\n", root.display())));
    }
    assert!(found.is_empty(), "these imports run in a circle:\n{found}");
}

fn cycles_in(source: &str) -> Vec<String> {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path().join("lib.rs");
    std::fs::write(&root, source).unwrap();
    cycles(&Crate::read(&root)).into_iter().collect()
}

#[test]
fn a_cycle_is_found_however_it_is_written() {
    let with = |low: &str| {
        cycles_in(&format!(
            "pub use high::{{Item as Renamed, Made}};
             mod prelude {{ pub use crate::high::*; }}
             mod high {{ mod inner {{ pub struct Item(crate::middle::Item); make!(Made); }} pub use inner::{{Item, Made}}; }}
             mod middle {{ pub struct Item(super::low::Item); }}
             mod low {{ pub struct Item; {low} }}"
        ))
    };
    for harmless in ["", "use std::fmt::{self, Debug};", "#[cfg(test)] mod tests { use crate::Renamed; }"] {
        assert_eq!(with(harmless), [""; 0], "{harmless}");
    }
    for upward in [
        "use crate::high::Item as Other;",
        "use crate::{low, high::{self}};",
        "use super::Renamed;",
        "use crate::Made;",
        "use crate::prelude::Made;",
        "use crate::*; fn f(_: Renamed) {}",
        "fn f() { let _ = Vec::<crate::Renamed>::new(); }",
        "fn f() { use crate::high; }",
        "macro_rules! m { () => { [$crate::Renamed::new()] } }",
        "mod nested { impl super::super::Renamed {} }",
    ] {
        let found = with(upward);
        assert!(found.len() == 1 && found[0].contains("`middle` uses `super::low::Item`"), "{upward}: {found:?}");
    }
}

#[test]
fn a_cycle_inside_a_module_is_found() {
    let source =
        "mod outer { use a::A; use b::B; mod a { pub struct A(super::B); } mod b { pub struct B(super::A); } }";
    let cycle = "`outer::a` uses `super::B` of `outer::b`, and `outer::b` uses `super::A` of `outer::a`";
    assert_eq!(cycles_in(source), [cycle]);
}

#[test]
fn a_cycle_planted_in_the_runtime_is_found() {
    let mut runtime = Crate::read(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../../runtime/src/lib.rs"));
    let errors = runtime.modules.get_mut(&["error".to_owned()][..]).unwrap();
    errors.mentioned.insert(["crate", "prelude", "View"].map(String::from).into());
    assert!(
        cycles(&runtime).iter().any(|cycle| cycle.contains("`error` uses `crate::prelude::View` of `view::owned`"))
    );
}
