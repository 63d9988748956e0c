//! What a space says about its device.

use super::Space;
use crate::instruction_set;
use crate::jit::{self, Policy};
use einkorn_abi::{AtomicTable, Fact, RouteKind};
use einkorn_ir::Scalar;
use std::fmt;
use std::path::Path;

/// What a space can do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// Whether views are in host memory, where they can be indexed and borrowed as slices.
    pub host_memory: bool,
    /// Whether kernels can use `f64`.
    pub has_f64: bool,
    /// Whether kernels can use 64-bit integers. If not, their `usize` has 32 bits.
    pub has_i64: bool,
    /// The most threads times lanes in a team.
    pub max_team_size: usize,
    /// The most vector lanes of one thread.
    pub max_lanes: usize,
    /// A kernel whose [`Scratch::new`](crate::Scratch::new) views add up to at most this always launches.
    pub scratch_bytes: usize,
    /// The same for [`Scratch::large`](crate::Scratch::large).
    pub large_scratch_bytes: usize,
    /// The largest view.
    pub max_allocation_bytes: usize,
}

/// How a device carries out an atomic operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum AtomicKind {
    /// With its own instruction.
    Native,
    /// With a compare-and-swap loop.
    Fallback,
    /// Not at all: a kernel that uses it is refused.
    Unsupported,
}

/// How one atomic operation on one type in one kind of memory is carried out. The names are those of `EINKORN_ATOMICS`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct AtomicRoute {
    /// Such as `add` or `compare_exchange`.
    pub operation: String,
    /// Such as `f64`.
    pub element: String,
    /// `global` or `scratch`. Large scratch is global.
    pub memory: String,
    /// The route taken.
    pub kind: AtomicKind,
    /// Why it was chosen.
    pub reason: String,
}

/// A space's device, driver, compiler and limits. `{}` prints the brief form, and `{:#}` the verbose one.
#[derive(Clone, Debug)]
pub struct Configuration {
    facts: Vec<Fact>,
}

impl Configuration {
    /// Each key with its value. No key comes twice.
    pub fn facts(&self, verbose: bool) -> impl Iterator<Item = (&str, &str)> {
        self.facts.iter().filter(move |fact| verbose || !fact.is_verbose()).map(|fact| (fact.key(), fact.value()))
    }
}

impl fmt::Display for Configuration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = self.facts(f.alternate()).map(|(key, _)| key.chars().count()).max().unwrap_or(0);
        let lines: Vec<_> = self.facts(f.alternate()).map(|(key, value)| format!("{key:width$}  {value}")).collect();
        f.write_str(&lines.join("\n"))
    }
}

