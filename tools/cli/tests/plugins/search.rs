//! Where plugins are looked for, and which of two with one name wins.

use crate::installation::{Installation, backend, backends, fixture, real_plugin};
use serde_json::{Value, json};
use std::fs;

fn names(report: &Value) -> Vec<&str> {
    backends(report).iter().map(|entry| entry["name"].as_str().unwrap()).collect()
}

#[test]
fn with_no_plugin_the_host_backends_are_built_in() {
    let report = Installation::new().json();
    assert_eq!(names(&report), ["serial", "threads"]);
    assert!(backends(&report).iter().all(|entry| entry["available"] == true && entry["path"].is_null()));
    assert_eq!(report["auto"]["backend"], "threads");
}

#[test]
fn the_earliest_folder_wins() {
    let order = ["first", "second", "bin", "lib/einkorn", "data/einkorn"];
    let mut installation = Installation::new();
    let folders = order.map(|name| installation.folder(name));
    installation.set("EINKORN_PLUGIN_PATH", std::env::join_paths(&folders[..2]).unwrap());
    for path in order.map(|folder| installation.add(folder, "talking", &fixture("talking"))) {
        let report = installation.json();
        assert_eq!(report["folders"], json!(folders));
        assert_eq!(names(&report), ["serial", "talking", "threads"]);
        assert_eq!(backend(&report, "talking")["path"], json!(path));
        fs::remove_file(path).unwrap();
    }
}

#[test]
fn the_working_directory_is_never_searched() {
    let mut installation = Installation::new();
    installation.add("work", "talking", &fixture("talking"));
    assert_eq!(names(&installation.json()), ["serial", "threads"]);
    // To a shell, an empty entry of a search path means the working directory.
    for list in ["", ":", "/nowhere:"] {
        installation.set("EINKORN_PLUGIN_PATH", list);
        assert_eq!(names(&installation.json()), ["serial", "threads"], "with {list:?}");
    }
}

#[test]
fn only_files_named_like_a_backend_are_opened() {
    let installation = Installation::new();
    for name in ["libother.so", "libeinkorn_backend_old.so.bak", "libeinkorn_backend_cuda.d"] {
        fs::write(installation.folder("bin").join(name), "garbage").unwrap();
    }
    assert_eq!(installation.json()["rejected"], json!([]));
}

#[test]
fn a_plugin_file_beats_the_built_in_backend() {
    let installation = Installation::new();
    let paths = ["serial", "threads"].map(|name| (name, installation.add("lib/einkorn", name, &real_plugin(name))));
    let report = installation.json();
    assert_eq!(names(&report), ["serial", "threads"]);
    for (name, path) in paths {
        assert_eq!(
            (&backend(&report, name)["path"], &backend(&report, name)["available"]),
            (&json!(path), &json!(true))
        );
    }
}
