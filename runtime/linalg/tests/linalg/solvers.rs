use crate::samples::{assert_near, assert_refused, length, number, vector, whole_numbers};
use crate::sparse::{Triplet, assemble, product};
use einkorn::prelude::*;
use einkorn::{Complex, ErrorKind, Result};
use einkorn_linalg::{BlockJacobi, Chebyshev, Jacobi, Operator, Report, Scalar, SolveError, Solver};
use einkorn_testing::{Case, cases};
use fastrand::Rng;
use std::cell::Cell;

pub fn cases() -> Vec<Case> {
    cases![
        solvers_find_known_solutions,
        solvers_take_complex_numbers,
        solvers_take_any_units_and_operators,
        operators_may_add_into_zeros,
        solvers_say_why_they_fail,
        preconditioners_save_iterations,
        preconditioners_invert_blocks,
    ]
}

const SIDE: usize = 40;

fn tridiagonal<T: Scalar>(below: T, middle: impl Fn(u32) -> T, above: T) -> Vec<Triplet<T>> {
    let links = (1..SIDE as u32).flat_map(|row| [([row, row - 1], below), ([row - 1, row], above)]);
    links.chain((0..SIDE as u32).map(|row| ([row, row], middle(row)))).collect()
}

/// Solves for a known answer, and checks that and the reported residual on the host. Gives the iterations.
fn solve<T: Scalar>(space: &Space, solver: Solver<T>, triplets: &[Triplet<T>], tolerance: f64) -> Result<usize> {
    let (matrix, exact) = (assemble(space, [SIDE; 2], triplets)?, whole_numbers::<T>(&mut Rng::with_seed(6), SIDE));
    let (b, mut x) = (product(SIDE, triplets, &exact), vector(space, &[T::ONE; SIDE])?);
    let report = solver.tolerance(tolerance).solve(space, &matrix, &*vector(space, &b)?, &mut x)?;
    let distance = |a: &[T], b: &[T]| length(a.iter().zip(b).map(|(&a, &b)| a - b)) / length(b.iter().copied());
    let (x, rounding) = (x.to_vec()?, 4.0 * f64::cast(<T::Real as Real>::EPSILON));
    let residual = distance(&product(SIDE, triplets, &x), &b);
    assert!(report.residual <= tolerance && (report.residual - residual).abs() <= rounding, "{report}, not {residual}");
    assert!(distance(&x, &exact) <= 1000.0 * tolerance, "{x:?}");
    Ok(report.iterations)
}

fn solvers_find_known_solutions(space: &Space) -> Result<()> {
    let (laplacian, windy) = (tridiagonal(-1.0, |_| 2.0, -1.0), tridiagonal(-1.5, |row| f64::from(3 + row % 5), -0.5));
    assert!(solve(space, Solver::cg(), &laplacian, 1e-10)? <= SIDE);
    let jacobi = Jacobi::new(space, &assemble(space, [SIDE; 2], &windy)?)?;
    for solver in [Solver::bicgstab(), Solver::gmres(4)] {
        assert!(solve(space, solver.preconditioner(&jacobi), &windy, 1e-10)? < solve(space, solver, &windy, 1e-10)?);
    }
    // With zeros on the diagonal, only a whole basis helps.
    assert!(solve(space, Solver::gmres(SIDE), &tridiagonal(-1.0, |_| 0.0, 1.0), 1e-10)? <= SIDE);
    Ok(())
}

fn solvers_take_complex_numbers(space: &Space) -> Result<()> {
    let c = number::<Complex<f32>>;
    let hermitian = tridiagonal(c(-1.0, 1.0), |_| c(4.0, 0.0), c(-1.0, -1.0));
    assert!(solve(space, Solver::cg(), &hermitian, 1e-5)? <= 16);
    let general = tridiagonal(c(-1.0, 0.5), |row| c(f64::from(row % 3), 4.0), c(0.25, 1.0));
    assert!(solve(space, Solver::bicgstab(), &general, 1e-5)? <= 12);
    assert!(solve(space, Solver::gmres(20), &general, 1e-5)? <= 20);
    Ok(())
}

