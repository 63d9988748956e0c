//! Times `gemm`, `gemv` and FFTs by the default path, by the portable kernels, and by calling the library directly.
//!
//! `cargo run --release -p einkorn-linalg --features fft --example dense-speed [DIVISOR]`
//!
//! The sizes suit the space that `EINKORN_BACKEND` names, and a divisor shrinks them.

mod direct;

use direct::Direct;
use einkorn::prelude::*;
use einkorn::{Complex, Random};
use einkorn_linalg::{Fft, Op, RealFft, Scalar, axpy, fft_library, gemm, gemm_library, gemv, norm};
use std::any::type_name;
use std::time::{Duration, Instant};

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

/// One way to compute a row's result into a view.
type Way<'a, T, const N: usize> = Box<dyn FnMut(&mut ViewRef<T, N>) -> Result + 'a>;

fn noise<T: Scalar, const N: usize>(space: &Space, extents: [usize; N]) -> Result<View<T, N>> {
    let (mut view, random) = (View::zeros(space, "noise", Layout::left(extents))?, Random::new(1));
    let (len, reversed) = (view.len(), std::array::from_fn(|axis| N - 1 - axis));
    let mut in_memory_order = view.permuted_axes_mut(reversed)?;
    let mut flat = in_memory_order.reshape_mut([len])?;
    let draw = kernel!(|i| {
        let mut own = random.stream(i);
        flat[i] = T::from_parts(own.normal::<T::Real>(), own.normal::<T::Real>());
    });
    space.parallel_for("noise", 0..len, draw)?;
    Ok(view)
}

/// The milliseconds of one call, in the quickest of some batches. A batch in place starts afresh, so nothing overflows.
fn time<T: Scalar, const N: usize>(start: &ViewRef<T, N>, way: &mut Way<T, N>) -> Result<f64> {
    const CALLS: u32 = 4;
    let (mut result, began, mut least, mut batches) = (start.try_clone()?, Instant::now(), Duration::MAX, 0);
    while batches < 2 || began.elapsed() < Duration::from_millis(100) {
        deep_copy(&mut result, start)?;
        start.space().fence()?;
        let batch = Instant::now();
        (0..CALLS).try_for_each(|_| way(&mut result))?;
        start.space().fence()?;
        (least, batches) = (least.min(batch.elapsed() / CALLS), batches + 1);
    }
    Ok(least.as_secs_f64() * 1e3)
}

/// The ways are the default one, the portable one and any direct one.
fn report<T: Scalar, const N: usize>(name: &str, flops: f64, start: &ViewRef<T, N>, ways: Vec<Way<T, N>>) -> Result {
    let (space, mut times, mut differences, mut first) = (start.space(), Vec::new(), Vec::new(), None);
    for mut way in ways {
        let mut result = start.try_clone()?;
        way(&mut result)?;
        let first: &View<T, N> = first.get_or_insert(result.try_clone()?);
        axpy(&space, -<T as einkorn::Arithmetic>::ONE, first, &mut result)?;
        let error = f64::cast(norm(&space, &result)?) / f64::cast(norm(&space, first)?);
        differences.push(format!("{:.1}", error / f64::cast(<T::Real as Real>::EPSILON)));
        times.push(time(start, &mut way)?);
    }
    let (element, best) = (type_name::<T>().replace("num_complex::", ""), times.get(2).copied());
    let cell = |ms: f64| {
        let share = best.map_or(String::new(), |best| format!("{:.2}", best / ms));
        format!("{ms:9.3} {:8.0} {share:>5}", flops / ms / 1e6)
    };
    let cells = Vec::from_iter(times.iter().map(|&ms| cell(ms))).join("  ");
    println!("{name:30}{element:13}{cells:76}  {}", differences[1..].join(" "));
    Ok(())
}

