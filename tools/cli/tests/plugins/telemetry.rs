//! Spans and events reach the host's subscriber, though each plugin has a `tracing` of its own.

use crate::installation::{fixture, real_backends, real_plugin};
use einkorn::prelude::*;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};
use tracing_subscriber::fmt::format::FmtSpan;

/// What the process's subscriber has written: each event, and each span as it closes.
static LOG: LazyLock<PathBuf> = LazyLock::new(|| {
    let log = Path::new(env!("CARGO_TARGET_TMPDIR")).join("telemetry.log");
    let subscriber = tracing_subscriber::fmt().with_max_level(tracing::Level::DEBUG).with_span_events(FmtSpan::CLOSE);
    subscriber.with_writer(Arc::new(File::create(&log).unwrap())).init();
    log
});

fn open(path: &Path) -> einkorn::Result<Space> {
    LazyLock::force(&LOG);
    // SAFETY: the file is a plugin that this workspace built.
    unsafe { Space::open_plugin(path, 0) }
}

#[track_caller]
fn assert_logged(parts: &[&str]) {
    let log = fs::read_to_string(&*LOG).unwrap();
    assert!(log.lines().any(|line| parts.iter().all(|part| line.contains(part))), "no line has {parts:?} in:\n{log}");
}

#[test]
fn a_plugins_event_arrives_with_its_level_fields_and_span() {
    open(&fixture("talking")).unwrap();
    assert_logged(&["WARN", "compile{", "warm-up", "hello from the plugin", "answer=42"]);
}

#[test]
fn launches_copies_fences_and_compiles_have_spans() -> einkorn::Result<()> {
    let spaces: Vec<_> = real_backends().into_iter().filter_map(|name| open(&real_plugin(name)).ok()).collect();
    assert!(spaces.len() >= 2, "the host plugins always open");
    for space in spaces {
        let name = space.backend();
        let mut view = View::<u32, 1>::zeros(&space, &format!("numbers on {name}"), [3])?;
        space.parallel_for("count", 0..3, kernel!(|i| view[i] = i as u32))?;
        space.fence()?;
        assert_eq!(view.to_vec()?, [0, 1, 2]);

        let launch = format!("launch{{kernel=\"count\" backend=\"{name}\"}}");
        assert_logged(&[&launch]);
        assert_logged(&[&format!("fence{{backend=\"{name}\"}}")]);
        assert_logged(&[&format!("copy{{from=\"numbers on {name}\"}}")]);
        if !space.limits().host_memory {
            assert_logged(&[&launch, "compile{"]);
        }
    }
    Ok(())
}
