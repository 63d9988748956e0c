//! Finds two iterations that are certain to race: both reach their access, and their indices are equal.

use super::accesses::{Accesses, LoadOrStore, Located, coordinate_bit};
use super::affine::{Affine, AtomId, Atoms, Count};
use super::bounds::{Bounds, FORMULA_DEPTH, Tables};
use super::exclusive::coordinates;
use super::interval::Interval;
use crate::{Binary, Expr, Unary, Var};

/// The most values that one search tries.
const MAX_TRIES: u32 = 500;

/// Two iterations of one pattern that meet in an element, unless the launch faults.
#[derive(Clone, Debug, PartialEq)]
#[doc(hidden)]
pub struct Race {
    /// The index of one that writes it.
    pub writer: Vec<i128>,
    pub other: Vec<i128>,
    /// If not, the other one reads it.
    pub both_write: bool,
}

/// Whether the access is reached for every choice of its counts' values, unless the launch faults.
pub(super) fn is_always_reached(located: &Located, access: &Affine, tables: &Tables, bounds: &Bounds) -> bool {
    let guards = Guards { access, tables, bounds };
    let hold = |all: &Vec<_>| all.iter().all(|&(condition, outcome)| guards.gives(condition, outcome, FORMULA_DEPTH));
    access.counts.iter().all(|count| count.is_fixed) && located.guards.as_ref().is_some_and(hold)
}

struct Guards<'a> {
    access: &'a Affine,
    tables: &'a Tables,
    bounds: &'a Bounds,
}

impl Guards<'_> {
    /// Any other variable that a guard has narrowed need not take all the values that are left to it.
    fn values(&self, var: Var) -> Interval {
        let count = self.access.counts.iter().find(|count| count.var == var && count.is_direct);
        count.map_or_else(|| self.bounds.as_introduced(var), |count| count.values)
    }

    fn gives(&self, condition: Var, outcome: bool, depth: u32) -> bool {
        let is_outcome = |values: Interval| values.single() == Some(outcome.into());
        let Some(depth) = depth.checked_sub(1) else { return false };
        is_outcome(self.values(condition))
            || match (&self.tables.definitions[condition.index()], outcome) {
                (&Some(Expr::Unary(Unary::Not, a)), _) => self.gives(a, !outcome, depth),
                (&Some(Expr::Binary(Binary::And, a, b)), true) | (&Some(Expr::Binary(Binary::Or, a, b)), false) => {
                    self.gives(a, outcome, depth) && self.gives(b, outcome, depth)
                }
                (&Some(Expr::Binary(op, a, b)), _) if op.compares() && self.tables.kernel.ty(a).is_integer() => {
                    is_outcome(Interval::binary(op, self.tables.kernel.ty(a), self.values(a), self.values(b)))
                }
                _ => false,
            }
    }
}

/// One integer that the search chooses.
struct Unknown {
    /// What it adds to the difference between the two indices, in each position.
    factors: Vec<i128>,
    values: Interval,
    role: Role,
}

/// What an unknown is. A coordinate has its axis.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// The writer's coordinate less the other iteration's, where both indices follow it alike.
    Difference(usize),
    Writer(usize),
    Other(usize),
    /// A counter further in.
    Inner,
}

/// Looks for a race between iterations of the pattern at `level`. Both accesses are always reached, and the first stores.
pub(super) fn find(
    [(written, writer), (touched, other)]: [(&Located, &Affine); 2],
    accesses: &Accesses,
    atoms: &Atoms,
    level: usize,
) -> Option<Race> {
    let pairs = Vec::from_iter(coordinates(writer, atoms, level).zip(coordinates(other, atoms, level)));
    let is_in_place = writer.indices.iter().zip(&other.indices).all(|((one, _), (other, _))| one == other);
    // The iterations race if they differ in one of these coordinates.
    let telling = |store: &LoadOrStore, touch: &LoadOrStore| match (store.stored, touch.stored) {
        (None, _) => 0,
        _ if store.bytes.start >= touch.bytes.end || touch.bytes.start >= store.bytes.end => 0,
        // All that store one value, or that read it back, cannot tell who else has stored it.
        (Some(value), Some(same)) if value == same && !touched.is_update() => accesses.sources[value.index()],
        (Some(value), None) if is_in_place && written.position < touched.position && !written.is_update() => {
            accesses.sources[value.index()]
        }
        _ => u64::MAX,
    };
    let touches = written.touches.iter().flat_map(|store| touched.touches.iter().map(move |touch| (store, touch)));
    let (mask, both_write) = touches.map(|(store, touch)| (telling(store, touch), touch.stored.is_some())).max()?;

    let mut unknowns = unknowns(writer, other, atoms, level)?;
    unknowns.sort_by_key(|unknown| std::cmp::Reverse(unknown.factors.iter().map(|factor| factor.abs()).max()));
    let gaps = writer.indices.iter().zip(&other.indices).map(|((one, _), (other, _))| one.constant - other.constant);
    let race = Race { writer: vec![0; pairs.len()], other: vec![0; pairs.len()], both_write };
    let ranges = pairs.iter().map(|(one, other)| (one.values, other.values)).collect();
    let mut search = Search { race, ranges, mask, level, tries_left: MAX_TRIES };
    (mask != 0 && search.choose(&unknowns, &Vec::from_iter(gaps))).then_some(search.race)
}

