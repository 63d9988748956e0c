use crate::samples::{length, number, vector};
use einkorn::{Complex, Result, Space, Sum, View, kernel};
use einkorn_linalg::{Matrix, Scalar};
use einkorn_testing::{Case, cases};
use fastrand::Rng;
use std::array;

pub fn cases() -> Vec<Case> {
    cases![small_matrices_have_operators, lu_solves_or_refuses, cholesky_solves_or_refuses, eigenvalues_may_repeat]
}

type Square = Matrix<f32, 3, 3>;

fn filled<T, const R: usize, const C: usize>(mut element: impl FnMut() -> T) -> Matrix<T, R, C> {
    Matrix(array::from_fn(|_| array::from_fn(|_| element())))
}

fn size<T: Scalar, const R: usize, const C: usize>(matrix: Matrix<T, R, C>) -> f64 {
    length(matrix.0.into_iter().flatten())
}

fn diagonal(values: [f32; 3]) -> Square {
    Matrix::from_fn(|i, j| if i == j { values[i] } else { 0.0 })
}

fn small_matrices_have_operators(space: &Space) -> Result<()> {
    let wide = Matrix([[1.0_f32, 2.0, 3.0], [4.0, 5.0, 6.0]]);
    let (mut total, mut image) =
        (vector(space, &[Matrix::<f32, 2, 2>::identity()])?, vector(space, &[[0.0_f32; 2]; 2])?);
    let compute = kernel!(|i| {
        let mut gram = wide * wide.transpose();
        gram[[0, 1]] = gram.trace() + gram[[1, 0]];
        gram -= Matrix::<f32, 2, 2>::identity() * 4.0;
        total[0] += (gram + gram - -gram) / 2.0;
        image[i] = wide * wide.transpose().column(i);
    });
    space.parallel_for("operators", 0..2, compute)?;
    assert_eq!(total.to_vec()?, [Matrix([[31.0, 369.0], [96.0, 220.0]])]);
    assert_eq!(image.to_vec()?, [[14.0, 32.0], [32.0, 77.0]]);
    assert_eq!(space.parallel_reduce("sum", 0..4, Sum, kernel!(|i| wide * i as f32))?, wide * 6.0);
    Ok(())
}

fn lu_solves_or_refuses(space: &Space) -> Result<()> {
    type Four = Matrix<f32, 4, 4>;
    let mut random = Rng::with_seed(5);
    let mut regular = Vec::<Four>::from_iter((0..50).map(|_| filled(|| random.f32() - 0.5)));
    regular.push(Matrix::from_fn(|i, j| f32::from((i + 1) % 4 == j)));
    regular.push(Matrix::from_fn(|i, j| 1.0 / (i + j + 1) as f32));
    // Rounding leaves most of these a small pivot that is not 0.
    let mut whole = || f32::from(random.i8(-9..=9));
    let mut singular = Vec::from_iter((0..400).map(|_| filled::<_, 4, 3>(&mut whole) * filled::<_, 3, 4>(&mut whole)));
    singular.extend(
        [0.0, f32::NAN, f32::INFINITY]
            .map(|corner| Matrix::from_fn(|i, j| if (i, j) == (3, 3) { corner } else { f32::from(i == j) })),
    );
    let scaled = Four::from_fn(|i, j| regular[0][[i, j]] * [1e-12, 1.0, 1e9, 1.0][i] * [1.0, 1e-9, 1.0, 1e12][j]);

    let matrices = vector(space, &[&regular[..], &[scaled], &singular].concat())?;
    let mut results = View::<(u32, Four, [f32; 4], f32), 1>::zeros(space, "results", [matrices.len()])?;
    let invert = kernel!(|i| {
        let matrix = matrices[i];
        results[i] = match matrix.inverse().zip(matrix.lu()) {
            Some((inverse, lu)) => (1, inverse, lu.solve([1.0, 2.0, 3.0, 4.0]), matrix.determinant()),
            None => (0, Matrix::<f32, 4, 4>::zeros(), [0.0; 4], 0.0),
        };
    });
    space.parallel_for("invert", 0..matrices.len(), invert)?;
    let results = results.to_vec()?;
    for (&matrix, &(is_found, inverse, x, determinant)) in regular.iter().zip(&results) {
        let (tolerance, lu) = (1e-6 * size(matrix) * size(inverse), matrix.lu().unwrap());
        assert!(is_found == 1 && size(matrix * inverse - Four::identity()) < tolerance, "{matrix:?}");
        assert!(size(Matrix([matrix * x]) - Matrix([[1.0, 2.0, 3.0, 4.0]])) < 5.0 * tolerance, "{matrix:?}");
        assert!(f64::from(determinant * inverse.determinant() - 1.0).abs() < tolerance, "{matrix:?}");
        assert!(size(lu.lower() * lu.upper() - Matrix(lu.rows().map(|row| matrix.0[row]))) < 1e-6);
        let scales = lu.rows().map(|row| matrix.0[row].map(f32::abs).into_iter().fold(0.0, f32::max));
        for (factors, own) in lu.lower().0.into_iter().zip(scales) {
            assert!(factors.iter().zip(scales).all(|(factor, pivots)| factor.abs() * pivots <= own), "{matrix:?}");
        }
    }
    let in_other_units = Matrix([[1.0_f32, 1e8], [1.0, 1.0]]).lu().unwrap();
    assert_eq!(in_other_units.solve([1e8, 2.0]), [1.0, 1.0]);
    assert_eq!((results[50].3, results[regular.len()].0), (-1.0, 1));
    assert!(results[regular.len() + 1..].iter().all(|result| result.0 == 0));

    let (one, i) = (Complex::new(1.0_f64, 0.0), Complex::i());
    assert_eq!(Matrix([[0.0 * one, i], [one + one, one]]).determinant(), -2.0 * i);
    assert_eq!(Matrix([[one, i], [i, -one]]).inverse(), None);
    assert_eq!(Matrix([[0.0, 1.0], [0.0, 2.0_f64]]).determinant(), 0.0);
    Ok(())
}

