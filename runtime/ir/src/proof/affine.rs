//! Writes an index as a constant plus multiples of *atoms*: integers that are not taken apart any further.

use super::accesses::{Accesses, Counter, Located};
use super::bounds::{Bounds, Tables};
use super::interval::Interval;
use crate::{Binary, Expr, Scalar, Steps, Unary, Var};
use std::collections::{BTreeMap, HashMap};

/// The most definitions that are followed for one access.
const MAX_STEPS: u32 = 256;

/// A position in [`Atoms`].
pub(super) type AtomId = usize;

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Sum {
    pub constant: i128,
    /// The factor of each atom, which is never 0.
    pub terms: BTreeMap<AtomId, i128>,
}

impl Sum {
    fn constant(constant: i128) -> Self {
        Self { constant, terms: BTreeMap::new() }
    }

    pub fn factor(&self, atom: AtomId) -> i128 {
        self.terms.get(&atom).copied().unwrap_or(0)
    }

    /// `self + factor * other`, modulo 2 to the power of `bits`, with every number as near 0 as it can be.
    fn plus(mut self, factor: i128, other: &Self, bits: u32) -> Self {
        let add = |own: i128, other: i128| own.wrapping_add(factor.wrapping_mul(other)) << (128 - bits) >> (128 - bits);
        self.constant = add(self.constant, other.constant);
        self.terms.values_mut().for_each(|own| *own = add(*own, 0));
        for (&atom, &other) in &other.terms {
            self.terms.insert(atom, add(self.factor(atom), other));
        }
        self.terms.retain(|_, factor| *factor != 0);
        self
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Atom {
    Variable(Var),
    /// How many steps a counter has taken.
    Steps(Var),
    /// A sum as a type holds it, after any wrapping.
    Wrapped(Sum, Scalar),
    Quotient(Sum, i128),
    Remainder(Sum, i128),
}

/// The atoms of one launch. Accesses that compute the same thing get the same atom.
#[derive(Default)]
pub(super) struct Atoms {
    ids: HashMap<Atom, AtomId>,
    atoms: Vec<Atom>,
    /// As those of [`Accesses`].
    pub levels: Vec<usize>,
}

/// A sum that is a multiple of 2 to the power of `bits`, which ties a derived atom to what it came from.
#[derive(Clone)]
pub(super) struct Identity {
    pub sum: Sum,
    pub bits: u32,
}

/// A counter around an access.
#[derive(Clone)]
pub(super) struct Count {
    pub var: Var,
    pub is_coordinate: bool,
    /// Where a pattern runs once, it has the same value in two iterations only if the counter has.
    pub atom: AtomId,
    pub values: Interval,
    /// Whether the atom is the counter itself.
    pub is_direct: bool,
    /// Whether the launch alone fixes the counter's range, and that is not empty.
    pub is_fixed: bool,
}

/// An access as one launch has it.
#[derive(Clone, Default)]
pub(super) struct Affine {
    /// Each index, which equals its sum modulo the size of a `usize`.
    pub indices: Vec<(Sum, Interval)>,
    pub counts: Vec<Count>,
    /// The values of each atom that any of this mentions, where the access is reached.
    pub values: BTreeMap<AtomId, Interval>,
    pub identities: BTreeMap<AtomId, Identity>,
}

impl Affine {
    pub fn new(located: &Located, tables: &Tables, accesses: &Accesses, bounds: &Bounds, atoms: &mut Atoms) -> Self {
        let mut reader = Reader { tables, accesses, bounds, atoms, found: Self::default(), steps_left: MAX_STEPS };
        let indices = Vec::from_iter(located.indices.iter().map(|&index| (reader.sum(index), bounds.get(index))));
        let counts = Vec::from_iter(located.counters.iter().map(|&var| reader.counter(var).1));
        Self { indices, counts, ..reader.found }
    }

    /// One access that stands for both, by keeping only what they have in common.
    pub fn merged(mut self, other: &Self) -> Self {
        for ((sum, values), (others, other_values)) in self.indices.iter_mut().zip(&other.indices) {
            // A position that is always 0 tells no two iterations apart.
            (*sum, *values) = (if sum == others { others.clone() } else { Sum::default() }, values.hull(*other_values));
        }
        self.values
            .retain(|atom, values| other.values.get(atom).map(|others| *values = values.hull(*others)).is_some());
        self.identities.retain(|atom, _| other.identities.contains_key(atom));
        self.counts.retain_mut(|count| {
            let same = other.counts.iter().find(|other| other.atom == count.atom);
            same.map(|same| count.values = count.values.hull(same.values)).is_some()
        });
        self
    }

    fn interval(&self, sum: &Sum) -> Option<Interval> {
        Interval::of_sum(sum.constant, sum.terms.iter().map(|(atom, &factor)| (factor, self.values[atom])))
    }
}

/// Wide enough that no sum of a few products wraps.
const EXACT: u32 = 120;

struct Reader<'a> {
    tables: &'a Tables,
    accesses: &'a Accesses,
    bounds: &'a Bounds,
    atoms: &'a mut Atoms,
    found: Affine,
    steps_left: u32,
}

impl Reader<'_> {
    fn ty(&self, var: Var) -> Scalar {
        self.bounds.held_as(self.tables.kernel.ty(var))
    }

