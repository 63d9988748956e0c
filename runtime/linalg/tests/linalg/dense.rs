use crate::samples::{assert_refused, number, vector, whole_numbers};
use einkorn::{Complex, ErrorKind, Graph, Layout, Result, Space, View, ViewRef};
use einkorn_linalg::{Op, Scalar, gemm, gemm_library, gemv};
use einkorn_testing::{Case, cases};
use fastrand::Rng;
use std::sync::Mutex;

pub fn cases() -> Vec<Case> {
    cases![
        gemm_of_any_layout,
        gemm_in_portable_tiles,
        gemm_in_large_tiles,
        gemv_of_any_layout,
        zero_factors_drop_nans,
        products_keep_every_digit,
        products_are_reproducible,
        a_graph_holds_products,
        products_must_match,
        foreign_code_gets_each_thread,
    ]
}

const OPS: [Op; 4] = [Op::Plain, Op::Transposed, Op::Conjugated, Op::Adjoint];

/// Column-major, row-major, each with padding, and one with no stride of 1.
fn layout(kind: usize, extents @ [rows, columns]: [usize; 2]) -> Result<Layout<2>> {
    Layout::strided(extents, [[1, rows], [columns, 1], [1, rows + 3], [columns + 1, 1], [2, 2 * rows + 1]][kind])
}

/// A view that `op` turns into these rows, whose layout is then of this kind.
fn operand<T: Scalar>(space: &Space, op: Op, kind: usize, extents: [usize; 2], rows: &[T]) -> Result<View<T, 2>> {
    let conjugates = matches!(op, Op::Conjugated | Op::Adjoint);
    let rows = Vec::from_iter(rows.iter().map(|&value| if conjugates { value.conjugate() } else { value }));
    let (axes, seen) =
        (if matches!(op, Op::Transposed | Op::Adjoint) { [1, 0] } else { [0, 1] }, layout(kind, extents)?);
    let stored = Layout::strided(axes.map(|axis| extents[axis]), axes.map(|axis| seen.strides()[axis]))?;
    let mut view = View::zeros(space, "operand", stored)?;
    view.permuted_axes_mut(axes)?.copy_from_slice(&rows)?;
    Ok(view)
}

fn expected<T: Scalar>([m, k, n]: [usize; 3], alpha: T, a: &[T], b: &[T], beta: T, c: &[T]) -> Vec<T> {
    let sum = |i: usize, j: usize| (0..k).fold(T::ZERO, |sum, p| sum + a[i * k + p] * b[p * n + j]);
    (0..m * n).map(|at| alpha * sum(at / n, at % n) + beta * c[at]).collect()
}

fn check_gemm<T: Scalar>(space: &Space, sizes @ [m, k, n]: [usize; 3], ops: [Op; 2], kinds: [usize; 3]) -> Result<()> {
    let (mut random, alpha, beta) = (Rng::with_seed((m + k + n) as u64), number(2.0, 1.0), number(-3.0, 2.0));
    let [a, b, c] = [m * k, k * n, m * n].map(|len| whole_numbers::<T>(&mut random, len));
    let (left, right) = (operand(space, ops[0], kinds[0], [m, k], &a)?, operand(space, ops[1], kinds[1], [k, n], &b)?);
    let mut result = operand(space, Op::Plain, kinds[2], [m, n], &c)?;
    gemm(space, ops, alpha, &left, &right, beta, &mut result)?;
    assert!(result.to_vec()? == expected(sizes, alpha, &a, &b, beta, &c), "{sizes:?} {ops:?} {kinds:?}");
    Ok(())
}

fn gemm_of_any_layout(space: &Space) -> Result<()> {
    // A device compiles a kernel for each combination of strides, so only a library gets many.
    let (mut random, rounds) = (Rng::with_seed(2), if gemm_library(space).is_some() { 200 } else { 0 });
    for round in 0..rounds {
        let sizes = [(); 3].map(|()| [1, 1, 2, 5, 18][random.usize(..5)]);
        let (ops, kinds) = ([(); 2].map(|()| OPS[random.usize(..4)]), [(); 3].map(|()| random.usize(..5)));
        let check = [check_gemm::<f32>, check_gemm::<f64>, check_gemm::<Complex<f32>>, check_gemm::<Complex<f64>>];
        check[round % 4](space, sizes, ops, kinds)?;
    }
    // Threads share these, by rows and by columns.
    check_gemm::<f32>(space, [130, 67, 65], [Op::Plain; 2], [0; 3])?;
    check_gemm::<f32>(space, [65, 67, 130], [Op::Transposed; 2], [2; 3])
}