fn cholesky_solves_or_refuses(space: &Space) -> Result<()> {
    type C = Complex<f32>;
    let mut random = Rng::with_seed(6);
    let mut whole = || number::<C>(random.i8(-9..=9).into(), random.i8(-9..=9).into());
    let gram = |root: Matrix<C, 3, 2>| root * root.adjoint();
    let semidefinite = Vec::from_iter((0..200).map(|_| gram(filled(&mut whole))));
    let shifted =
        |shift| Vec::from_iter(semidefinite[..20].iter().map(|&m| m + Matrix::identity() * number::<C>(shift, 0.0)));
    let (definite, b) = (shifted(1.0), [whole(), whole(), whole()]);
    let matrices = vector(space, &[&definite[..], &shifted(-1.0), &shifted(f64::NAN), &semidefinite].concat())?;
    let mut results = View::<(u32, Matrix<C, 3, 3>, [C; 3]), 1>::zeros(space, "results", [matrices.len()])?;
    let solve = kernel!(|i| {
        if let Some(factor) = matrices[i].cholesky() {
            results[i] = (1, factor.lower(), factor.solve(b));
        }
    });
    space.parallel_for("cholesky", 0..matrices.len(), solve)?;
    let results = results.to_vec()?;
    for (&matrix, &(is_found, lower, x)) in definite.iter().zip(&results) {
        assert!(is_found == 1 && size(lower * lower.adjoint() - matrix) < 1e-6 * size(matrix), "{matrix:?}");
        assert!(size(Matrix([matrix * x]) - Matrix([b])) < 1e-6 * size(matrix) * length(x), "{matrix:?}");
    }
    assert!(results[definite.len()..].iter().all(|result| result.0 == 0));
    Ok(())
}

fn eigenvalues_may_repeat(space: &Space) -> Result<()> {
    let mut random = Rng::with_seed(7);
    let spectra =
        [[-1.0, 0.5, 3.0], [1.0, 1.0, 2.0], [-2.0, 1.0, 1.0], [1.0, 1.0, 1.0], [1.0, 1.000_01, 2.0], [0.0, 0.0, 1.0]];
    let mut samples = vec![([0.0; 3], diagonal([0.0; 3])), ([1.0, 2.0, 3.0], diagonal([3.0, 1.0, 2.0]))];
    for (spectrum, scale) in
        spectra.into_iter().flat_map(|spectrum| [1.0, 1.0, 1e-20, 1e30].map(|scale| (spectrum, scale)))
    {
        let normal = filled::<_, 3, 1>(|| random.f32() - 0.5);
        let mirror = Square::identity() - normal * normal.transpose() * (2.0 / (normal.transpose() * normal).trace());
        let values = spectrum.map(|value: f32| value * scale);
        samples.push((values, mirror * diagonal(values) * mirror));
    }
    let mut matrices = Vec::from_iter(samples.iter().map(|sample| sample.1));
    matrices.push(diagonal([1.0, f32::NAN, 1.0]));
    let matrices = vector(space, &matrices)?;
    let mut results = View::<(u32, [f32; 3], Square), 1>::zeros(space, "results", [matrices.len()])?;
    let decompose = kernel!(|i| {
        if let Some(eigen) = matrices[i].symmetric_eigen() {
            results[i] = (1, eigen.values, eigen.vectors);
        }
    });
    space.parallel_for("eigen", 0..matrices.len(), decompose)?;
    let results = results.to_vec()?;
    for (&(expected, matrix), &(is_found, values, vectors)) in samples.iter().zip(&results) {
        let tolerance = 1e-6 * size(matrix);
        assert!(is_found == 1 && size(Matrix([values]) - Matrix([expected])) <= tolerance, "{values:?} {expected:?}");
        assert!(size(matrix * vectors - vectors * diagonal(values)) <= tolerance, "{matrix:?}");
        assert!(size(vectors.transpose() * vectors - Square::identity()) < 2e-6, "{matrix:?}");
    }
    assert_eq!(results[samples.len()].0, 0);

    let values = Matrix([[2.0_f64, 1.0, 1.0], [1.0, 2.0, 1.0], [1.0, 1.0, 2.0]]).symmetric_eigen().unwrap().values;
    assert!(size(Matrix([values]) - Matrix([[1.0, 1.0, 4.0]])) < 2e-15, "{values:?}");
    Ok(())
}
