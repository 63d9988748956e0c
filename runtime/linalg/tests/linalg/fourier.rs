use crate::samples::{assert_refused, length, number, vector};
use einkorn::{Complex, ErrorKind, Layout, Number, Real, Result, Space, View};
use einkorn_files::npy;
use einkorn_linalg::{Fft, Normalization, RealFft, Scalar, fft_library, wavenumber};
use einkorn_testing::{Case, cases};
use fastrand::Rng;
use std::f64::consts::TAU;

pub fn cases() -> Vec<Case> {
    cases![
        fft_of_any_length,
        fft_along_any_axes,
        fft_in_double_precision,
        inverse_of_any_spectrum_is_a_real_part,
        long_ffts_stay_accurate,
        fft_has_numpys_conventions,
        fft_is_reproducible,
        fft_refuses_wrong_views,
    ]
}

/// These need Python and NumPy.
pub fn ignored_cases() -> Vec<Case> {
    cases![fft_agrees_with_numpy]
}

type Exact = Complex<f64>;

/// The space, and its portable handle if that would run other code.
fn paths(space: &Space) -> impl Iterator<Item = Space> {
    std::iter::once(space.clone()).chain(fft_library(space).map(|_| space.portable()))
}

fn exact<T: Scalar>(values: &[T]) -> Vec<Exact> {
    values.iter().map(|value| Complex::new(f64::cast(value.real()), f64::cast(value.imaginary()))).collect()
}

fn noise<T: Scalar>(len: usize) -> Vec<T> {
    let mut random = Rng::with_seed(len as u64);
    (0..len).map(|_| number(random.f64() - 0.5, random.f64() - 0.5)).collect()
}

/// The definition, on row-major elements. Along the last of the axes it keeps `kept` elements.
fn direct(mut values: Vec<Exact>, extents: &[usize], axes: &[usize], kept: usize) -> Vec<Exact> {
    for (number, &axis) in axes.iter().enumerate() {
        let (len, inner) = (extents[axis], extents[axis + 1..].iter().product::<usize>());
        let roots = Vec::from_iter((0..len).map(|k| Complex::cis(-TAU * k as f64 / len as f64)));
        let is_kept = |at: &usize| number + 1 < axes.len() || at / inner % len < kept;
        let sum = |at: usize, k: usize| (0..len).map(|j| values[at + j * inner - k * inner] * roots[j * k % len]).sum();
        values = (0..values.len()).filter(is_kept).map(|at| sum(at, at / inner % len)).collect();
    }
    values
}

#[track_caller]
fn assert_close<T: Scalar>(found: &[T], expected: &[Exact], case: impl std::fmt::Debug) {
    assert_eq!(found.len(), expected.len(), "{case:?}");
    let error = length(exact(found).iter().zip(expected).map(|(found, expected)| found - expected));
    let roundings = error / length(expected.iter().copied()) / f64::cast(<T::Real as Real>::EPSILON);
    assert!(roundings < 8.0, "the error is {roundings} roundings in {case:?}");
}

/// Plans for one layout, and checks both kinds of transform in both directions on views of another.
fn check<T: Real + Scalar<Real = T>>(space: &Space, planned: Layout<3>, used: Layout<3>, axes: &[usize]) -> Result<()> {
    let (extents, case) = (used.extents(), (fft_library(space), planned, used, axes));
    let (values, last_len) = (noise::<Complex<T>>(used.len()), extents[axes[axes.len() - 1]]);
    let mut data = View::from_slice(space, "data", used, &values)?;
    let mut fft = Fft::<T, 3>::new(space, &*View::zeros(space, "like", planned)?, axes)?;
    fft.forward(&mut data)?;
    assert_close(&data.to_vec()?, &direct(exact(&values), &extents, axes, last_len), case);
    fft.inverse(&mut data)?;
    assert_close(&data.to_vec()?, &exact(&values), case);

    let values = noise::<T>(used.len());
    let mut signal = View::from_slice(space, "signal", used, &values)?;
    let mut fft = RealFft::<T, 3>::new(space, &*View::zeros(space, "like", planned)?, axes)?;
    let mut spectrum = fft.new_spectrum("spectrum")?;
    if planned != used {
        spectrum = View::zeros(space, "spectrum", Layout::ordered(spectrum.extents(), [1, 0, 2])?)?;
    }
    fft.forward(&signal, &mut spectrum)?;
    assert!(signal.to_vec()? == values, "{case:?}");
    signal.fill(T::NAN)?;
    fft.inverse(&spectrum, &mut signal)?;
    assert_close(&spectrum.to_vec()?, &direct(exact(&values), &extents, axes, last_len / 2 + 1), case);
    assert_close(&signal.to_vec()?, &exact(&values), case);
    Ok(())
}

fn fft_of_any_length(space: &Space) -> Result<()> {
    for space in paths(space) {
        for len in (1..=18).chain([22, 35, 49, 60, 64, 97, 256]) {
            check::<f32>(&space, Layout::right([1, 2, len]), Layout::right([1, 2, len]), &[2])?;
        }
    }
    Ok(())
}

