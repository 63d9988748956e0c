//! Random layouts, subviews, copies, fills and resizes, held against ndarray on every available backend.

use einkorn::prelude::*;
use einkorn::{Element, OneLess, Rank};
use ndarray::{ArrayD, Axis, IxDyn, Slice, SliceInfoElem};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestCaseResult, TestRunner};
use std::array::from_fn;
use std::fmt::Debug;
use std::ops::Range;
use std::sync::LazyLock;

static SPACES: LazyLock<Vec<Space>> =
    LazyLock::new(|| einkorn::discover().backends.into_iter().filter_map(|backend| backend.space.ok()).collect());

/// An element type whose values tell positions apart.
trait Sample: Element + Debug + Default + PartialEq {
    fn numbered(number: usize) -> Self;
}

impl Sample for u8 {
    fn numbered(number: usize) -> Self {
        (number % 251) as u8 + 1
    }
}

impl Sample for u32 {
    fn numbered(number: usize) -> Self {
        number as u32 + 1
    }
}

/// Six bytes, so that elements straddle a device's words.
impl Sample for [u16; 3] {
    fn numbered(number: usize) -> Self {
        from_fn(|part| (3 * number + part + 1) as u16)
    }
}

/// Either 0 or a number up to `most`, by weight. It is boxed, as arrays of these would overflow a test's stack.
fn zero_or(zero_weight: u32, other_weight: u32, most: usize) -> BoxedStrategy<usize> {
    prop_oneof![zero_weight => Just(0), other_weight => 1..=most].boxed()
}

/// A layout of any order, in which each dimension may leave a gap after the faster ones.
fn layout<const N: usize>(extents: [usize; N]) -> impl Strategy<Value = Layout<N>> {
    let gaps = prop::array::uniform::<_, N>(zero_or(3, 1, 2));
    (Just(Vec::from_iter(0..N)).prop_shuffle(), gaps).prop_map(move |(order, gaps)| {
        let (mut strides, mut stride) = ([0; N], 1);
        for axis in order {
            strides[axis] = stride + gaps[axis];
            stride = strides[axis] * extents[axis].max(1);
        }
        Layout::strided(extents, strides).unwrap()
    })
}

/// Extents that shrink as the rank grows, and are now and then 0.
fn extents<const N: usize>() -> impl Strategy<Value = [usize; N]> {
    let longest: usize = [1, 300, 40, 9, 5, 3, 3, 2, 2][N];
    prop::array::uniform(zero_or(1, 10 * N as u32 + 1, longest))
}

/// A view's layout, and a window inside it.
#[derive(Clone, Debug)]
struct Framed<const N: usize> {
    layout: Layout<N>,
    window: [Range<usize>; N],
}

fn framed<const N: usize>(inner: [usize; N]) -> impl Strategy<Value = Framed<N>> {
    let margin = || zero_or(N as u32 + 1, 2, 2);
    prop::array::uniform::<_, N>((margin(), margin())).prop_flat_map(move |margins| {
        let window: [_; N] = from_fn(|axis| margins[axis].0..margins[axis].0 + inner[axis]);
        let outer = from_fn(|axis| window[axis].end + margins[axis].1);
        layout(outer).prop_map(move |layout| Framed { layout, window: window.clone() })
    })
}

fn slices(window: &[Range<usize>]) -> Vec<SliceInfoElem> {
    window.iter().cloned().map(SliceInfoElem::from).collect()
}

/// A view and its model, with the same contents.
fn twins<T: Sample, const N: usize>(space: &Space, layout: Layout<N>, first: usize) -> (View<T, N>, ArrayD<T>) {
    let elements: Vec<_> = (first..first + layout.len()).map(T::numbered).collect();
    let view = View::from_slice(space, "view", layout, &elements).unwrap();
    (view, ArrayD::from_shape_vec(IxDyn(&layout.extents()), elements).unwrap())
}

fn same<T: Sample, const N: usize>(view: &ViewRef<T, N>, model: ndarray::ArrayViewD<T>) -> TestCaseResult {
    prop_assert_eq!(&view.extents()[..], model.shape());
    prop_assert_eq!(view.to_vec()?, Vec::from_iter(model.iter().copied()));
    Ok(())
}

/// Runs a property on every space. The seed is fixed unless `PROPTEST_RNG_SEED` sets it.
fn check<S: Strategy>(strategy: S, property: impl Fn(&Space, S::Value) -> TestCaseResult) {
    assert!(SPACES.len() >= 2, "the host backends are built in");
    let seed = Config::default().rng_seed;
    let rng_seed = if seed == RngSeed::Random { RngSeed::Fixed(1) } else { seed };
    for space in SPACES.iter() {
        // A device may compile a kernel for each new case.
        let cases = if space.limits().host_memory { 64 } else { 8 };
        let mut runner = TestRunner::new(Config { cases, rng_seed, failure_persistence: None, ..Config::default() });
        if let Err(failure) = runner.run(&strategy, |case| property(space, case)) {
            panic!("on {}: {failure}", space.backend());
        }
    }
}

fn subviews_and_fills<T: Sample, const N: usize>() {
    check(extents::<N>().prop_flat_map(framed), |space, Framed { layout, window }| {
        let (mut view, mut model) = twins::<T, N>(space, layout, 0);
        same(&*view.subview(window.clone())?, model.slice(&slices(&window)[..]))?;
        view.subview_mut(window.clone())?.fill(T::numbered(9999))?;
        model.slice_mut(&slices(&window)[..]).fill(T::numbered(9999));
        same(&view, model.view())
    });
}