    fn atom(&mut self, atom: Atom, values: Interval) -> (AtomId, Sum) {
        let atoms = &mut *self.atoms;
        let id = *atoms.ids.entry(atom).or_insert_with_key(|atom| {
            atoms.levels.push(match atom {
                Atom::Variable(var) | Atom::Steps(var) => self.accesses.levels[var.index()],
                Atom::Wrapped(sum, _) | Atom::Quotient(sum, _) | Atom::Remainder(sum, _) => {
                    sum.terms.keys().map(|&inner| atoms.levels[inner]).max().unwrap_or(0)
                }
            });
            atoms.atoms.push(atom.clone());
            atoms.atoms.len() - 1
        });
        let known = self.found.values.entry(id).or_insert(values);
        // No value is left only where the access is never reached, and there any will do.
        *known = Some(known.intersection(values)).filter(|both| !both.is_empty()).unwrap_or(values);
        (id, Sum { constant: 0, terms: [(id, 1)].into() })
    }

    /// A sum that equals the variable modulo the size of its type.
    fn sum(&mut self, var: Var) -> Sum {
        let values = self.bounds.get(var);
        if let (0, Some(value)) = (self.accesses.levels[var.index()], values.single()) {
            return Sum::constant(value);
        }
        self.steps_left = self.steps_left.saturating_sub(1);
        let sum = match self.steps_left {
            _ if self.accesses.counters.contains_key(&var) => Some(self.counter(var).0),
            0 => None,
            _ => self.definition(var),
        };
        sum.unwrap_or_else(|| self.atom(Atom::Variable(var), values).1)
    }

    /// A sum that equals the variable.
    fn exact(&mut self, var: Var) -> Sum {
        let (sum, ty, values) = (self.sum(var), self.ty(var), self.bounds.get(var));
        let both = self.found.interval(&sum).map(|own| own.hull(values));
        if both.is_some_and(|both| both.high - both.low < 1 << ty.bits()) {
            return sum;
        }
        let (atom, wrapped) = self.atom(Atom::Wrapped(sum.clone(), ty), values);
        self.found.identities.insert(atom, Identity { sum: sum.plus(-1, &wrapped, ty.bits()), bits: ty.bits() });
        wrapped
    }

    fn definition(&mut self, var: Var) -> Option<Sum> {
        let (bits, bounds) = (self.ty(var).bits(), self.bounds);
        let value = |var| bounds.get(var).single();
        let power = |count| value(count).filter(|count| (0..bits.into()).contains(count)).map(|count| 1 << count);
        let is_natural = |var| bounds.get(var).low >= 0;
        let zero = Sum::default();
        Some(match *self.tables.definitions[var.index()].as_ref()? {
            Expr::Cast(a) if !self.ty(a).is_integer() => return None,
            Expr::Cast(a) if self.ty(a).bits() >= bits => self.sum(a),
            Expr::Cast(a) => self.exact(a),
            Expr::Select(condition, a, b) => self.sum(if value(condition)? == 1 { a } else { b }),
            Expr::Unary(Unary::Neg, a) => zero.plus(-1, &self.sum(a), bits),
            Expr::Unary(Unary::Not, a) => Sum::constant(-1).plus(-1, &self.sum(a), bits),
            Expr::Binary(op, a, b) => match op {
                Binary::Add => self.sum(a).plus(1, &self.sum(b), bits),
                Binary::Sub => self.sum(a).plus(-1, &self.sum(b), bits),
                Binary::Mul if let Some(factor) = value(b) => zero.plus(factor, &self.sum(a), bits),
                Binary::Mul => zero.plus(value(a)?, &self.sum(b), bits),
                Binary::Shl => zero.plus(power(b)?, &self.sum(a), bits),
                Binary::Div | Binary::Rem => self.divided(var, op, a, value(b).filter(|&divisor| divisor > 0)?),
                Binary::Shr if is_natural(a) => self.divided(var, Binary::Div, a, power(b)?),
                Binary::And if is_natural(a) => {
                    let divisor = value(b).filter(|&mask| mask >= 0 && mask & (mask + 1) == 0)? + 1;
                    self.divided(var, Binary::Rem, a, divisor)
                }
                // With no bit in common, it is a sum.
                Binary::Or if is_natural(b) => {
                    let (high, size) = (self.sum(a), (bounds.get(b).high as u128 + 1).next_power_of_two() as i128);
                    let is_clear = high.terms.values().chain([&high.constant]).all(|factor| factor % size == 0);
                    is_clear.then(|| high.plus(1, &self.sum(b), bits))?
                }
                _ => return None,
            },
            _ => return None,
        })
    }

