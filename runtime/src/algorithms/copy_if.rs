//! Filtering, as a scan.

use super::check_space;
use crate::types::Type;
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
    filter(space, to, from, predicate)
        .map_err(|error| error.during(format_args!("cannot filter view `{}` into `{}`", from.label(), to.label())))
}

/// `lists` has the item types of those seen so far, as a type may hold a list of itself.
fn can_write(ty: &Type, lists: &mut Vec<usize>) -> bool {
    match ty {
        Type::Scalar(_) => false,
        Type::Record { fields, .. } => fields.iter().any(|(_, field)| can_write(field, lists)),
        Type::Variants(_, variants) => variants.iter().any(|variant| can_write(variant, lists)),
        Type::Array { item, .. } => can_write(item, lists),
        Type::List(item) if lists.contains(&(*item as usize)) => false,
        Type::List(item) => {
            lists.push(*item as usize);
            can_write(&item(), lists)
        }
        Type::View { atomic, .. } => *atomic,
        Type::Reference { target, mutable } => *mutable || can_write(target, lists),
    }
}

fn filter<T: Element, K: Kernel<usize, Output = bool>>(
    space: &Space,
    to: &mut ViewRef<T, 1>,
    from: &ViewRef<T, 1>,
    predicate: K,
) -> Result<usize> {
    if can_write(&K::ty(), &mut Vec::new()) {
        return Err(Error::invalid(
            "a predicate may run more than once, so it cannot capture an atomic or mutably borrowed view",
        ));
    }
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
