//! Halos. A rank has a message for each neighbour across a face, an edge or a corner, and all go at once.

use crate::batch::Batch;
use crate::encoding::{describe, describe_reducer};
use crate::pieces::unravel;
use crate::{Grid, during, invalid};
use einkorn::{Element, Reducer, Result, ViewRef, deep_copy};
use std::ops::Range;

/// A step of -1, 0 or 1 along each axis.
type Direction<const N: usize> = [isize; N];

type Cells<const N: usize> = [Range<usize>; N];

/// The layers at a side of a block.
#[derive(Clone, Copy, PartialEq)]
enum Layers {
    Own,
    Halo,
}

/// One exchange, before any message has moved.
struct Prepared<'a, T, const N: usize> {
    batch: Batch<'a, T>,
    outcome: Result<()>,
    /// Where each incoming message goes.
    targets: Vec<Cells<N>>,
    /// The source and the target of what the rank passes to itself.
    local: Vec<[Cells<N>; 2]>,
}

impl<'a, const N: usize> Grid<'a, N> {
    /// Fills a view's halo, edges and corners included, from the neighbours' blocks. Every rank must call this.
    ///
    /// The view is this rank's block with `widths[axis]` more layers at both ends of each axis. A block is at least as
    /// thick as its halo, and neighbours have the same extents but along the axis that joins them. Past the end of an
    /// axis that is not periodic, the halo beside the block is left alone, and its corners get the neighbours' halos.
    ///
    /// If the ranks disagree, or one cannot read its view, each gets an error and keeps its view.
    pub fn exchange_halo<T: Element>(&self, view: &mut ViewRef<T, N>, widths: [usize; N]) -> Result<()> {
        let mut exchange = || {
            let Prepared { batch, outcome, targets, local } = self.prepare(view, widths, Layers::Own)?;
            fill(view, batch.run(claim(widths), outcome)?, targets, local)
        };
        exchange().map_err(|error| during(format_args!("cannot exchange the halo of view `{}`", view.label()), error))
    }

    /// As [`Self::exchange_halo`], and calls `interior` while the messages are under way.
    ///
    /// That gets the view with its old halo, so it does the work that needs none. It cannot use the ranks, and must not call
    /// MPI in another way. If it fails, the exchange still ends, and only this rank gets its error.
    pub fn exchange_halo_during<T: Element, R>(
        &self,
        view: &mut ViewRef<T, N>,
        widths: [usize; N],
        interior: impl FnOnce(&ViewRef<T, N>) -> Result<R> + Send,
    ) -> Result<R> {
        let exchange = || {
            let (Prepared { batch, outcome, targets, local }, old) = (self.prepare(view, widths, Layers::Own)?, &*view);
            let (received, value) = batch.run_beside(claim(widths), outcome, || interior(old));
            let filled = received.and_then(|received| fill(view, received, targets, local));
            if value.is_ok() { filled.map(|()| value) } else { Ok(value) }
        };
        exchange()
            .map_err(|error| during(format_args!("cannot exchange the halo of view `{}`", view.label()), error))?
    }

    /// Joins each cell of the halo into the cell of a neighbour that it stands for, as charges are after a deposit.
    /// Every rank must call this, with a view as for [`Self::exchange_halo`].
    ///
    /// Those cells keep their values, which are joined in a fixed order, so every run on one grid gives the same bits.
    pub fn reduce_halo<T: Element, R: Reducer<T, (), Output = T>>(
        &self,
        view: &mut ViewRef<T, N>,
        widths: [usize; N],
        reducer: R,
    ) -> Result<()> {
        let mut reduce = || {
            let Prepared { batch, outcome, targets, local } = self.prepare(view, widths, Layers::Halo)?;
            let received =
                batch.run(format!("{} reduced by {}", claim(widths), describe_reducer(&reducer)), outcome)?;
            let own = local.into_iter().map(|[source, target]| Ok((view.subview(source)?.to_vec()?, target)));
            for (values, target) in received.into_iter().zip(targets).chain(own.collect::<Result<Vec<_>>>()?) {
                let mut cells = view.subview_mut(target)?;
                let joined = cells.to_vec()?.into_iter().zip(values).map(|(own, theirs)| reducer.join(own, theirs));
                cells.copy_from_slice(&Vec::from_iter(joined))?;
            }
            Ok(())
        };
        reduce().map_err(|error| during(format_args!("cannot reduce the halo of view `{}`", view.label()), error))
    }

