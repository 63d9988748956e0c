//! Compares each store to a view with each access to it, at every level that the two share.

use super::Inputs;
use super::accesses::{Accesses, Located};
use super::affine::{Affine, Atoms};
use super::bounds::{Bounds, Tables};
use super::exclusive::{are_apart, coordinates};
use super::race::{self, Race};
use crate::Scalar;

/// The most pairs of accesses that are compared for one view.
const MAX_PAIRS: usize = 1 << 16;

/// How the iterations of a pattern share a view.
#[derive(Clone, Debug, PartialEq)]
#[doc(hidden)]
pub struct Sharing {
    /// Whether none touches an element that another one writes.
    pub exclusive: bool,
    /// Whether one might update an element that another one writes. An update loads and stores through one `Locate`.
    pub updates_meet: bool,
    /// A race that atomic updates would not mend.
    pub race: Option<Race>,
    /// One that they would.
    pub race_of_updates: Option<Race>,
}

pub(super) static EXCLUSIVE: Sharing =
    Sharing { exclusive: true, updates_meet: false, race: None, race_of_updates: None };

pub(super) struct ViewSharing {
    pub between_iterations: Sharing,
    pub within_teams: Sharing,
}

/// An access that the launch may reach.
struct Reached<'a> {
    located: &'a Located,
    affine: Affine,
    always: bool,
}

/// Without inputs, the result holds for every launch and names no race.
pub(super) fn prove(
    tables: &Tables,
    accesses: &Accesses,
    inputs: Option<&Inputs>,
    wide_usize: bool,
) -> Vec<ViewSharing> {
    let (mut atoms, mut bounds) = (Atoms::default(), Bounds::default());
    let mut views = Vec::from_iter(tables.kernel.views.iter().map(|_| Vec::new()));
    tables.bound(inputs, wide_usize, &mut bounds, &mut |element, bounds| {
        if let Some(located) = accesses.located.get(&element) {
            let affine = Affine::new(located, tables, accesses, bounds, &mut atoms);
            let always = inputs.is_some() && race::is_always_reached(located, &affine, tables, bounds);
            views[located.view.index()].push(Reached { located, affine, always });
        }
    });
    let comparison = Comparison {
        accesses,
        atoms: &atoms,
        rank: tables.kernel.domain.rank(),
        usize_bits: bounds.held_as(Scalar::Usize).bits(),
    };
    let sharing = |reached: &Vec<Reached>| ViewSharing {
        between_iterations: comparison.between_iterations(reached),
        within_teams: comparison.within_teams(reached),
    };
    views.iter().map(sharing).collect()
}

struct Comparison<'a> {
    accesses: &'a Accesses,
    atoms: &'a Atoms,
    rank: usize,
    usize_bits: u32,
}

impl Comparison<'_> {
    fn between_iterations(&self, reached: &[Reached]) -> Sharing {
        // Most views are settled by what all their accesses have in common, however many there are.
        let mut all = reached.iter().map(|access| &access.affine);
        let common = all.next().map(|first| all.fold(first.clone(), Affine::merged));
        let is_apart = |common: Affine| {
            coordinates(&common, self.atoms, 1).count() == self.rank
                && are_apart(&common, &common, self.atoms, 1, self.usize_bits)
        };
        if common.is_none_or(is_apart) { EXCLUSIVE.clone() } else { self.pairs(&Vec::from_iter(reached), 1..=1) }
    }

    fn within_teams(&self, reached: &[Reached]) -> Sharing {
        if reached.iter().any(|access| access.located.is_used_further_in) {
            return unproved(&Vec::from_iter(reached));
        }
        self.pairs(&Vec::from_iter(reached.iter().filter(|access| access.located.patterns.len() > 1)), 2..=usize::MAX)
    }

    fn pairs(&self, reached: &[&Reached], levels: std::ops::RangeInclusive<usize>) -> Sharing {
        let writers = Vec::from_iter(reached.iter().filter(|access| access.located.stores));
        if writers.len() * reached.len() > MAX_PAIRS {
            return unproved(reached);
        }
        let mut sharing = EXCLUSIVE.clone();
        for (writer, other) in writers.iter().flat_map(|writer| reached.iter().map(move |other| (writer, other))) {
            let (written, touched) = (writer.located, other.located);
            let shared = written.patterns.iter().zip(&touched.patterns).take_while(|(one, other)| one == other).count();
            for level in *levels.start()..=shared.min(*levels.end()) {
                if are_apart(&writer.affine, &other.affine, self.atoms, level, self.usize_bits) {
                    continue;
                }
                sharing.exclusive = false;
                sharing.updates_meet |= touched.is_update();
                let race = if written.is_update() && touched.is_update() {
                    &mut sharing.race_of_updates
                } else {
                    &mut sharing.race
                };
                if race.is_none() && writer.always && other.always {
                    let pair = [(written, &writer.affine), (touched, &other.affine)];
                    *race = race::find(pair, self.accesses, self.atoms, level);
                }
            }
        }
        sharing
    }
}

fn unproved(reached: &[&Reached]) -> Sharing {
    Sharing {
        exclusive: false,
        updates_meet: reached.iter().any(|access| access.located.is_update()),
        race: None,
        race_of_updates: None,
    }
}
