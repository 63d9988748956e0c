use crate::{fails, long, vector};
use einkorn::prelude::*;
use einkorn::{ErrorKind, Result};
use einkorn_containers::{HashMap, Insertion, Key};
use fastrand::Rng;
use std::collections::{BTreeMap, BTreeSet};

/// The values of keys, by a kernel.
fn look_up<K: Key, V: Element + Default>(space: &Space, map: &HashMap<K, V>, keys: &[K]) -> Result<Vec<Option<V>>> {
    let (finder, keys) = (map.finder()?, vector(space, "keys", keys)?);
    let mut found = View::<(bool, V), 1>::zeros(space, "found", [keys.len()])?;
    let find = kernel!(|i| found[i] = (finder.contains_key(keys[i]), finder.get(keys[i]).unwrap_or_default()));
    space.parallel_for("find", 0..keys.len(), find)?;
    Ok(Vec::from_iter(found.to_vec()?.into_iter().map(|(is_there, value)| is_there.then_some(value))))
}

/// Many keys share their first parts, so they contend for half-written slots. Parts of 0 and 1 are spelt alike.
pub fn keeps_one_whole_value_for_each_key(space: &Space) -> Result<()> {
    let (mut random, len) = (Rng::with_seed(9), long(space, 4000));
    let mut draw = || {
        let high = if space.limits().has_i64 { random.usize(..2) << (usize::BITS - 1) } else { 0 };
        ([random.i8(-1..2), random.i8(-1..2)], random.u32(..3).wrapping_sub(1), high | random.usize(..len / 200))
    };
    let (offered, sought) = (Vec::from_iter((0..len).map(|_| draw())), Vec::from_iter((0..len).map(|_| draw())));
    let distinct = BTreeSet::from_iter(offered.iter().copied());
    let (mut map, keys) = (HashMap::new(space, "map", distinct.len())?, vector(space, "keys", &offered)?);

    let inserter = map.inserter();
    let insert = kernel!(|i: u32| u32::from(inserter.insert(keys[i], (i, !i)) == Insertion::New));
    assert_eq!(space.parallel_reduce("insert", 0..len as u32, Sum, &insert)?, distinct.len() as u32);
    assert_eq!(space.parallel_reduce("insert", 0..len as u32, Sum, &insert)?, 0);
    drop(insert);
    let (keys, values) = map.entries()?;
    let entries = BTreeMap::from_iter(keys.to_vec()?.into_iter().zip(values.to_vec()?));
    assert!(keys.len() == distinct.len() && entries.keys().eq(&distinct));
    assert!(entries.iter().all(|(key, &(i, check))| offered[i as usize] == *key && check == !i));
    assert!(look_up(space, &map, &sought)?.into_iter().eq(sought.iter().map(|key| entries.get(key).copied())));
    Ok(())
}

/// Maps each of `0..len` to its square, and gives the number that were turned away.
fn insert_squares(space: &Space, map: &mut HashMap<u32, u32>, len: u32) -> Result<usize> {
    let inserter = map.inserter();
    let insert = kernel!(|i: u32| (inserter.insert(i, i * i) == Insertion::Full) as usize);
    space.parallel_reduce("insert", 0..len, Sum, insert)
}

pub fn counts_failures_and_grows(space: &Space) -> Result<()> {
    let mut map = HashMap::new(space, "squares", 0)?;
    assert_eq!(insert_squares(space, &mut map, 1000)?, 998);
    map.grow(2)?;
    fails(map.finder(), ErrorKind::OutOfMemory, &["`squares`", "998 insertions"]);
    fails(map.len(), ErrorKind::OutOfMemory, &["`squares`"]);
    assert_eq!((map.take_failures()?, map.len()?), (998, 2));
    loop {
        let turned_away = insert_squares(space, &mut map, 1000)?;
        assert_eq!(map.take_failures()?, turned_away);
        assert_eq!(map.len()?, 1000 - turned_away);
        if turned_away == 0 {
            break;
        }
        assert!(map.capacity() < 1000);
        map.grow(8 * map.capacity())?;
    }
    map.retain(kernel!(|key: u32, value: u32| key % 2 == 0 && value < 10_000))?;
    let kept = (0..1000).map(|i| (i % 2 == 0 && i < 100).then_some(i * i));
    assert_eq!(look_up(space, &map, &Vec::from_iter(0..1000))?, Vec::from_iter(kept));

    fails(map.grow(usize::MAX), ErrorKind::Unsupported, &["`squares`", "the limit is 1073741824"]);
    assert_eq!(map.len()?, 50);
    map.clear()?;
    assert!(map.is_empty()?);
    Ok(())
}

/// Its two orders are one key.
#[derive(Clone, Copy, Element)]
struct Edge(u16, u16);

#[kernel_fn]
impl Key for Edge {
    const PARTS: usize = 1;

    fn part(self, _: usize) -> u32 {
        u32::from(self.0.min(self.1)) << 16 | u32::from(self.0.max(self.1))
    }
}

/// A device has an instruction for a sum, and none for a product with a modulus.
pub fn combines_the_values_of_equal_keys(space: &Space) -> Result<()> {
    let (mut random, mut expected) = (Rng::with_seed(10), BTreeMap::new());
    let (mut sums, mut products) = (HashMap::new(space, "sums", 100)?, HashMap::new(space, "products", 100)?);
    for (nodes, initial) in [(3, 7_u32), (13, 1)] {
        let draw = |_| (Edge(random.u16(..nodes), random.u16(..nodes)), random.u32(1..1000));
        let terms = Vec::from_iter((0..5000).map(draw));
        let (sum, product, view) =
            (sums.updater(initial)?, products.updater(initial)?, vector(space, "terms", &terms)?);
        let combine = kernel!(|i| {
            let (edge, weight) = view[i];
            sum.update(edge, |old| old + weight);
            product.update(edge, |old| old * weight % 65_521);
        });
        space.parallel_for("combine", 0..terms.len(), combine)?;
        for (edge, weight) in terms {
            let [sum, product] = expected.entry(edge.part(0)).or_insert([initial; 2]);
            (*sum, *product) = (*sum + weight, *product * weight % 65_521);
        }
    }
    for (column, map) in [sums, products].into_iter().enumerate() {
        let reversed = Vec::from_iter(expected.keys().map(|&part| Edge(part as u16, (part >> 16) as u16)));
        assert_eq!(look_up(space, &map, &reversed)?, Vec::from_iter(expected.values().map(|both| Some(both[column]))));
    }
    Ok(())
}
