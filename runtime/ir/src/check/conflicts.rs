//! Finds the accesses that could race with another, and gives each its place in the shadow.

use super::Watch;
use super::origins::Origins;
use crate::{Address, Block, ElementId, Kernel, Pattern, Scalar, Site, Stmt, Var, ViewId};
use std::collections::{BTreeSet, HashMap, HashSet};

/// What an access does to a scalar.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Touch {
    Read,
    Write,
    /// A load and a store that are atomic together where they meet others.
    Update,
}

/// Accesses that share a pair: they touch alike, and if writes are blamed, store the same constant or none.
type Class = (Touch, Option<usize>);

/// An access, as the iterations of one of the patterns around it see it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Record {
    pub view: usize,
    pub site: Site,
    pub touch: Touch,
    /// Whether it is part of an update that will not be atomic.
    pub is_plain_update: bool,
    /// 0 for the launch's own iterations or teams, 1 for those of a pattern in a team's body, and so on.
    pub level: usize,
    /// The type of that pattern's index, if it has one coordinate.
    pub coordinate: Option<Scalar>,
}

/// A record's pair and those that it conflicts with, counted from its scalar's first.
pub(super) struct Probe {
    pub record: usize,
    pub own: u64,
    pub others: Vec<u64>,
}

/// How the shadow of an element is divided.
#[derive(Default)]
pub(super) struct Layout {
    /// If a field is ever chosen at run time, each scalar of this size has a slot. Otherwise those at `offsets` do.
    pub granule: Option<u32>,
    pub offsets: Vec<u32>,
    slots: u64,
    /// The level and the class of each pair in a slot.
    pub pairs: Vec<(usize, Class)>,
}

pub(super) struct Plan {
    pub records: Vec<Record>,
    /// For each load and store outside a scan's first closure, in the order of the text.
    pub probes: Vec<Vec<Probe>>,
    pub layouts: Vec<Layout>,
}

struct Found {
    /// Its place among the loads and stores.
    position: usize,
    record: Record,
    at: Address,
    size: u32,
    /// A number and the coordinate for each pattern around it.
    patterns: Vec<(usize, Option<Scalar>)>,
    /// Accesses with one such number have no branch or jump between them.
    run: usize,
    /// What it stores, if all iterations see one value of that.
    constant: Option<Var>,
}

impl Plan {
    /// The loads into `repeated` are left out.
    pub fn new(kernel: &Kernel, watches: &[Watch], repeated: &HashSet<Var>) -> Self {
        let mut walk = Walk::new(kernel, watches, repeated);
        walk.pattern(&kernel.pattern);
        let mut plan = Self { records: Vec::new(), probes: Vec::new(), layouts: Vec::new() };
        plan.probes.resize_with(walk.accesses, Vec::new);
        for (view, param) in kernel.views.iter().enumerate() {
            let found = Vec::from_iter(walk.found.iter().filter(|found| found.record.view == view));
            let layout = plan.add_view(&found, param.element_size, watches[view]);
            plan.layouts.push(layout);
        }
        plan
    }

    pub fn pairs(&self) -> Vec<u64> {
        self.layouts.iter().map(Layout::per_element).collect()
    }

    fn add_view(&mut self, found: &[&Found], element_size: u32, watch: Watch) -> Layout {
        let is_dynamic = found.iter().any(|found| found.at.dynamic.is_some());
        let granule = found.iter().map(|found| found.size).min().filter(|_| is_dynamic);
        let mut layout = Layout { granule, ..Layout::default() };
        let scalar = |found: &Found| if is_dynamic { 0 } else { found.at.offset };
        let class =
            |found: &Found| (found.record.touch, found.constant.filter(|_| watch.blames_writes).map(Var::index));
        let mut touches = HashMap::<_, BTreeSet<_>>::new();
        for found in found {
            for &(pattern, _) in &found.patterns {
                touches.entry((pattern, scalar(found))).or_default().insert(class(found));
            }
        }
        // Fields that are always touched together need one slot between them.
        let mut uses = HashSet::new();
        let mut scalars = BTreeSet::from_iter(found.iter().map(|found| scalar(found)));
        scalars.retain(|&offset| {
            let own = found.iter().filter(|found| scalar(found) == offset);
            uses.insert(Vec::from_iter(own.map(|found| (found.run, found.at.element, class(found)))))
        });
        for found in found.iter().filter(|found| scalars.contains(&scalar(found))) {
            let levels = found.patterns.iter().enumerate();
            for (level, &(pattern, coordinate)) in
                levels.filter(|&(level, _)| if level == 0 { watch.between_iterations } else { watch.within_teams })
            {
                let own = class(found);
                let conflicts = |&other: &Class| match (own, other) {
                    ((Touch::Write, constant), (Touch::Write, _)) => {
                        watch.blames_writes && (constant.is_none() || own != other)
                    }
                    _ => own.0 != other.0,
                };
                let others = touches[&(pattern, scalar(found))].iter().copied().filter(conflicts);
                let others = Vec::from_iter(others.map(|other| layout.pair(level, other)));
                if others.is_empty() {
                    continue;
                }
                let probe = Probe { record: self.records.len(), own: layout.pair(level, own), others };
                self.probes[found.position].push(probe);
                self.records.push(Record { level, coordinate, ..found.record });
                layout.offsets.extend((!layout.offsets.contains(&scalar(found))).then_some(scalar(found)));
            }
        }
        layout.slots = granule.map_or(layout.offsets.len() as u64, |granule| (element_size / granule).into());
        layout
    }
}

