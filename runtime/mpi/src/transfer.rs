//! Views from one rank to another.

use crate::channel::{Channel, Incoming};
use crate::encoding::describe;
use crate::pieces::pieces;
use crate::{Ranks, during, invalid};
use einkorn::{Element, Result, ViewRef};
use mpi::topology::SimpleCommunicator;
use std::ops::Range;

/// The greatest tag that every MPI library has.
const MAX_TAG: u16 = 32767;

/// What two ranks must agree on to pass a view.
pub(crate) fn contents<T: Element, const N: usize>(view: &ViewRef<T, N>) -> String {
    format!("extents {:?} of `{}`", view.extents(), describe(&T::ty()))
}

/// A communicator and a tag.
type Route<'a> = (&'a SimpleCommunicator, mpi::Tag);

impl Ranks {
    /// Sends a view to the rank `to`, after the work that writes it. `tag` is at most 32767.
    ///
    /// This may wait until the other rank receives, so two ranks that send to each other use [`Self::send_receive`]. If
    /// the view cannot be read, as after a kernel's fault, both ranks get the error.
    pub fn send<T: Element, const N: usize>(&self, view: &ViewRef<T, N>, to: usize, tag: u16) -> Result<()> {
        self.route(tag, &[to])
            .and_then(|route| self.transfer(route, Some((view, to)), None))
            .map_err(|error| during(format_args!("cannot send view `{}` to rank {to}", view.label()), error))
    }

    /// Overwrites a view with the next one that the rank `from` sends with this tag.
    ///
    /// If their extents or element types differ, that is an error: the message is dropped, and the view is unchanged.
    pub fn receive<T: Element, const N: usize>(&self, view: &mut ViewRef<T, N>, from: usize, tag: u16) -> Result<()> {
        self.route(tag, &[from])
            .and_then(|route| self.transfer(route, None, Some((&mut *view, from))))
            .map_err(|error| during(format_args!("cannot receive view `{}` from rank {from}", view.label()), error))
    }

    /// Does a [`send`](Self::send) and a [`receive`](Self::receive) at once, so that a pair or a ring of ranks cannot
    /// deadlock. `to` and `from` may both be this rank.
    pub fn send_receive<T: Element, const N: usize>(
        &self,
        sent: &ViewRef<T, N>,
        to: usize,
        received: &mut ViewRef<T, N>,
        from: usize,
        tag: u16,
    ) -> Result<()> {
        let others = if (to, from) == (self.rank(), self.rank()) { &[][..] } else { &[to, from] };
        self.route(tag, others)
            .and_then(|route| self.transfer(route, Some((sent, to)), Some((&mut *received, from))))
            .map_err(|error| {
                let (sent, received) = (sent.label(), received.label());
                during(
                    format_args!("cannot send view `{sent}` to rank {to} and receive `{received}` from {from}"),
                    error,
                )
            })
    }

    /// Refuses what MPI would abort or hang on.
    fn route(&self, tag: u16, others: &[usize]) -> Result<Route<'_>> {
        others.iter().try_for_each(|&rank| self.check_rank(rank))?;
        if tag > MAX_TAG {
            Err(invalid(format_args!("the tag {tag} is above {MAX_TAG}")))
        } else if others.contains(&self.rank()) {
            Err(invalid("a rank would wait for itself; it can be both ends of a `send_receive`, or neither"))
        } else {
            Ok((&self.communicators()?.messages, tag.into()))
        }
    }

    /// Sends and receives pieces, each direction at its own pace. Each view comes with the rank at its other end.
    fn transfer<T: Element, const N: usize>(
        &self,
        (communicator, tag): Route,
        outward: Option<(&ViewRef<T, N>, usize)>,
        inward: Option<(&mut ViewRef<T, N>, usize)>,
    ) -> Result<()> {
        let open =
            |view: &ViewRef<T, N>| (Channel::new(communicator, tag, contents(view)), pieces::<T, N>(view.extents()));
        let mut sending = outward.map(|(view, to)| (open(view), view, to));
        let mut receiving = inward.map(|(view, from)| (open(view), view, from));
        let (mut sent, mut received) = (Ok(()), Ok(()));

        while sending.is_some() || receiving.is_some() {
            let mut receive = |may_wait: bool| {
                let Some(((channel, pieces), view, from)) = &mut receiving else { return };
                if !may_wait && !channel.has_message(*from) {
                    return;
                }
                // A longer message than the view has been refused at its first piece, and is only being drained.
                let piece = pieces.next().unwrap_or(std::array::from_fn(|_| 0..0));
                let Incoming { elements, is_last } =
                    channel.receive(*from, Some(piece.iter().map(Range::len).product()));
                let mut store = |elements: Vec<T>| view.subview_mut(piece.clone())?.copy_from_slice(&elements);
                received = received.clone().and(elements).and_then(|new| store(new).map_err(|error| self.blame(error)));
                if is_last {
                    receiving = None;
                }
            };
            let Some(((channel, pieces), view, to)) = &mut sending else {
                receive(true);
                continue;
            };
            let piece = pieces.next().expect("sending ends at the last piece");
            let load = || view.subview(piece)?.to_vec();
            let elements = sent.and_then(|()| load().map_err(|error| self.blame(error)));
            let message = channel.pack(elements.as_deref(), pieces.len() == 0);
            sent = elements.map(drop);
            channel.send(*to, &message, || receive(false));
            if message.is_last {
                sending = None;
            }
        }
        sent.and(received)
    }
}
