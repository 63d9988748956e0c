//! Views from one rank to all, from all to one, and from each to each.

use crate::batch::Batch;
use crate::encoding::describe;
use crate::pieces::pieces;
use crate::transfer::contents;
use crate::{Ranks, during, invalid};
use einkorn::{Element, Result, Space, View, ViewRef};

impl Ranks {
    /// Overwrites the view on every rank with the one on `root`. Every rank must call this.
    ///
    /// If the ranks' extents, element types or roots differ, each gets an error and keeps its view.
    pub fn broadcast<T: Element, const N: usize>(&self, view: &mut ViewRef<T, N>, root: usize) -> Result<()> {
        let mut broadcast = || {
            self.agree(format!("{} from rank {root}", contents(view)), self.check_rank(root))?;
            // A binomial tree, in which the root has the place 0.
            let (place, channel) = ((self.rank() + self.size() - root) % self.size(), self.tree(contents(view))?);
            let rank_at = |place: usize| (place + root) % self.size();
            let mut stored = Ok(());
            for piece in pieces::<T, N>(view.extents()) {
                let elements = match place {
                    0 => view.subview(piece.clone()).and_then(|part| part.to_vec()).map_err(|error| self.blame(error)),
                    _ => {
                        channel
                            .receive(
                                rank_at(place & (place - 1)),
                                Some(piece.iter().map(|range| range.len()).product()),
                            )
                            .elements
                    }
                };
                let message = channel.pack(elements.as_deref(), true);
                self.children(place).into_iter().rev().for_each(|child| channel.send(rank_at(child), &message, || ()));
                let elements = elements?;
                if place > 0 {
                    stored = stored.and_then(|()| view.subview_mut(piece)?.copy_from_slice(&elements));
                }
            }
            stored
        };
        broadcast().map_err(|error| during(format_args!("cannot broadcast view `{}`", view.label()), error))
    }

    /// Gives `root` a copy on the host of every rank's view, in the order of the ranks, and gives the others an empty list.
    /// Every rank must call this. Their views may have any extents.
    pub fn gather<T: Element, const N: usize>(&self, view: &ViewRef<T, N>, root: usize) -> Result<Vec<View<T, N>>> {
        let gather = || {
            let claim = format!("views of rank {N} of `{}` for rank {root}", describe(&T::ty()));
            self.agree(claim.clone(), self.check_rank(root))?;
            let extents = self.collect(root, &claim, Ok(view.extents().to_vec()))?;
            let elements = self.collect(root, &claim, view.to_vec().map_err(|error| self.blame(error)))?;
            let copy = |(extents, elements): (Vec<usize>, Vec<T>)| {
                View::from_slice(
                    &Space::open("serial")?,
                    view.label(),
                    std::array::from_fn::<_, N, _>(|axis| extents[axis]),
                    &elements,
                )
            };
            extents.into_iter().zip(elements).map(copy).collect::<Result<_>>()
        };
        gather().map_err(|error| during(format_args!("cannot gather view `{}`", view.label()), error))
    }

    /// Sends each item to the rank at its place in `destinations`, which may be this one. Every rank must call this.
    ///
    /// It gives a new view in `space` of the items that come to this rank, in the order of the ranks that send them,
    /// and for each of those in the order that they had there.
    pub fn all_to_all<T: Element>(
        &self,
        space: &Space,
        items: &ViewRef<T, 1>,
        destinations: &ViewRef<u32, 1>,
    ) -> Result<View<T, 1>> {
        let exchange = || {
            let (claim, mut batch) = (format!("items of `{}`", describe(&T::ty())), Batch::new(self));
            let mut shares = self.share_out(items, destinations).map_err(|error| self.blame(error));
            for rank in 0..self.size() {
                let share =
                    shares.as_mut().map(|shares| std::mem::take(&mut shares[rank])).map_err(|error| error.clone());
                batch.add_outgoing(rank, claim.clone(), &share)?;
                batch.add_incoming(rank, claim.clone())?;
            }
            let arrived = batch.run(claim, shares.map(drop))?.concat();
            View::from_slice(space, items.label(), [arrived.len()], &arrived)
        };
        exchange().map_err(|error| during(format_args!("cannot share view `{}` among the ranks", items.label()), error))
    }

    fn share_out<T: Element>(&self, items: &ViewRef<T, 1>, destinations: &ViewRef<u32, 1>) -> Result<Vec<Vec<T>>> {
        if items.len() != destinations.len() {
            return Err(invalid(format_args!(
                "there are {} items, but {} destinations",
                items.len(),
                destinations.len()
            )));
        }
        let mut shares = vec![Vec::new(); self.size()];
        for (item, rank) in items.to_vec()?.into_iter().zip(destinations.to_vec()?) {
            self.check_rank(rank as usize)?;
            shares[rank as usize].push(item);
        }
        Ok(shares)
    }

    /// Gives the root each rank's elements, and the others nothing.
    fn collect<T: Element>(&self, root: usize, claim: &str, own: Result<Vec<T>>) -> Result<Vec<Vec<T>>> {
        let mut batch = Batch::new(self);
        batch.add_outgoing(root, claim.into(), &own)?;
        (0..self.size()).filter(|_| self.rank() == root).try_for_each(|rank| batch.add_incoming(rank, claim.into()))?;
        batch.run(claim.into(), own.map(drop))
    }
}