fn fft_along_any_axes(space: &Space) -> Result<()> {
    let extents = [6, 11, 5];
    let (left, right, spaced) = (Layout::left(extents), Layout::right(extents), Layout::strided(extents, [12, 80, 2])?);
    for space in paths(space) {
        for axes in [&[0][..], &[1], &[2], &[0, 2], &[2, 1], &[1, 0], &[0, 1, 2], &[2, 1, 0]] {
            for (planned, used) in [(left, left), (right, right), (right, spaced)] {
                check::<f32>(&space, planned, used, axes)?;
            }
        }
        // cuFFT cannot take a signal that starts between two complex numbers.
        let values = noise::<f32>(9);
        let (padded, mut spectrum) = (vector(&space, &values)?, View::zeros(&space, "spectrum", [5])?);
        let signal = padded.subview((1..,))?;
        RealFft::new(&space, &signal, &[0])?.forward(&signal, &mut spectrum)?;
        assert_close(&spectrum.to_vec()?, &direct(exact(&values[1..]), &[8], &[0], 5), "an odd start");
    }
    // A library shares this among threads, or takes it in slabs.
    let large = Layout::right([2, 4, if fft_library(space) == Some("cuFFT") { 1 << 14 } else { 2051 }]);
    check::<f32>(space, large, large, &[1])
}

/// Each element stands for its mirror image too, unless that is in the spectrum as well.
fn inverse_of_any_spectrum_is_a_real_part(space: &Space) -> Result<()> {
    for (space, len) in paths(space).flat_map(|space| [5, 6].map(|len| (space.clone(), len))) {
        for axes in [&[0, 1, 2][..], &[1, 2], &[0, 2]] {
            let (extents, half) = ([6, 11, len], len / 2 + 1);
            let mut signal = View::<f32, 3>::zeros(&space, "signal", Layout::right(extents))?;
            let mut fft = RealFft::new(&space, &signal, axes)?.with_normalization(Normalization::Forward);
            let (mut spectrum, values) = (fft.new_spectrum("spectrum")?, noise::<Complex<f32>>(66 * half));
            spectrum.copy_from_slice(&values)?;
            fft.inverse(&spectrum, &mut signal)?;
            let values = exact(&values);
            let weighted = (0..66 * len).map(|at| match at % len {
                k if k >= half => Exact::default(),
                k => values[at / len * half + k].conj() * if k == 0 || 2 * k == len { 1.0 } else { 2.0 },
            });
            let sums = direct(weighted.collect(), &extents, axes, len);
            let expected = Vec::from_iter(sums.iter().map(|sum| Complex::from(sum.re)));
            assert_close(&signal.to_vec()?, &expected, (fft_library(&space), len, axes));
        }
    }
    Ok(())
}

fn fft_in_double_precision(space: &Space) -> Result<()> {
    paths(space).try_for_each(|space| check::<f64>(&space, Layout::left([11, 5, 6]), Layout::left([11, 5, 6]), &[0, 2]))
}

/// A pulse gives the roots of unity, where a loose twiddle or chirp would show.
fn long_ffts_stay_accurate(space: &Space) -> Result<()> {
    for (space, len) in paths(space).flat_map(|space| [4099, 13_440].map(|len| (space.clone(), len))) {
        let mut data = View::<Complex<f32>, 1>::zeros(&space, "pulse", [len])?;
        data.write([len - 3], Complex::new(1.0, 0.0))?;
        Fft::new(&space, &data, &[0])?.forward(&mut data)?;
        let roots = Vec::from_iter((0..len).map(|k| Complex::cis(TAU * (3 * k % len) as f64 / len as f64)));
        assert_close(&data.to_vec()?, &roots, (fft_library(&space), len));
    }
    Ok(())
}

