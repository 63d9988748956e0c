//! Records who touches each element, and finds where two iterations of one pattern meet.

use super::Place;

/// What an access does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum AccessKind {
    /// A plain or an atomic load.
    Read,
    /// A store that is no update, or an atomic operation that writes.
    Write,
    /// A store to bytes that have been loaded through the same located element.
    Update,
}

/// Two iterations of one pattern touched an element, and at least one wrote to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Collision {
    /// A position in [`Kernel::views`](crate::Kernel::views).
    pub view: usize,
    /// 0 for the launch's own iterations or teams, 1 for those of a pattern in a team's body, and so on.
    pub level: usize,
    /// As in [`Place::element`].
    pub element: u64,
    /// The row-major positions of the two in their pattern's range.
    pub iterations: [u64; 2],
    /// What each did, the lesser first.
    pub touches: [AccessKind; 2],
    /// If not, they touched different fields of the element.
    pub shares_bytes: bool,
}

/// The accesses of one run of a pattern.
#[derive(Default)]
pub(super) struct Log {
    pub iteration: u64,
    accesses: Vec<(Place, AccessKind, u64)>,
}

impl Log {
    pub fn record(&mut self, at: Place, touch: AccessKind) {
        self.accesses.push((at, touch, self.iteration));
    }

    /// Adds the collisions of the sorts that `found` lacks.
    pub fn finish(mut self, level: usize, found: &mut Vec<Collision>) {
        self.accesses.sort_unstable();
        for element in self.accesses.chunk_by(|(a, ..), (b, ..)| (a.view, a.element) == (b.view, b.element)) {
            // Of the iterations that did the same thing, the first and the last stand for all.
            let alike = || element.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1));
            let pairs = alike().flat_map(|a| alike().map(move |b| (a[0], b[b.len() - 1])));
            for ((a, first, i), (b, second, j)) in pairs {
                if i == j || first.max(second) == AccessKind::Read {
                    continue;
                }
                let (touches, iterations) =
                    if first <= second { ([first, second], [i, j]) } else { ([second, first], [j, i]) };
                let shares_bytes = a.offset < b.offset + b.size && b.offset < a.offset + a.size;
                let collision =
                    Collision { view: a.view, level, element: a.element, iterations, touches, shares_bytes };
                let sort = |c: &Collision| (c.view, c.level, c.touches, c.shares_bytes);
                if !found.iter().any(|other| sort(other) == sort(&collision)) {
                    found.push(collision);
                }
            }
        }
    }
}
