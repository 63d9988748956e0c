//! `EINKORN_BACKEND` gives the backend it names, or an error. It never gives another.

use crate::installation::{Installation, assert_reason, fixture, plugin_file};
use serde_json::Value;

fn choice(name: &str) -> Value {
    let mut installation = Installation::new();
    installation.add("bin", "talking", &fixture("talking"));
    installation.add("bin", "panicking", &fixture("panicking"));
    installation.add("bin", "future", &fixture("future"));
    installation.set("EINKORN_BACKEND", name);
    installation.json()["auto"].take()
}

#[track_caller]
fn assert_fails(name: &str, parts: &[&str]) {
    let choice = choice(name);
    assert_eq!(choice["backend"], Value::Null);
    assert_reason(&choice["reason"], &[&["EINKORN_BACKEND"], parts].concat());
}

#[test]
fn a_named_backend_is_opened() {
    for (name, backend) in [("serial", "serial"), ("talking:0", "talking"), ("", "threads")] {
        assert_eq!(choice(name)["backend"], backend);
    }
}

#[test]
fn an_unknown_name_lists_the_known_ones_and_the_file_looked_for() {
    assert_fails("quantum", &["`quantum`", &plugin_file("quantum"), "EINKORN_PLUGIN_PATH", "talking", "threads"]);
}

#[test]
fn a_bad_device_number_is_quoted() {
    assert_fails("serial:7", &["no device 7"]);
    assert_fails("serial:first", &["`serial:first`"]);
}

#[test]
fn a_broken_backend_gives_its_reason() {
    assert_fails("panicking", &["`panicking`", "the driver fell over"]);
    assert_fails("future", &[&plugin_file("future"), "ABI version 2.0.0"]);
}

#[test]
fn a_bad_device_or_rank_names_its_variable() {
    for variable in ["EINKORN_DEVICE_ID", "KOKKOS_DEVICE_ID", "OMPI_COMM_WORLD_LOCAL_RANK", "SLURM_LOCALID"] {
        let mut installation = Installation::new();
        installation.set(variable, "-1");
        assert_reason(&installation.json()["auto"]["reason"], &[variable, "`-1`"]);
    }
}

#[test]
fn our_device_number_comes_before_kokkoss() {
    let mut installation = Installation::new();
    installation.set("EINKORN_DEVICE_ID", "0");
    installation.set("KOKKOS_DEVICE_ID", "none");
    assert_eq!(installation.json()["auto"]["backend"], "threads");
}

#[test]
fn a_bad_setting_is_not_blamed_on_a_backend() {
    for variable in ["EINKORN_ISA", "EINKORN_JIT", "EINKORN_PROFILE"] {
        let mut installation = Installation::new();
        installation.set(variable, "banana");
        let reason = installation.json()["auto"]["reason"].take();
        assert_reason(&reason, &["banana"]);
        assert!(reason.as_str().is_some_and(|reason| reason.starts_with(variable)), "{reason}");
    }
}
