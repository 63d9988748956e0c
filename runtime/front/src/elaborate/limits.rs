//! The sizes past which a kernel is refused, before it can exhaust a stack, the memory or the user's patience.

use super::flow::{Flow, refuse};
use crate::Type;
use einkorn_ir::{Kernel, MAX_DEPTH};

/// The most scalars in one value. A device keeps them in each work-item's registers and stack.
const MAX_SCALARS: usize = 16 << 10;

/// The most scalars in a reducer's value, of which the host's loops keep many copies on the stack. A scan keeps more, as does
/// a pattern in a team.
pub(super) const MAX_REDUCED: usize = 8 << 10;
pub(super) const MAX_SCANNED: usize = 2 << 10;

/// The most items in a list.
pub(super) const MAX_LISTED: usize = 256;

/// The most bytes in all local arrays, which a device sets aside for each work-item.
const MAX_ARRAY_BYTES: u64 = 256 << 10;

/// The most scalars in the large values of a helper and its callers. A debug build gives each such expression its own
/// stack, a few times over, and a thread has 2 MiB by default.
const MAX_HELD: usize = 64 << 10;
const LARGE: usize = 64;

/// Inlining can double the calls with each level of helpers.
pub const MAX_CALLS: usize = 1 << 14;

/// The most scalars that all expressions give together.
const MAX_STEPS: usize = 1 << 21;

/// The most steps that are spent on copies of short loops' bodies. Later loops stay loops.
const MAX_COPIED_STEPS: usize = 1 << 18;

/// The most expressions around another, through all helpers.
const MAX_NESTING: usize = 2000;

/// Holds [`MAX_NESTING`] levels in a debug build.
pub(super) const STACK_BYTES: usize = 64 << 20;

/// What a kernel has used so far.
#[derive(Clone, Copy, Default)]
pub(super) struct Budget {
    calls: usize,
    steps: usize,
    nesting: usize,
    copied_steps: usize,
    /// Put back when a helper returns.
    pub held: usize,
}

impl Budget {
    pub fn call(&mut self) -> Flow<()> {
        self.calls += 1;
        if self.calls > MAX_CALLS {
            return refuse(format_args!(
                "with its helpers inlined it has over {MAX_CALLS} calls; repeat a call with a loop, or split the kernel"
            ));
        }
        Ok(())
    }

    pub fn allows_copies(&self) -> bool {
        self.copied_steps < MAX_COPIED_STEPS
    }

    /// Ends a copy of code that began with the budget `before`, and goes on as from `next`. So a copy takes nothing from the
    /// limits that users are told of.
    pub fn end_copy(&mut self, before: Self, next: Self) {
        *self = Self { copied_steps: self.copied_steps + (self.steps - before.steps), ..next };
    }

    pub fn enter_expression(&mut self) -> Flow<()> {
        self.nesting += 1;
        if self.nesting > MAX_NESTING {
            return refuse(format_args!(
                "with its helpers inlined its expressions are over {MAX_NESTING} deep; name some parts with `let`"
            ));
        }
        Ok(())
    }

    /// Takes the number of scalars that the expression gave.
    pub fn leave_expression(&mut self, scalars: usize) -> Flow<()> {
        self.nesting -= 1;
        self.steps += scalars;
        self.held += if scalars > LARGE { scalars } else { 0 };
        check_count(scalars)?;
        if self.held > MAX_HELD {
            return refuse(format_args!(
                "it makes or copies arrays of over {MAX_HELD} numbers in all; pass them by reference, or use a view or scratch"
            ));
        }
        if self.steps > MAX_STEPS {
            return refuse(format_args!(
                "with its helpers inlined it has over {MAX_STEPS} operations; split the kernel"
            ));
        }
        Ok(())
    }
}

fn count_scalars(ty: &Type) -> usize {
    match ty {
        Type::Scalar(_) => 1,
        Type::Record { fields, .. } => {
            fields.iter().map(|(_, field)| count_scalars(field)).fold(0, usize::saturating_add)
        }
        Type::Array { item, len } => count_scalars(item).max(1).saturating_mul(*len),
        Type::View { .. } | Type::List(_) => 0,
        Type::Variants(_, variants) => variants.iter().map(count_scalars).max().unwrap_or(0),
        Type::Reference { target, .. } => count_scalars(target),
    }
}

pub(super) fn check_count(count: usize) -> Flow<()> {
    match count {
        ..=MAX_SCALARS => Ok(()),
        _ => refuse(format_args!(
            "it has a value of {count} numbers, and the most is {MAX_SCALARS}; use a view or scratch"
        )),
    }
}

pub(super) fn check_scalars(ty: &Type) -> Flow<()> {
    check_count(count_scalars(ty))
}

/// Whether a kernel may hold a value of this type.
pub fn is_small_enough(ty: &Type) -> bool {
    check_scalars(ty).is_ok()
}

pub(super) fn check_finished(kernel: &Kernel) -> Flow<()> {
    let bytes: u64 = kernel.arrays.iter().map(|array| u64::from(array.len) * u64::from(array.item.size())).sum();
    if bytes > MAX_ARRAY_BYTES {
        return refuse(format_args!(
            "with its helpers inlined its local arrays have {bytes} bytes, and the most is {MAX_ARRAY_BYTES}; pass them by reference, or use a view or scratch"
        ));
    }
    if kernel.is_too_deep() {
        return refuse(format_args!(
            "with its helpers inlined its branches and loops are over {MAX_DEPTH} deep; write a long `else if` chain as a `match`"
        ));
    }
    Ok(())
}