    /// The messages depend on the grid alone, so ranks that disagree on the rest still send what the others wait for.
    fn prepare<T: Element>(
        &self,
        view: &ViewRef<T, N>,
        widths: [usize; N],
        sent: Layers,
    ) -> Result<Prepared<'a, T, N>> {
        let (ranks, extents) = (self.ranks, view.extents());
        let outcome = self.check_thickness(extents, widths).map_err(|error| ranks.blame(error));
        let widths = if outcome.is_ok() { widths } else { [0; N] };
        let mut prepared = Prepared { batch: Batch::new(ranks), outcome, targets: Vec::new(), local: Vec::new() };
        let (received, element) = (if sent == Layers::Own { Layers::Halo } else { Layers::Own }, describe(&T::ty()));
        let contents = |cells: &Cells<N>| format!("extents {:?} of `{element}`", cells.each_ref().map(Range::len));
        for direction in self.directions() {
            let opposite = direction.map(|step| -step);
            let source = self.cells(extents, widths, direction, sent);
            let target = self.cells(extents, widths, opposite, received);
            if self.neighbour(direction) == Some(ranks.rank()) {
                prepared.local.push([source, target]);
                continue;
            }
            if let Some(to) = self.neighbour(direction) {
                let read = || view.subview(source.clone())?.to_vec();
                let elements = prepared.outcome.clone().and_then(|()| read().map_err(|error| ranks.blame(error)));
                prepared.batch.add_outgoing(to, contents(&source), &elements)?;
                prepared.outcome = elements.map(drop);
            }
            if let Some(from) = self.neighbour(opposite) {
                prepared.batch.add_incoming(from, contents(&target))?;
                prepared.targets.push(target);
            }
        }
        Ok(prepared)
    }

    fn has_neighbours(&self, axis: usize) -> bool {
        self.shape()[axis] > 1 || self.periodic[axis]
    }

    fn directions(&self) -> impl Iterator<Item = Direction<N>> {
        let counts: [_; N] = std::array::from_fn(|axis| if self.has_neighbours(axis) { 3 } else { 1 });
        (1..counts.iter().product()).map(move |number| unravel(number, counts).map(|step| [0, 1, -1][step]))
    }

    fn neighbour(&self, direction: Direction<N>) -> Option<usize> {
        let (place, shape) = (self.coordinates(), self.shape());
        (0..N).try_fold(0, |rank, axis| {
            let (next, count) = (place[axis] as isize + direction[axis], shape[axis] as isize);
            (self.periodic[axis] || (0..count).contains(&next))
                .then(|| rank * shape[axis] + next.rem_euclid(count) as usize)
        })
    }

    /// Along an axis with no step, they take in the halo at an end that has no neighbour.
    fn cells(&self, extents: [usize; N], widths: [usize; N], side: Direction<N>, layers: Layers) -> Cells<N> {
        std::array::from_fn(|axis| {
            let (extent, width) = (extents[axis], widths[axis]);
            let inset = if layers == Layers::Own { width } else { 0 };
            let margin = |step| {
                self.neighbour(std::array::from_fn(|other| if other == axis { step } else { 0 })).map_or(0, |_| width)
            };
            match side[axis] {
                0 => margin(-1)..extent - margin(1),
                1 => extent - inset - width..extent - inset,
                _ => inset..inset + width,
            }
        })
    }

    fn check_thickness(&self, extents: [usize; N], widths: [usize; N]) -> Result<()> {
        match (0..N).find(|&axis| self.has_neighbours(axis) && extents[axis] / 3 < widths[axis]) {
            None => Ok(()),
            Some(axis) => Err(invalid(format_args!(
                "along axis {axis}, the extents {extents:?} leave a block thinner than its halo of width {}",
                widths[axis]
            ))),
        }
    }
}

fn claim<const N: usize>(widths: [usize; N]) -> String {
    format!("a halo of widths {widths:?}")
}

fn fill<T: Element, const N: usize>(
    view: &mut ViewRef<T, N>,
    received: Vec<Vec<T>>,
    targets: Vec<Cells<N>>,
    local: Vec<[Cells<N>; 2]>,
) -> Result<()> {
    for (values, target) in received.iter().zip(targets) {
        view.subview_mut(target)?.copy_from_slice(values)?;
    }
    // A rank's own layers need not leave the device.
    for [mut source, mut target] in local.into_iter().filter(|[source, _]| !source.iter().any(Range::is_empty)) {
        let axis = (0..N).find(|&axis| source[axis] != target[axis]).expect("a direction has a step");
        let (is_upwards, cut) = (source[axis].start < target[axis].start, source[axis].start.max(target[axis].start));
        let upper = &mut (if is_upwards { &mut target } else { &mut source })[axis];
        *upper = 0..upper.len();
        let (mut low, mut high) = view.split_at_mut(axis, cut)?;
        let (from, to) = if is_upwards { (&mut low, &mut high) } else { (&mut high, &mut low) };
        deep_copy(&mut *to.subview_mut(target)?, &*from.subview(source)?)?;
    }
    Ok(())
}
