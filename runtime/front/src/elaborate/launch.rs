//! Patterns, at the top of a kernel and nested in a team.

use super::access::writes_views;
use super::blocks::Emits;
use super::call::unnest;
use super::entry::Request;
use super::flow::{Flow, ill_typed, reached, refuse};
use super::limits::{MAX_REDUCED, MAX_SCANNED};
use super::nested_range::Stepping;
use super::reducer::is_ordered;
use super::state::Elaborator;
use super::value::{Place, Value};
use crate::Kind;
use crate::syntax::{Expr, Function};
use einkorn_ir::{Closure, Domain, Pattern, Stmt, Var};

impl Elaborator {
    pub(super) fn launch(&mut self, request: &Request, shape: &[usize]) -> Flow<(Pattern, Option<Closure>)> {
        let (unit, shape) = (&request.description.unit, &mut shape.iter().copied());
        let captures = self.ir.captured(&request.captures, shape)?;
        for (&local, value) in unit.captures.iter().zip(unnest(&captures, unit.captures.len())?) {
            let place = self.invariant(value)?;
            self.frame.locals.insert(local, place);
        }
        let (extra, index) = (self.ir.captured(&request.extra, shape)?, self.ir.zeros(&request.location)?);
        let (reducer, result) = (extra.fields()?.first(), extra.fields()?.get(1));
        let (pattern, total) = self.pattern(&unit.functions, &index, &[], Some(request.domain), reducer)?;
        let Some(view) = result else { return Ok((pattern, None)) };
        let total = self.ir.fresh(&total);
        let (sink, _) = self.closure(total.leaves(), |this| {
            let element = this.ir.index(&Place::Value(view.clone()), &Value::UNIT)?;
            this.ir.store(&element, &total).map(|()| Value::UNIT)
        })?;
        Ok((pattern, Some(sink)))
    }

    /// Also gives the result, whose variables only show its shape.
    pub(super) fn closure(
        &mut self,
        params: Vec<Var>,
        body: impl FnOnce(&mut Self) -> Flow<Value>,
    ) -> Flow<(Closure, Value)> {
        let (body, result) = self.block(body)?;
        let result = result.map_or_else(ill_typed, Ok)?;
        Ok((Closure { params, body, results: result.leaves() }, result))
    }

    /// A closure that always faults gives zeros, which nothing reads.
    fn apply_closure(&mut self, function: &Function, args: &[Value]) -> Flow<Value> {
        match (reached(self.apply(function, args))?, function.result) {
            (Some(value), None) => Ok(value),
            (value, Some(slot)) => {
                let zeros = self.ir.zeros(&self.frame.ty(slot)?)?;
                Ok(value.map_or(zeros.clone(), |value| value.or_else(&zeros)))
            }
            (None, None) => Ok(Value::UNIT),
        }
    }

    /// `like` has the shape of the index, and a nested pattern has no `domain`. Also gives the shape of the pattern's result.
    fn pattern(
        &mut self,
        functions: &[Function],
        like: &Value,
        steppings: &[Stepping],
        domain: Option<Domain>,
        reducer: Option<&Value>,
    ) -> Flow<(Pattern, Value)> {
        let (location, is_top, is_team) = (self.ir.fresh(like), domain.is_some(), domain == Some(Domain::Teams));
        let earlier_prints = self.prints.formats.len();
        let (map, total) = self.closure(location.leaves(), |this| {
            let location = this.ir.stepped(&location, steppings);
            let index = if is_team { Value::Team(location.scalar()?) } else { location.clone() };
            let value = this.apply_closure(functions.first().map_or_else(ill_typed, Ok)?, &[index])?;
            reducer.map_or(Ok(Value::UNIT), |reducer| this.lift(reducer, &value, &location))
        })?;
        let Some(reducer) = reducer else { return Ok((Pattern::For(map), total)) };
        if total.leaves().is_empty() {
            return refuse("its closure gives no value to combine; remove a trailing `;`, or use `parallel_for`");
        }
        let (count, most) =
            (total.leaves().len(), if is_top && functions.len() == 1 { MAX_REDUCED } else { MAX_SCANNED });
        if count > most {
            return refuse(format_args!(
                "its reducer combines {count} numbers, and the most is {most}; add them to an atomic view"
            ));
        }
        let prints = self.prints.formats.len();
        if functions.len() > 1 && prints > earlier_prints {
            return refuse("a scan's first closure cannot print, as it may run more than once; print in its second");
        }
        let (is_ordered, reducer) = (is_ordered(reducer), self.reducer(reducer, &total)?);
        if self.prints.formats.len() > prints {
            return refuse("a reducer cannot print, as how often it runs is not fixed");
        }
        let Some(second) = functions.get(1) else {
            let pattern =
                if is_ordered { Pattern::OrderedReduce { map, reducer } } else { Pattern::Reduce { map, reducer } };
            return Ok((pattern, total));
        };
        if writes_views(&map.body) {
            return refuse("a scan's first closure cannot write, as it may run more than once; write in its second");
        }
        let mut args = [like, &total, &total].map(|like| self.ir.fresh(like));
        let (apply, _) = self.closure(args.iter().flat_map(Value::leaves).collect(), |this| {
            args[0] = this.ir.stepped(&args[0], steppings);
            this.apply_closure(second, &args)
        })?;
        Ok((Pattern::Scan { map, reducer, apply }, total))
    }

    pub(super) fn nested(&mut self, args: &[Expr], closures: &[Function]) -> Flow<Value> {
        let args = self.values(args)?;
        let (dimensions, is_box) = match args.get(1).map_or_else(ill_typed, Ok)? {
            Value::Record(Kind::Array, dimensions) => (&dimensions[..], true),
            single => (std::slice::from_ref(single), false),
        };
        let (ranges, steppings) = self.ir.dimensions(dimensions)?;
        let like = if is_box {
            Value::of(Kind::Array, ranges.iter().map(|range| range.0))
        } else {
            Value::Scalar(ranges[0].0)
        };
        let outer = std::mem::replace(&mut self.ir.outside_pattern, (self.ir.vars.len(), self.ir.arrays.len()));
        let (pattern, total) = self.pattern(closures, &like, &steppings, None, args.get(2))?;
        self.ir.outside_pattern = outer;
        let pattern = match pattern {
            // A team's few threads would otherwise be free to add long runs of floats one after another.
            Pattern::Reduce { map, reducer } if self.rounds(&reducer) => Pattern::OrderedReduce { map, reducer },
            other => other,
        };
        let total = self.ir.fresh(&total);
        self.ir.push(Stmt::Nested { ranges, pattern: pattern.into(), results: total.leaves() });
        Ok(total)
    }
}