fn gemm_in_portable_tiles(space: &Space) -> Result<()> {
    let space = &space.portable();
    assert_eq!(gemm_library(space), None);
    check_gemm::<f32>(space, [67, 35, 70], [Op::Plain, Op::Transposed], [1, 3, 1])?;
    check_gemm::<Complex<f32>>(space, [33, 34, 5], [Op::Adjoint, Op::Conjugated], [1, 4, 4])?;
    check_gemm::<f64>(space, [35, 65, 33], [Op::Transposed, Op::Plain], [2, 0, 0])?;
    check_gemm::<Complex<f64>>(space, [5, 17, 35], [Op::Conjugated, Op::Plain], [4, 1, 3])
}

fn gemm_in_large_tiles(space: &Space) -> Result<()> {
    check_gemm::<f64>(&space.portable(), [515, 3, 513], [Op::Plain; 2], [0; 3])
}

fn check_gemv<T: Scalar>(space: &Space, [m, n]: [usize; 2], op: Op, kind: usize) -> Result<()> {
    let (mut random, alpha, beta) = (Rng::with_seed((m + n) as u64), number(2.0, 1.0), number(-3.0, 2.0));
    let [a, x, y] = [m * n, n, m].map(|len| whole_numbers::<T>(&mut random, len));
    let spaced =
        |elements: &[T], step| View::from_slice(space, "vector", Layout::strided([elements.len()], [step])?, elements);
    let mut result = spaced(&y, 3)?;
    gemv(space, op, alpha, &*operand(space, op, kind, [m, n], &a)?, &*spaced(&x, 2)?, beta, &mut result)?;
    assert!(result.to_vec()? == expected([m, n, 1], alpha, &a, &x, beta, &y), "{m} {n} {op:?} {kind}");
    Ok(())
}

fn gemv_of_any_layout(space: &Space) -> Result<()> {
    for space in [space, &space.portable()] {
        for op in OPS {
            check_gemv::<Complex<f32>>(space, [70, 133], op, 2)?;
            check_gemv::<Complex<f32>>(space, [70, 133], op, 3)?;
        }
        check_gemv::<f32>(space, [600, 3], Op::Transposed, 1)?;
        check_gemv::<f32>(space, [1, 40], Op::Plain, 4)?;
        check_gemv::<f64>(space, [33, 1], Op::Plain, 0)?;
    }
    Ok(())
}

fn zero_factors_drop_nans(space: &Space) -> Result<()> {
    let square = |value| View::from_slice(space, "square", Layout::left([2, 2]), &[value; 4]);
    for space in [space, &space.portable()] {
        let (twos, nans, mut c) = (square(2.0_f32)?, square(f32::NAN)?, square(f32::NAN)?);
        gemm(space, [Op::Plain; 2], 1.0, &twos, &twos, 0.0, &mut c)?;
        gemm(space, [Op::Plain; 2], 0.0, &nans, &nans, 2.0, &mut c)?;
        gemm(space, [Op::Plain; 2], f32::NAN, &*nans.subview((.., ..0))?, &*nans.subview((..0, ..))?, 2.0, &mut c)?;
        gemm(space, [Op::Plain; 2], 1.0, &*nans.subview((..0, ..))?, &nans, 0.0, &mut *c.subview_mut((..0, ..))?)?;
        assert_eq!(c.to_vec()?, [32.0; 4]);

        let (x, mut y) = (vector(space, &[1.0, 2.0])?, vector(space, &[f32::NAN; 2])?);
        gemv(space, Op::Plain, 1.0, &twos, &x, 0.0, &mut y)?;
        gemv(space, Op::Plain, 0.0, &nans, &x, 2.0, &mut y)?;
        assert_eq!(y.to_vec()?, [12.0; 2]);
    }
    Ok(())
}

/// TF32 would keep 11 bits of these 24.
fn products_keep_every_digit(space: &Space) -> Result<()> {
    let (mut random, side) = (Rng::with_seed(3), if space.backend() == "cuda" { 512 } else { 24 });
    let elements = Vec::from_iter((0..side * side).map(|_| 1.0 + random.f32()));
    let identity = Vec::from_iter((0..side * side).map(|at| f32::from(at % (side + 1) == 0)));
    let square = |elements| View::from_slice(space, "square", Layout::left([side, side]), elements);
    let (a, b, mut c) = (square(&elements)?, square(&identity)?, square(&identity)?);
    gemm(space, [Op::Plain; 2], 1.0, &a, &b, 0.0, &mut c)?;
    assert!(c.to_vec()? == elements);
    Ok(())
}

