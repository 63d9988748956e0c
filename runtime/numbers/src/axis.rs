//! Reductions that give a view of results.
//!
//! Each pass joins every 16 neighbours along the axis, until one is left. So any shape fills a device, the iterations can
//! follow the order of memory, and the joins form the same tree everywhere.

use einkorn::{Element, Error, ErrorKind, Kernel, Layout, OneLess, Rank, Reducer, Result, Space, Value, View, ViewRef};
use einkorn::{kernel, kernel_fn};
use std::array;

/// The values that one iteration joins.
const RUN: usize = 16;

/// An element that holds a reducer's result `R`: that result itself, or for an `Option` a flag and its value.
#[kernel_fn]
pub trait Holds<R: Value>: Element {
    /// The element for a result.
    fn holding(result: R) -> Self;
    /// The result in this element.
    fn held(self) -> R;
}

#[kernel_fn]
impl<T: Element> Holds<T> for T {
    fn holding(result: T) -> T {
        result
    }

    fn held(self) -> T {
        self
    }
}

#[kernel_fn]
impl<T: Element + Default> Holds<Option<T>> for (bool, T) {
    fn holding(result: Option<T>) -> Self {
        (result.is_some(), result.unwrap_or_default())
    }

    fn held(self) -> Option<T> {
        self.0.then_some(self.1)
    }
}

/// Reduces a view of rank up to 6 along one axis, into a view with the other extents.
///
/// [`MinLoc`](einkorn::MinLoc) and [`MaxLoc`](einkorn::MaxLoc) give positions along that axis. Values are joined in pairs,
/// in the order of their positions, so the bits depend neither on the layouts nor on the backend.
pub fn reduce_axis<T: Element, R: Reducer<T, usize>, E: Holds<R::Output>, const N: usize, const M: usize>(
    space: &Space,
    reducer: R,
    to: &mut ViewRef<E, M>,
    from: &ViewRef<T, N>,
    axis: usize,
) -> Result<()>
where
    Rank<N>: OneLess<M>,
{
    let (label, extents) = (from.label(), from.extents());
    let refuse = |reason| {
        let message = format_args!("cannot reduce view `{label}` with extents {extents:?} along axis {axis}: {reason}");
        Err(Error::new(ErrorKind::InvalidArgument, message))
    };
    if axis >= N {
        return refuse("it has no such axis".to_owned());
    }
    let from = from.permuted_axes(array::from_fn(|d| if d == 0 { axis } else { d - usize::from(d <= axis) }))?;
    let kept = &from.extents()[1..];
    if to.extents() != kept {
        return refuse(format!("view `{}` has extents {:?}, and needs {kept:?}", to.label(), to.extents()));
    }
    let (strides, len) = (from.layout().strides(), from.extent(0));
    reduce(space, "reduce_axis", (len, strides), reducer, to, kernel!(|index: [usize; N]| from[index]))
}

/// Reduces `len` values for each element of `to`, whose rank is at most 5.
///
/// The kernel's index is a position below `len`, followed by that element's index. Values are joined as in [`reduce_axis`].
pub fn reduce_each<K, R, E, const N: usize, const M: usize>(
    space: &Space,
    label: &str,
    len: usize,
    reducer: R,
    to: &mut ViewRef<E, M>,
    kernel: K,
) -> Result<()>
where
    K: Kernel<[usize; N], Output: Value>,
    R: Reducer<K::Output, usize>,
    E: Holds<R::Output>,
    Rank<N>: OneLess<M>,
{
    // A run of positions uses its cache lines well in any layout, so the positions are the slowest dimension.
    let strides = array::from_fn(|d| if d == 0 { usize::MAX } else { to.layout().strides()[d - 1] });
    reduce(space, label, (len, strides), reducer, to, kernel)
}

/// The passes visit their dimensions in the order of `strides`.
fn reduce<K, R, E, const N: usize, const M: usize>(
    space: &Space,
    label: &str,
    (len, strides): (usize, [usize; N]),
    reducer: R,
    to: &mut ViewRef<E, M>,
    values: K,
) -> Result<()>
where
    K: Kernel<[usize; N], Output: Value>,
    R: Reducer<K::Output, usize>,
    E: Holds<R::Output>,
{
    if let Some(reason) = R::refusal() {
        return Err(Error::new(ErrorKind::Unsupported, format_args!("kernel `{label}`: {reason}")));
    }
    let (kept, identity) = (to.extents(), reducer.identity());
    let extents = |runs| array::from_fn(|d| if d == 0 { runs } else { kept[d - 1] });
    let subtotals = |len: usize| {
        let (extents, mut order) = (extents(len.div_ceil(RUN)), array::from_fn(|d| d));
        order.sort_by_key(|&d| strides[d]);
        View::<E, N>::zeros(space, label, Layout::ordered(extents, order)?)
    };
    // A user's join may rely on an earlier value that has come from a join.
    let leaves = kernel!(|index: [usize; N]| reducer.__join(identity, reducer.__lift(values.call(index), index[0])));
    let mut to = to.reshape_mut(extents(1))?;
    if len <= RUN {
        return join_runs(space, label, len, reducer, &mut to, leaves);
    }
    let mut level = subtotals(len)?;
    join_runs(space, label, len, reducer, &mut level, leaves)?;
    loop {
        let len = level.extent(0);
        let mut next = (len > RUN).then(|| subtotals(len)).transpose()?;
        let earlier = kernel!(|index: [usize; N]| <E as Holds<R::Output>>::held(level[index]));
        join_runs(space, label, len, reducer, next.as_deref_mut().unwrap_or(&mut to), earlier)?;
        let Some(next) = next else { return Ok(()) };
        level = next;
    }
}

/// Gives each element of `to` the total of its run among `len` leaves.
fn join_runs<V: Value, R: Reducer<V, usize>, E: Holds<R::Output>, const N: usize>(
    space: &Space,
    label: &str,
    len: usize,
    reducer: R,
    to: &mut ViewRef<E, N>,
    leaves: impl Kernel<[usize; N], Output = R::Output>,
) -> Result<()> {
    let (range, identity) = (to.extents().map(|extent| 0..extent), reducer.identity());
    let join = kernel!(|index: [usize; N]| {
        let leaf = |position: usize| {
            if position < len {
                leaves.call(array::from_fn(|d| if d == 0 { position } else { index[d] }))
            } else {
                identity
            }
        };
        let two = |first: usize| reducer.__join(leaf(first), leaf(first + 1));
        let four = |first: usize| if first < len { reducer.__join(two(first), two(first + 2)) } else { identity };
        let eight = |first: usize| reducer.__join(four(first), four(first + 4));
        to[index] = E::holding(reducer.__join(eight(RUN * index[0]), eight(RUN * index[0] + 8)));
    });
    space.parallel_for(label, range, join)
}
