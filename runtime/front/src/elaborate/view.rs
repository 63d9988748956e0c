//! Views: their extents, their slices, and finding their elements.

use super::blocks::Emits;
use super::emitter::Emitter;
use super::flow::{Flow, ill_typed};
use super::value::{Element, Place, Span, Value, View};
use crate::Kind;
use crate::site::Check;
use einkorn_ir::{Access, Address, Binary, ElementId, Expr, Scalar, Stmt, Var, ViewId};
use std::rc::Rc;

impl Element {
    /// Runs `visit` with this element located.
    pub fn with<E: Emits>(&self, this: &mut E, visit: impl Fn(&mut E, &Self) -> Flow<Value>) -> Flow<Value> {
        if self.located.is_some() {
            return visit(this, self);
        }
        let mut numbers = Vec::from_iter(self.view.candidates.iter().map(|view| view.index()));
        numbers.sort_unstable();
        this.switch(self.view.selector, &numbers, &|this, number| {
            let id = ViewId(number as u32);
            let (selector, located) = (this.ir().size(id.index()), Some(this.ir().locate(id, &self.indices, None)));
            let view = View { candidates: vec![id], selector, ..(*self.view).clone() }.into();
            visit(this, &Self { view, located, ..self.clone() })
        })
    }

    pub fn address(&self) -> Flow<Address> {
        self.located
            .map_or_else(ill_typed, |element| Ok(Address { element, offset: self.offset, dynamic: self.dynamic }))
    }
}

impl Emitter {
    /// `kept` is given where this check also serves a slice, as [`Self::whole_dimensions`] allows.
    fn locate(&mut self, view: ViewId, indices: &[Var], kept: Option<Vec<usize>>) -> ElementId {
        let element = ElementId(self.handle());
        let site = self.site(match kept {
            Some(kept) => Check::WholeSliceIndex { view: view.index(), kept },
            None => Check::Index { view: view.index(), rank: indices.len() },
        });
        self.push(Stmt::Locate { element, view, indices: indices.to_vec(), site });
        self.elements.insert(element, (view, indices.to_vec()));
        element
    }

    /// Notes that the host's code holds a reference to this place.
    pub fn lend(&mut self, place: &Place) {
        self.lent.extend(place.elements().iter().flat_map(|element| &element.view.candidates));
    }

    pub fn is_atomic(&self, view: &View) -> bool {
        self.views[view.candidates[0].index()].access == Access::Atomic
    }

    pub fn extents(&mut self, view: &View) -> Vec<Var> {
        self.spans(view).iter().filter_map(|span| span.extent).collect()
    }

    fn spans(&mut self, view: &View) -> Vec<Span> {
        if let Some(window) = &view.window {
            return window.clone();
        }
        let (first, start) = (view.candidates[0], self.size(0));
        let rank = self.views[first.index()].rank;
        let whole = |axis| {
            let mut extent = self.define(Scalar::Usize, Expr::Extent(first, axis));
            for &id in &view.candidates[1..] {
                let (number, own) = (self.size(id.index()), self.define(Scalar::Usize, Expr::Extent(id, axis)));
                let is_chosen = self.binary(Binary::Eq, view.selector, number);
                extent = self.select(is_chosen, own, extent);
            }
            Span { start, extent: Some(extent) }
        };
        (0..rank).map(whole).collect()
    }

    /// Faults if `condition` holds, in the name of whichever view it is.
    fn fail_in(&mut self, view: &View, condition: Var, check: impl Fn(usize) -> Check, values: &[Var]) -> Flow<()> {
        if let [only] = view.candidates[..] {
            return self.check(condition, check(only.index()), values);
        }
        view.candidates.iter().try_for_each(|id| {
            let number = self.size(id.index());
            let is_chosen = self.binary(Binary::Eq, view.selector, number);
            let fails = self.binary(Binary::And, condition, is_chosen);
            self.check(fails, check(id.index()), values)
        })
    }

    /// A coordinate of the whole view, from one along `axis` of a slice of it.
    fn coordinate(&mut self, view: &View, axis: usize, (start, extent): (Var, Var), index: Var) -> Flow<Var> {
        let outside = self.binary(Binary::Le, extent, index);
        self.fail_in(view, outside, |view| Check::SliceIndex { view, axis }, &[index, extent])?;
        Ok(self.binary(Binary::Add, start, index))
    }