    /// The quotient or the remainder, as `op` says, which is the value of `var`.
    fn divided(&mut self, var: Var, op: Binary, dividend: Var, divisor: i128) -> Sum {
        let (whole, ty, bounds) = (self.exact(dividend), self.ty(dividend), self.bounds);
        let values = |part| match part == op {
            true => bounds.get(var),
            false => Interval::binary(part, ty, bounds.get(dividend), Interval::point(divisor)),
        };
        // So that `i / n / m` and `i / (n * m)` are one atom.
        let repeated = match (whole.constant, whole.terms.len(), whole.terms.first_key_value()) {
            (0, 1, Some((&inner, 1))) if let Atom::Quotient(first, earlier) = &self.atoms.atoms[inner] => {
                earlier.checked_mul(divisor).map(|both| Atom::Quotient(first.clone(), both))
            }
            _ => None,
        };
        let quotient = repeated.unwrap_or_else(|| Atom::Quotient(whole.clone(), divisor));
        let (_, quotient) = self.atom(quotient, values(Binary::Div));
        let (atom, remainder) = self.atom(Atom::Remainder(whole.clone(), divisor), values(Binary::Rem));
        let sum = whole.plus(-divisor, &quotient, EXACT).plus(-1, &remainder, EXACT);
        self.found.identities.insert(atom, Identity { sum, bits: EXACT });
        if op == Binary::Div { quotient } else { remainder }
    }

    /// A counter is its first value plus some steps, if that says more than its interval does.
    fn counter(&mut self, var: Var) -> (Sum, Count) {
        let (Counter { var: shared, steps, is_coordinate }, bounds) = (self.accesses.counters[&var], self.bounds);
        let (values, fixed) = (bounds.get(var), |var| bounds.as_introduced(var).single().is_some());
        let (is_fixed, walk) = match steps {
            None => (true, None),
            Some(Steps::Below { start, end }) if fixed(start) => (fixed(end), None),
            Some(Steps::Below { start, end }) => (false, self.distance(start, end).map(|far| (start, 1, far - 1))),
            Some(Steps::Through { first, last, step, descending }) => {
                let far = if descending { self.distance(last, first) } else { self.distance(first, last) };
                let stride = bounds.get(step).single().filter(|&step| step > 0);
                let walk =
                    far.zip(stride).map(|(far, step)| (first, if descending { -step } else { step }, far / step));
                (fixed(first) && fixed(last) && fixed(step) && walk.is_some_and(|(.., most)| most >= 0), walk)
            }
        };
        let walk = walk
            .filter(|&(_, step, most)| most >= 0 && (step.abs() > 1 || (!is_fixed && most < values.high - values.low)));
        let (atom, sum) = match walk {
            None => self.atom(Atom::Variable(shared), values),
            Some((first, step, most)) => {
                let (atom, taken) = self.atom(Atom::Steps(shared), Interval { low: 0, high: most });
                (atom, self.sum(first).plus(step, &taken, self.ty(var).bits()))
            }
        };
        (sum, Count { var, is_coordinate, atom, values: self.found.values[&atom], is_direct: walk.is_none(), is_fixed })
    }

    /// The most that `high` can exceed `low` by.
    fn distance(&mut self, low: Var, high: Var) -> Option<i128> {
        self.steps_left = self.steps_left.checked_sub(1)?;
        if let Some(Expr::Binary(Binary::Min, a, b)) = self.tables.definitions[high.index()] {
            return [a, b].into_iter().filter_map(|high| self.distance(low, high)).min();
        }
        let difference = self.exact(high).plus(-1, &self.exact(low), EXACT);
        let plain = self.bounds.get(high).minus(self.bounds.get(low)).high;
        Some(self.found.interval(&difference).map_or(plain, |difference| difference.high.min(plain)))
    }
}
