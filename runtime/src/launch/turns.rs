//! A kernel borrows the views that it writes only once. So launches that share one take turns.

use super::call::Call;
use crate::{Error, Result};
use einkorn_ir::Access;
use parking_lot::MutexGuard;

/// Locks each shared kernel of the launch that writes, in an order on which all threads agree.
pub(super) fn take_turns<'a>(call: &Call<'a, '_>) -> Result<Vec<MutexGuard<'a, ()>>> {
    let (shared, views) = (&call.workspace.arguments.shared, &call.program.kernel().views);
    let writing = shared.iter().filter(|(_, own)| views[own.clone()].iter().any(|view| view.access == Access::Write));
    let mut turns = Vec::from_iter(writing.map(|&(turn, _)| turn));
    turns.sort_unstable();
    if turns.windows(2).any(|pair| pair[0] == pair[1]) {
        return Err(Error::invalid("it captures twice a `KernelFn` that writes a view; name that function only once"));
    }
    // SAFETY: the launch borrows each of those kernels for longer than its call lasts.
    Ok(turns.into_iter().map(|turn| unsafe { &*turn }.lock()).collect())
}