    /// The dimensions that a slice keeps, if it has the whole of each. The view's own check, which a launch may prove
    /// needless, is then the slice's too.
    fn whole_dimensions(&self, view: &View) -> Option<Vec<usize>> {
        let (&[only], Some(window)) = (&view.candidates[..], &view.window) else { return None };
        let kept = window.iter().enumerate().filter_map(|(axis, span)| {
            let is_whole = self.definition(span.extent?) == Some(&Expr::Extent(only, axis as u8));
            Some((is_whole && self.word_of(span.start) == Some(0)).then_some(axis))
        });
        kept.collect::<Option<Vec<_>>>().filter(|kept| !kept.is_empty())
    }

    /// Finds an element, with its bounds check.
    pub fn element(&mut self, view: &Rc<View>, index: &Value) -> Flow<Element> {
        let mut indices = Vec::from_iter(index.leaves().into_iter().map(|index| self.cast(index, Scalar::Usize)));
        if indices.len() != self.extents(view).len() {
            return ill_typed();
        }
        let kept = self.whole_dimensions(view);
        if let Some(window) = &view.window {
            let mut given = indices.into_iter().enumerate();
            let whole = window.iter().map(|span| match span.extent.and_then(|extent| Some((extent, given.next()?))) {
                Some((_, (_, index))) if kept.is_some() => Ok(index),
                Some((extent, (axis, index))) => self.coordinate(view, axis, (span.start, extent), index),
                None => Ok(span.start),
            });
            indices = whole.collect::<Flow<_>>()?;
        }
        let (ty, indices) = (view.element.clone(), indices.into());
        let mut element =
            Element { view: view.clone(), indices, located: None, offset: 0, dynamic: None, ty, piece: None };
        match view.candidates[..] {
            [only] => element.located = Some(self.locate(only, &element.indices, kept)),
            _ => _ = element.with(self, |_, _| Ok(Value::UNIT))?,
        }
        Ok(element)
    }

    /// `parts` has an index or a range for each dimension, or is the one range of a view of rank 1.
    pub fn slice(&mut self, view: &View, parts: &Value) -> Flow<Value> {
        let parts = match parts {
            Value::Record(Kind::Tuple | Kind::Array, parts) => parts,
            single => std::slice::from_ref(single),
        };
        let mut window = self.spans(view);
        let kept = Vec::from_iter(window.iter_mut().filter_map(|span| Some((span.extent?, span))));
        if kept.len() != parts.len() {
            return ill_typed();
        }
        for (axis, ((extent, span), part)) in kept.into_iter().zip(parts).enumerate() {
            let &Value::Record(Kind::Range { inclusive }, ref ends) = part else {
                let index = self.cast(part.scalar()?, Scalar::Usize);
                *span = Span { start: self.coordinate(view, axis, (span.start, extent), index)?, extent: None };
                continue;
            };
            let [start, end] = [0, 1].map(|end| ends[end].scalar().ok().map(|end| self.cast(end, Scalar::Usize)));
            if start.or(end).is_none() {
                continue;
            }
            let (zero, past) = (self.size(0), self.size(inclusive.into()));
            let (start, last) = (start.unwrap_or(zero), end.filter(|_| inclusive));
            let end = end.map_or(extent, |end| self.binary(Binary::Add, end, past));
            if let Some(last) = last {
                let wraps = self.binary(Binary::Eq, end, zero);
                self.fail_in(view, wraps, |view| Check::SliceRange { view, axis }, &[start, last, extent])?;
            }
            for (low, high) in [(start, end), (end, extent)] {
                let is_bad = self.binary(Binary::Lt, high, low);
                self.fail_in(view, is_bad, |view| Check::SliceRange { view, axis }, &[start, end, extent])?;
            }
            let extent = Some(self.binary(Binary::Sub, end, start));
            *span = Span { start: self.binary(Binary::Add, span.start, start), extent };
        }
        Ok(Value::View(View { window: Some(window), ..view.clone() }.into()))
    }
}
