//! Settings as people type them.

use crate::installation::{Installation, backend, fixture};
use serde_json::json;

#[test]
fn case_spaces_and_quotes_do_not_matter() {
    let mut installation = Installation::new();
    let plugin = installation.add("My Plugins", "talking", &fixture("talking"));
    installation.set("EINKORN_PLUGIN_PATH", format!(" {} : ", installation.folder("My Plugins").display()));
    installation.set("EINKORN_BACKEND", "\"TALKING : 0\"\r");
    installation.set("EINKORN_NUM_THREADS", " ");
    installation.set("KOKKOS_NUM_THREADS", " 3 ");
    installation.set("EINKORN_ISA", "Baseline ");
    installation.set("EINKORN_JIT", " OFF");
    installation.set("EINKORN_PROFILE", "OFF");
    let report = installation.json();
    assert_eq!(report["auto"]["backend"], "talking", "{report:#}");
    assert_eq!(backend(&report, "talking")["path"], json!(plugin));
    let host = &backend(&report, "threads")["configuration"];
    assert_eq!(host["threads"], json!("3"));
    assert!(host["vector code"].as_str().unwrap().ends_with("EINKORN_JIT is off"), "{host}");
    assert!(host["compiler"].as_str().unwrap().ends_with("the baseline instruction set"), "{host}");
}

#[test]
fn a_cap_of_avx_512_is_no_cap() {
    let mut installation = Installation::new();
    let compiler =
        |installation: &Installation| backend(&installation.json(), "serial")["configuration"]["compiler"].clone();
    installation.set("EINKORN_ISA", "avx2");
    let expected = compiler(&installation);
    for cap in ["AVX512", ""] {
        installation.set("EINKORN_ISA", cap);
        assert_eq!(compiler(&installation), expected);
    }
}

#[test]
fn vector_code_without_its_llvm_is_an_error_that_names_the_file() {
    let mut installation = Installation::new();
    installation.set("EINKORN_LLVM", "no-such-llvm.so");
    assert!(backend(&installation.json(), "serial")["configuration"]["compiler"].is_string());
    installation.set("EINKORN_JIT", "on");
    let report = installation.json().to_string();
    assert!(report.contains("EINKORN_JIT is on, but cannot load LLVM from no-such-llvm.so"), "{report}");
}

#[test]
fn an_unknown_variable_is_shown_with_the_nearest_setting() {
    let mistakes = [
        ("EINKORN_BACKNED", "EINKORN_BACKEND"),
        ("EINKORN_CACHE", "EINKORN_CACHE_DIR"),
        ("EINKORN_DEVICE", "EINKORN_DEVICE_ID"),
        ("EINKORN_THREADS", "EINKORN_NUM_THREADS"),
        ("einkorn_isa", "EINKORN_ISA"),
    ];
    let mut installation = Installation::new();
    installation.set("EINKORN_PROFILE", "0");
    for (name, _) in mistakes {
        installation.set(name, "1");
    }
    let expected = mistakes.map(|(name, nearest)| json!({ "name": name, "nearest": nearest }));
    assert_eq!(installation.json()["unknown_variables"], json!(expected));
    let text = installation.text(&[]);
    assert!(text.lines().any(|line| line.starts_with("EINKORN_BACKNED ") && line.ends_with(" EINKORN_BACKEND")));
}