fn copies<T: Sample, const N: usize>() {
    let sides = extents::<N>().prop_flat_map(|inner| (framed(inner), framed(inner)));
    check(sides, |space, (to, from)| {
        for other in SPACES.iter() {
            let (mut target, mut model) = twins::<T, N>(space, to.layout, 0);
            let (source, source_model) = twins::<T, N>(other, from.layout, 7000);
            deep_copy(&mut *target.subview_mut(to.window.clone())?, &*source.subview(from.window.clone())?)?;
            model.slice_mut(&slices(&to.window)[..]).assign(&source_model.slice(&slices(&from.window)[..]));
            same(&target, model.view())?;
        }
        Ok(())
    });
}

fn resizes<T: Sample, const N: usize>() {
    let any_layout = || extents::<N>().prop_flat_map(layout);
    check((any_layout(), any_layout(), any::<bool>()), |space, (old, new, bare_extents)| {
        let (mut view, before) = twins::<T, N>(space, old, 0);
        if bare_extents { view.resize(new.extents()) } else { view.resize(new) }?;
        let after =
            ArrayD::from_shape_fn(IxDyn(&new.extents()), |index| before.get(index).copied().unwrap_or_default());
        same(&view, after.view())
    });
}

fn slabs_and_splits<const N: usize, const M: usize>()
where
    Rank<N>: OneLess<M>,
{
    let cut = (extents::<N>().prop_flat_map(layout), 0..N, any::<prop::sample::Index>());
    check(cut, |space, (layout, axis, position)| {
        let (mut view, mut model) = twins::<u32, N>(space, layout, 0);
        let at = position.index(view.extent(axis) + 1);
        if at < view.extent(axis) {
            same(&*view.index_axis::<M>(axis, at)?, model.index_axis(Axis(axis), at))?;
        } else {
            prop_assert!(view.index_axis::<M>(axis, at).is_err());
        }
        let (mut front, back) = view.split_at_mut(axis, at)?;
        front.fill(0)?;
        same(&back, model.slice_axis(Axis(axis), Slice::from(at..)))?;
        model.slice_axis_mut(Axis(axis), Slice::from(..at)).fill(0);
        same(&view, model.view())
    });
}

macro_rules! for_each_rank {
    ($property:ident) => {
        $property::<u32, 0>();
        $property::<u8, 1>();
        $property::<u32, 2>();
        $property::<u8, 2>();
        $property::<[u16; 3], 3>();
        $property::<u32, 5>();
        $property::<u32, 8>();
    };
}

#[test]
fn a_subview_reads_and_fills_only_its_window() {
    for_each_rank!(subviews_and_fills);
}

#[test]
fn a_copy_matches_by_index_across_spaces_and_layouts() {
    for_each_rank!(copies);
}

#[test]
fn a_resize_keeps_the_overlap_and_zeroes_the_rest() {
    for_each_rank!(resizes);
}

#[test]
fn fixing_an_index_or_splitting_selects_the_same_elements() {
    slabs_and_splits::<1, 0>();
    slabs_and_splits::<3, 2>();
    slabs_and_splits::<8, 7>();
}

#[test]
fn a_kernel_indexes_a_subview_as_the_model_does() {
    check(extents::<3>().prop_flat_map(framed), |space, Framed { layout, window }| {
        let (mut view, mut model) = twins::<u32, 3>(space, layout, 0);
        let mut part = view.subview_mut(window.clone())?;
        let range = part.extents().map(|extent| 0..extent);
        space.parallel_for(
            "tag",
            range,
            kernel!(|[i, j, k]| part[[i, j, k]] += (i << 24 | j << 20 | k << 16) as u32),
        )?;
        for (index, element) in model.slice_mut(&slices(&window)[..]).indexed_iter_mut() {
            *element += (index[0] << 24 | index[1] << 20 | index[2] << 16) as u32;
        }
        same(&view, model.view())
    });
}

/// `serial` runs a range in order, so a counter shows that order.
#[test]
fn a_range_follows_memory_through_any_affine_index() -> einkorn::Result<()> {
    let (space, n) = (Space::open("serial")?, 8_usize);
    macro_rules! visits_in_order {
        ($layout:expr, $range:expr, |$index:pat_param| $at:expr) => {{
            let (mut order, mut count) =
                (View::<u32, 2>::zeros(&space, "order", $layout)?, View::<u32, 1>::zeros(&space, "count", [1])?);
            let counter = count.as_atomic();
            space.parallel_for("visit", $range, einkorn::kernel!(|$index| order[$at] = 1 + counter.fetch_add(0, 1)))?;
            let visited = Vec::from_iter(order.as_slice()?.iter().filter(|&&turn| turn > 0));
            assert!(visited.len() > n && visited.is_sorted(), "{}: {visited:?}", stringify!($at));
        }};
    }
    visits_in_order!(Layout::right([n, n + 2]), [1..n, 0..n / 2], |[i, half]| [i, 2 * half + 1 + (i + 1) % 2]);
    visits_in_order!(Layout::left([n + 2, n]), [0..n / 2, 1..n], |[half, j]| [2 * half + (j & 1), j]);
    visits_in_order!(Layout::right([1, n * n]), [0..n, 0..n], |[i, j]| [0, j * n + i]);
    visits_in_order!(Layout::right([n, 2 * n]), [0..n, 0..n], |[i, j]| [i, i + j]);
    visits_in_order!(Layout::right([n, 2 * n]), [0..n, 0..n], |[i, j]| [j, (i + 1) % (2 * n)]);
    Ok(())
}
