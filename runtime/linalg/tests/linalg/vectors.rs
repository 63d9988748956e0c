use crate::samples::{assert_near, assert_refused, length, number, vector, whole_numbers};
use einkorn::{Complex, Layout, Result, Space, View};
use einkorn_linalg::{axpy, dot, norm, norm_l1, norm_max, scale};
use einkorn_testing::{Case, cases};
use fastrand::Rng;

pub fn cases() -> Vec<Case> {
    cases![vectors_of_any_layout, vector_norms_keep_their_range, vectors_must_match]
}

fn vectors_of_any_layout(space: &Space) -> Result<()> {
    type C = Complex<f32>;
    let (mut random, a) = (Rng::with_seed(1), number::<C>(2.0, -1.0));
    let (first, second) = (whole_numbers::<C>(&mut random, 21 * 19), whole_numbers::<C>(&mut random, 21 * 19));
    let x = View::from_slice(space, "x", Layout::left([21, 19]), &first)?;
    let mut y = View::from_slice(space, "y", Layout::strided([21, 19], [50, 2])?, &second)?;
    assert_eq!(dot(space, &x, &y)?, first.iter().zip(&second).map(|(x, y)| x.conj() * y).sum());
    assert_near(norm(space, &y)?, length(second.iter().copied()), 1e-6);
    assert_near(norm_l1(space, &x)?, first.iter().map(|x| f64::from(x.norm())).sum(), 1e-5);
    assert_near(norm_max(space, &x)?, 32.0_f64.sqrt(), 1e-6);
    axpy(space, a, &x, &mut y)?;
    scale(space, a, &mut y)?;
    assert_eq!(y.to_vec()?, Vec::from_iter(first.iter().zip(&second).map(|(x, y)| a * (a * x + y))));
    assert_eq!(norm_max(space, &x.subview((0..0, ..))?)?, 0.0);
    Ok(())
}

fn vector_norms_keep_their_range(space: &Space) -> Result<()> {
    // Steps of one straddle each bound between the scales.
    for exponent in -125..=125 {
        let unit = 2.0_f32.powi(exponent);
        assert_eq!(norm(space, &vector(space, &[3.0 * unit, 0.0, -4.0 * unit])?)?, 5.0 * unit);
    }
    assert_eq!(norm(space, &vector(space, &[f32::MAX, 1.0, f32::MIN_POSITIVE])?)?, f32::MAX);
    assert_eq!(norm(space, &vector::<f32>(space, &[])?)?, 0.0);
    assert_eq!(norm(space, &vector(space, &[1.0, f32::NEG_INFINITY, 1.0])?)?, f32::INFINITY);
    assert!(norm(space, &vector(space, &[f32::NAN, f32::INFINITY, 1.0])?)?.is_nan());
    for exponent in [-1020, -402, 0, 398, 1020] {
        let unit = 2.0_f64.powi(exponent);
        assert_eq!(norm(space, &vector(space, &[3.0 * unit, 0.0, -4.0 * unit])?)?, 5.0 * unit);
    }
    Ok(())
}

fn vectors_must_match(space: &Space) -> Result<()> {
    let (x, mut y) = (vector(space, &[1.0_f32; 2])?, vector(space, &[1.0; 3])?);
    assert_refused(dot(space, &x, &y), "dot: view `sample` has the extents [3], and must have [2]");
    assert_refused(axpy(space, 1.0, &x, &mut y), "axpy: view `sample`");
    assert_eq!(y.to_vec()?, [1.0; 3]);
    Ok(())
}
