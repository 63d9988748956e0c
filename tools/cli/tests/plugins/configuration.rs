//! What each backend says about its device.

use crate::installation::{Installation, assert_reason, backend, backends, real_backends, real_plugin};
use serde_json::Value;
use std::collections::HashSet;

fn complete_installation() -> Installation {
    let installation = Installation::new();
    for name in real_backends() {
        installation.add("bin", name, &real_plugin(name));
    }
    installation
}

/// The keys and values printed for a backend's first device.
fn facts<'a>(text: &'a str, name: &str) -> Vec<(&'a str, &'a str)> {
    let parse = |block: &'a str| -> Vec<_> {
        block.lines().filter_map(|line| line.split_once("  ")).map(|(key, value)| (key, value.trim())).collect()
    };
    let id = format!("{name}:0");
    let found = text.split("\n\n").map(parse).find(|facts| facts.first() == Some(&("backend", &id)));
    found.unwrap_or_else(|| panic!("nothing on {name} in:\n{text}"))
}

#[test]
fn every_available_backend_describes_its_device_with_no_key_twice() {
    let installation = complete_installation();
    let (report, brief, verbose) = (installation.json(), installation.text(&[]), installation.text(&["--verbose"]));
    assert_eq!(backends(&report).len(), real_backends().len(), "{report:#}");
    assert_eq!(backend(&report, "threads")["available"], true);
    for entry in backends(&report).iter().filter(|entry| entry["available"] == true) {
        let name = entry["name"].as_str().unwrap();
        let [brief, verbose] = [&brief, &verbose].map(|text| {
            let facts = facts(text, name);
            assert!(facts.contains(&("device", entry["devices"][0]["name"].as_str().unwrap())), "{facts:?}");
            let keys: HashSet<_> = facts.iter().map(|&(key, _)| key).collect();
            assert_eq!(keys.len(), facts.len(), "{name} repeats a key: {facts:?}");
            keys
        });
        let driver = (entry["devices"][0]["kind"] != "host").then_some("driver");
        for key in ["compiler", "memory", "team size", "scratch", "types"].into_iter().chain(driver) {
            assert!(brief.contains(key), "{name} lacks `{key}`");
        }
        assert!(brief.is_subset(&verbose) && brief.len() < verbose.len(), "{name}");
        assert_eq!(brief, entry["configuration"].as_object().unwrap().keys().map(String::as_str).collect());
    }
}

#[test]
fn a_rerouted_atomic_operation_is_shown_with_the_cause() {
    let mut installation = Installation::new();
    installation.set("EINKORN_ATOMICS", "add.u32.global=fallback");
    assert!(installation.text(&["--verbose"]).contains("add on u32 in global: fallback (set by EINKORN_ATOMICS)"));

    let report: Value = serde_json::from_str(&installation.text(&["--verbose", "--json"])).unwrap();
    let routes = backend(&report, "threads")["atomics"].as_array().unwrap();
    let changed: Vec<_> = routes.iter().filter(|route| route["reason"] == "set by EINKORN_ATOMICS").collect();
    let [route] = changed[..] else { panic!("{changed:?}") };
    let fields = ["operation", "element", "memory", "route"].map(|key| route[key].as_str().unwrap());
    assert_eq!(fields, ["add", "u32", "global", "fallback"]);
}

#[test]
fn the_thread_count_is_the_one_set() {
    let mut installation = Installation::new();
    installation.set("EINKORN_NUM_THREADS", "3");
    assert_eq!(backend(&installation.json(), "threads")["configuration"]["threads"], "3");
    installation.set("EINKORN_NUM_THREADS", "many");
    assert_reason(&backend(&installation.json(), "threads")["reason"], &["EINKORN_NUM_THREADS", "many"]);
}
