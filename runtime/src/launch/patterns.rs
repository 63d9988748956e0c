//! The launches that users call.

use super::call::{Call, Workspace};
use super::kernel::Compiled;
use super::kernel::Private;
use super::turns::take_turns;
use super::{Kernel, Programs, ScanKernel, host, trial, vector};
use crate::policy::{Bounds, Coordinate, Index, Policy, resolve};
use crate::profile::{self, Activity};
use crate::reducers::Reduces;
use crate::slots::{Slot, Slots};
use crate::types::{Arguments, Type};
use crate::{Capture, Element, Reducer, Result, Space, Value, ViewRef};
use einkorn_front::{Description, Fact, Request};
use einkorn_ir::Domain;

type Append<'a, T> = &'a dyn Fn(&mut T);

/// `Extra` is what the launch adds to the captures: nothing, a reducer, or a reducer and the view for its result.
/// `Checks` may refuse it.
fn request<K: Compiled, I: Index, Extra: Capture, Checks: Slots>() -> Request {
    assembled(K::describe, Checks::append, [K::Captures::ty, Extra::ty, I::Location::ty], I::DOMAIN)
}

/// The part that is compiled once, not for each kernel.
#[inline(never)]
fn assembled(
    describe: fn() -> Description,
    checks: fn(&mut Vec<Fact>),
    types: [fn() -> Type; 3],
    domain: Domain,
) -> Request {
    let mut description = describe();
    let mut facts = description.facts.to_vec();
    checks(&mut facts);
    description.facts = facts.into();
    let [captures, extra, location] = types.map(|ty| ty());
    Request { description, captures, extra, domain, location }
}

impl Space {
    /// Runs a kernel once for each index, in any order and in parallel.
    ///
    /// On the host the work is done on return. On a device it is queued, and a fault comes back from this thread's
    /// next [`fence`](Self::fence), reduction, scan or copy to the host.
    pub fn parallel_for<I: Index, K: Kernel<I, Output = ()>>(
        &self,
        label: &str,
        policy: impl Policy<I>,
        kernel: K,
    ) -> Result<()> {
        let (bounds, stepping) = resolve(&policy);
        self.launch::<I, (), _, _, _>(label, &bounds, &kernel, &(), |call| match call {
            None => Ok(()),
            Some(call) if call.is_native() => host::run_for(call, stepping, &kernel),
            Some(call) => self.run_ir(call).map(drop),
        })
    }

    /// Combines the values that a kernel gives for each index, and waits for the result.
    ///
    /// An empty range gives the reducer's identity. The same launch on the same data gives the same bits on every run
    /// on one device, and on the host for any number of threads.
    pub fn parallel_reduce<I: Index, K: Kernel<I>, R: Reducer<K::Output, I::Location>>(
        &self,
        label: &str,
        policy: impl Policy<I>,
        reducer: R,
        kernel: K,
    ) -> Result<R::Output> {
        let ((bounds, stepping), mut total) = (resolve(&policy), None);
        self.launch::<I, Slot<Reduces<R, K::Output, I::Location>>, _, _, _>(
            label,
            &bounds,
            &kernel,
            &(reducer,),
            |call| match call {
                None => Ok(()),
                Some(call) if call.is_native() => host::run_reduce(call, stepping, &kernel, reducer, &mut total),
                Some(call) => {
                    self.run_ir(call).map(|words| total = Some(Value::from_words(&mut words.iter().copied())))
                }
            },
        )?;
        total.map_or_else(|| self.await_device().map(|()| reducer.identity()), Ok)
    }

    /// As [`Self::parallel_reduce`], but stores the result in a view of rank 0, so that a device need not be waited for.
    pub fn parallel_reduce_into<I: Index, K: Kernel<I>, R: Reducer<K::Output, I::Location, Output: Element>>(
        &self,
        label: &str,
        policy: impl Policy<I>,
        reducer: R,
        result: &mut ViewRef<R::Output, 0>,
        kernel: K,
    ) -> Result<()> {
        let ((bounds, stepping), mut unstored) = (resolve(&policy), None);
        self.launch::<I, Slot<Reduces<R, K::Output, I::Location>>, _, _, _>(
            label,
            &bounds,
            &kernel,
            &(reducer, &mut *result),
            |call| match call {
                None => {
                    unstored = Some(reducer.identity());
                    Ok(())
                }
                Some(call) if call.is_native() => host::run_reduce(call, stepping, &kernel, reducer, &mut unstored),
                Some(call) => self.run_ir(call).map(drop),
            },
        )?;
        unstored.map_or(Ok(()), |total| result.fill(total))
    }

