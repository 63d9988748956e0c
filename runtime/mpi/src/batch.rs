//! Many messages that are under way at once, each of any length.

use crate::Ranks;
use crate::channel::{Channel, Outgoing};
use crate::pieces::pieces;
use crate::ranks::Loan;
use einkorn::{Element, Result};
use mpi::traits::{Communicator, Destination};

/// The tag of batches, among the collectives.
const BATCH: mpi::Tag = 1;

/// Two ranks list the messages between them in the same order.
pub(crate) struct Batch<'a, T> {
    ranks: &'a Ranks,
    outgoing: Vec<(usize, Outgoing)>,
    incoming: Vec<(usize, Channel<'a, T>)>,
}

impl<'a, T: Element> Batch<'a, T> {
    pub fn new(ranks: &'a Ranks) -> Self {
        Self { ranks, outgoing: Vec::new(), incoming: Vec::new() }
    }

    fn channel(&self, contents: String) -> Result<Channel<'a, T>> {
        Ok(Channel::new(&self.ranks.communicators()?.collectives, BATCH, contents))
    }

    /// An error goes in place of the elements.
    pub fn add_outgoing(&mut self, to: usize, contents: String, elements: &Result<Vec<T>>) -> Result<()> {
        let (channel, parts) = (self.channel(contents)?, pieces::<T, 1>([elements.as_ref().map_or(0, Vec::len)]));
        let last = parts.len() - 1;
        for (number, [part]) in parts.enumerate() {
            let part = elements.as_ref().map(|elements| &elements[part]);
            self.outgoing.push((to, channel.pack(part, number == last)));
        }
        Ok(())
    }

    pub fn add_incoming(&mut self, from: usize, contents: String) -> Result<()> {
        self.incoming.push((from, self.channel(contents)?));
        Ok(())
    }

    /// Gives the elements of each incoming message. An error on any rank, `own` included, is an error on all, as is
    /// another `claim`.
    pub fn run(self, claim: String, own: Result<()>) -> Result<Vec<Vec<T>>> {
        let communicator = &self.ranks.communicators()?.collectives;
        let received = mpi::request::scope(|scope| {
            let sending = Vec::from_iter(self.outgoing.iter().map(|(to, message)| {
                communicator.process_at_rank(*to as mpi::Rank).immediate_send_with_tag(scope, &message.bytes[..], BATCH)
            }));
            let received = Vec::from_iter(self.incoming.iter().map(|(from, channel)| channel.receive_all(*from)));
            sending.into_iter().for_each(|request| request.wait_without_status());
            received
        });
        let received = own.and(received.into_iter().collect::<Result<Vec<_>>>());
        self.ranks.agree(claim, received.as_ref().map(drop).map_err(Clone::clone)).and(received)
    }

    /// As [`Self::run`], while this thread does `work`. Many MPI libraries move a long message only inside their calls, so
    /// another thread makes those where MPI allows it.
    pub fn run_beside<R>(
        self,
        claim: String,
        own: Result<()>,
        work: impl FnOnce() -> R + Send,
    ) -> (Result<Vec<Vec<T>>>, R) {
        struct Lent<'a, T>(Batch<'a, T>);
        // SAFETY: MPI allows calls from any one thread at a time, and under the loan the lending thread's ranks make none.
        unsafe impl<T: Element> Send for Lent<'_, T> {}

        if self.ranks.communicators().is_err() || mpi::environment::threading_support() < mpi::Threading::Serialized {
            return (self.run(claim, own), work());
        }
        let (lent, _loan) = (Lent(self), Loan::new());
        std::thread::scope(|scope| {
            let messenger = scope.spawn(move || { lent }.0.run(claim, own));
            let outcome = work();
            (messenger.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), outcome)
        })
    }
}