fn products<T: Scalar>(space: &Space, direct: Option<&Direct>, side: usize) -> Result {
    let (a, b, x) = (&noise::<T, 2>(space, [side; 2])?, &noise::<T, 2>(space, [side; 2])?, &noise(space, [side])?);
    let (one, zero, flops) = (T::of(1.0), T::of(0.0), (side * side) as f64 * if T::IS_COMPLEX { 8.0 } else { 2.0 });
    let spaces = [space.clone(), space.portable()];
    for op in [Op::Plain, Op::Transposed] {
        let own = spaces
            .iter()
            .map(|space| -> Way<T, 2> { Box::new(move |c| Ok(gemm(space, [op, Op::Plain], one, a, b, zero, c)?)) });
        let ways = own.chain(direct.map(|direct| direct.gemm(op, a, b))).collect();
        report(&format!("gemm {side} {op:?}"), flops * side as f64, a, ways)?;
        let own =
            spaces.iter().map(|space| -> Way<T, 1> { Box::new(move |y| Ok(gemv(space, op, one, a, x, zero, y)?)) });
        report(
            &format!("gemv {side} {op:?}"),
            flops,
            x,
            own.chain(direct.and_then(|direct| direct.gemv(op, a, x))).collect(),
        )?;
    }
    Ok(())
}

/// Transforms the first `rank` axes of a column-major view.
fn transforms<T>(space: &Space, direct: Option<&Direct>, extents: [usize; 3], rank: usize) -> Result
where
    T: Real + Scalar<Real = T> + rustfft::FftNum,
{
    let (data, signal) = (noise::<Complex<T>, 3>(space, extents)?, &noise::<T, 3>(space, extents)?);
    let (axes, spaces) = (Vec::from_iter((0..rank).rev()), [space.clone(), space.portable()]);
    let flops = 5.0 * data.len() as f64 * (extents[..rank].iter().product::<usize>() as f64).log2();
    let shape = format!("{:?} x {}", &extents[..rank], extents[rank..].iter().product::<usize>());
    let (mut complex, mut real) = (Vec::<Way<_, 3>>::new(), Vec::<Way<_, 3>>::new());
    for space in &spaces {
        let (mut fft, mut real_fft) = (Fft::new(space, &data, &axes)?, RealFft::new(space, signal, &axes)?);
        complex.push(Box::new(move |data| Ok(fft.forward(data)?)));
        real.push(Box::new(move |spectrum| Ok(real_fft.forward(signal, spectrum)?)));
    }
    if let Some(direct) = direct {
        complex.extend(direct.fft(extents, rank)?);
        real.extend(direct.real_fft(signal, rank)?);
    }
    report(&format!("fft {shape}"), flops, &data, complex)?;
    report(&format!("rfft {shape}"), flops / 2.0, &*noise(space, [extents[0] / 2 + 1, extents[1], extents[2]])?, real)
}

fn main() -> Result {
    let (space, divisor) = (&Space::auto()?, std::env::args().nth(1).map_or(Ok(1), |text| text.parse())?);
    let side = (if space.limits().host_memory { 1024 } else { 4096 } / usize::max(divisor, 1)).max(16);
    let direct = Direct::new(space)?;
    let direct = direct.as_ref();
    println!("{}\nlibraries: {:?}, {:?}\n", space.configuration(), gemm_library(space), fft_library(space));
    println!("Each way has its milliseconds, its GFLOP/s and its share of the direct call's speed.");
    println!("A row ends with how far the other results are from the default one, in roundings.");
    println!("A direct call on the host has one thread, so compare it with `serial`.");
    println!("{:43}{:>24}  {:>24}  {:>24}  difference", "", "default", "portable", "direct");
    products::<f32>(space, direct, side)?;
    products::<f64>(space, direct, side)?;
    products::<Complex<f64>>(space, direct, side / 2)?;
    let shapes = [([side, side, 1], 1), ([1000, side, 1], 1), ([1009, side, 1], 1), ([side * side, 1, 1], 1)];
    for (extents, rank) in shapes.into_iter().chain([([side, side, 1], 2), ([side / 16; 3], 3)]) {
        transforms::<f32>(space, direct, extents, rank)?;
        transforms::<f64>(space, direct, extents, rank)?;
    }
    Ok(())
}
