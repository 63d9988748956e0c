//! Patterns, at the top of a kernel and nested in a team.

use super::access::writes_views;
use super::builder::Builder;
use super::control::reached;
use super::limits::{MAX_COMBINED, STACK_BYTES, check_finished};
use super::reducer::is_ordered;
use super::{Elaborator, Flow, Frame, Place, SharedDraws, Stop, Value, ill_typed, refuse};
use crate::launch::Site;
use crate::print::Print;
use crate::slots::Description;
use crate::types::{Kind, Type};
use crate::{Error, ErrorKind, Result};
use einkorn_ir::syntax::{Expr, Function, Unit};
use einkorn_ir::{Access, Closure, Domain, Kernel, Pattern, Stmt, Var};

/// Everything about a launch that its types decide.
pub(crate) struct Request {
    pub description: Description,
    pub captures: Type,
    /// A tuple of nothing, of the reducer, or of the reducer and the view for its result.
    pub extra: Type,
    pub domain: Domain,
    pub location: Type,
}

/// A kernel, with what turns its faults and its prints into text.
pub(crate) struct Elaborated {
    pub kernel: Kernel,
    pub sites: Vec<Site>,
    /// If there are any, the kernel's last view and last parameter are those of `Records::gather`.
    pub prints: Vec<Print>,
    pub shared_draws: SharedDraws,
}

/// Runs on a thread of its own, as the work is recursive and nothing is known of the caller's stack.
pub(crate) fn elaborate(request: fn() -> Request) -> Result<Elaborated> {
    let work = move || {
        Elaborator::default().kernel(request()).map_err(|stop| match stop {
            Stop::Refused(reason) => Error::unsupported(reason),
            Stop::Diverged => Error::unsupported("it never returns"),
        })
    };
    let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(work);
    let refused =
        |error| Error::new(ErrorKind::OutOfMemory, format_args!("cannot start a thread to build it: {error}"));
    thread.map_err(refused)?.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// Undoes the macro's nesting of `count` captures in pairs.
fn unnest(value: &Value, count: usize) -> Flow<Vec<Value>> {
    Ok(match count {
        0 => Vec::new(),
        1 => vec![value.clone()],
        _ => [unnest(&value.fields()?[0], count / 2)?, unnest(&value.fields()?[1], count - count / 2)?].concat(),
    })
}

/// A view that is never stored to is only read. Its type may allow more, and may allow it to overlap another.
fn narrow_access(kernel: &mut Kernel) {
    let (views, mut is_stored) = (kernel.element_views(), vec![false; kernel.views.len()]);
    for stmt in kernel.statements() {
        if let Stmt::Store { at, .. } = stmt {
            is_stored[views[&at.element].index()] = true;
        }
    }
    for (view, is_stored) in kernel.views.iter_mut().zip(is_stored) {
        if view.access == Access::Write && !is_stored {
            view.access = Access::Read;
        }
    }
}

impl Elaborator {
    fn kernel(mut self, request: Request) -> Flow<Elaborated> {
        self.frame = Frame::new(request.description.facts.clone())?;
        let (pattern, sink) = self.launch(&request, &Unit::decode(request.description.syntax))?;
        let Builder { vars, arrays, params, views, sites, setup, draws, .. } = self.builder;
        let mut kernel = Kernel { vars, arrays, params, views, domain: request.domain, setup, pattern, sink };
        check_finished(&kernel)?;
        narrow_access(&mut kernel);
        let shared_draws = SharedDraws::find(&kernel, &draws);
        kernel.prune();
        kernel.make_atomic(|_| false);
        Ok(Elaborated { kernel, sites, prints: self.prints.formats, shared_draws })
    }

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
        let caller = std::mem::replace(&mut self.frame, Frame { locals, ..Frame::new(kernel.facts)? });
        let prints = self.prints.formats.len();
        let result = self.apply_closure(&unit.functions[0], args);
        self.frame = caller;
        if self.prints.formats.len() > prints {
            return refuse("a predicate cannot print, as it may run more than once");
        }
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
        let earlier_prints = self.prints.formats.len();
        let (map, total) = self.closure(location.leaves(), |this| {
            let value = this.apply_closure(&functions[0], &[index])?;
            reducer.map_or(Ok(Value::UNIT), |reducer| this.lift(reducer, &value, &location))
        })?;
        let Some(reducer) = reducer else { return Ok((Pattern::For(map), total)) };
        if total.leaves().is_empty() {
            return refuse("its closure gives no value to combine; remove a trailing `;`, or use `parallel_for`");
        }
        let count = total.leaves().len();
        if count > MAX_COMBINED {
            return refuse(format_args!(
                "its reducer combines {count} numbers, and the most is {MAX_COMBINED}; add them to an atomic view"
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
        self.builder.check_count(&ranges);
        let like = if is_box {
            Value::of(Kind::Array, ranges.iter().map(|range| range.0))
        } else {
            Value::Scalar(ranges[0].0)
        };
        let (pattern, total) = self.pattern(closures, &like, false, args.get(2))?;
        let pattern = match pattern {
            // A team's few threads would otherwise be free to add long runs of floats one after another.
            Pattern::Reduce { map, reducer } if self.rounds(&reducer) => Pattern::OrderedReduce { map, reducer },
            other => other,
        };
        let total = self.builder.fresh(&total);
        self.builder.push(Stmt::Nested { ranges, pattern: pattern.into(), results: total.leaves() });
        Ok(total)
    }
}
