//! Patterns, at the top of a kernel and nested in a team.

use super::builder::Builder;
use super::control::reached;
use super::{Elaborator, Flow, Frame, Place, Stop, Value, ill_typed, refuse};
use crate::launch::Site;
use crate::native::{Description, fault};
use crate::types::{Kind, Type};
use einkorn_ir::syntax::{Expr, Function, Unit};
use einkorn_ir::{AtomicOp, Binary, Closure, Domain, Kernel, Pattern, Scalar, Stmt, Var};

/// Everything about a launch that its types decide.
pub(crate) struct Request {
    pub description: Description,
    pub captures: Type,
    /// A tuple of nothing, of the reducer, or of the reducer and the view for its result.
    pub extra: Type,
    pub domain: Domain,
    pub location: Type,
}

/// The kernel and its fault sites, or why a device could not run it.
pub(crate) fn elaborate(request: Request) -> Result<(Kernel, Vec<Site>), String> {
    let (unit, domain) = (Unit::decode(request.description.syntax), request.domain);
    let frame = Frame { facts: request.description.facts.clone(), ..Frame::default() };
    let mut elaborator = Elaborator { builder: Builder::default(), frame };
    let (pattern, sink) = elaborator.launch(&request, &unit).map_err(|stop| match stop {
        Stop::Refused(reason) => reason,
        Stop::Diverged => "it never returns".to_owned(),
    })?;
    let Builder { vars, arrays, params, views, sites, setup, .. } = elaborator.builder;
    let mut kernel = Kernel { vars, arrays, params, views, domain, setup, pattern, sink };
    kernel.prune();
    Ok((kernel, sites))
}

/// Undoes the macro's nesting of `count` captures in pairs.
fn unnest(value: &Value, count: usize) -> Flow<Vec<Value>> {
    Ok(match count {
        0 => Vec::new(),
        1 => vec![value.clone()],
        _ => [unnest(&value.fields()?[0], count / 2)?, unnest(&value.fields()?[1], count - count / 2)?].concat(),
    })
}

impl Elaborator {
    fn launch(&mut self, request: &Request, unit: &Unit) -> Flow<(Pattern, Option<Closure>)> {
        let captures = self.builder.captured(&request.captures)?;
        for (&local, value) in unit.captures.iter().zip(unnest(&captures, unit.captures.len())?) {
            let place = self.invariant(value)?;
            self.frame.locals.insert(local, place);
        }
        let (extra, index) = (self.builder.captured(&request.extra)?, self.builder.zeros(&request.location)?);
        let (reducer, result) = (extra.fields()?.first(), extra.fields()?.get(1));
        let (pattern, total) = self.pattern(&unit.functions, &index, request.domain == Domain::Teams, reducer)?;
        let Some(view) = result else { return Ok((pattern, None)) };
        let total = self.builder.fresh(&total);
        let (sink, _) = self.closure(total.leaves(), |this| {
            let element = this.builder.index(&Place::Value(view.clone()), &Value::UNIT)?;
            this.builder.store(&element, &total).map(|()| Value::UNIT)
        })?;
        Ok((pattern, Some(sink)))
    }

    /// Runs another kernel's closure here, as a helper.
    pub(super) fn inline_kernel(&mut self, kernel: Description, captures: &Value, args: &[Value]) -> Flow {
        let unit = Unit::decode(kernel.syntax);
        let places = unnest(captures, unit.captures.len())?.into_iter().map(Place::Value);
        let locals = unit.captures.iter().copied().zip(places).collect();
        let caller = std::mem::replace(&mut self.frame, Frame { facts: kernel.facts, locals, ..Frame::default() });
        let result = self.apply_closure(&unit.functions[0], args);
        self.frame = caller;
        result
    }

