//! The state of one function as it is written.

use super::value::{Type, Value, WORD, word};
use super::writer::{Block, Globals, Slot, Writer};
use crate::divergence::Divergence;
use crate::launch::Word;
use crate::plan::Plan;
use einkorn_ir::{ArrayId, AtomicOp, ElementId, Label, Scalar, Var, ViewId};
use std::collections::HashMap;
use std::rc::Rc;

/// Where the lanes of an element lie.
#[derive(Clone)]
pub enum Lanes {
    /// Each this many bytes after the one before. The address is that of the first lane, even if it is idle.
    Strided(String, i64),
    /// All at one address.
    Same(String),
    /// At these offsets from an address. `adjacent` is the step that they usually have.
    Scattered { base: String, offsets: Value, adjacent: Option<i64> },
}

#[derive(Clone)]
pub struct Element {
    pub view: ViewId,
    pub lanes: Lanes,
}

/// An atomic update that each lane has yet to make.
pub struct Update {
    pub op: AtomicOp,
    pub view: ViewId,
    pub base: String,
    pub offsets: Slot,
    pub operands: Slot,
}

/// The end of a labelled block.
#[derive(Clone)]
pub struct Exit {
    pub end: Block,
    /// The lanes that have left, if they do not all leave together.
    pub left: Option<Slot>,
}

/// What lets the lanes before one that faults run again without it, so that the fault reported is the first.
#[derive(Clone)]
pub struct Retry {
    pub block: Block,
    /// The position of the first lane, and where the range is to end.
    pub position: Value,
    pub end: Slot,
}

/// The lanes of the closure that is being written.
#[derive(Clone, Default)]
pub struct Group {
    /// It is 1 for scalar code.
    pub lanes: u32,
    pub divergence: Rc<Divergence>,
    /// The lanes that are running, unless all are. Code runs only if there is one, apart from short pure branches.
    pub mask: Option<Value>,
    /// Where to go when none is running.
    pub idle: Option<Block>,
    /// There is none once the lanes have done something that they cannot repeat.
    pub retry: Option<Retry>,
}

pub struct Function<'a> {
    pub plan: &'a Plan<'a>,
    pub out: Writer<'a>,
    pub group: Group,
    pub values: HashMap<Var, Value>,
    pub variables: HashMap<Var, Slot>,
    pub arrays: HashMap<ArrayId, Slot>,
    /// Each array's room for a number of lanes, which all copies of a closure share.
    pub array_room: HashMap<(ArrayId, u32), Slot>,
    pub elements: HashMap<ElementId, Element>,
    pub exits: HashMap<Label, Exit>,
    /// Why the kernel cannot be compiled.
    pub refusal: Option<&'static str>,
}

impl<'a> Function<'a> {
    pub fn new(plan: &'a Plan<'a>, globals: &'a mut Globals) -> Self {
        Self {
            plan,
            out: Writer::new(globals),
            group: Group { lanes: 1, ..Group::default() },
            values: HashMap::new(),
            variables: HashMap::new(),
            arrays: HashMap::new(),
            array_room: HashMap::new(),
            elements: HashMap::new(),
            exits: HashMap::new(),
            refusal: None,
        }
    }

    pub fn value(&self, var: Var) -> Value {
        self.values[&var].clone()
    }

    pub fn scalar_type(&self, var: Var) -> Type {
        Type { scalar: self.plan.kernel.ty(var), lanes: 1 }
    }

    pub fn lane_type(&self, scalar: Scalar) -> Type {
        Type { scalar, lanes: self.group.lanes }
    }

    /// Notes the reason, and gives something with which the writing can go on.
    pub fn refuse(&mut self, reason: &'static str, ty: Type) -> Value {
        self.refusal.get_or_insert(reason);
        Value::from_bits(ty, 0)
    }

    pub fn launch_word(&mut self, which: Word) -> Value {
        let views = &self.plan.facts.views;
        let known = match which {
            Word::Extent(view, axis) => views[view].extents[axis],
            Word::Stride(view, axis) => views[view].strides[axis],
            _ => None,
        };
        known.map_or_else(|| self.load_word("%words", which.position(self.plan.kernel)), word)
    }

    pub fn word_at(&mut self, words: &str, position: usize) -> Slot {
        self.out.at(&Slot { ty: WORD, address: words.to_owned() }, &word(position as u64))
    }

    pub fn load_word(&mut self, words: &str, position: usize) -> Value {
        let slot = self.word_at(words, position);
        self.out.get(&slot)
    }

    pub fn store_words(&mut self, words: &str, first: usize, values: &[Value]) {
        for (position, value) in (first..).zip(values) {
            let (slot, bits) = (self.word_at(words, position), self.out.word_of(value));
            self.out.set(&slot, &bits);
        }
    }

    pub fn mask(&self) -> Value {
        self.group.mask.clone().unwrap_or_else(|| Value::from_bits(self.lane_type(Scalar::Bool), 1))
    }

    /// The running lanes in which `condition` holds. A select, unlike `and`, takes nothing from an idle lane.
    pub fn running_and(&mut self, condition: &Value) -> Value {
        match &self.group.mask {
            Some(mask) => self.out.select(mask, condition, &Value::from_bits(mask.ty, 0)),
            None => self.out.spread(condition, self.group.lanes),
        }
    }

    /// Runs `visit` for each running lane, in order.
    pub fn each_lane(&mut self, visit: impl FnOnce(&mut Self, &Value)) {
        let bits = self.out.bits_of(&self.mask());
        Writer::each_bit(self, |this| &mut this.out, &bits, visit);
    }

    /// Stores a value where a loop over the lanes can reach each.
    pub fn spill(&mut self, value: &Value) -> Slot {
        let value = self.out.spread(value, self.group.lanes);
        Slot { ty: Type { lanes: 1, ..value.ty }, ..self.out.variable(&value) }
    }

    pub fn spilt(&mut self, slot: &Slot, lane: &Value) -> Value {
        let slot = self.out.at(slot, lane);
        self.out.get(&slot)
    }
}
