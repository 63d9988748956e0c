//! How a backend carries out each atomic operation, and what can reroute one.

use crate::settings::{ATOMICS, Value};
use crate::{Failure, Result};
use abi_stable::StableAbi;
use abi_stable::std_types::RString;
use einkorn_ir::{AtomicOp, Scalar};
use std::collections::HashMap;
use std::fmt::{self, Display};

/// The memory that an atomic operation works on. Large scratch is global memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, StableAbi)]
#[repr(u8)]
pub enum AddressSpace {
    /// Views, and large scratch.
    Global,
    /// A team's on-chip scratch.
    Scratch,
}

impl AddressSpace {
    /// Both address spaces.
    pub const ALL: [Self; 2] = [Self::Global, Self::Scratch];
}

impl Display for AddressSpace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(if *self == Self::Global { "global" } else { "scratch" })
    }
}

/// The three ways that an atomic operation can go.
#[derive(Clone, Copy, Debug, PartialEq, Eq, StableAbi)]
#[repr(u8)]
pub enum RouteKind {
    /// The device's own instruction.
    Native,
    /// A compare-and-swap loop on the value's bits, or on the word around them.
    Fallback,
    /// The device has no way. The runtime refuses a kernel that uses the operation.
    Unsupported,
}

impl Display for RouteKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

/// How one operation is carried out, and why.
#[derive(Clone, Debug, PartialEq, Eq, StableAbi)]
#[repr(C)]
pub struct Route {
    kind: RouteKind,
    reason: RString,
}

impl Route {
    /// A route of any kind. `einkorn info --verbose` shows the reason, which must not be empty.
    pub fn new(kind: RouteKind, reason: impl Display) -> Self {
        Self { kind, reason: reason.to_string().into() }
    }

    /// A route of the kind [`RouteKind::Native`].
    pub fn native(reason: impl Display) -> Self {
        Self::new(RouteKind::Native, reason)
    }

    /// A route of the kind [`RouteKind::Fallback`].
    pub fn fallback(reason: impl Display) -> Self {
        Self::new(RouteKind::Fallback, reason)
    }

    /// A route of the kind [`RouteKind::Unsupported`].
    pub fn unsupported(reason: impl Display) -> Self {
        Self::new(RouteKind::Unsupported, reason)
    }

    /// Which way the operation goes.
    pub fn kind(&self) -> RouteKind {
        self.kind
    }

    /// Why it goes that way.
    pub fn reason(&self) -> &str {
        &self.reason
    }
}

/// A route that one driver or compiler needs in place of the usual one.
#[derive(Clone, Copy, Debug)]
pub struct Quirk {
    /// Text that the backend's description of its driver and compiler versions must contain.
    pub toolchain: &'static str,
    /// A rule as in `EINKORN_ATOMICS`, such as `add.f64.scratch=fallback`.
    pub rule: &'static str,
    /// What goes wrong on the usual route.
    pub reason: &'static str,
}

type Entry = (AtomicOp, Scalar, AddressSpace);

/// The route of every operation, type and address space on one device.
///
/// ```
/// use einkorn_abi::ir::{AtomicOp, Scalar};
/// use einkorn_abi::{AddressSpace, AtomicTable, Quirk, Route, RouteKind};
///
/// let quirk = Quirk { toolchain: "driver 5.1", rule: "add.f64=fallback", reason: "it loses updates" };
/// let table = AtomicTable::new(|_, _, _| Route::native("an instruction"), "driver 5.1, compiler 9", &[quirk])?;
/// assert_eq!(table.kind(AtomicOp::Add, Scalar::F64, AddressSpace::Global), RouteKind::Fallback);
/// # Ok::<(), einkorn_abi::Failure>(())
/// ```
#[derive(Clone, Debug)]
pub struct AtomicTable {
    /// The best route that the device has, and the one in force.
    routes: HashMap<Entry, (Route, Route)>,
}

impl AtomicTable {
    /// Takes the best route of each entry, then applies the quirks that match `toolchain`, then `EINKORN_ATOMICS`.
    pub fn new(
        best: impl Fn(AtomicOp, Scalar, AddressSpace) -> Route,
        toolchain: &str,
        quirks: &[Quirk],
    ) -> Result<Self> {
        Self::with_rules(best, toolchain, quirks, ATOMICS.get())
    }

