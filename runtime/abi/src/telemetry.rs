//! Carries a plugin's `tracing` events and spans to the host's subscriber, as each library has its own dispatcher.

use abi_stable::StableAbi;
use abi_stable::std_types::RStr;
use std::fmt::{self, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use tracing::field::{Field, Visit};
use tracing::level_filters::LevelFilter;
use tracing::span::{Attributes, Id, Record};
use tracing::subscriber::Interest;
use tracing::{Event, Level, Metadata, Span, Subscriber};

const TARGET: &str = "einkorn::backend";
const LEVELS: [Level; 5] = [Level::ERROR, Level::WARN, Level::INFO, Level::DEBUG, Level::TRACE];

/// The host's subscriber. A level is a position in `LEVELS`, and a span is a number other than 0.
#[derive(Clone, Copy, StableAbi)]
#[repr(C)]
pub struct Telemetry {
    enabled: extern "C" fn(level: u8) -> bool,
    event: extern "C" fn(level: u8, source: RStr<'_>, text: RStr<'_>),
    open_span: extern "C" fn(name: RStr<'_>, text: RStr<'_>) -> u64,
    change_span: unsafe extern "C" fn(span: u64, change: Change),
}

#[derive(Clone, Copy, StableAbi)]
#[repr(u8)]
enum Change {
    Enter,
    Exit,
    Retain,
    Release,
}

impl Telemetry {
    pub(crate) const HOST: Self = Self { enabled, event, open_span, change_span };
}

/// A subscriber that panics must not unwind into the plugin.
fn contained<T: Default>(call: impl FnOnce() -> T) -> T {
    catch_unwind(AssertUnwindSafe(call)).unwrap_or_default()
}

extern "C" fn enabled(level: u8) -> bool {
    LEVELS.get(usize::from(level)).is_some_and(|level| *level <= LevelFilter::current())
}

extern "C" fn event(level: u8, source: RStr<'_>, text: RStr<'_>) {
    contained(|| match level {
        0 => tracing::error!(target: TARGET, %source, "{text}"),
        1 => tracing::warn!(target: TARGET, %source, "{text}"),
        2 => tracing::info!(target: TARGET, %source, "{text}"),
        3 => tracing::debug!(target: TARGET, %source, "{text}"),
        _ => tracing::trace!(target: TARGET, %source, "{text}"),
    });
}

extern "C" fn open_span(name: RStr<'_>, text: RStr<'_>) -> u64 {
    // A span's name is static, so only the one that Einkorn documents keeps its own.
    let span = contained(|| match name.as_str() {
        "compile" => Some(tracing::debug_span!(target: TARGET, "compile", fields = %text)),
        _ => Some(tracing::debug_span!(target: TARGET, "backend", %name, fields = %text)),
    });
    std::sync::Arc::into_raw(std::sync::Arc::new(span.unwrap_or_else(Span::none))) as u64
}

/// # Safety
///
/// `span` came from `open_span`, and has been released no more often than retained.
unsafe extern "C" fn change_span(span: u64, change: Change) {
    let span = span as *const Span;
    // SAFETY: the pointer holds a count of its `Arc`, as the caller promises.
    contained(|| unsafe {
        match change {
            Change::Enter => _ = (*span).with_subscriber(|(id, subscriber)| subscriber.enter(id)),
            Change::Exit => _ = (*span).with_subscriber(|(id, subscriber)| subscriber.exit(id)),
            Change::Retain => std::sync::Arc::increment_strong_count(span),
            Change::Release => std::sync::Arc::decrement_strong_count(span),
        }
    });
}

/// Runs in the plugin, once it is loaded.
pub(crate) extern "C" fn attach(host: Telemetry) {
    // This fails only if the plugin was loaded twice or has set a subscriber of its own.
    _ = tracing::subscriber::set_global_default(host);
}

fn position(level: &Level) -> u8 {
    LEVELS.iter().take_while(|other| *other != level).count() as u8
}

#[derive(Default)]
struct Fields(String);

impl Visit for Fields {
    fn record_debug(&mut self, field: &Field, value: &dyn fmt::Debug) {
        let gap = if self.0.is_empty() { "" } else { " " };
        _ = match field.name() {
            "message" => write!(self.0, "{gap}{value:?}"),
            name => write!(self.0, "{gap}{name}={value:?}"),
        };
    }
}

impl Telemetry {
    fn change(&self, span: &Id, change: Change) {
        // SAFETY: `tracing` passes only ids from `new_span`, and closes each once for every handle to it.
        unsafe { (self.change_span)(span.into_u64(), change) }
    }
}

impl Subscriber for Telemetry {
    fn register_callsite(&self, _: &'static Metadata<'static>) -> Interest {
        // The host may set its subscriber later.
        Interest::sometimes()
    }

    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        (self.enabled)(position(metadata.level()))
    }

    fn new_span(&self, span: &Attributes<'_>) -> Id {
        let mut fields = Fields::default();
        span.record(&mut fields);
        Id::from_u64((self.open_span)(span.metadata().name().into(), fields.0.as_str().into()))
    }

    fn record(&self, _: &Id, _: &Record<'_>) {}

    fn record_follows_from(&self, _: &Id, _: &Id) {}

    fn event(&self, event: &Event<'_>) {
        let mut fields = Fields::default();
        event.record(&mut fields);
        (self.event)(position(event.metadata().level()), event.metadata().target().into(), fields.0.as_str().into());
    }

    fn enter(&self, span: &Id) {
        self.change(span, Change::Enter);
    }

    fn exit(&self, span: &Id) {
        self.change(span, Change::Exit);
    }

    fn clone_span(&self, span: &Id) -> Id {
        self.change(span, Change::Retain);
        span.clone()
    }

    fn try_close(&self, span: Id) -> bool {
        self.change(&span, Change::Release);
        false
    }
}