impl Layout {
    pub fn per_element(&self) -> u64 {
        self.slots * self.pairs.len() as u64
    }

    fn pair(&mut self, level: usize, class: Class) -> u64 {
        let position = self.pairs.iter().position(|&pair| pair == (level, class)).unwrap_or(self.pairs.len());
        self.pairs.extend((position == self.pairs.len()).then_some((level, class)));
        position as u64
    }
}

struct Walk<'a> {
    kernel: &'a Kernel,
    watches: &'a [Watch],
    repeated: &'a HashSet<Var>,
    elements: HashMap<ElementId, (ViewId, &'a [Var], Site)>,
    /// Those whose update has no atomic form.
    inexact: Vec<ElementId>,
    origins: Origins<'a>,
    is_uniform: Vec<bool>,
    patterns: Vec<(usize, Option<Scalar>)>,
    numbers: usize,
    accesses: usize,
    found: Vec<Found>,
}

impl<'a> Walk<'a> {
    fn new(kernel: &'a Kernel, watches: &'a [Watch], repeated: &'a HashSet<Var>) -> Self {
        let located = kernel.statements().into_iter().filter_map(|stmt| match stmt {
            Stmt::Locate { element, view, indices, site } => Some((*element, (*view, &indices[..], *site))),
            _ => None,
        });
        let inexact = kernel.clone().make_atomic(|view| watches[view].between_iterations || watches[view].within_teams);
        let (elements, origins, patterns, found) = (located.collect(), Origins::new(kernel), Vec::new(), Vec::new());
        let is_uniform = kernel.uniform_vars();
        Self {
            kernel,
            watches,
            repeated,
            elements,
            inexact,
            origins,
            is_uniform,
            patterns,
            numbers: 0,
            accesses: 0,
            found,
        }
    }

    fn number(&mut self) -> usize {
        self.numbers += 1;
        self.numbers
    }

    fn pattern(&mut self, pattern: &Pattern) {
        let (number, index) = (self.number(), &pattern.map().params);
        self.patterns.push((number, (index.len() == 1).then(|| self.kernel.ty(index[0]))));
        self.block(&pattern.indexed_closures().last().expect("a pattern has a closure").body);
        self.patterns.pop();
    }

    /// Whether a store puts back what was loaded from its place, as the fields that a kernel leaves alone are.
    fn restores(&self, at: Address, value: Var) -> bool {
        let place = |at: Address| (self.elements[&at.element].0, self.elements[&at.element].1, at.offset, at.dynamic);
        self.origins.loaded_from(value).is_some_and(|from| place(from) == place(at))
    }

    fn block(&mut self, block: &Block) {
        let mut run = self.number();
        // The places of the loads and of the stores through each element.
        let mut places = HashMap::<_, Vec<_>>::new();
        for (position, stmt) in block.iter().enumerate() {
            match *stmt {
                Stmt::Load { at, .. } => places.entry((at.element, false)).or_default().push((position, at)),
                Stmt::Store { at, value } if !self.restores(at, value) => {
                    places.entry((at.element, true)).or_default().push((position, at));
                }
                _ => {}
            }
        }
        for (position, stmt) in block.iter().enumerate() {
            let (at, var, is_store) = match *stmt {
                Stmt::Load { into, at } => (at, into, false),
                Stmt::Store { at, value } => (at, value, true),
                _ => {
                    match stmt {
                        Stmt::Nested { pattern, .. } => self.pattern(pattern),
                        _ => stmt.blocks().into_iter().for_each(|inner| self.block(inner)),
                    }
                    if !stmt.blocks().is_empty() {
                        run = self.number();
                    }
                    continue;
                }
            };
            self.accesses += 1;
            let (view, _, site) = self.elements[&at.element];
            let mut counterparts = places.get(&(at.element, !is_store)).into_iter().flatten();
            let is_update = counterparts.any(|&(other, place)| place == at && (other < position) == is_store);
            let is_plain = self.watches[view.index()].has_plain_updates || self.inexact.contains(&at.element);
            let touch = match (is_store, is_update && !is_plain) {
                (true, _) if self.restores(at, var) => continue,
                (false, true) => continue,
                (false, false) if self.repeated.contains(&var) => continue,
                (false, false) => Touch::Read,
                (true, false) => Touch::Write,
                (true, true) => Touch::Update,
            };
            let is_plain_update = is_update && is_plain;
            self.found.push(Found {
                position: self.accesses - 1,
                record: Record { view: view.index(), site, touch, is_plain_update, level: 0, coordinate: None },
                at,
                size: self.kernel.ty(var).size(),
                patterns: self.patterns.clone(),
                run,
                constant: self.is_uniform[var.index()].then_some(var),
            });
        }
    }
}