impl Space {
    /// The plugin file that provides this space, or `None` if the backend is built in.
    pub fn plugin_path(&self) -> Option<&'static Path> {
        self.device.path.as_deref()
    }

    /// What this space can do.
    pub fn limits(&self) -> Limits {
        let can = &self.device.capabilities;
        Limits {
            host_memory: can.host_memory,
            has_f64: can.has_f64,
            has_i64: can.has_i64,
            max_team_size: can.max_team_size as usize,
            max_lanes: can.max_lanes as usize,
            scratch_bytes: can.scratch_bytes as usize,
            large_scratch_bytes: can.large_scratch_bytes as usize,
            max_allocation_bytes: can.max_allocation_bytes as usize,
        }
    }

    /// The route of every atomic operation.
    pub fn atomic_routes(&self) -> Vec<AtomicRoute> {
        let describe = |(op, ty, memory)| {
            let route = self.device.space.atomic_route(op, ty, memory);
            let kind = match route.kind() {
                RouteKind::Native => AtomicKind::Native,
                RouteKind::Fallback => AtomicKind::Fallback,
                RouteKind::Unsupported => AtomicKind::Unsupported,
            };
            let (operation, element, memory) = (format!("{op}"), format!("{ty}"), format!("{memory}"));
            AtomicRoute { operation, element, memory, kind, reason: route.reason().to_owned() }
        };
        AtomicTable::entries().map(describe).collect()
    }

    /// Describes the device in use.
    pub fn configuration(&self) -> Configuration {
        let can = &self.device.capabilities;
        let types: Vec<_> = Scalar::ALL.iter().filter(|&&ty| can.supports(ty)).map(Scalar::to_string).collect();
        let mut facts = vec![Fact::brief("backend", format_args!("{}:{}", self.backend(), self.device.index))];
        let own = self.device.check_usable().and_then(|()| self.device.ask(|space| Ok(space.configuration())));
        facts.extend(own.unwrap_or_else(|error| vec![Fact::brief("error", error)]));
        if can.host_memory {
            let compiler = format!("{}, for {}", env!("EINKORN_RUSTC"), instruction_set::of_native_bodies());
            facts.extend([Fact::brief("compiler", compiler), Fact::brief("vector code", vector_code())]);
        }
        let verbose = |fact: Fact| Fact::verbose(fact.key(), fact.value());
        facts.extend([
            Fact::brief("team size", can.max_team_size),
            Fact::brief("vector lanes", can.max_lanes),
            Fact::bytes("scratch", can.scratch_bytes),
            Fact::brief("types", types.join(" ")),
            verbose(Fact::bytes("large scratch", can.large_scratch_bytes)),
            verbose(Fact::bytes("largest view", can.max_allocation_bytes)),
            Fact::verbose("default layout", if can.prefers_left { "left" } else { "right" }),
            Fact::verbose("plugin", self.plugin_path().map_or("built in".into(), Path::to_string_lossy)),
        ]);
        facts.extend(atomic_facts(&self.atomic_routes()));
        let mut seen = std::collections::HashSet::new();
        facts.retain(|fact| seen.insert(fact.key().to_owned()));
        Configuration { facts }
    }
}

/// Groups items by a key, in the order in which the keys first come.
fn grouped<K: PartialEq, V>(items: impl IntoIterator<Item = (K, V)>) -> Vec<(K, Vec<V>)> {
    let mut groups: Vec<(K, Vec<V>)> = Vec::new();
    for (key, value) in items {
        match groups.iter_mut().find(|(other, _)| *other == key) {
            Some((_, values)) => values.push(value),
            None => groups.push((key, vec![value])),
        }
    }
    groups
}

/// One line for each set of operations and types that share a route, in place of several hundred.
fn atomic_facts(routes: &[AtomicRoute]) -> Vec<Fact> {
    let by_memory = grouped(routes.iter().map(|r| ((&*r.operation, &*r.element, r.kind, &*r.reason), &*r.memory)));
    let by_type = grouped(by_memory.into_iter().map(|((op, ty, kind, why), memories)| ((op, kind, why, memories), ty)));
    let by_operation =
        grouped(by_type.into_iter().map(|((op, kind, why, memories), types)| ((kind, why, memories, types), op)));
    let lines = by_operation.into_iter().map(|((kind, why, memories, types), ops)| {
        let (ops, types, memories) = (ops.join(" "), types.join(" "), memories.join(" and "));
        format!("{ops} on {types} in {memories}: {} ({why})", format!("{kind:?}").to_lowercase())
    });
    (1..).zip(lines).map(|(number, line)| Fact::verbose(format_args!("atomics {number}"), line)).collect()
}

fn vector_code() -> String {
    let missing = |reason: &dyn std::fmt::Display| format!("none, which slows many kernels: {reason}");
    let when = match jit::policy() {
        Policy::Never => return missing(&format_args!("{} is off", einkorn_abi::settings::JIT)),
        Policy::WhereItPays => "where it pays",
        Policy::Always => "always",
    };
    jit::llvm()
        .map_or_else(|reason| missing(&reason), |llvm| format!("{when}, by {llvm}, for {}", instruction_set::allowed()))
}