    /// Gives each index the combination of the values of all indices before it, and returns that of them all.
    ///
    /// The kernel's first closure gives an index's value. It cannot write, and may run more than once. The second,
    /// `|i, before|` or `|i, before, value|`, runs once for each index, and may overwrite that index's input.
    ///
    /// ```
    /// use einkorn::prelude::*;
    ///
    /// let space = Space::auto()?;
    /// let mut x = View::from_slice(&space, "x", [4], &[3, 1, 4, 1])?;
    /// let total = space.parallel_scan("offsets", 0..4, Sum, kernel!(|i| x[i], |i, before| x[i] = before))?;
    /// assert_eq!((x.to_vec()?, total), (vec![0, 3, 4, 8], 9));
    /// # Ok::<(), einkorn::Error>(())
    /// ```
    pub fn parallel_scan<I: Coordinate, K: ScanKernel<I>, R: Reducer<K::Output, I, Output = K::Output>>(
        &self,
        label: &str,
        policy: impl Policy<I>,
        reducer: R,
        kernel: K,
    ) -> Result<K::Output> {
        let (bounds, stepping) = resolve(&policy);
        let total =
            self.launch::<I, Slot<Reduces<R, K::Output, I>>, _, _, _>(label, &bounds, &kernel, &(reducer,), |call| {
                match call {
                    None => Ok(None),
                    Some(call) if call.is_native() => host::run_scan(call, stepping, &kernel, reducer).map(Some),
                    Some(call) => Ok(Some(Value::from_words(&mut self.run_ir(call)?.iter().copied()))),
                }
            })?;
        total.map_or_else(|| self.await_device().map(|()| reducer.identity()), Ok)
    }

    /// Gives the words of the result, if it has one.
    pub(super) fn run_ir<'a>(&self, call: &'a mut Call) -> Result<&'a [u64]> {
        match call.choice.code {
            Some(code) => vector::run(call, code),
            None => call.submit(),
        }
    }

    /// An empty reduction or scan still waits for a device, so that it returns an earlier fault as any other does.
    pub(super) fn await_device(&self) -> Result<()> {
        if self.device.capabilities.host_memory { Ok(()) } else { self.fence() }
    }

    /// `run` gets no call if the range is empty.
    #[inline]
    fn launch<I: Index, Checks: Slots, K: Compiled, Extra: Capture, T>(
        &self,
        label: &str,
        bounds: &Bounds,
        kernel: &K,
        extra: &Extra,
        mut run: impl FnMut(Option<&mut Call>) -> Result<T>,
    ) -> Result<T> {
        let gather = |into: &mut Arguments| {
            match K::IS_SHARED {
                true => into.share(kernel.turn(Private), kernel.captures(Private)),
                false => kernel.captures(Private).gather(into),
            }
            extra.gather(into);
        };
        let mut outcome = None;
        let shape = |into: &mut Vec<usize>| kernel.captures(Private).shape(into);
        let source = (kernel.programs(), request::<K, I, Extra, Checks> as fn() -> Request);
        self.launch_erased(label, bounds, source, (&shape, &gather), &mut |call| {
            run(call).map(|value| outcome = Some(value))
        })?;
        Ok(outcome.expect("a launch that succeeds has run"))
    }

    /// The part that is compiled once, not for each kernel.
    fn launch_erased(
        &self,
        label: &str,
        bounds: &Bounds,
        (programs, request): (&'static Programs, fn() -> Request),
        (shape, gather): (Append<Vec<usize>>, Append<Arguments>),
        run: &mut dyn FnMut(Option<&mut Call>) -> Result<()>,
    ) -> Result<()> {
        let _span = tracing::debug_span!("launch", kernel = label, backend = self.backend()).entered();
        let mut workspace = Workspace::take();
        workspace.shape.clear();
        shape(&mut workspace.shape);
        let program = programs.get((request, &workspace.shape), gather, &mut workspace.arguments);
        let call = program.and_then(|program| Call::new(self, label, program, bounds, &mut workspace));
        let outcome = call.map_err(|error| error.in_kernel(label)).and_then(|mut call| {
            let program = call.program;
            let is_shared = !call.workspace.arguments.shared.is_empty();
            let _turns = is_shared.then(|| take_turns(&call)).transpose().map_err(|error| error.in_kernel(label))?;
            trial::check(self, &call)?;
            call.choose_code().map_err(|error| error.in_kernel(label))?;
            let activity = || Activity::Kernel { device: self.device, label, pattern: &program.kernel().pattern };
            profile::watch(activity, || run(Some(&mut call).filter(|call| call.items > 0)))
                .map(|()| call.choice.note_time(call.items))
        });
        workspace.put_back();
        outcome
    }
}
