//! Reductions over all ranks, up a binomial tree to rank 0 and down again.
//!
//! MPI's own would know neither Einkorn's elements nor its reducers, and need not give every rank the same bits.

use crate::channel::Channel;
use crate::encoding::{describe, describe_reducer};
use crate::pieces::pieces;
use crate::transfer::contents;
use crate::{Ranks, during};
use einkorn::{Element, Reducer, Result, ViewRef};

/// The tag of the tree's messages, among the collectives.
const TREE: mpi::Tag = 0;

impl Ranks {
    /// Replaces each element with the combination of that element on every rank, each of which must call this.
    ///
    /// The reducer is any of Einkorn's whose result has its input's type. Values are joined in the order of the ranks,
    /// and every rank gets the same bits, on every run with that number of ranks. If the ranks' extents, element types
    /// or reducers differ, each gets an error and keeps its view.
    pub fn all_reduce<T: Element, R: Reducer<T, (), Output = T>, const N: usize>(
        &self,
        view: &mut ViewRef<T, N>,
        reducer: R,
    ) -> Result<()> {
        let mut reduce = || {
            let channel = self.tree(format!("{} reduced by {}", contents(view), describe_reducer(&reducer)))?;
            let mut stored = Ok(());
            for piece in pieces::<T, N>(view.extents()) {
                let own = stored.and_then(|()| view.subview(piece.clone())?.to_vec());
                let total = self.reduce(&channel, own.map_err(|error| self.blame(error)), reducer)?;
                stored = view.subview_mut(piece).and_then(|mut part| part.copy_from_slice(&total));
            }
            stored
        };
        reduce().map_err(|error| during(format_args!("cannot reduce view `{}` over the ranks", view.label()), error))
    }

    /// As [`Self::all_reduce`], for one value on each rank, such as the result of a `parallel_reduce`.
    pub fn all_reduce_value<T: Element, R: Reducer<T, (), Output = T>>(&self, value: T, reducer: R) -> Result<T> {
        self.tree(format!("one `{}` reduced by {}", describe(&T::ty()), describe_reducer(&reducer)))
            .and_then(|channel| Ok(self.reduce(&channel, Ok(vec![value]), reducer)?[0]))
            .map_err(|error| during("cannot reduce a value over the ranks", error))
    }

    /// Fails on every rank if `own` is an error on any, or if they differ in `claim`.
    pub(crate) fn agree(&self, claim: String, own: Result<()>) -> Result<()> {
        self.reduce(&self.tree::<bool>(claim)?, own.map(|()| Vec::new()), einkorn::All).map(drop)
    }

    pub(crate) fn tree<T: Element>(&self, contents: String) -> Result<Channel<'_, T>> {
        Ok(Channel::new(&self.communicators()?.collectives, TREE, contents))
    }

    /// Each child's subtree holds the places that follow those of the children before it.
    pub(crate) fn children(&self, place: usize) -> Vec<usize> {
        let steps = (0..place.trailing_zeros().min(mpi::Rank::BITS)).map(|bit| 1 << bit);
        steps.map(|step| place + step).take_while(|&child| child < self.size()).collect()
    }

    /// An error on any rank reaches them all. One that has its own keeps that.
    fn reduce<T: Element, R: Reducer<T, (), Output = T>>(
        &self,
        channel: &Channel<T>,
        own: Result<Vec<T>>,
        reducer: R,
    ) -> Result<Vec<T>> {
        let (rank, len) = (self.rank(), own.as_ref().map_or(0, Vec::len));
        let children = self.children(rank);
        let mut total = own.map(|mut values| {
            values.iter_mut().for_each(|value| *value = reducer.join(reducer.identity(), *value));
            values
        });
        for &child in &children {
            let later = channel.receive(child, Some(len)).elements;
            total = total.and_then(|mut values| {
                values.iter_mut().zip(later?).for_each(|(value, later)| *value = reducer.join(*value, later));
                Ok(values)
            });
        }
        if rank > 0 {
            let parent = rank & (rank - 1);
            channel.send(parent, &channel.pack(total.as_deref(), true), || ());
            total = total.and(channel.receive(parent, Some(len)).elements);
        }
        if !children.is_empty() {
            let answer = channel.pack(total.as_deref(), true);
            children.iter().rev().for_each(|&child| channel.send(child, &answer, || ()));
        }
        total
    }
}
