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
    let paths = order.map(|folder| installation.add(folder, "talking", &fixture("talking")));
    for (position, path) in paths.iter().enumerate() {
        let report = installation.json();
        assert_eq!(report["folders"], json!(folders));
        assert_eq!(names(&report), ["serial", "talking", "threads"]);
        assert_eq!(backend(&report, "talking")["path"], json!(path));
        assert_eq!(backend(&report, "talking")["shadows"], json!(paths[position + 1..]));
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
fn a_file_that_the_user_chose_beats_the_built_in_backend() {
    let mut installation = Installation::new();
    installation.set("EINKORN_PLUGIN_PATH", installation.folder("chosen"));
    for (folder, name) in [("chosen", "serial"), ("bin", "threads")] {
        let path = installation.add(folder, name, &real_plugin(name));
        let report = installation.json();
        assert_eq!(names(&report), ["serial", "threads"]);
        let entry = backend(&report, name);
        assert_eq!((&entry["path"], &entry["available"]), (&json!(path), &json!(true)));
    }
}

/// The user of a prefix names its folder for the sake of the GPU plugins, so that is no choice either.
#[test]
fn an_installed_file_never_beats_the_built_in_backend() {
    let mut installation = Installation::new();
    let folders = ["prefix/lib/einkorn", "lib/einkorn", "data/einkorn"];
    let leftovers =
        ["serial", "threads"].map(|name| (name, folders.map(|at| installation.add(at, name, &real_plugin(name)))));
    for listed in [&folders[..1], &folders] {
        let listed = std::env::join_paths(listed.iter().map(|folder| installation.folder(folder))).unwrap();
        installation.set("EINKORN_PLUGIN_PATH", listed);
        let (report, text) = (installation.json(), installation.text(&[]));
        for (name, files) in &leftovers {
            let entry = backend(&report, name);
            assert_eq!((&entry["path"], &entry["shadows"]), (&Value::Null, &json!(files)));
            assert!(files.iter().all(|file| text.contains(&format!("It shadows {}", file.display()))), "{text}");
        }
    }
}

#[test]
fn each_backend_has_its_version_if_it_states_one() {
    let installation = Installation::new();
    let talking = installation.add("bin", "talking", &fixture("talking"));
    installation.add("bin", "frozen", &fixture("frozen"));
    installation.add("bin", "backwards", &fixture("later"));
    let (report, own) = (installation.json(), env!("CARGO_PKG_VERSION"));
    assert_eq!(["serial", "talking"].map(|name| &backend(&report, name)["version"]), [own; 2]);
    let frozen = backend(&report, "frozen");
    assert_eq!((&frozen["version"], &frozen["available"]), (&Value::Null, &json!(true)));
    assert_eq!(backend(&report, "backwards")["abi_version"], "1.999.0");
    assert!(installation.text(&[]).contains(&format!("talking is {}, version {own}, ABI 1.", talking.display())));
}
