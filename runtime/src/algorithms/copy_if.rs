//! Filtering, as a scan.

use super::check_space;
use crate::launch::Predicate;
use crate::{Element, Error, Kernel, Result, Space, Sum, ViewRef, kernel};

/// Copies to the start of `to`, in order, each `from[i]` for whose index `predicate` is true. Returns their number.
///
/// The predicate may read any views. It cannot write, and may run more than once for an index. The rest of `to` keeps
/// its values, and so does all of it if it is too small, which is an error.
///
/// ```
/// use einkorn::prelude::*;
///
/// let space = Space::auto()?;
/// let x = View::from_slice(&space, "x", [5], &[3, -1, 4, -1, 5])?;
/// let mut positive = View::<i32, 1>::zeros(&space, "positive", [5])?;
/// let count = einkorn::copy_if(&space, &mut positive, &x, kernel!(|i| x[i] > 0))?;
/// assert_eq!(positive.to_vec()?[..count], [3, 4, 5]);
/// # Ok::<(), einkorn::Error>(())
/// ```
pub fn copy_if<T: Element>(
    space: &Space,
    to: &mut ViewRef<T, 1>,
    from: &ViewRef<T, 1>,
    predicate: impl Kernel<usize, Output = bool>,
) -> Result<usize> {
    Predicate::new(&predicate)
        .and_then(|predicate| filter(space, to, from, predicate))
        .map_err(|error| error.during(format_args!("cannot filter view `{}` into `{}`", from.label(), to.label())))
}

fn filter<T: Element, K: Kernel<usize, Output = bool>>(
    space: &Space,
    to: &mut ViewRef<T, 1>,
    from: &ViewRef<T, 1>,
    predicate: Predicate<K>,
) -> Result<usize> {
    check_space(space, from)?;
    check_space(space, to)?;
    let (len, room) = (from.len(), to.len());
    if room < len {
        let count = space.parallel_reduce("copy_if: count", 0..len, Sum, kernel!(|i| predicate.call(i) as usize))?;
        if room < count {
            return Err(Error::invalid(format_args!("{count} elements are chosen, and there is room for {room}")));
        }
    }
    let copy = kernel!(|i| predicate.call(i) as usize, |i, before, chosen| {
        // There is always room. Testing for it lets the launch prove the index.
        if chosen == 1 && before < room {
            to[before] = from[i];
        }
    });
    space.parallel_scan("copy_if", 0..len, Sum, copy)
}
