//! `parallel_reduce`, where a unit is a block of the range.

use super::execute;
use super::frame::Frame;
use super::total::total_of;
use crate::fault;
use crate::launch::blocks::strip_and_block_len;
use crate::launch::call::Call;
use crate::launch::dispatch::faulted;
use crate::launch::kernel::Private;
use crate::launch::partials::Partials;
use crate::launch::variants::Job;
use crate::native::pairwise::Subtotals;
use crate::policy::Stepping;
use crate::reducers::joining;
use crate::types::PrivateCopy;
use crate::{Error, ErrorKind, Index, Kernel, Reducer, Result, Value};

struct ReduceJob<'a, K: Kernel<I>, I: Index, R: Reducer<K::Output, I::Location>, S> {
    frame: Frame<'a, K, I, S>,
    reducer: R,
    /// Both are powers of two.
    block_len: u64,
    strip_len: u64,
    partials: &'a Partials<R::Output>,
}

impl<K: Kernel<I>, I: Index, R: Reducer<K::Output, I::Location>, S: Stepping> Job for ReduceJob<'_, K, I, R, S> {
    #[inline(always)]
    unsafe fn run<const FORM: u8>(&self, mut first: u64, end: u64, private: PrivateCopy) {
        let (frame, reducer) = (&self.frame, self.reducer);
        // SAFETY: the caller vouches for the form, and these blocks are this thread's.
        unsafe {
            frame.localized::<FORM>(
                private,
                #[inline(always)]
                |captures| {
                    while first < end {
                        // Neighbouring blocks share the cost of a tree. Without floats there is none.
                        let most = if R::Output::HAS_FLOAT { end - first } else { 1 };
                        let blocks = 1 << first.trailing_zeros().min(most.ilog2());
                        let total = total_of::<FORM, _, _, _, _, _>(
                            frame,
                            first * self.block_len..frame.items.min((first + blocks) * self.block_len),
                            reducer,
                            self.strip_len,
                            #[inline(always)]
                            |index| reducer.lift(frame.kernel.run(Private, captures.get(), index), index.location()),
                        );
                        self.partials.set(first, blocks, total);
                        first += blocks;
                    }
                },
            );
        }
    }
}

/// A debug build keeps dozens of copies of a value on the stack. For a larger one than this, a thread's default is too small.
const LARGE_VALUE_BYTES: usize = 16 << 10;

/// Runs `work` on a thread that has as much stack as a worker, and waits for it.
fn on_large_stack(call: &Call, work: &mut dyn FnMut() -> Result<()>) -> Result<()> {
    struct Lent<'a>(&'a mut dyn FnMut() -> Result<()>);
    // SAFETY: the work holds only a call and its kernel, which workers share anyway, and this thread does nothing meanwhile.
    unsafe impl Send for Lent<'_> {}

    let (lent, thread) = (Lent(work), std::thread::Builder::new().stack_size(8 << 20));
    let refusal =
        |error| Error::new(ErrorKind::OutOfMemory, error).during("cannot start a thread").in_kernel(call.label);
    std::thread::scope(|scope| {
        let thread = thread.spawn_scoped(scope, || ({ lent }.0)()).map_err(refusal)?;
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

/// The total comes back through a reference, which spares the caller's stack.
pub fn run_reduce<K: Kernel<I>, I: Index, R: Reducer<K::Output, I::Location>>(
    call: &Call,
    stepping: impl Stepping,
    kernel: &K,
    reducer: R,
    total: &mut Option<R::Output>,
) -> Result<()> {
    let mut work = || total_of_blocks(call, stepping, kernel, reducer).map(|value| *total = Some(value));
    if const { size_of::<R::Output>() > LARGE_VALUE_BYTES } { on_large_stack(call, &mut work) } else { work() }
}

fn total_of_blocks<K: Kernel<I>, I: Index, R: Reducer<K::Output, I::Location>>(
    call: &Call,
    stepping: impl Stepping,
    kernel: &K,
    reducer: R,
) -> Result<R::Output> {
    let (strip_len, block_len) = strip_and_block_len(call.items, R::COMMUTES && call.has_strips());
    let blocks = call.items.div_ceil(block_len);
    Partials::with(blocks, call.label, |partials| {
        execute(
            call,
            &ReduceJob { frame: Frame::new(call, stepping, kernel), reducer, block_len, strip_len, partials },
            blocks,
        )?;
        let join_partials = |mut subtotals: Subtotals<R::Output>| {
            // SAFETY: with no fault, every block has run.
            unsafe { partials.push_all(&mut subtotals, joining(reducer)) };
            subtotals.total(reducer.identity(), joining(reducer))
        };
        fault::contain(|| Subtotals::with(join_partials)).map_err(|message| faulted(call.label, message))
    })
}