fn solvers_take_any_units_and_operators(space: &Space) -> Result<()> {
    for (stiffness, load) in [(1.0, 1e-200), (1.0, 1e200), (1e170, 1.0), (1.0, 0.0)] {
        let laplacian = |space: &Space, x: &ViewRef<f64, 1>, y: &mut ViewRef<f64, 1>| {
            let differences = kernel!(|i| {
                let (left, right) = (if i > 0 { x[i - 1] } else { 0.0 }, if i + 1 < SIDE { x[i + 1] } else { 0.0 });
                y[i] = stiffness * (2.0 * x[i] - left - right);
            });
            space.parallel_for("laplacian", 0..SIDE, differences)
        };
        for solver in [Solver::cg(), Solver::bicgstab(), Solver::gmres(SIDE)] {
            let (b, mut x, calls) = (vector(space, &[load; SIDE])?, vector(space, &[0.0; SIDE])?, Cell::new(0));
            let count = |report: Report| assert_eq!(calls.replace(report.iterations) + 1, report.iterations);
            let report = solver.tolerance(1e-10).monitor(&count).solve(space, &laplacian, &b, &mut x)?;
            assert_eq!(calls.get(), report.iterations);
            for (i, &found) in x.to_vec()?.iter().enumerate() {
                assert_near(found, load / stiffness * ((i + 1) * (SIDE - i)) as f64 / 2.0, 1e-7);
            }
            assert_eq!(solver.solve(space, &laplacian, &b, &mut x)?.iterations, 0);
        }
    }
    Ok(())
}

fn operators_may_add_into_zeros(space: &Space) -> Result<()> {
    let adding = |space: &Space, x: &ViewRef<f32, 1>, y: &mut ViewRef<f32, 1>| {
        space.parallel_for("add", 0..x.len(), kernel!(|i| y[i] += (i + 1) as f32 * x[i]))
    };
    let (b, ones) = (vector(space, &[1.0_f32, 2.0, 3.0, 4.0])?, vector(space, &[1.0_f32; 4])?);
    let polynomial = Chebyshev::with_eigenvalues(space, &adding, Jacobi::from_diagonal(space, &ones)?, 2, 1.0..=4.0)?;
    for solver in [Solver::cg(), Solver::bicgstab(), Solver::gmres(4)] {
        for solver in [solver, solver.preconditioner(&adding), solver.preconditioner(&polynomial)] {
            let mut x = View::zeros(space, "x", [4])?;
            solver.tolerance(1e-6).solve(space, &adding, &b, &mut x)?;
            assert!(x.to_vec()?.iter().all(|element| (element - 1.0).abs() < 1e-5), "{x}");
        }
    }
    let (zeros, mut x) = (View::zeros(space, "zeros", [5])?, View::zeros(space, "x", [5])?);
    assert!(Solver::cg().solve(space, &Jacobi::from_diagonal(space, &ones)?, &zeros, &mut x).is_err());
    Ok(())
}

