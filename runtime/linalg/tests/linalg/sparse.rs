use crate::samples::{assert_refused, vector, whole_numbers};
use einkorn::{Complex, Layout, Result, Space, View};
use einkorn_linalg::{Csr, Scalar};
use einkorn_testing::{Case, cases};
use fastrand::Rng;
use std::collections::BTreeMap;

pub fn cases() -> Vec<Case> {
    cases![
        sparse_assembly_matches_a_map,
        sparse_products_for_any_row_lengths,
        sparse_sums_have_one_order,
        sparse_matrices_refuse_bad_input,
    ]
}

pub type Triplet<T> = ([u32; 2], T);

pub fn assemble<T: Scalar>(space: &Space, extents: [usize; 2], triplets: &[Triplet<T>]) -> Result<Csr<T>> {
    let indices = |axis: usize| vector(space, &Vec::from_iter(triplets.iter().map(|(place, _)| place[axis])));
    let values = vector(space, &Vec::from_iter(triplets.iter().map(|&(_, value)| value)))?;
    Csr::from_triplets(space, extents, &indices(0)?, &indices(1)?, &values)
}

pub fn entries<T: Scalar>(matrix: &Csr<T>) -> Result<Vec<Triplet<T>>> {
    let (starts, columns) = (matrix.pattern().starts().to_vec()?, matrix.pattern().columns().to_vec()?);
    assert_eq!((starts.len(), starts[0], starts.last()), (matrix.extents()[0] + 1, 0, Some(&(columns.len() as u32))));
    let rows = starts.windows(2).zip(0..).flat_map(|(pair, row)| (pair[0]..pair[1]).map(move |_| row));
    Ok(rows.zip(columns).map(|(row, column)| [row, column]).zip(matrix.values().to_vec()?).collect())
}

pub fn product<T: Scalar>(rows: usize, triplets: &[Triplet<T>], x: &[T]) -> Vec<T> {
    let mut y = vec![T::ZERO; rows];
    triplets.iter().for_each(|&([row, column], value)| y[row as usize] += value * x[column as usize]);
    y
}

/// The values round, so only sums in the order given are equal.
fn sparse_assembly_matches_a_map(space: &Space) -> Result<()> {
    let mut random = Rng::with_seed(2);
    for (height, width, count) in [(0, 0, 0), (3, 2, 0), (1, 1, 40), (7, 5, 200), (300, 700, 400), (40, 40, 900)] {
        let triplet = |_| ([random.u32(0..height), random.u32(0..width)], random.f64() - 0.5);
        let (triplets, mut sums) = (Vec::from_iter((0..count).map(triplet)), BTreeMap::new());
        triplets.iter().for_each(|&(place, value)| *sums.entry(place).or_insert(0.0) += value);
        let matrix = assemble(space, [height as usize, width as usize], &triplets)?;
        assert_eq!(entries(&matrix)?, Vec::from_iter(sums.clone()));
        let mut ordered = triplets;
        ordered.sort_by_key(|&(place, _)| place);
        assert_eq!(entries(&assemble(space, matrix.extents(), &ordered)?)?, entries(&matrix)?);

        let diagonal = (0..height.min(width)).map(|row| sums.get(&[row, row]).copied().unwrap_or(0.0));
        assert_eq!(matrix.diagonal(space)?.to_vec()?, Vec::from_iter(diagonal));
        let mirrored = BTreeMap::from_iter(sums.iter().map(|(&[row, column], &value)| ([column, row], value)));
        let transpose = matrix.transpose(space)?;
        assert_eq!(transpose.extents(), [width as usize, height as usize]);
        assert_eq!(entries(&transpose)?, Vec::from_iter(mirrored));
    }
    Ok(())
}

const WIDTH: usize = 4500;

fn with_row_lengths<T: Scalar>(
    space: &Space,
    lengths: &[usize],
    values: impl FnOnce(usize) -> Vec<T>,
) -> Result<Csr<T>> {
    let (mut random, mut starts, mut columns) = (Rng::with_seed(3), vec![0], Vec::new());
    for &len in lengths {
        let gap = WIDTH / len.max(1);
        columns.extend((0..len).map(|k| (k * gap + random.usize(0..gap)) as u32));
        starts.push(columns.len() as u32);
    }
    let values = vector(space, &values(columns.len()))?;
    Csr::from_arrays(space, [lengths.len(), WIDTH], vector(space, &starts)?, vector(space, &columns)?, values)
}

