//! Whatever the decoder lets through must survive the proof, the analyses, the lowering and the printers.
//!
//! For a long campaign, set `PROPTEST_CASES`, and `PROPTEST_RNG_SEED` for other kernels.

use crate::Target;
use crate::analysis::Analysis;
use crate::lower::lower;
use crate::plan::Plan;
use crate::print::{self, Dialect, WgslOptions};
use einkorn_abi::{AtomicTable, Buffer, Dimension, FAULT_TICKETS, KernelId, Launch, Memory, Route, ViewArg};
use einkorn_ir::{AtomicOp, Closure, Domain, Expr, Inputs, Kernel, MAX_DEPTH, Pattern, Proof, Prover, Scalar, Stmt};
use einkorn_ir::{Var, ViewId};

use proptest::prelude::{Just, ProptestConfig, Rng, Strategy};
use proptest::test_runner::{RngSeed, TestRunner};
use std::cell::Cell;
use std::sync::LazyLock;

/// Like CUDA, OpenCL, wgpu, and wgpu without 64-bit types.
static TARGETS: LazyLock<[Target; 4]> = LazyLock::new(|| {
    use AtomicOp::*;
    let route = |op, ty: Scalar, _| match op {
        Load | Store | Swap | CompareExchange if ty.size() >= 4 => Route::native(""),
        Add | Sub | Min | Max | And | Or | Xor if ty.size() >= 4 && ty.is_integer() => Route::native(""),
        Add | Sub if ty == Scalar::F32 => Route::native(""),
        _ => Route::fallback(""),
    };
    [(true, false, true), (false, false, true), (false, true, true), (false, true, false)].map(
        |(warps, typed_memory, wide)| Target {
            has_f64: wide,
            has_i64: wide,
            typed_memory,
            warp_size: 32,
            warps,
            shuffles: warps || (typed_memory && wide),
            has_maths: !typed_memory,
            inexact_floats: &[],
            spare_bytes: 0,
            compute_units: 4,
            max_group_size: 256,
            max_groups: 65_535,
            shared_bytes: 32 << 10,
            max_buffers: 16,
            max_argument_bytes: 4096,
            max_array_bytes: 16 << 10,
            max_allocation_bytes: 1 << 30,
            atomics: AtomicTable::new(route, "", &[]).expect("there are no quirks"),
        },
    )
});

/// The runtime refuses the rest before a backend sees it.
fn runs_on(kernel: &Kernel, target: &Target) -> bool {
    let is_stored = |stmt: &&Stmt| match **stmt {
        Stmt::Load { into: var, .. } | Stmt::Store { value: var, .. } | Stmt::Atomic { old: var, .. } => {
            kernel.ty(var).size() == 8
        }
        _ => false,
    };
    let is_narrow = |ty: &Scalar| ty.size() < 8 || matches!(ty, Scalar::Usize | Scalar::Isize);
    target.has_i64 || (kernel.vars.iter().all(is_narrow) && !kernel.statements().iter().any(is_stored))
}