fn solvers_say_why_they_fail(space: &Space) -> Result<()> {
    let attempt = |solver: Solver<f64>, triplets: &[Triplet<f64>], load: f64| {
        let (b, mut x) = (vector(space, &[load; SIDE])?, vector(space, &[0.0; SIDE])?);
        solver.solve(space, &assemble(space, [SIDE; 2], triplets)?, &b, &mut x)
    };
    let (laplacian, skew) = (tridiagonal(-1.0, |_| 2.1, -1.0), tridiagonal(-1.0, |_| 0.0, 1.0));
    assert_refused(attempt(Solver::cg(), &tridiagonal(1.0, |_| -3.0, 1.0), 1.0), "is not positive definite");
    assert_refused(attempt(Solver::bicgstab(), &skew, 1.0), "BiCGStab broke down, as an inner product");
    assert_refused(attempt(Solver::gmres(9), &[([0, 0], 1.0)], 1.0), "GMRES broke down, as the operator is singular");
    assert_refused(attempt(Solver::gmres(1), &skew, 1.0), "GMRES did not converge to 1.5e-8, as it has stalled");
    assert_refused(attempt(Solver::gmres(0), &skew, 1.0), "restart length");
    for solver in [Solver::cg(), Solver::bicgstab(), Solver::gmres(9)] {
        let error = attempt(solver.max_iterations(3), &laplacian, 1.0).unwrap_err();
        assert!(matches!(error, SolveError::NotConverged { report: Report { iterations: 3, .. }, .. }), "{error}");
        assert_eq!(einkorn::Error::from(error).kind(), ErrorKind::NoSolution);
        assert_refused(attempt(solver, &[([0, 0], f64::NAN)], 1.0), "infinite or NaN");
        assert_refused(attempt(solver, &laplacian, f64::INFINITY), "the norm of view `sample` is inf");
        assert_refused(attempt(solver.tolerance(f64::NAN), &laplacian, 1.0), "the tolerance is NaN");
    }
    // The method's own estimate would pass this tolerance.
    assert_refused(attempt(Solver::cg().tolerance(1e-20), &laplacian, 1.0), "it has stalled");
    Ok(())
}

fn preconditioners_save_iterations(space: &Space) -> Result<()> {
    let laplacian = tridiagonal(-1.0, |_| 2.0, -1.0);
    let matrix = assemble(space, [SIDE; 2], &laplacian)?;
    let iterations = |inverse: &dyn Operator<f64>| solve(space, Solver::cg().preconditioner(inverse), &laplacian, 1e-9);
    assert!(iterations(&Chebyshev::new(space, &matrix, 4)?)? <= SIDE / 2);
    // Each joint between blocks changes the matrix by a rank of two.
    assert!(iterations(&BlockJacobi::new(space, &matrix, 14)?)? <= 5);
    // These bounds hold every eigenvalue, so the polynomial is nearly the inverse.
    let jacobi = || Jacobi::new(space, &matrix);
    assert!(iterations(&Chebyshev::with_eigenvalues(space, &matrix, jacobi()?, 100, 0.0029..=2.0)?)? <= 3);
    assert_refused(Chebyshev::with_eigenvalues(space, &matrix, jacobi()?, 2, 0.0..=2.0), "positive eigenvalues");
    Ok(())
}

fn preconditioners_invert_blocks(space: &Space) -> Result<()> {
    // Zeros on the diagonal need pivots, and the last block is short.
    let mut random = Rng::with_seed(7);
    let places = (0..SIDE as u32).flat_map(|row| (0..SIDE as u32).map(move |column| [row, column]));
    let places = places.filter(|&[row, column]| row / 6 == column / 6 && row != column);
    let blocks = Vec::from_iter(places.map(|place| (place, random.f64() - 0.5)));
    let (matrix, x) = (assemble(space, [SIDE; 2], &blocks)?, Vec::from_iter((0..SIDE).map(|_| random.f64() + 1.0)));
    let mut found = vector(space, &[0.0; SIDE])?;
    BlockJacobi::new(space, &matrix, 6)?.apply(space, &*vector(space, &product(SIDE, &blocks, &x))?, &mut found)?;
    found.to_vec()?.into_iter().zip(x).for_each(|(found, expected)| assert_near(found, expected, 1e-10));

    assert_refused(BlockJacobi::new(space, &matrix, 5), "the diagonal block of rows 5..10 has no inverse");
    assert_refused(BlockJacobi::new(space, &matrix, 0), "blocks of 1 to 64 rows");
    assert_refused(Jacobi::new(space, &matrix), "the diagonal has 0 in row 0");
    assert_refused(Jacobi::new(space, &assemble(space, [1, 2], &[([0, 0], 1.0)])?), "square matrix, not one of 1 x 2");
    Ok(())
}