    fn with_rules(
        best: impl Fn(AtomicOp, Scalar, AddressSpace) -> Route,
        toolchain: &str,
        quirks: &[Quirk],
        rules: Option<Value>,
    ) -> Result<Self> {
        let both = |route: Route| (route.clone(), route);
        let routes = Self::entries().map(|(op, ty, space)| ((op, ty, space), both(best(op, ty, space))));
        let mut table = Self { routes: routes.collect() };
        for quirk in quirks.iter().filter(|quirk| toolchain.contains(quirk.toolchain)) {
            table.apply(quirk.rule, &format!("quirk of {}: {}", quirk.toolchain, quirk.reason))?;
        }
        for rule in rules.iter().flat_map(Value::words) {
            table.apply(&rule, &format!("set by {ATOMICS}"))?;
        }
        Ok(table)
    }

    /// Every combination that a kernel can use.
    #[doc(hidden)]
    pub fn entries() -> impl Iterator<Item = (AtomicOp, Scalar, AddressSpace)> {
        let pairs = AtomicOp::ALL.iter().flat_map(|&op| Scalar::ALL.iter().map(move |&ty| (op, ty)));
        pairs.filter(|(op, ty)| op.applies_to(*ty)).flat_map(|(op, ty)| AddressSpace::ALL.map(|space| (op, ty, space)))
    }

    /// The route in force, as [`atomic_route`](crate::ExecutionSpace::atomic_route) returns it.
    pub fn route(&self, op: AtomicOp, ty: Scalar, space: AddressSpace) -> Route {
        let route = self.routes.get(&(op, ty, space)).map(|(_, route)| route.clone());
        route.unwrap_or_else(|| Route::unsupported(format_args!("{op} has no meaning for {ty}")))
    }

    /// The kind of [`Self::route`], without a copy of its reason.
    pub fn kind(&self, op: AtomicOp, ty: Scalar, space: AddressSpace) -> RouteKind {
        self.routes.get(&(op, ty, space)).map_or(RouteKind::Unsupported, |(_, route)| route.kind)
    }

    /// A rule never asks more of the device than it has: `native` restores the best route, whatever that is.
    fn apply(&mut self, rule: &str, reason: &str) -> Result {
        let invalid = |why: &str| {
            Failure::unsupported(format_args!(
                "{ATOMICS}: `{rule}` {why}; write `fallback`, or rules like `add.f64=fallback`"
            ))
        };
        let (selector, kind) = rule.split_once('=').unwrap_or(("", rule));
        let kinds = [RouteKind::Native, RouteKind::Fallback, RouteKind::Unsupported];
        let kind = kinds
            .into_iter()
            .find(|known| known.to_string() == kind.trim())
            .ok_or_else(|| invalid("names no route"))?;
        let mut matched = false;
        for ((op, ty, space), (best, route)) in &mut self.routes {
            let names = [op.to_string(), ty.to_string(), space.to_string()];
            if selector.trim().split_terminator('.').all(|part| names.iter().any(|name| name == part.trim())) {
                matched = true;
                *route = if kind as u8 > best.kind as u8 { Route::new(kind, reason) } else { best.clone() };
            }
        }
        if matched { Ok(()) } else { Err(invalid("matches no operation, type and address space")) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const QUIRK: Quirk = Quirk { toolchain: "cc 1.2", rule: "add.f64.scratch=fallback", reason: "loses updates" };

    fn rerouted(toolchain: &str, rules: &str) -> Result<Vec<String>> {
        let rules = ATOMICS.holding(rules.as_ref());
        let table = AtomicTable::with_rules(|_, _, _| Route::native("built in"), toolchain, &[QUIRK], rules)?;
        let changed =
            AtomicTable::entries().filter(|&(op, ty, space)| table.route(op, ty, space).kind != RouteKind::Native);
        Ok(changed.map(|(op, ty, space)| format!("{op}.{ty}.{space}")).collect())
    }

    #[test]
    fn a_quirk_reroutes_one_entry_of_one_toolchain() {
        assert_eq!(rerouted("driver 5, cc 1.2", "").unwrap(), ["add.f64.scratch"]);
        assert!(rerouted("driver 5, cc 1.3", "").unwrap().is_empty());
    }

    #[test]
    fn rules_apply_in_order_and_override_quirks() {
        assert!(rerouted("cc 1.2", "add.f64=native").unwrap().is_empty());
        assert_eq!(rerouted("", "Min.U8 = Fallback, global=native").unwrap(), ["min.u8.scratch"]);
        assert_eq!(rerouted("", "fallback").unwrap().len(), AtomicTable::entries().count());
    }

    #[test]
    fn a_bad_rule_names_the_variable() {
        for rule in ["add.f65=fallback", "slow", "xor.f32=fallback"] {
            let message = rerouted("", rule).unwrap_err().to_string();
            assert!(message.contains(ATOMICS.0) && message.contains(rule), "{message}");
        }
    }
}
