//! Vector code against the IR's interpreter, on generated kernels. `EINKORN_FUZZ_KERNELS` and `EINKORN_FUZZ_SEED` pick others.
//! It compares bits, so with other seeds it may report a NaN of another sign, which Rust leaves open.

use einkorn_abi::{Dimension, Memory, ViewArg, settings};
use einkorn_cpu::{Arguments, Code, Facts, Fault, InstructionSet, Launch, Llvm, ViewAddress};
use einkorn_fuzz_ir::{Case, generate};
use einkorn_ir::interpreter::{self, AccessKind, Options, Outcome, Place};
use einkorn_ir::{Access, Binary, Expr, Inputs, Kernel, MAX_RANK, Pattern, Proof, Prover, Reducer, Stmt, ViewId};

/// The bytes on each side of a view, which must stay as they are.
const MARGIN: usize = 256;

const MAX_ELEMENTS: u64 = 1 << 16;

#[derive(Clone, PartialEq)]
struct Views(Vec<(usize, Vec<u8>)>);

impl Views {
    fn bytes(&mut self, at: Place) -> &mut [u8] {
        let (size, bytes) = &mut self.0[at.view];
        &mut bytes[MARGIN + at.element as usize * *size + at.offset as usize..][..at.size as usize]
    }
}

impl interpreter::Memory for Views {
    fn load(&mut self, at: Place) -> u64 {
        self.bytes(at).iter().rfold(0, |word, &byte| word << 8 | u64::from(byte))
    }

    fn store(&mut self, at: Place, word: u64) {
        self.bytes(at).copy_from_slice(&word.to_le_bytes()[..at.size as usize]);
    }
}

/// Cuts the views down to what memory can hold, and gives each a layout.
fn lay_out(case: &mut Case, random: &mut fastrand::Rng) -> Vec<ViewArg> {
    let each = case.launch.views.iter_mut().zip(&case.kernel.views).map(|(view, param)| {
        let (extents, mut span) = (&mut view.extents[..param.rank.into()], random.u64(0..8).saturating_sub(4).max(1));
        while extents
            .iter()
            .try_fold(1_u64, |all, &one| all.checked_mul(one.max(1)))
            .is_none_or(|all| all > MAX_ELEMENTS)
        {
            *extents.iter_mut().max().unwrap() /= 2;
        }
        let mut axes = Vec::from_iter(0..extents.len());
        random.shuffle(&mut axes);
        view.strides = [0; MAX_RANK];
        axes.into_iter().for_each(|axis| (view.strides[axis], span) = (span, span * extents[axis].max(1)));
        let memory = if view.is_scratch { Memory::Scratch } else { Memory::Global };
        let (extents, strides) = (view.extents, view.strides);
        ViewArg { memory, in_bounds: false, buffer: Default::default(), offset: 0, span, extents, strides }
    });
    each.collect()
}

/// The generator's reducers need not be lawful, and the interpreter joins in a row and not in a tree.
fn is_exact(kernel: &Kernel, reducer: &Reducer) -> bool {
    let Reducer { join, .. } = reducer;
    join.body.len() == join.results.len()
        && join.body.iter().all(|stmt| match *stmt {
            Stmt::Let(var, Expr::Binary(op, ..)) => {
                !kernel.ty(var).is_float() && (op != Binary::Max || !kernel.ty(var).is_signed())
            }
            _ => false,
        })
}

fn has_one_meaning(kernel: &Kernel, outcome: &Outcome) -> bool {
    let nested = kernel.statements().into_iter().filter_map(|stmt| match stmt {
        Stmt::Nested { pattern, .. } => Some(&**pattern),
        _ => None,
    });
    let mut reducers = nested.chain([&kernel.pattern]).filter_map(Pattern::reducer);
    outcome.halt.is_none()
        && outcome.unwritten_reads.is_empty()
        && reducers.all(|reducer| is_exact(kernel, reducer))
        && !outcome
            .collisions
            .iter()
            .any(|collision| collision.touches == [AccessKind::Write; 2] && collision.shares_bytes)
}

/// Lanes that have updated a view cannot run again without the one that faulted, so a later iteration's fault may be reported.
fn updates_a_view(kernel: &Kernel) -> bool {
    let views = kernel.element_views();
    kernel.statements().into_iter().any(|stmt| match stmt {
        Stmt::Load { at, .. } => kernel.views[views[&at.element].index()].access != Access::Read,
        other => matches!(other, Stmt::Atomic { .. }),
    })
}