fn products_are_reproducible(space: &Space) -> Result<()> {
    type C = Complex<f32>;
    let products = |space: Space, kind| -> Result<(Vec<C>, Vec<C>)> {
        let (space, mut random, alpha) = (&space.reproducible(), Rng::with_seed(4), number(0.3, 0.7));
        let elements = Vec::from_iter((0..37 * 37).map(|_| number::<C>(random.f64(), random.f64())));
        let square = || operand(space, Op::Plain, kind, [37, 37], &elements);
        let (a, mut c, mut y) = (square()?, square()?, vector(space, &elements[..37])?);
        gemm(space, [Op::Plain; 2], alpha, &a, &a, alpha, &mut c)?;
        gemv(space, Op::Plain, alpha, &a, &*vector(space, &elements[1..38])?, alpha, &mut y)?;
        Ok((c.to_vec()?, y.to_vec()?))
    };
    match products(space.clone(), 1) {
        Err(error) if space.backend() == "wgpu" => assert_eq!(error.kind(), ErrorKind::Unsupported),
        found => assert!(found? == products(Space::open("serial")?, 0)?),
    }
    Ok(())
}

/// A device records only launches whose every index is proved, so this also checks that of the kernels.
fn a_graph_holds_products(space: &Space) -> Result<()> {
    type State = (View<f32, 2>, View<f32, 2>, View<f32, 1>, View<f32, 1>);
    fn accumulate(space: &Space, (a, c, x, y): &mut State) -> Result<()> {
        gemm(space, [Op::Plain; 2], 1.0, a, a, 1.0, c)?;
        gemv(space, Op::Plain, 1.0, a, x, 1.0, y)?;
        gemv(space, Op::Transposed, 1.0, a, x, 1.0, y)
    }
    let ones = || View::from_slice(space, "ones", Layout::left([33, 33]), &[1.0; 33 * 33]);
    let mut state = (ones()?, ones()?, vector(space, &[1.0; 33])?, vector(space, &[0.0; 33])?);
    let mut graph = Graph::new(space, accumulate);
    (0..4).try_for_each(|_| graph.run(&mut state))?;
    assert_eq!(graph.is_recorded(), !space.limits().host_memory);
    assert_eq!((state.1.to_vec()?, state.3.to_vec()?), (vec![133.0; 33 * 33], vec![264.0; 33]));
    Ok(())
}

fn products_must_match(space: &Space) -> Result<()> {
    let (a, mut c) = (View::<f32, 2>::zeros(space, "a", [2, 3])?, View::zeros(space, "c", [3, 3])?);
    let multiply = |ops, a: &ViewRef<f32, 2>, c: &mut ViewRef<f32, 2>| gemm(space, ops, 1.0, a, a, 0.0, c);
    assert_refused(multiply([Op::Plain; 2], &a, &mut c), "gemm: view `a` has the extents [2, 3], and must have [3, 3]");
    assert_refused(
        multiply([Op::Plain, Op::Adjoint], &a, &mut c),
        "view `c` has the extents [3, 3], and must have [2, 2]",
    );
    let (x, mut y) = (vector(space, &[0.0; 3])?, vector(space, &[0.0; 3])?);
    assert_refused(gemv(space, Op::Plain, 1.0, &a, &x, 0.0, &mut y), "has the extents [3], and must have [2]");
    if !space.limits().host_memory {
        let (host, ops) = (Space::open("serial")?, [Op::Transposed, Op::Plain]);
        assert_refused(multiply(ops, &a.to_space(&host)?, &mut c), "view `a`");
        assert_refused(gemm(&host, ops, 1.0, &a, &a, 0.0, &mut c), "memory");
    }
    Ok(())
}

fn foreign_code_gets_each_thread(space: &Space) -> Result<()> {
    assert!(space.allows_foreign_code() && space.portable().ordinary().allows_foreign_code());
    assert!(!space.portable().with_fast_math().allows_foreign_code() && !space.reproducible().allows_foreign_code());
    assert!(space.reproducible().portable().is_reproducible() && !space.portable().is_reproducible());
    let calls = Mutex::new(Vec::new());
    let outcome = space.on_each_thread("count", |part, parts| {
        calls.lock().unwrap().push((part, parts, space.on_each_thread("nested", |_, _| ()).is_err()));
    });
    if !space.limits().host_memory {
        assert_refused(outcome, "runs only kernels");
        return Ok(());
    }
    let (configuration, mut calls) = (space.configuration(), calls.into_inner().unwrap());
    let threads = configuration.facts(false).find(|&(key, _)| key == "threads").unwrap().1.parse().unwrap();
    calls.sort_unstable();
    assert_eq!(calls, Vec::from_iter((0..threads).map(|part| (part, threads, true))));
    assert_refused(space.on_each_thread("fail", |_, _| std::panic::resume_unwind(Box::new(()))), "`fail`: it panicked");
    outcome.and(space.on_each_thread("afterwards", |_, _| ()))
}
