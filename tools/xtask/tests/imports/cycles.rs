//! Finds the cycles among modules that have the same parent.

use crate::modules::{Crate, Segments};
use std::collections::{BTreeMap, BTreeSet, VecDeque};

/// For each module, the siblings that it or a module inside it imports from, each with one example.
type Imports = BTreeMap<Segments, BTreeMap<Segments, String>>;

fn imports(whole: &Crate) -> Imports {
    let mut imports = Imports::new();
    for (user, module) in &whole.modules {
        for path in &module.mentioned {
            for definer in whole.definers(user, path) {
                // A module is one thing with those inside it.
                let Some(depth) = user.iter().zip(&definer).position(|(a, b)| a != b) else { continue };
                let example =
                    || format!("`{}` uses `{}` of `{}`", user.join("::"), path.join("::"), definer.join("::"));
                let siblings = imports.entry(user[..=depth].to_vec()).or_default();
                siblings.entry(definer[..=depth].to_vec()).or_insert_with(example);
            }
        }
    }
    imports
}

/// The imports along the shortest way from a module back to itself.
fn shortest_cycle<'a>(imports: &'a Imports, start: &Segments) -> Option<Vec<&'a str>> {
    let (mut ways, mut seen) = (VecDeque::from([(start, Vec::new())]), BTreeSet::new());
    while let Some((module, way)) = ways.pop_front() {
        for (next, example) in imports.get(module).into_iter().flatten() {
            let way = [&way[..], &[example.as_str()]].concat();
            if next == start {
                return Some(way);
            }
            if seen.insert(next) {
                ways.push_back((next, way));
            }
        }
    }
    None
}

/// A line for each cycle. Every module that lies on a cycle is in one of them.
pub fn cycles(whole: &Crate) -> BTreeSet<String> {
    let imports = imports(whole);
    let describe = |mut cycle: Vec<&str>| {
        let first = (0..cycle.len()).min_by_key(|&at| cycle[at]).unwrap();
        cycle.rotate_left(first);
        cycle.join(", and ")
    };
    imports.keys().filter_map(|module| shortest_cycle(&imports, module)).map(describe).collect()
}
