//! The report as JSON. Scripts depend on these keys, so they are only ever added to.

use crate::variables::{self, Unknown};
use einkorn::{AtomicRoute, BackendReport, Discovery, RejectedFile, Space};
use serde_json::{Map, Value, json};
use std::fmt::Debug;
use std::path::{Path, PathBuf};

pub fn report(discovery: &Discovery, auto: &einkorn::Result<Space>, verbose: bool) -> Value {
    let rejected = |file: &RejectedFile| json!({ "path": file.path.to_string_lossy(), "reason": file.reason, "shadows": paths(&file.shadows) });
    let unknown = |variable: &Unknown| json!({ "name": variable.name, "nearest": variable.nearest });
    json!({
        "backends": Value::from_iter(discovery.backends.iter().map(|report| backend(report, verbose))),
        "rejected": Value::from_iter(discovery.rejected.iter().map(rejected)),
        "folders": paths(&discovery.folders),
        "unknown_variables": Value::from_iter(variables::unknown().iter().map(unknown)),
        "auto": { "backend": auto.as_ref().ok().map(Space::backend), "reason": reason(auto) },
    })
}

fn backend(report: &BackendReport, verbose: bool) -> Value {
    let space = report.space.as_ref().ok();
    let devices = report.devices.iter().map(|device| json!({ "name": device.name, "kind": lowercase(&device.kind) }));
    let mut entry = json!({
        "name": report.name,
        "available": space.is_some(),
        "path": report.path.as_deref().map(Path::to_string_lossy),
        "version": report.version,
        "abi_version": report.abi_version,
        "shadows": paths(&report.shadows),
        "reason": reason(&report.space),
        "devices": Value::from_iter(devices),
        "configuration": space.map(|space| configuration(space, verbose)),
    });
    if verbose {
        entry["atomics"] = space.iter().flat_map(|space| space.atomic_routes()).map(atomic_route).collect();
    }
    entry
}

fn configuration(space: &Space, verbose: bool) -> Map<String, Value> {
    space.configuration().facts(verbose).map(|(key, value)| (key.to_owned(), value.into())).collect()
}

fn atomic_route(route: AtomicRoute) -> Value {
    json!({
        "operation": route.operation,
        "element": route.element,
        "memory": route.memory,
        "route": lowercase(&route.kind),
        "reason": route.reason,
    })
}

fn paths(paths: &[PathBuf]) -> Value {
    paths.iter().map(|path| path.to_string_lossy()).collect()
}

fn reason(space: &einkorn::Result<Space>) -> Option<String> {
    space.as_ref().err().map(ToString::to_string)
}

fn lowercase(variant: &impl Debug) -> String {
    format!("{variant:?}").to_lowercase()
}
