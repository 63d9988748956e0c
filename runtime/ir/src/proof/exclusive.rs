//! Proves that two accesses meet in an element only within one iteration.
//!
//! Suppose that they meet. Each position of the index then gives an equation between the atoms' values at the two. An
//! equation whose small terms together are less than a step of its large ones splits in two, as the digits of a number
//! do, until it shows that an atom is equal at both, or that it has no solution.

use super::affine::{Affine, AtomId, Atoms, Count, Sum};
use super::interval::Interval;

/// The accesses cannot meet at all.
struct Unsolvable;

/// A factor times an unknown.
struct Term {
    factor: i128,
    values: Interval,
    /// The atom, if the unknown is the difference between its two values.
    change_of: Option<AtomId>,
}

struct AccessPair<'a> {
    first: &'a Affine,
    second: &'a Affine,
    atoms: &'a Atoms,
    level: usize,
    equal: Vec<AtomId>,
}

/// The coordinates of the pattern at `level` around an access.
pub(super) fn coordinates<'a>(access: &'a Affine, atoms: &'a Atoms, level: usize) -> impl Iterator<Item = &'a Count> {
    access.counts.iter().filter(move |count| count.is_coordinate && atoms.levels[count.atom] == level)
}

/// Whether the accesses touch different elements, if different iterations of one run of the pattern at `level` make them.
pub(super) fn are_apart(first: &Affine, second: &Affine, atoms: &Atoms, level: usize, usize_bits: u32) -> bool {
    let positions = || first.indices.iter().zip(&second.indices);
    if positions().any(|((_, one), (_, other))| one.intersection(*other).is_empty()) {
        return true;
    }
    let mut meeting = AccessPair { first, second, atoms, level, equal: Vec::new() };
    let identities = || first.identities.iter().filter(|(atom, _)| second.identities.contains_key(atom));
    loop {
        let known = meeting.equal.len();
        let mut equations = positions()
            .map(|((one, _), (other, _))| (one, other, usize_bits))
            .chain(identities().map(|(_, identity)| (&identity.sum, &identity.sum, identity.bits)));
        if equations.try_for_each(|(one, other, bits)| meeting.equate(one, other, bits)).is_err() {
            return true;
        }
        let mut pairs = coordinates(first, atoms, level).zip(coordinates(second, atoms, level));
        if pairs.all(|(one, other)| one.atom == other.atom && meeting.is_equal(one.atom)) {
            return true;
        }
        if meeting.equal.len() == known {
            return false;
        }
    }
}

impl AccessPair<'_> {
    /// The atom's values at each access, if both have it.
    fn values(&self, atom: AtomId) -> Option<(Interval, Interval)> {
        Some((*self.first.values.get(&atom)?, *self.second.values.get(&atom)?))
    }

    fn is_equal(&self, atom: AtomId) -> bool {
        self.atoms.levels[atom] < self.level
            || self.equal.contains(&atom)
            || self.values(atom).is_some_and(|(one, other)| one.single().is_some() && one == other)
    }

    /// Learns what follows if `one` at the first access equals `other` at the second, modulo 2 to the power of `bits`.
    fn equate(&mut self, one: &Sum, other: &Sum, bits: u32) -> Result<(), Unsolvable> {
        let mut terms = Vec::new();
        let mut add =
            |factor, values, change_of| terms.extend((factor != 0).then_some(Term { factor, values, change_of }));
        for &atom in one.terms.keys().chain(other.terms.keys().filter(|atom| !one.terms.contains_key(atom))) {
            let (a, b) = (one.factor(atom), other.factor(atom));
            match self.values(atom) {
                Some((x, y)) if self.is_equal(atom) && x.intersection(y).is_empty() => return Err(Unsolvable),
                Some((x, y)) if self.is_equal(atom) => add(a - b, x.intersection(y), None),
                Some((x, y)) if a == b => add(a, x.minus(y), Some(atom)),
                _ => {
                    self.first.values.get(&atom).into_iter().for_each(|&x| add(a, x, None));
                    self.second.values.get(&atom).into_iter().for_each(|&y| add(-b, y, None));
                }
            }
        }
        terms.sort_by_key(|term| term.factor.abs());
        let constant = one.constant - other.constant;
        match only_multiple(&terms, constant, 1 << bits)? {
            Some(multiple) => self.solve(&terms, constant - multiple),
            None => Ok(()),
        }
    }

    /// Learns what follows if the terms, from the least factor to the greatest, and the constant add up to 0.
    fn solve(&mut self, terms: &[Term], constant: i128) -> Result<(), Unsolvable> {
        if interval(terms, constant).is_some_and(|total| !total.contains(0)) {
            return Err(Unsolvable);
        }
        if let ([Term { change_of: Some(atom), .. }], 0) = (terms, constant) {
            self.equal.push(*atom);
        }
        for cut in 0..terms.len() {
            let (small, large) = terms.split_at(cut);
            let step = large.iter().fold(0, |step, term| greatest_common_divisor(step, term.factor.abs()));
            if let Some(multiple) = only_multiple(small, constant, step)?
                && cut > 0
            {
                return self.solve(small, constant - multiple).and_then(|()| self.solve(large, multiple));
            }
        }
        Ok(())
    }
}

fn interval(terms: &[Term], constant: i128) -> Option<Interval> {
    Interval::of_sum(constant, terms.iter().map(|term| (term.factor, term.values)))
}

/// The value of a sum that is a multiple of `step`, if its interval holds just one.
fn only_multiple(terms: &[Term], constant: i128, step: i128) -> Result<Option<i128>, Unsolvable> {
    match interval(terms, constant).map(|total| total.divided_by(step)) {
        Some(multiples) if multiples.is_empty() => Err(Unsolvable),
        multiples => Ok(multiples.and_then(Interval::single).map(|multiple| multiple * step)),
    }
}

fn greatest_common_divisor(a: i128, b: i128) -> i128 {
    if b == 0 { a } else { greatest_common_divisor(b, a % b) }
}
