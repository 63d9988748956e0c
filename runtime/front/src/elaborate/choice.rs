//! Picks from a list of things that hold views.
//!
//! The IR names each view statically, so a view that is picked at run time costs a branch at each access. That is spared
//! where the launch knows the index, and where the index follows a loop of constant length.

use super::emitter::Emitter;
use super::flow::{Flow, Stop, ill_typed, refuse};
use super::value::{Value, View};
use crate::Formula;
use einkorn_ir::{Expr, Var};

/// The most operations in a [`Formula`].
const FORMULA_SIZE: usize = 64;

pub(super) fn check_lengths<T: PartialEq>(one: T, other: T) -> Flow<()> {
    if one == other {
        return Ok(());
    }
    refuse("it chooses at run time between lists of different lengths; index each in a branch of its own")
}

impl View {
    /// This view or the other, as `selector` says.
    pub fn or(&self, other: &Self, selector: Var) -> Flow<Self> {
        if self.window.is_some() || other.window.is_some() {
            return refuse("it chooses a slice at run time; choose the view or the index, and then slice");
        }
        let mut candidates = self.candidates.clone();
        candidates.extend(other.candidates.iter().filter(|view| !self.candidates.contains(view)));
        Ok(Self { candidates, selector, element: self.element.clone(), window: None })
    }
}

impl Emitter {
    pub fn choose(&mut self, condition: Var, then: &Value, otherwise: &Value) -> Flow<Value> {
        Ok(match (then, otherwise) {
            (Value::Absent, only) | (only, Value::Absent) => only.clone(),
            (&Value::Scalar(a), &Value::Scalar(b)) => Value::Scalar(self.select(condition, a, b)),
            (Value::Record(kind, a), Value::Record(_, b)) => {
                check_lengths(a.len(), b.len())?;
                Value::Record(*kind, a.iter().zip(b).map(|(a, b)| self.choose(condition, a, b)).collect::<Flow<_>>()?)
            }
            (Value::View(a), Value::View(b)) => {
                Value::View(a.or(b, self.select(condition, a.selector, b.selector))?.into())
            }
            (Value::Reference(_), _) | (_, Value::Reference(_)) => self.choose_reference(condition, then, otherwise)?,
            _ => return ill_typed(),
        })
    }

    /// The index into a list of `len`, as a constant wherever that can be had. One that is out of bounds is `len`.
    pub fn settle(&mut self, index: Var, len: usize) -> Flow<Var> {
        if self.word_of(index).is_some() {
            return Ok(index);
        }
        let mut loops = Vec::new();
        let Some(formula) = self.formula(index, &mut loops, &mut 0) else { return Ok(index) };
        if let Some(&outermost) = loops.iter().min() {
            return Err(Stop::Unroll(outermost));
        }
        match self.answers.iter().find(|(asked, asked_len, _)| (asked, *asked_len) == (&formula, len)) {
            Some(&(.., answer)) => Ok(self.size(answer)),
            None => Err(Stop::Ask(formula, len)),
        }
    }

    /// The variable's formula. It holds once the `loops` that this finds are unrolled.
    fn formula(&self, var: Var, loops: &mut Vec<usize>, size: &mut usize) -> Option<Formula> {
        *size += 1;
        if *size > FORMULA_SIZE || self.ty(var).is_float() {
            return None;
        }
        if let Some(&number) = self.constant_loops.get(&var) {
            loops.push(number);
            return Some(Formula::Constant(0));
        }
        let mut of = |var| self.formula(var, loops, size);
        Some(match *self.definition(var)? {
            Expr::Const(word) => Formula::Constant(word),
            Expr::Param(position) => Formula::Parameter(position as usize),
            Expr::Binary(op, a, b) => Formula::Binary(op, self.ty(a), [of(a)?, of(b)?].into()),
            Expr::Cast(value) => Formula::Cast(self.ty(value), self.ty(var), of(value)?.into()),
            Expr::Select(condition, a, b) => Formula::Select([of(condition)?, of(a)?, of(b)?].into()),
            _ => return None,
        })
    }
}