/// There are none unless each atom is a count, or is the same at both accesses and cancels out.
fn unknowns(first: &Affine, second: &Affine, atoms: &Atoms, level: usize) -> Option<Vec<Unknown>> {
    let factors =
        |access: &Affine, atom: AtomId| Vec::from_iter(access.indices.iter().map(|(sum, _)| sum.factor(atom)));
    let count = |access: &Affine, atom| access.counts.iter().find(|count| count.atom == atom).map(|count| count.values);
    for access in [first, second] {
        for &atom in access.indices.iter().flat_map(|(sum, _)| sum.terms.keys()) {
            let cancels = factors(first, atom) == factors(second, atom);
            (if atoms.levels[atom] < level { cancels } else { count(access, atom).is_some() }).then_some(())?;
        }
    }
    let negated = |factors: Vec<i128>| factors.into_iter().map(|factor| -factor).collect();
    let is_inner =
        |count: &Count| atoms.levels[count.atom] > level || (atoms.levels[count.atom] == level && !count.is_coordinate);
    let (mut unknowns, mut axis) = (Vec::new(), 0);
    for own in &first.counts {
        let (values, own_factors, other_factors) = (own.values, factors(first, own.atom), factors(second, own.atom));
        if is_inner(own) {
            unknowns.push(Unknown { factors: own_factors, values, role: Role::Inner });
            continue;
        }
        let others = count(second, own.atom)?;
        if atoms.levels[own.atom] < level {
            (!values.intersection(others).is_empty()).then_some(())?;
            continue;
        }
        if own_factors == other_factors {
            unknowns.push(Unknown { factors: own_factors, values: values.minus(others), role: Role::Difference(axis) });
        } else {
            unknowns.push(Unknown { factors: own_factors, values, role: Role::Writer(axis) });
            unknowns.push(Unknown { factors: negated(other_factors), values: others, role: Role::Other(axis) });
        }
        axis += 1;
    }
    let inner = second.counts.iter().filter(|own| is_inner(own));
    unknowns.extend(inner.map(|own| Unknown {
        factors: negated(factors(second, own.atom)),
        values: own.values,
        role: Role::Inner,
    }));
    Some(unknowns)
}

struct Search {
    race: Race,
    /// The values of each coordinate, for the writer and for the other iteration.
    ranges: Vec<(Interval, Interval)>,
    /// The [`coordinate_bit`] of each coordinate in which a difference makes a race.
    mask: u64,
    level: usize,
    tries_left: u32,
}

impl Search {
    /// Whether some values of the unknowns close the gap in each position of the index.
    fn choose(&mut self, unknowns: &[Unknown], gaps: &[i128]) -> bool {
        let Some((unknown, rest)) = unknowns.split_first() else {
            let Race { writer, other, .. } = &self.race;
            let tells = |axis: usize| writer[axis] != other[axis] && self.mask & coordinate_bit(self.level, axis) != 0;
            return gaps.iter().all(|&gap| gap == 0) && (0..writer.len()).any(tells);
        };
        let mut values = unknown.values;
        for (position, (&gap, &factor)) in gaps.iter().zip(&unknown.factors).enumerate() {
            match Interval::of_sum(gap, rest.iter().map(|later| (later.factors[position], later.values))) {
                Some(others) if factor != 0 => values = values.intersection(others.divided_by(-factor)),
                Some(others) if others.contains(0) => {}
                _ => return false,
            }
        }
        let nearest = values.low.max(values.high.min(0));
        let is_idle = unknown.role == Role::Inner && unknown.factors.iter().all(|&factor| factor == 0);
        let tries = [nearest, nearest - 1, nearest + 1, nearest - 2, nearest + 2];
        tries[..if is_idle { 1 } else { tries.len() }].iter().filter(|&&value| values.contains(value)).any(|&value| {
            self.tries_left = self.tries_left.saturating_sub(1);
            let Race { writer, other, .. } = &mut self.race;
            match unknown.role {
                Role::Difference(axis) => {
                    other[axis] = self.ranges[axis].1.low.max(self.ranges[axis].0.low - value);
                    writer[axis] = other[axis] + value;
                }
                Role::Writer(axis) => writer[axis] = value,
                Role::Other(axis) => other[axis] = value,
                Role::Inner => {}
            }
            let gaps = Vec::from_iter(gaps.iter().zip(&unknown.factors).map(|(gap, factor)| gap + factor * value));
            self.tries_left > 0 && self.choose(rest, &gaps)
        })
    }
}