/// Gives false if the kernel cannot be compared.
fn compare(llvm: &'static Llvm, mut case: Case, random: &mut fastrand::Rng) -> Result<bool, String> {
    case.launch.wide_usize = true;
    let layouts = lay_out(&mut case, random);
    let Case { kernel, launch, .. } = &case;
    let first = Views(Vec::from_iter(layouts.iter().zip(&kernel.views).map(|(layout, param)| {
        let size = param.element_size as usize;
        // Most numbers are small, so that they serve as indices.
        let pattern =
            Vec::from_iter((0..4104).map(|at| u8::from(at % 8 == 0 || random.u8(..16) == 0) & random.u8(..2)));
        let len = 2 * MARGIN + layout.span as usize * size;
        (size, pattern.repeat(len.div_ceil(pattern.len()))[..len].to_vec())
    })));
    let (mut expected, mut actual) = (first.clone(), first);
    let options = Options { steps: 50_000, stops_at_fault: true, finds_collisions: true, ..Options::default() };
    let outcome = interpreter::run(kernel, launch, &mut expected, options);
    let items = launch.range.iter().try_fold(1_u64, |items, &(_, len)| items.checked_mul(len));
    let Some(items) = items.filter(|&items| items < 50_000 && has_one_meaning(kernel, &outcome)) else {
        return Ok(false);
    };

    let (mut proof, extent) = (Proof::default(), |view: ViewId, axis: usize| launch.views[view.index()].extents[axis]);
    let inputs = Inputs { params: &launch.params, indices: &case.indices(launch), extent: &extent, wide_usize: true };
    Prover::new(kernel.clone()).prove(&inputs, &mut proof);
    let range = Vec::from_iter(launch.range.iter().enumerate().rev().map(|(axis, &(start, len))| Dimension {
        axis: axis as u32,
        start,
        len,
    }));
    let numbers = Launch { range: &range, params: &launch.params, views: &layouts };
    let widest = random.choice([InstructionSet::Baseline, InstructionSet::Avx2, InstructionSet::Avx512]).unwrap();
    let mut facts = Facts::of(kernel, &numbers, &proof, widest);
    facts.fix_params(kernel, &kernel.constant_candidates(), &launch.params);
    facts.swaps_only = random.u8(..4) == 0;
    if random.bool() {
        facts.forget_sizes();
    }
    let failed = |what: String| format!("{what}\n{facts:?}\n{:?}\n{case}", launch.views);
    let code = Code::compile(llvm, kernel, &facts).map_err(|error| failed(error.to_string()))?;
    let views = Vec::from_iter(
        actual.0.iter_mut().map(|(_, bytes)| ViewAddress::new(bytes[MARGIN..].as_mut_ptr(), random.bool())),
    );
    let with = Arguments { views: &views, words: &numbers.words(1 << random.u8(..3)) };
    // SAFETY: the facts are this launch's, the views span their layouts, and one thread runs the range as one subtree.
    let ran = unsafe {
        code.run(with, 0..items)
            .and_then(|total| code.apply(with, 0..items, &[]).and_then(|()| code.sink(with, total)).map(|()| total))
    };

    let differing =
        (0..layouts.len()).find(|&view| layouts[view].memory == Memory::Global && expected.0[view] != actual.0[view]);
    match (ran, outcome.faults.first()) {
        (Ok(_), None) if let Some(view) = differing => Err(failed(format!("view {view} differs"))),
        (Ok(total), None) if total.starts_with(&outcome.results) => Ok(true),
        (Err(Fault { site, values }), Some(fault))
            if site == fault.site.0.into() && values.starts_with(&fault.values) =>
        {
            Ok(true)
        }
        (Err(_), Some(_)) if updates_a_view(kernel) => Ok(true),
        (ran, _) => Err(failed(format!("it gave {ran:?}, and the interpreter {outcome:?}"))),
    }
}

#[test]
#[ignore = "it needs LLVM, so `cargo xtask test` runs it where that is found"]
fn vector_code_does_what_the_interpreter_does() {
    let number =
        |setting: settings::Setting, usual| setting.get().map_or(usual, |value| value.number(0..=u32::MAX).unwrap());
    let (kernels, seed) = (number(settings::FUZZ_KERNELS, 300), number(settings::FUZZ_SEED, 1).into());
    // SAFETY: the file is LLVM, and this is the only test.
    let llvm = unsafe { Llvm::open(&Llvm::path(None).unwrap(), None) }.unwrap();
    let (mut compared, mut failures) = (0, Vec::new());
    for number in 0..kernels.into() {
        match compare(llvm, generate(seed, number), &mut fastrand::Rng::with_seed(seed << 32 | number)) {
            Ok(was_compared) => compared += u32::from(was_compared),
            Err(failure) => failures.push(format!("kernel {number} of seed {seed}: {failure}")),
        }
    }
    failures.sort_by_key(String::len);
    assert!(failures.is_empty(), "{} of {kernels} failed, from the shortest:\n{}", failures.len(), failures.join("\n"));
    assert!(compared > kernels / 3, "only {compared} of {kernels} could be compared");
}
