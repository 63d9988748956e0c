//! A bad plugin costs one line, and the other backends work.

use crate::installation::{Installation, assert_reason, backend, backends, fixture, plugin_file, real_plugin};
use serde_json::{Value, json};
use std::fs;

/// Installs `contents` as the plugin `name` beside a good one, and checks what every bad plugin must do.
fn report_with(name: &str, contents: &[u8], reason: &str) -> Value {
    let installation = Installation::new();
    let path = installation.folder("bin").join(plugin_file(name));
    fs::write(&path, contents).unwrap();
    installation.add("bin", "talking", &fixture("talking"));

    let text = installation.text(&[]);
    let lines: Vec<_> = text.lines().filter(|line| line.contains(path.to_str().unwrap())).collect();
    assert!(matches!(lines[..], [line] if line.contains(reason)), "no single line has the path and reason:\n{text}");

    let report = installation.json();
    for other in ["serial", "threads", "talking"] {
        assert_eq!(backend(&report, other)["available"], true, "{other}");
    }
    assert_eq!(report["auto"]["backend"], "threads");
    report
}

fn assert_rejected(contents: &[u8], reason: &str) {
    let report = report_with("bad", contents, reason);
    let [rejected] = &report["rejected"].as_array().unwrap()[..] else { panic!("{report:#}") };
    assert!(rejected["path"].as_str().unwrap().ends_with(&plugin_file("bad")));
    assert_reason(&rejected["reason"], &[reason]);
}

fn library(name: &str) -> Vec<u8> {
    fs::read(fixture(name)).unwrap()
}

#[test]
fn empty() {
    assert_rejected(b"", "empty");
}

#[test]
fn garbage() {
    assert_rejected(&b"not machine code\n".repeat(500), "not a library");
}

#[test]
fn truncated() {
    let whole = library("talking");
    for len in [20, 4096, whole.len() / 20, whole.len() / 2] {
        assert_rejected(&whole[..len], "truncated");
    }
}

#[test]
fn foreign_library() {
    assert_rejected(&library("foreign"), "exports no Einkorn backend");
}

#[test]
fn wrong_abi_version() {
    assert_rejected(&library("future"), "ABI version 2.0.0");
}

#[test]
fn named_after_another_backend() {
    assert_rejected(&library("talking"), &plugin_file("talking"));
}

#[test]
fn panics_on_opening() {
    let report = report_with("panicking", &library("panicking"), "the driver fell over");
    let entry = backend(&report, "panicking");
    assert_eq!(entry["available"], false);
    assert_reason(&entry["reason"], &["panicked", "the driver fell over"]);
}

#[test]
fn a_damaged_plugin_does_not_give_way_to_a_later_copy_or_to_the_built_in_backend() {
    for (name, whole) in [("talking", fixture("talking")), ("threads", real_plugin("threads"))] {
        let mut installation = Installation::new();
        let damaged = installation.folder("chosen").join(plugin_file(name));
        fs::write(&damaged, &fs::read(&whole).unwrap()[..4096]).unwrap();
        let later = installation.add("bin", name, &whole);
        installation.set("EINKORN_PLUGIN_PATH", installation.folder("chosen"));
        installation.set("EINKORN_BACKEND", name);
        let report = installation.json();
        assert!(backends(&report).iter().all(|entry| entry["name"] != name), "{report:#}");
        assert_reason(&report["auto"]["reason"], &[damaged.to_str().unwrap(), "truncated"]);
        assert_eq!(report["rejected"][0]["shadows"], json!([later]));
        assert_eq!(backend(&report, "serial")["available"], true);
    }
}

#[test]
fn a_damaged_leftover_is_reported_and_does_no_harm() {
    let installation = Installation::new();
    let leftover = installation.folder("data/einkorn").join(plugin_file("threads"));
    fs::write(&leftover, "").unwrap();
    let report = installation.json();
    assert_eq!((&report["auto"]["backend"], &report["rejected"][0]["path"]), (&json!("threads"), &json!(leftover)));
}
