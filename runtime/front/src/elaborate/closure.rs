//! Closures, and kernels that others call.
//!
//! A closure without `move` works on the variables around it. One with `move` is a record that holds its own copies, so
//! it is stored, copied and borrowed as Rust's is.

use super::call::unnest;
use super::emitter::Emitter;
use super::flow::{Flow, ill_typed};
use super::state::{Elaborator, Frame};
use super::value::{Closure, Place, Value};
use crate::Kind;
use crate::syntax::{Function, Local};
use std::collections::HashMap;
use std::rc::Rc;

impl Emitter {
    /// A closure that keeps its changes from one call to the next.
    pub fn callable(&mut self, closure: &Value) -> Flow<Value> {
        match closure {
            Value::Record(Kind::Closure, _) => self.variable(closure)?.borrow_mut(),
            _ => Ok(closure.clone()),
        }
    }
}

impl Elaborator {
    pub(super) fn define_closure(&mut self, function: &Function, uses: &[Local], moves: bool) -> Flow<Value> {
        let (mut locals, mut owned, mut copies) = (HashMap::new(), Vec::new(), Vec::new());
        for &local in uses {
            match self.frame.local(local)? {
                Place::Local(storage, row)
                    if moves && !storage.overlaps(&self.ir.frozen_vars, &self.ir.frozen_arrays) =>
                {
                    owned.push(local);
                    copies.push(self.ir.load(&Place::Local(storage, row))?);
                }
                place => _ = locals.insert(local, place),
            }
        }
        let closure = Rc::new(Closure { function: function.clone(), body: self.frame.body.clone(), locals, owned });
        for place in closure.locals.values().filter(|_| !moves) {
            if let Place::Local(storage, _) = place {
                self.taken.note(storage, &closure);
            }
        }
        if copies.is_empty() {
            return Ok(Value::Closure(closure));
        }
        Ok(Value::Record(Kind::Closure, [vec![Value::Closure(closure)], copies].concat()))
    }

    /// Calls a closure or a kernel, or what a reference or a tuple of one holds.
    pub(super) fn invoke(&mut self, callee: Place, args: &[Value]) -> Flow<Value> {
        let callee = callee.referent();
        if let Place::Value(Value::Closure(closure)) = callee {
            return self.run(closure, Vec::new(), args);
        }
        match callee.outline()? {
            (Kind::Tuple, _) => self.ir.part(&callee, 0).and_then(|inner| self.invoke(inner, args)),
            // What is in no variable is called as `Fn` or as `FnOnce`, so no later call sees a change.
            (Kind::Closure, _) if let Place::Value(closure) = &callee => {
                self.ir.variable(closure).and_then(|own| self.invoke(own, args))
            }
            (Kind::Closure, len) => {
                let Place::Value(Value::Closure(closure)) = self.ir.part(&callee, 0)? else { return ill_typed() };
                let copies = (1..len).map(|position| self.ir.part(&callee, position)).collect::<Flow<_>>()?;
                self.run(closure, copies, args)
            }
            (Kind::Function(describe), _) => {
                let (mut frame, kernel) = (Frame::new(describe())?, self.ir.load(&callee)?);
                let unit = frame.body.unit.clone();
                let captures = unnest(kernel.field(0)?, unit.captures.len())?.into_iter().map(Place::Value);
                frame.locals.extend(unit.captures.iter().copied().zip(captures));
                self.enter(frame, unit.functions.first().map_or_else(ill_typed, Ok)?, args)
            }
            _ => ill_typed(),
        }
    }

    fn run(&mut self, closure: Rc<Closure>, copies: Vec<Place>, args: &[Value]) -> Flow<Value> {
        let mut frame = Frame::of_closure(closure.body.clone(), closure.locals.clone());
        frame.locals.extend(closure.owned.iter().copied().zip(copies));
        self.taken.running.push(closure.clone());
        let result = self.enter(frame, &closure.function, args);
        self.taken.running.pop();
        result
    }
}
