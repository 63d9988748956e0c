//! No bytes make the decoder panic, overflow its stack or allocate out of proportion.
//!
//! For a long campaign, set `PROPTEST_CASES`. Generated kernels go through the analyses in `einkorn-gpu`'s tests.

mod samples;

use einkorn_ir::*;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use samples::{closure, row_sums};
use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

thread_local! {
    static LARGEST: Cell<usize> = const { Cell::new(0) };
}

struct Watched;

// SAFETY: the system's allocator does the work.
unsafe impl GlobalAlloc for Watched {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        LARGEST.set(LARGEST.get().max(layout.size()));
        // SAFETY: the caller's promises carry over.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller's promises carry over.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Watched = Watched;

/// Also runs the analyses on what passes.
fn decode(bytes: &[u8]) -> Result<Kernel, IrError> {
    LARGEST.set(0);
    let decoded = Kernel::decode(bytes);
    assert!(LARGEST.get() <= 1024 + 128 * bytes.len(), "{} bytes took {}", bytes.len(), LARGEST.get());
    if let Ok(kernel) = &decoded {
        assert_eq!(Kernel::decode(&kernel.encode()).as_ref(), Ok(kernel));
        assert_eq!(kernel.exclusive_views().len(), kernel.accumulations().len());
    }
    decoded
}

#[derive(Clone, Debug)]
enum Edit {
    Replace(u8),
    Insert(u8),
    Remove,
    /// Puts a number of this many bits where a length, a tag or a name may be.
    Huge(u32),
}

fn edits() -> impl Strategy<Value = Vec<(Index, Edit)>> {
    let byte = || prop_oneof![4 => 0..20_u8, 1 => any::<u8>()];
    let edit = prop_oneof![
        5 => byte().prop_map(Edit::Replace),
        1 => byte().prop_map(Edit::Insert),
        1 => Just(Edit::Remove),
        2 => (8..=64_u32).prop_map(Edit::Huge),
    ];
    prop::collection::vec((any::<Index>(), edit), 1..4)
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        cases: ProptestConfig::default().cases.max(4000),
        ..ProptestConfig::default()
    })]

    #[test]
    fn random_bytes(bytes in prop::collection::vec(prop_oneof![6 => 0..3_u8, 3 => 0..16_u8, 1 => any::<u8>()], 0..100)) {
        _ = decode(&[&[1], &bytes[..]].concat());
    }

    #[test]
    fn edited_kernels(edits in edits()) {
        let mut bytes = row_sums().encode();
        for (place, edit) in edits {
            let at = place.index(bytes.len());
            match edit {
                Edit::Replace(byte) => bytes[at] = byte,
                Edit::Insert(byte) => bytes.insert(at, byte),
                Edit::Remove => _ = bytes.remove(at),
                Edit::Huge(bits) => _ = bytes.splice(at..=at, postcard::to_allocvec(&(u64::MAX >> (64 - bits)))?),
            }
        }
        _ = decode(&bytes);
    }
}

#[test]
fn a_kernel_that_is_cut_short_or_goes_on_is_refused() {
    let bytes = row_sums().encode();
    assert!((0..bytes.len()).all(|len| decode(&bytes[..len]).is_err()));
    assert_eq!(decode(&[&bytes[..], &[0]].concat()), Err(IrError::Unknown("1 bytes after its end".into())));
}

fn over_a_range(vars: Vec<Scalar>, body: Block) -> Kernel {
    let pattern = Pattern::For(closure(&[0], body, &[]));
    Kernel { vars, domain: Domain::Range(1), setup: Vec::new(), pattern, sink: None, ..row_sums() }
}

#[test]
fn depth_is_limited_before_the_stack_is() {
    let too_deep = Err(IrError::Invalid("its blocks are nested too deeply"));
    let loops = |count| over_a_range(vec![Scalar::Usize], (0..count).fold(vec![], |body, _| vec![Stmt::Loop(body)]));
    assert!(decode(&loops(MAX_DEPTH - 1).encode()).is_ok());
    assert_eq!(loops(MAX_DEPTH).validate(), too_deep);
    assert_eq!(decode(&loops(MAX_DEPTH).encode()).map(drop), too_deep);

    // A loop, a block, a `for`, each arm of an `if` and a nested pattern, each up to the length of its block.
    let openings: [&[u8]; 6] = [&[9], &[11, 0], &[10, 0, 0, 0, 0], &[8, 0], &[8, 0, 0], &[14, 0, 0, 0]];
    for opening in openings {
        let bytes = [vec![1, 0, 0, 0, 0, 1], [&[1], opening].concat().repeat(100_000)].concat();
        assert_eq!(decode(&bytes).map(drop), too_deep, "{opening:?}");
    }
    assert!(decode(&row_sums().encode()).is_ok(), "a refusal leaves no trace");
}

#[test]
fn a_long_formula_does_not_overflow_the_provers_stack() {
    const LINKS: u32 = 30_000;
    let mut body = vec![Stmt::Let(Var(1), Expr::Binary(Binary::Lt, Var(0), Var(0)))];
    body.extend((1..LINKS).map(|var| Stmt::Let(Var(var + 1), Expr::Unary(Unary::Not, Var(var)))));
    let then = vec![Stmt::Fail { site: Site(0), values: Vec::new() }];
    body.push(Stmt::If { condition: Var(LINKS), then, otherwise: Vec::new() });
    let kernel = over_a_range([vec![Scalar::Usize], vec![Scalar::Bool; LINKS as usize]].concat(), body);
    let mut proof = Proof::default();
    let inputs = Inputs { params: &[0], indices: &[(0, 9)], extent: &|_, _| 1, wide_usize: true };
    Prover::new(kernel).prove(&inputs, &mut proof);
    assert!(proof.can_fault());
}

#[test]
fn each_limit_is_named() {
    let complaint = |change: fn(&mut Kernel)| {
        let mut kernel = row_sums();
        change(&mut kernel);
        if let Err(IrError::Invalid(complaint)) = decode(&kernel.encode()) { complaint } else { "" }
    };
    assert_eq!(complaint(|kernel| kernel.arrays[0].len = u32::MAX), "its local arrays are too large");
    assert_eq!(complaint(|kernel| kernel.arrays[0].len = MAX_LOCAL_BYTES as u32 / 4), "");
    assert_eq!(complaint(|kernel| kernel.arrays[0].len = 0), "a local array is empty");
    assert_eq!(complaint(|kernel| kernel.views[0].element_size = 0), "a view's elements are empty");
    assert_eq!(complaint(|kernel| kernel.views[0].rank = 9), "a view has too many dimensions");
}