    /// Also gives the result, whose variables only show its shape.
    pub(super) fn closure(&mut self, params: Vec<Var>, body: impl FnOnce(&mut Self) -> Flow) -> Flow<(Closure, Value)> {
        let (body, result) = self.block(body)?;
        let result = result.map_or_else(ill_typed, Ok)?;
        Ok((Closure { params, body, results: result.leaves() }, result))
    }

    /// A closure that always faults gives zeros, which nothing reads.
    fn apply_closure(&mut self, function: &Function, args: &[Value]) -> Flow {
        match (reached(self.apply(function, args))?, function.result) {
            (Some(value), _) => Ok(value),
            (None, Some(slot)) => self.zeros(slot),
            (None, None) => ill_typed(),
        }
    }

    /// `like` has the shape of the index. Also gives the shape of the pattern's result.
    fn pattern(
        &mut self,
        functions: &[Function],
        like: &Value,
        is_team: bool,
        reducer: Option<&Value>,
    ) -> Flow<(Pattern, Value)> {
        let location = self.builder.fresh(like);
        let index = if is_team { Value::Team(location.scalar()?) } else { location.clone() };
        let (map, total) = self.closure(location.leaves(), |this| {
            let value = this.apply_closure(&functions[0], &[index])?;
            reducer.map_or(Ok(Value::UNIT), |reducer| this.lift(reducer, &value, &location))
        })?;
        let Some(reducer) = reducer else { return Ok((Pattern::For(map), total)) };
        if total.leaves().is_empty() {
            return refuse("its closure gives no value to combine; remove a trailing `;`, or use `parallel_for`");
        }
        let reducer = self.reducer(reducer, &total)?;
        let Some(second) = functions.get(1) else { return Ok((Pattern::Reduce { map, reducer }, total)) };
        let writes = |stmt: &Stmt| {
            matches!(stmt, Stmt::Store { .. }) || matches!(stmt, Stmt::Atomic { op, .. } if *op != AtomicOp::Load)
        };
        if map.body.iter().any(|stmt| stmt.contains(writes)) {
            return refuse("a scan's first closure cannot write, as it may run more than once; write in its second");
        }
        let args = [like, &total, &total].map(|like| self.builder.fresh(like));
        let (apply, _) =
            self.closure(args.iter().flat_map(Value::leaves).collect(), |this| this.apply_closure(second, &args))?;
        Ok((Pattern::Scan { map, reducer, apply }, total))
    }

    pub(super) fn nested(&mut self, args: &[Expr], closures: &[Function]) -> Flow {
        let args = self.values(args)?;
        let (dimensions, is_box) = match &args[1] {
            Value::Record(Kind::Array, dimensions) => (&dimensions[..], true),
            single => (std::slice::from_ref(single), false),
        };
        let ranges = dimensions.iter().map(|range| self.builder.ends(range)).collect::<Flow<Vec<_>>>()?;
        let like = if is_box {
            Value::of(Kind::Array, ranges.iter().map(|range| range.0))
        } else {
            Value::Scalar(ranges[0].0)
        };
        let (pattern, total) = self.pattern(closures, &like, false, args.get(2))?;
        let total = self.builder.fresh(&total);
        self.builder.push(Stmt::Nested { ranges, pattern: pattern.into(), results: total.leaves() });
        Ok(total)
    }
}

impl Builder {
    /// The start of a nested range, and the end that it does not include.
    fn ends(&mut self, range: &Value) -> Flow<(Var, Var)> {
        let (&Value::Record(Kind::Range { inclusive }, _), &[start, end]) = (range, &range.leaves()[..]) else {
            return ill_typed();
        };
        if !inclusive {
            return Ok((start, end));
        }
        let ty: Scalar = self.ty(end);
        let (greatest, one) = (self.greatest(ty), self.integer(ty, 1));
        let endless = self.binary(Binary::Eq, end, greatest);
        self.fail_if(endless, &[fault::ENDLESS_RANGE], &[])?;
        Ok((start, self.binary(Binary::Add, end, one)))
    }
}
