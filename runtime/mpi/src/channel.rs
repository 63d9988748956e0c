//! One MPI message: a piece of a view with what the whole view is, or else the error that its sender met.
//!
//! A rank that fails still sends and receives what its peers wait for, so that an error never leaves one hanging.

use crate::encoding::Encoding;
use crate::{during, invalid};
use einkorn::{Element, Error, ErrorKind, Result};
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, Destination, Equivalence, Source};
use serde::{Deserialize, Serialize};

/// An error's kind travels as its position here. Any other counts as the first.
const KINDS: [ErrorKind; 9] = {
    use ErrorKind::*;
    [Device, Unavailable, Unsupported, InvalidArgument, OutOfMemory, Fault, DeviceLost, File, NoSolution]
};

#[derive(Serialize, Deserialize)]
enum Header<'a> {
    /// The encoded elements follow.
    Piece { contents: &'a str, is_last: bool },
    /// Nothing follows, in this message or in another.
    Failure { kind: usize, message: &'a str },
}

/// The messages of one tag that are about one view.
pub(crate) struct Channel<'a, T> {
    communicator: &'a SimpleCommunicator,
    tag: mpi::Tag,
    /// What the two ends must agree on, in words.
    contents: String,
    encoding: Encoding<T>,
}

pub(crate) struct Outgoing {
    pub bytes: Vec<u8>,
    pub is_last: bool,
}

pub(crate) struct Incoming<T> {
    pub elements: Result<Vec<T>>,
    pub is_last: bool,
}

impl<'a, T: Element> Channel<'a, T> {
    pub fn new(communicator: &'a SimpleCommunicator, tag: mpi::Tag, contents: String) -> Self {
        Self { communicator, tag, contents, encoding: Encoding::new() }
    }

    pub fn pack(&self, piece: Result<&[T], &Error>, is_last: bool) -> Outgoing {
        let start = |header: Header| postcard::to_allocvec(&header).expect("a header is only text and numbers");
        match piece {
            Ok(elements) => {
                let mut bytes = start(Header::Piece { contents: &self.contents, is_last });
                self.encoding.encode(elements, &mut bytes);
                Outgoing { bytes, is_last }
            }
            Err(error) => {
                let kind = KINDS.iter().position(|&kind| kind == error.kind()).unwrap_or(0);
                Outgoing { bytes: start(Header::Failure { kind, message: &error.to_string() }), is_last: true }
            }
        }
    }

    /// Sends a message, and calls `meanwhile` until it has gone.
    pub fn send(&self, to: usize, message: &Outgoing, mut meanwhile: impl FnMut()) {
        let peer = self.communicator.process_at_rank(to as mpi::Rank);
        mpi::request::scope(|scope| {
            let mut sending = peer.immediate_send_with_tag(scope, &message.bytes[..], self.tag);
            while let Err(pending) = sending.test() {
                sending = pending;
                meanwhile();
            }
        });
    }

    /// Whether [`Self::receive`] would find a message at once.
    pub fn has_message(&self, from: usize) -> bool {
        self.communicator.process_at_rank(from as mpi::Rank).immediate_probe_with_tag(self.tag).is_some()
    }

    /// Takes messages up to the last, whatever their lengths.
    pub fn receive_all(&self, from: usize) -> Result<Vec<T>> {
        let Incoming { mut elements, mut is_last } = self.receive(from, None);
        while !is_last {
            let next = self.receive(from, None);
            (elements, is_last) =
                (elements.and_then(|mut all| next.elements.map(|more| all.extend(more)).map(|()| all)), next.is_last);
        }
        elements
    }

    /// Takes the next message whatever it holds, which should be `len` elements if that is known.
    pub fn receive(&self, from: usize, len: Option<usize>) -> Incoming<T> {
        let (message, status) = self.communicator.process_at_rank(from as mpi::Rank).matched_probe_with_tag(self.tag);
        // `receive_vec` makes its buffer byte by byte, which is very slow in a debug build.
        let mut bytes = vec![0_u8; status.count(u8::equivalent_datatype()) as usize];
        message.matched_receive_into(&mut bytes[..]);
        let damaged = |error| during(format_args!("a message from rank {from} is damaged"), error);
        let (elements, is_last) = match postcard::take_from_bytes(&bytes) {
            Ok((Header::Piece { contents, is_last }, bytes)) if contents == self.contents => {
                (self.encoding.decode(bytes, len.unwrap_or(self.encoding.count_in(bytes))).map_err(damaged), is_last)
            }
            Ok((Header::Piece { contents, is_last }, _)) => {
                let (own, expected) = (self.communicator.rank(), &self.contents);
                (Err(invalid(format_args!("rank {own} has {expected}, but rank {from} has {contents}"))), is_last)
            }
            Ok((Header::Failure { kind, message }, _)) => {
                (Err(Error::new(*KINDS.get(kind).unwrap_or(&KINDS[0]), message)), true)
            }
            Err(error) => (Err(damaged(invalid(error))), true),
        };
        Incoming { elements, is_last }
    }
}