/// Takes a valid kernel down to source text, for a launch with arbitrary numbers.
fn compile(kernel: Kernel, target: &Target, random: &mut impl Rng) {
    let mut pick = |choices: &[u64]| choices[random.next_u32() as usize % choices.len()];
    let (rank, is_team) = (kernel.domain.rank(), kernel.domain == Domain::Teams);
    let lens: &[u64] = if rank > 2 { &[1, 3] } else { &[1, 7, 300, 20_000] };
    let range: Vec<_> = (0..rank as u32).map(|axis| Dimension { axis, start: 0, len: pick(lens) }).collect();
    let word = |ty: &Scalar| ty.wrap(pick(&[0, 1, 5, u64::MAX]).into()) & if *ty == Scalar::Bool { 1 } else { !0 };
    let params: Vec<_> = kernel.params.iter().map(word).collect();
    let mut views = Vec::new();
    for (number, param) in (1..).zip(&kernel.views) {
        let (mut extents, mut strides, mut span) = ([1; 8], [0; 8], 1);
        for axis in 0..param.rank.into() {
            (extents[axis], strides[axis]) = (pick(if axis < 2 { &[0, 1, 4, 4, 30] } else { &[1, 2] }), span);
            span *= extents[axis];
        }
        let homes = if is_team && span * u64::from(param.element_size) < 2048 { 3 } else { 1 };
        let memory = [Memory::Global, Memory::Scratch, Memory::LargeScratch][pick(&[0, 1, 2][..homes]) as usize];
        let (buffer, offset) = (Buffer(number), pick(&[0, 3]));
        views.push(ViewArg { memory, in_bounds: false, buffer, offset, span, extents, strides });
    }

    let (mut proof, mut pruned) = (Proof::default(), kernel.clone());
    pruned.prune();
    assert_eq!(pruned.validate(), Ok(()), "pruning keeps a kernel valid");
    let indices: Vec<_> = range.iter().map(|dimension| (0, i128::from(dimension.len) - 1)).collect();
    let extent = |view: ViewId, axis: usize| views[view.index()].extents[axis];
    let inputs = Inputs { params: &params, indices: &indices, extent: &extent, wide_usize: target.has_i64 };
    Prover::new(kernel.clone()).prove(&inputs, &mut proof);
    views.iter_mut().enumerate().for_each(|(position, view)| view.in_bounds = proof.in_bounds(position));

    let launch = Launch {
        kernel: KernelId(0),
        label: "fuzz".into(),
        range: range[..].into(),
        params: params[..].into(),
        views: views[..].into(),
        team_size: pick(&[0, 1, 5, 1000]) as u32,
        lanes: pick(&[0, 1, 4, 100]) as u32,
        fast_math: pick(&[0, 1]) == 1,
        ticket: if proof.can_fault() { 0 } else { FAULT_TICKETS },
    };
    let (analysis, mut plan) = (Analysis::new(&kernel, target, false), Plan::default());
    assert!(analysis.kernel.is_too_deep() || analysis.kernel.validate() == Ok(()), "the passes keep a kernel valid");
    plan.variant.is_dependent = pick(&[0, 1]) == 1;
    if plan.make(&analysis, target, &launch, u32::MAX, pick(&[0, 1]) == 1).is_ok() {
        let (program, ..) = lower(&analysis, &plan.variant, target, "fuzz");
        let source = match (target.typed_memory, target.warps) {
            (true, _) => print::wgsl(&program, WgslOptions { has_i64_atomics: target.has_i64, ..Default::default() }),
            (false, true) => print::c(&program, Dialect::CUDA),
            (false, false) => print::c(&program, Dialect::OPENCL),
        };
        assert!(source.contains("ek_fuzz"));
    }
}

#[test]
fn valid_kernels_reach_source_text() {
    let mut config = ProptestConfig { failure_persistence: None, max_shrink_iters: 0, ..ProptestConfig::default() };
    if matches!(config.rng_seed, RngSeed::Random) {
        config.rng_seed = RngSeed::Fixed(1);
    }
    let (cases, compiled) = (config.cases, Cell::new(0));
    let outcome = TestRunner::new(config).run(&Just(()).prop_perturb(|(), random| random), |mut random| {
        let case = einkorn_fuzz_ir::generate(random.next_u64(), 0);
        let target = &TARGETS[if case.launch.wide_usize { random.next_u32() as usize % 3 } else { 3 }];
        let whole = case.kernel.encode();
        for edits in [0, 1, 1, 1, 2] {
            let mut bytes = whole.clone();
            (0..edits).for_each(|_| bytes[random.next_u32() as usize % whole.len()] = random.next_u32() as u8 % 20);
            if let Some(kernel) = Kernel::decode(&bytes).ok().filter(|kernel| runs_on(kernel, target)) {
                compile(kernel, target, &mut random);
                compiled.set(compiled.get() + 1);
            }
        }
        Ok(())
    });
    assert!(outcome.is_ok(), "a kernel failed after {} others", compiled.get());
    println!("of {} kernels, {} were valid and compiled", 5 * cases, compiled.get());
    assert!(compiled.get() > cases / 2, "too few kernels are valid for this test to mean much");
}

#[test]
fn the_deepest_kernel_fits_a_default_stack() {
    let kinds: [fn(Var, Vec<Stmt>) -> Stmt; 2] = [
        |index, body| Stmt::For { index, steps: einkorn_ir::Steps::Below { start: Var(0), end: Var(1) }, body },
        |index, body| {
            let pattern = Pattern::For(Closure { params: vec![index], body, results: Vec::new() }).into();
            Stmt::Nested { ranges: vec![(Var(0), Var(1))], pattern, results: Vec::new() }
        },
    ];
    for (nest, target) in kinds.into_iter().flat_map(|nest| TARGETS.iter().map(move |target| (nest, target))) {
        let fail = vec![Stmt::Fail { site: einkorn_ir::Site(0), values: Vec::new() }];
        let body = (2..=MAX_DEPTH as u32).fold(fail, |body, index| vec![nest(Var(index), body)]);
        let kernel = Kernel {
            vars: vec![Scalar::Usize; MAX_DEPTH + 1],
            arrays: Vec::new(),
            params: Vec::new(),
            views: Vec::new(),
            domain: Domain::Teams,
            setup: vec![Stmt::Let(Var(1), Expr::TeamCount)],
            pattern: Pattern::For(Closure { params: vec![Var(0)], body, results: Vec::new() }),
            sink: None,
        };
        let kernel = Kernel::decode(&kernel.encode()).expect("it is just within the limit");
        compile(kernel, target, TestRunner::deterministic().rng());
    }
}
