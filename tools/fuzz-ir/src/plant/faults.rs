//! The faults that are planted, each a slip that someone changing the prover could make.

pub struct Fault {
    pub name: &'static str,
    /// Under `runtime/ir/src`.
    pub file: &'static str,
    /// Text that the file has exactly once, with an expression marked in it.
    pub right: &'static str,
    /// What replaces that expression.
    pub wrong: &'static str,
}

macro_rules! faults {
    ($($file:literal { $($name:literal: $right:literal => $wrong:literal,)* })*) => {
        pub const FAULTS: &[Fault] = &[$($(Fault { name: $name, file: $file, right: $right, wrong: $wrong },)*)*];
    };
}

faults! {
    "proof/interval.rs" {
        "a difference pairs the wrong ends":
            "high: «self.high - other.low» }" => "(self.high - other.high).max(self.low - other.high)",
        "nothing wraps below its type":
            "if «self.low >= full.low» &&" => "true",
        "a remainder is never negative":
            "low: «a.low.clamp(1 - b.high, 0)»" => "0",
        "an `or` is at most its greater operand":
            "low: a.low.max(b.low), high: «ones(a.high.max(b.high))»" => "a.high.max(b.high)",
        "a shift's count may equal the width":
            "«b.high < ty.bits().into()»" => "b.high <= ty.bits().into()",
        "a divisor's interval may span 0":
            "Binary::Div if «b.low > 0 || b.high < 0»" => "true",
    }
    "proof/bounds.rs" {
        "an index may equal its extent":
            "«self.get(index).high < extent(d).into()»" => "self.get(index).high <= extent(d).into()",
        "a narrow `usize` has 64 bits":
            "Scalar::Usize if «!self.wide_usize»" => "false",
        "a loop carries no variable":
            "() if «declared.loops != depth.loops»" => "false",
        "an assignment in a branch always happens":
            "() if «declared.blocks != depth.blocks»" => "false",
        "`!(a < b)` gives `b < a`":
            "(Binary::Lt, false) => self.order(b, a, «0»)" => "1",
        "a false `and` makes both sides true":
            "Binary::And, a, b)) if «holds»" => "true",
        "`!=` trims an end that it only might equal":
            "«other == Interval::point(end)»" => "other.contains(end)",
        "a branch's condition outlasts it":
            "self.block(block);\n        «self.undo(mark)»" => "if !ends { self.undo(mark) }",
    }
    "proof/affine.rs" {
        "a widened sum never wrapped":
            "Expr::Cast(a) => «self.exact(a)»" => "self.sum(a)",
        "`|` is a sum whatever its bits":
            "«is_clear».then(" => "is_clear || true",
        "a subtraction is an addition":
            "Binary::Sub => self.sum(a).plus(«-1»" => "1",
        "a descending loop ascends":
            "(first, if «descending» { -step }" => "false",
        "accesses with different indices merge":
            "(if «sum == others» {" => "sum.terms == others.terms",
    }
    "proof/exclusive.rs" {
        "indices never wrap":
            "only_multiple(&terms, constant, «1 << bits»)" => "1 << 120",
        "one equal coordinate makes one iteration":
            "if «pairs.all(|(one, other)| one.atom == other.atom && meeting.is_equal(one.atom))»"
            => "pairs.any(|(one, other)| one.atom == other.atom && meeting.is_equal(one.atom))",
        "an atom is equal whatever the offset":
            "= (terms, «constant») {" => "0",
        "different factors cancel":
            "Some((x, y)) if «a == b»" => "a != 0 && b != 0",
    }
    "proof/accesses.rs" {
        "a load from a written view is the same for all":
            "if «access == Access::Read» { level }" => "true",
        "an element used in a nested pattern is not shared":
            "«self.patterns.len() > located.patterns.len()»" => "false",
        "an early exit guards nothing":
            "self.statement(stmt);\n            if «stmt.can_leave()»" => "false",
    }
    "proof/mod.rs" {
        "a remembered proof ignores the parameters":
            "if «sources[var.index()]» &&" => "false",
    }
    "proof/sharing.rs" {
        "a team's lanes are not compared":
            "«2..=usize::MAX»" => "2..=2",
        "an update meets only another update":
            "updates_meet |= «touched.is_update()»" => "touched.is_update() && written.is_update()",
        "a race needs only its writer to be reached":
            "&& «other.always»" => "true",
    }
    "proof/race.rs" {
        "a loop that may be empty races":
            "«access.counts.iter().all(|count| count.is_fixed)»" => "true",
        "different fields race":
            "_ if «store.bytes.start >= touch.bytes.end || touch.bytes.start >= store.bytes.end»" => "false",
        "a race may lie just outside the range":
            "values: «values.minus(others)»" => "values.minus(others).minus(Interval { low: -1, high: 1 })",
    }
    "proof/cover.rs" {
        "a fill may start at 1":
            "«bounds.get(start) == Interval::point(0)»" => "bounds.get(start).high <= 1",
        "a fill may stop early in some teams":
            "«bounds.get(end).low» >=" => "bounds.get(end).high",
        "a fill may skip a field":
            "«self.read.iter().all(is_stored)»" => "self.read.iter().any(is_stored)",
        "a diagonal fills a square":
            "&& «counters.iter().all(|(counter, _)| followed.contains(counter))»" => "true",
        "a fill may read first":
            "take_while(|stmt| «!stmt.contains(|inner| self.bytes_read(inner).is_some())»)" => "!stmt.can_leave()",
    }
    "atomic.rs" {
        "an exchange forgets the plain stores beside it":
            "filter(|change| «change.old.is_none()»)" => "change.old.is_none() && false",
    }
    "zero.rs" {
        "zeroing misses the last field":
            "«element_size - ty.size()»" => "element_size.saturating_sub(2 * ty.size())",
    }
}