fn sparse_products_for_any_row_lengths(space: &Space) -> Result<()> {
    type C = Complex<f32>;
    let mut random = Rng::with_seed(4);
    let elements = whole_numbers::<C>(&mut random, WIDTH);
    let x = View::from_slice(space, "x", Layout::strided([WIDTH], [2])?, &elements)?;
    let power_law = Vec::from_iter((0..700).map(|_| WIDTH / random.usize(1..=WIDTH) - 1));
    let cases = [
        vec![],
        vec![0; 5],
        Vec::from_iter((0..500).map(|row| row % 10)),
        vec![27; 200],
        vec![63; 100],
        vec![62, 63, 64, 0, 126, 127, 63 * 63, 63 * 63 + 1, WIDTH, 1],
        [vec![0; 9000], vec![20; 60], vec![0; 9000]].concat(),
        power_law,
    ];
    for lengths in cases {
        let matrix = with_row_lengths(space, &lengths, |len| whole_numbers::<C>(&mut random, len))?;
        let mut y = vector(space, &vec![C::new(f32::NAN, 1.0); lengths.len()])?;
        matrix.spmv(space, &x, &mut y)?;
        assert_eq!(y.to_vec()?, product(lengths.len(), &entries(&matrix)?, &elements), "{} rows", lengths.len());
    }
    Ok(())
}

fn sparse_sums_have_one_order(space: &Space) -> Result<()> {
    // With ones in `x`, no backend's fused multiply-add could show.
    let sums = |space: &Space| {
        let mut random = Rng::with_seed(5);
        let matrix =
            with_row_lengths(space, &[5, 27, 200, WIDTH], |len| Vec::from_iter((0..len).map(|_| random.f64())))?;
        let mut y = vector(space, &[0.0; 4])?;
        matrix.spmv(space, &*vector(space, &[1.0; WIDTH])?, &mut y)?;
        y.to_vec()
    };
    assert_eq!(sums(space)?, sums(&Space::open("serial")?)?);
    Ok(())
}

fn sparse_matrices_refuse_bad_input(space: &Space) -> Result<()> {
    let triplets = [([0, 0], 1.0), ([1, 2], 1.0), ([2, 0], 1.0)];
    assert_refused(assemble(space, [2, 3], &triplets), "triplet 2 is in row 2 and column 0, outside");
    assert_refused(assemble(space, [3, 2], &triplets), "triplet 1 is in row 1 and column 2, outside");
    assert_refused(assemble(space, [usize::MAX, 3], &triplets), "the limit is 4000000000");

    let from_arrays = |starts: &[u32], columns: &[u32]| {
        Csr::from_arrays(space, [2, 3], vector(space, starts)?, vector(space, columns)?, vector(space, &[1.0; 3])?)
    };
    assert_refused(from_arrays(&[0, 3], &[0, 1, 2]), "has the extents [2], and must have [3]");
    assert_refused(from_arrays(&[0, 1, 2], &[0, 1]), "the values of a sparse matrix");
    assert_refused(from_arrays(&[1, 2, 3], &[0, 1, 2]), "start 0 is 1");
    assert_refused(from_arrays(&[0, 9, 3], &[0, 1, 2]), "start 1 is 9");
    assert_refused(from_arrays(&[0, 1, 2], &[0, 1, 2]), "start 2 is 2");
    assert_refused(from_arrays(&[0, 1, 3], &[0, 1, 3]), "entry 2 of a sparse matrix is in column 3, and there are 3");
    assert_refused(from_arrays(&[0, 1, 3], &[2, 1, 1]), "entry 2 of a sparse matrix is in column 1, and each row's");
    let (matrix, mut y) = (from_arrays(&[0, 1, 3], &[2, 0, 1])?, vector(space, &[0.0; 2])?);
    assert_refused(matrix.spmv(space, &*vector(space, &[0.0; 2])?, &mut y), "must have [3]");
    Ok(())
}
