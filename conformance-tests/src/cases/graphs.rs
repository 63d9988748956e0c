//! A graph has the effect of its function, whatever the backend records of it.

use crate::case::{Case, case};
use crate::check::{same, vector};
use einkorn::prelude::*;
use einkorn::{ErrorKind, Graph, Result};

pub fn cases() -> Vec<Case> {
    vec![
        case!(replays),
        case!(other_views),
        case!(changed_state),
        case!(waits),
        case!(faults),
        case!(beside_other_work),
    ]
}

type Row = View<u32, 1>;

fn zeros(space: &Space, len: usize) -> Result<Row> {
    View::zeros(space, "row", [len])
}

fn count_up(space: &Space, x: &mut Row) -> Result<()> {
    (0..3).try_for_each(|_| space.parallel_for("count", 0..x.len(), kernel!(|i| x[i] += 1)))
}

#[derive(Capture)]
struct Model {
    x: View<f32, 1>,
    copy: View<f32, 1>,
    total: View<f32, 0>,
    rate: f32,
    rounds: u32,
}

fn advance(space: &Space, model: &mut Model) -> Result<()> {
    let Model { x, copy, total, rate, rounds } = model;
    let half = 0.5 * *rate;
    copy.fill(1.0)?;
    for _ in 0..*rounds {
        space.parallel_for("advance", 0..x.len(), kernel!(|i| x[i] += half * copy[i]))?;
    }
    deep_copy(copy, x)?;
    space.parallel_reduce_into("total", 0..x.len(), Sum, total, kernel!(|i| copy[i]))
}

fn replays(space: &Space) -> Result<()> {
    let (x, copy) = (View::zeros(space, "x", [3000])?, View::zeros(space, "copy", [3000])?);
    let mut model = Model { x, copy, total: View::zeros(space, "total", [])?, rate: 0.0, rounds: 0 };
    let (mut graph, mut expected) = (Graph::new(space, advance), 0.0);
    for (rate, rounds) in [[(2.0, 3); 4], [(4.0, 3), (6.0, 3), (6.0, 3), (6.0, 5)], [(2.0, 1); 4]].concat() {
        (model.rate, model.rounds, expected) = (rate, rounds, expected + 0.5 * rate * rounds as f32);
        graph.run(&mut model)?;
        assert_eq!(model.total.to_vec()?, [3000.0 * expected]);
    }
    assert!(!(graph.is_recorded() && space.limits().host_memory));
    same("x", &model.x.to_vec()?, [expected; 3000]);
    Ok(())
}

/// A new view may have the address of one that has been freed.
fn other_views(space: &Space) -> Result<()> {
    let mut graph = Graph::new(space, count_up);
    for len in [100, 100, 100, 70_000, 70_000, 0] {
        let mut x = zeros(space, len)?;
        (0..4).try_for_each(|_| graph.run(&mut x))?;
        same("x", &x.to_vec()?, vec![12; len]);
    }
    Ok(())
}

fn changed_state(space: &Space) -> Result<()> {
    let mut graph = Graph::new(space, |space, (x, y, runs): &mut (Row, Row, u32)| {
        space.parallel_for("next", 0..x.len(), kernel!(|i| y[i] = x[i] + 1))?;
        std::mem::swap(x, y);
        *runs += 1;
        Ok(())
    });
    let mut state = (zeros(space, 5)?, zeros(space, 5)?, 0);
    (0..7).try_for_each(|_| graph.run(&mut state))?;
    assert_eq!((state.0.to_vec()?, state.1.to_vec()?, state.2), (vec![7; 5], vec![6; 5], 7));
    Ok(())
}

/// What the host learns in the middle decides the later launches.
fn waits(space: &Space) -> Result<()> {
    let mut graph = Graph::new(space, |space, x: &mut Row| {
        count_up(space, x)?;
        let total = space.parallel_reduce("total", 0..x.len(), Sum, kernel!(|i| x[i]))?;
        let mut temporary = zeros(space, 2)?;
        temporary.fill(total)?;
        deep_copy(x, &temporary)
    });
    let mut x = zeros(space, 2)?;
    (0..4).try_for_each(|_| graph.run(&mut x))?;
    assert_eq!((x.to_vec()?, graph.is_recorded()), (vec![90; 2], false));
    Ok(())
}

fn faults(space: &Space) -> Result<()> {
    let mut graph = Graph::new(space, |space, (x, at): &mut (Row, Row)| {
        count_up(space, at)?;
        space.parallel_for("mark", 0..1, kernel!(|_| x[at[0] as usize] = 1))
    });
    let mut state = (zeros(space, 13)?, zeros(space, 1)?);
    (0..4).try_for_each(|_| graph.run(&mut state))?;
    same("x", &state.0.to_vec()?, (0..13).map(|i| u32::from(i > 0 && i % 3 == 0)));
    let error = graph.run(&mut state).and_then(|()| space.fence()).expect_err("15 is out of bounds");
    assert!(error.kind() == ErrorKind::Fault && error.to_string().contains("`mark`"), "{error}");
    Ok(())
}

/// Launches on this instance and another keep their order with the replays, and with another thread's graph.
fn beside_other_work(space: &Space) -> Result<()> {
    let side = space.instance(1)?;
    let work = || {
        let (mut graph, mut x) = (Graph::new(space, count_up), vector(space, "x", &[0; 50])?);
        for round in 0..10 {
            graph.run(&mut x)?;
            [space, &side][round % 2].parallel_for("double", 0..50, kernel!(|i| x[i] *= 2))?;
        }
        x.to_vec()
    };
    let results =
        std::thread::scope(|scope| [scope.spawn(work), scope.spawn(work)].map(|thread| thread.join().unwrap()));
    results.into_iter().try_for_each(|found| found.map(|found| same("x", &found, [6 * 1023; 50])))
}
