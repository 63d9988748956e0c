//! What the proofs must reach. That they claim nothing false is checked by `einkorn-fuzz-ir`.

use einkorn_ir::{Inputs, Kernel, Proof, Prover};

/// The views have 8 elements in each dimension.
fn prove(text: &str, params: &[u64], indices: &[(i128, i128)]) -> Proof {
    let mut proof = Proof::default();
    let prover = Prover::new(text.parse::<Kernel>().unwrap());
    prover.prove(&Inputs { params, indices, extent: &|_, _| 8, wide_usize: true }, &mut proof);
    proof
}

#[test]
fn a_loop_within_a_stride_is_exclusive() {
    let kernel = "kernel over range 1
        param p0: usize
        param p1: usize
        view x0: write, rank 1, size 8
        for_each |v0: usize| {
            let v1: usize = p0
            let v2: usize = p1
            let v3: usize = 0
            let v4: usize = v1 * v0
            for v5: usize in v3..v2 {
                let v6: usize = v4 + v5
                locate e0 = x0[v6] site 0
                store e0 = v5
            }
        }";
    for (stride, count, exclusive) in [(3, 3, true), (3, 2, true), (3, 4, false), (1 << 63, 3, false)] {
        assert_eq!(prove(kernel, &[stride, count], &[(0, 99)]).between_iterations(0).exclusive, exclusive);
    }
}

#[test]
fn a_flattened_index_is_exclusive_if_its_rows_fit() {
    let kernel = "kernel over range 2
        param p0: usize
        view x0: write, rank 1, size 8
        for_each |v0: usize, v1: usize| {
            let v2: usize = p0
            let v3: usize = v0 * v2
            let v4: usize = v3 + v1
            locate e0 = x0[v4] site 0
            let v5: usize = load e0
            let v6: usize = v5 + v1
            store e0 = v6
        }";
    for (pitch, fits) in [(10, true), (16, true), (9, false)] {
        let proof = prove(kernel, &[pitch], &[(0, 99), (0, 9)]);
        let sharing = proof.between_iterations(0);
        assert_eq!((sharing.exclusive, sharing.updates_meet, &sharing.race), (fits, !fits, &None));
    }
}

#[test]
fn a_tile_is_exclusive_within_its_team_and_needs_zeros_only_if_short() {
    let kernel = "kernel over teams
        param p0: usize
        view x0: write, rank 2, size 8
        for_each |v0: usize| {
            let v1: usize = 0
            let v2: usize = p0
            nested [v1..v2, v1..v2] for_each |v3: usize, v4: usize| {
                locate e0 = x0[v4, v3] site 0
                store e0 = v0
            }
            locate e1 = x0[v1, v1] site 1
            let v5: usize = load e1
        }";
    for (side, is_short) in [(8, false), (7, true)] {
        let proof = prove(kernel, &[side], &[(0, 9)]);
        assert!(proof.within_teams(0).exclusive && !proof.between_iterations(0).exclusive);
        assert_eq!(proof.reads_unstored(0), is_short);
    }
}

#[test]
fn a_stepped_index_is_bounded_and_exclusive() {
    let kernel = "kernel over range 1
        view x0: write, rank 1, size 8
        for_each |v0: usize| {
            let v1: usize = 1
            let v2: usize = v0 + v1
            locate e0 = x0[v2] site 0
            let v3: usize = load e0
            locate e1 = x0[v0] site 1
            store e1 = v3
        }";
    let mut kernel: Kernel = kernel.parse().unwrap();
    kernel.step_index();
    assert_eq!(kernel.validate(), Ok(()));
    for (first, step, count, in_bounds, exclusive) in
        [(0, 2, 4, true, true), (1, 2, 4, false, true), (3, 3, 2, true, true), (0, 1, 4, true, false)]
    {
        let proof = prove(&kernel.to_string(), &[first, step], &[(first.into(), i128::from(first) + count - 1)]);
        assert_eq!((proof.in_bounds(0), proof.between_iterations(0).exclusive), (in_bounds, exclusive));
    }
}