/// The expected numbers are NumPy's.
fn fft_has_numpys_conventions(space: &Space) -> Result<()> {
    let complex = |parts: &[(f64, f64)]| Vec::from_iter(parts.iter().map(|&(re, im)| Complex::new(re, im)));
    for space in &Vec::from_iter(paths(space)) {
        // `fft([1, 2j, -3, 4], norm=..)`
        for (normalization, divisor) in
            [(Normalization::Backward, 1.0), (Normalization::Ortho, 2.0), (Normalization::Forward, 4.0)]
        {
            let values =
                [(1.0, 0.0), (0.0, 2.0), (-3.0, 0.0), (4.0, 0.0)].map(|(re, im)| number::<Complex<f32>>(re, im));
            let mut data = vector(space, &values)?;
            let mut fft = Fft::new(space, &data, &[0])?.with_normalization(normalization);
            fft.forward(&mut data)?;
            let expected =
                [(2.0, 2.0), (6.0, 4.0), (-6.0, -2.0), (2.0, -4.0)].map(|(re, im)| (re / divisor, im / divisor));
            assert_close(&data.to_vec()?, &complex(&expected), normalization);
            fft.inverse(&mut data)?;
            assert_close(&data.to_vec()?, &exact(&values), normalization);
        }

        // `rfftn([[1, 2, 4, 8], [0, -1, 3, 5]], axes=[0, 1])`
        let mut signal = View::from_slice(space, "signal", [2, 4], &[1.0_f32, 2.0, 4.0, 8.0, 0.0, -1.0, 3.0, 5.0])?;
        let mut fft = RealFft::new(space, &signal, &[0, 1])?;
        let mut spectrum = fft.new_spectrum("spectrum")?;
        fft.forward(&signal, &mut spectrum)?;
        let expected = [(22.0, 0.0), (-6.0, 12.0), (-6.0, 0.0), (8.0, 0.0), (0.0, 0.0), (-4.0, 0.0)];
        assert_close(&spectrum.to_vec()?, &complex(&expected), "rfftn");

        // `irfftn([[1+1j, 2+4j, 3+9j], [4+16j, 5+25j, 6+36j]], s=[2, 4], axes=[0, 1])`, which no real signal has.
        spectrum.copy_from_slice(&[1.0, 2.0, 3.0, 4.0, 5.0, 6.0].map(|k| Complex::new(k, k * k)))?;
        fft.inverse(&spectrum, &mut signal)?;
        assert_close(&signal.to_vec()?, &exact(&[3.5, -7.75, 0.0, 6.75, -1.5, 5.25, 0.0, -5.25]), "irfftn");
    }
    assert_eq!([0, 1, 2, 3].map(|k| wavenumber(k, 4)), [0, 1, -2, -1]);
    assert_eq!([0, 1, 2, 3, 4].map(|k| wavenumber(k, 5)), [0, 1, 2, -2, -1]);
    Ok(())
}

fn fft_agrees_with_numpy(space: &Space) -> Result<()> {
    let (folder, script) =
        (tempfile::tempdir().unwrap(), concat!(env!("CARGO_MANIFEST_DIR"), "/tests/linalg/spectra.py"));
    let file = |name: &str| folder.path().join(name).with_extension("npy");
    let (real, complex) =
        (|name| npy::load::<f64, 3>(space, name, file(name)), |name| npy::load::<Exact, 3>(space, name, file(name)));
    for axes in [&[1][..], &[2, 0], &[0, 1, 2]] {
        let mut python = std::process::Command::new("python3");
        assert!(
            python.arg(script).arg(folder.path()).args(axes.iter().map(usize::to_string)).status().unwrap().success()
        );
        for space in &Vec::from_iter(paths(space)) {
            let (mut forward, mut inverse, mut signal) = (complex("data")?, complex("data")?, real("signal")?);
            let (mut fft, mut real_fft) = (Fft::new(space, &forward, axes)?, RealFft::new(space, &signal, axes)?);
            let mut spectrum = real_fft.new_spectrum("spectrum")?;
            fft.forward(&mut forward)?;
            fft.inverse(&mut inverse)?;
            real_fft.forward(&signal, &mut spectrum)?;
            real_fft.inverse(&*complex("spoilt")?, &mut signal)?;
            for (found, name) in [(forward, "fftn"), (inverse, "ifftn"), (spectrum, "rfftn")] {
                assert_close(&found.to_vec()?, &complex(name)?.to_vec()?, (name, axes));
            }
            assert_close(&signal.to_vec()?, &exact(&real("irfftn")?.to_vec()?), ("irfftn", axes));
        }
    }
    Ok(())
}

fn fft_is_reproducible(space: &Space) -> Result<()> {
    let transform = |space: &Space, layout| -> Result<Vec<Complex<f32>>> {
        let mut data = View::from_slice(space, "data", layout, &noise(12 * 11))?;
        Fft::new(&space.reproducible(), &data, &[0, 1])?.forward(&mut data)?;
        data.to_vec()
    };
    match transform(space, Layout::left([12, 11])) {
        Err(error) if space.backend() == "wgpu" => assert_eq!(error.kind(), ErrorKind::Unsupported),
        found => assert!(found? == transform(&Space::open("serial")?, Layout::right([12, 11]))?),
    }
    Ok(())
}

fn fft_refuses_wrong_views(space: &Space) -> Result<()> {
    let mut empty = View::<Complex<f32>, 2>::zeros(space, "empty", [0, 4])?;
    for (axes, cause) in
        [(&[2][..], "no axis 2"), (&[1, 1], "axis 1 comes twice"), (&[0], "axis 0 is empty"), (&[], "at least one")]
    {
        assert_refused(Fft::new(space, &empty, axes), cause);
    }
    let mut fft = Fft::new(space, &empty, &[1])?;
    fft.inverse(&mut empty)?;
    assert_refused(
        fft.forward(&mut *View::zeros(space, "other", [1, 4])?),
        "`other` has the extents [1, 4], and must have [0, 4]",
    );
    if !space.limits().host_memory {
        assert_refused(fft.forward(&mut *empty.to_space(&Space::open("serial")?)?), "is in the memory of");
    }
    let signal = vector(space, &[1.0_f32; 4])?;
    let outcome = RealFft::new(space, &signal, &[0])?.forward(&signal, &mut *View::zeros(space, "whole", [4])?);
    assert_refused(outcome, "`whole` has the extents [4], and must have [3]");
    Ok(())
}
