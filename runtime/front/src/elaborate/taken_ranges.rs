//! Ranges that a closure without `move` may have taken by value, where the IR still has only their variables.

use super::flow::{Flow, refuse};
use super::value::{Closure, Place, Storage};
use crate::Kind;
use std::rc::{Rc, Weak};

#[derive(Default)]
pub(super) struct TakenRanges {
    /// Each range in a variable that a closure without `move` names.
    ranges: Vec<(Rc<[Storage]>, Weak<Closure>)>,
    pub running: Vec<Rc<Closure>>,
}

impl TakenRanges {
    pub fn note(&mut self, storage: &Storage, closure: &Rc<Closure>) {
        match storage {
            Storage::Record(Kind::Range { .. }, ends) => self.ranges.push((ends.clone(), Rc::downgrade(closure))),
            Storage::Record(_, fields) => fields.iter().for_each(|field| self.note(field, closure)),
            _ => {}
        }
    }

    /// Rust moves a range into a closure that consumes it, and then lets the variable have another. Only a range can be
    /// assigned and is not `Copy`.
    pub fn check_assigned(&self, place: &Place) -> Flow<()> {
        let Place::Local(Storage::Record(_, assigned), _) = place else { return Ok(()) };
        let users = self.ranges.iter().filter(|(ends, _)| Rc::ptr_eq(ends, assigned));
        let mut alive = users.filter_map(|(_, closure)| closure.upgrade());
        if alive.all(|closure| self.running.iter().any(|running| Rc::ptr_eq(running, &closure))) {
            return Ok(());
        }
        refuse("it assigns to a range that a closure may have taken; make the closure `move`, or use a new variable")
    }
}
